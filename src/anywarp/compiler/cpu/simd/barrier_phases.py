"""Run a block's regions in barrier phases, whatever paths its threads take.

In a phase every vector runs from its barrier to its next one, so a barrier needs no counting:
it has opened when the phase is over, and nobody waits for a thread that has exited. Lanes that
stop at a yield or an implicit barrier go on within the same phase, after all the others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from anywarp.compiler.cpu.services import Services
from anywarp.compiler.cpu.simd.regions import Regions
from anywarp.compiler.cpu.simd.work_item_loop import WorkItemLoop, WorkItemVector
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER, YIELD
from anywarp.compiler.ir.operations import BARRIER
from anywarp.compiler.ir.types import I8, I32, I64, PTR, VOID
from anywarp.compiler.ir.values import FALSE, Block, Instruction, Int, Value

_ZERO = Int(I32, 0)
#: Why a phase is not over, as bits.
_UNFINISHED = {IMPLICIT_BARRIER: 1, YIELD: 2}
#: With more, a value that every region updates takes LLVM's register allocator quadratic time.
_MANY_REGIONS = 32


class BarrierPhases:
    def __init__(self, work_items: WorkItemLoop, regions: Regions, services: Services) -> None:
        self.work_items, self.regions, self._services = work_items, regions, services
        builder = self._builder = work_items.builder
        scratch = work_items.scratch
        # The lanes that wait at each barrier are in one table, and the other is empty.
        self._masks = work_items.scaled(work_items.memory, work_items.vectors, scratch.record_bytes)
        self._spare = work_items.scaled(self._masks, work_items.vectors, scratch.mask_bytes)
        # Variables about the coming phase: its masks, its first and last regions, and the votes.
        self._next_masks = builder.alloca(PTR)
        self.first, self.last, self.votes = (builder.alloca(I32) for _ in range(3))
        self._unfinished = builder.alloca(I32)
        if len(regions.functions) > _MANY_REGIONS:
            for variable in (self.first, self.last, self.votes, self._unfinished):
                builder.store(_ZERO, variable).flags = ("volatile",)  # so that it stays in memory

    def first_phase(self) -> None:
        self.clear_tables(2)
        self.open()

        def start(vector: WorkItemVector) -> None:
            present = self.work_items.present(vector)
            self.work_items.run(0, vector, present, _ZERO, partial(self.suspend, vector))

        self.work_items.each_vector(0, start)

    def later_phases(self) -> None:
        builder = self._builder
        if not self.work_items.scratch.mask_bytes:
            return
        before, top, body, after = builder.block, Block(), Block(), Block()
        builder.jump(top)
        builder.start(top)
        current, coming = (builder.phi([(table, before)]) for table in (self._masks, self._spare))
        self._finish_phase(current)
        first, last, votes = (builder.load(I32, v) for v in (self.first, self.last, self.votes))
        builder.branch(builder.compare("ne", last, 0), body, after)
        builder.start(body)
        self.open(coming)
        with builder.count(first, builder.add(last, 1)) as number:
            barriers = self.regions.following(BARRIER)
            self._switch(number, barriers, lambda region: self._resume(region, current, votes))
        for phi, swapped in ((current, coming), (coming, current)):
            phi.operands.append(swapped)
            phi.blocks.append(builder.block)
        builder.jump(top)
        builder.start(after)

    def _finish_phase(self, masks: Value) -> None:
        """Run the lanes that wait for nobody, until all are at a barrier or have exited."""
        if not (soft := self.regions.following(*_UNFINISHED)):
            return
        builder, top, body, after = self._builder, Block(), Block(), Block()
        builder.jump(top)
        builder.start(top)
        reasons = builder.load(I32, self._unfinished)
        builder.branch(builder.compare("ne", reasons, 0), body, after)
        builder.start(body)
        builder.store(_ZERO, self._unfinished)
        if self.regions.following(YIELD):
            with builder.when(builder.compare("uge", reasons, _UNFINISHED[YIELD])):
                self.yield_block()
        for region in soft:
            self._resume(region, masks, _ZERO)
        builder.jump(top)
        builder.start(after)

    def yield_block(self) -> None:
        self._services.call(self._builder, "yield_block", [])

    def _switch(self, number: Value, regions: Iterable[int], build: Callable[[int], None]) -> None:
        """Run what `build` makes for the region of that number, if it is one of `regions`."""
        builder = self._builder
        cases, done = {region: Block() for region in regions}, Block()
        numbers: list[Value] = [Int(I32, n) for n in cases]
        builder.emit(Instruction("switch", VOID, [number, *numbers], [done, *cases.values()]))
        for region, case in cases.items():
            builder.start(case)
            build(region)
            builder.jump(done)
        builder.start(done)

    def clear_tables(self, count: int) -> None:
        if bytes_each := count * self.work_items.scratch.mask_bytes:
            size = self._builder.resize(self._builder.mul(self.work_items.vectors, bytes_each), I64)
            arguments = [self._masks, Int(I8, 0), size, FALSE]
            self._builder.intrinsic("memset", VOID, arguments, overloads=[PTR, I64], pure=False)

    def open(self, masks: Value | None = None) -> None:
        self._builder.store(masks or self._masks, self._next_masks)
        self._builder.store(Int(I32, len(self.work_items.regions)), self.first)
        for variable in (self.last, self.votes, self._unfinished):
            self._builder.store(_ZERO, variable)

    def suspend(self, vector: WorkItemVector, stop: Instruction, mask: Value) -> None:
        builder, (region,) = self._builder, stop.indices
        place = self._mask_place(builder.load(PTR, self._next_masks), vector, region)
        waiting = builder.bits(mask)
        if self.work_items.lanes.shapes.barriers_diverge:  # two regions may lead to one barrier
            waiting = builder.binary("or", waiting, builder.load(builder.bits_type, place))
        builder.store(waiting, place)
        for variable, bound in ((self.first, "umin"), (self.last, "umax")):
            so_far = builder.load(I32, variable)
            builder.store(builder.intrinsic(bound, I32, [so_far, Int(I32, region)]), variable)
        if reason := _UNFINISHED.get(self.regions.causes[region]):
            reasons = builder.binary("or", builder.load(I32, self._unfinished), reason)
            builder.store(reasons, self._unfinished)
        self.count_votes(stop, mask)

    def count_votes(self, stop: Instruction, mask: Value) -> None:
        builder = self._builder
        if stop.operands[0] != _ZERO:
            yes = builder.compare("ne", self.work_items.lanes.vector(stop.operands[0]), 0)
            voted = builder.bits(builder.both(mask, yes))
            count = builder.resize(builder.intrinsic("ctpop", builder.bits_type, [voted]), I32)
            builder.store(builder.add(builder.load(I32, self.votes), count), self.votes)

    def _resume(self, region: int, masks: Value, votes: Value) -> None:
        builder = self._builder

        def resume(vector: WorkItemVector) -> None:
            place = self._mask_place(masks, vector, region)
            waiting = builder.load(builder.bits_type, place)
            with builder.when(builder.compare("ne", waiting, 0)):
                builder.store(Int(builder.bits_type, 0), place)
                suspend = partial(self.suspend, vector)
                self.work_items.run(region, vector, builder.mask(waiting), votes, suspend)

        self.work_items.each_vector(region, resume)

    def _mask_place(self, masks: Value, vector: WorkItemVector, region: int) -> Value:
        row = self.work_items.scaled(masks, vector.number, self.work_items.scratch.mask_bytes)
        return self._builder.offset(row, region - 1, self._builder.bits_type)
