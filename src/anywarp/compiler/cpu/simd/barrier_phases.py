"""Run a block's regions in barrier phases, whatever paths its threads take.

In a phase every vector runs from its barrier to its next one, so a barrier needs no counting:
it has opened when the phase is over, and nobody waits for a thread that has exited. Lanes that
stop at an implicit barrier go on before that, in a soft phase, once all the others have stopped.

After a phase in which lanes were parked, the function returns. The runtime calls it again with
the lanes of the next phase in the first table.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import partial

from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.simd.regions import Regions
from anywarp.compiler.cpu.simd.work_item_loop import WorkItemLoop, WorkItemVector
from anywarp.compiler.ir.types import I1, I8, I32, I64, PTR, VOID
from anywarp.compiler.ir.values import FALSE, TRUE, Block, Instruction, Int, Value

_ZERO = Int(I32, 0)
#: With more, a value that every region updates takes LLVM's register allocator quadratic time.
_MANY_REGIONS = 32


class BarrierPhases:
    def __init__(self, work_items: WorkItemLoop, regions: Regions, *, parks: bool) -> None:
        self.work_items, self.regions, self._parks = work_items, regions, parks
        builder = self._builder = work_items.builder
        scratch = work_items.scratch
        # The lanes that wait at each barrier are in one table, and the other is empty.
        self._masks = work_items.scaled(work_items.memory, work_items.vectors, scratch.record_bytes)
        self._spare = work_items.scaled(self._masks, work_items.vectors, scratch.mask_bytes)
        # Variables about the coming phase: its masks, its first and last regions, and the votes.
        self._next_masks = builder.alloca(PTR)
        self.first, self.last, self.votes = (builder.alloca(I32) for _ in range(3))
        self._is_soft = builder.alloca(I32)
        if len(regions.functions) > _MANY_REGIONS:
            for variable in (self.first, self.last, self.votes, self._is_soft):
                builder.store(_ZERO, variable).flags = ("volatile",)  # so that it stays in memory
        self._top = Block()  # of the loop over the later phases
        self._returns_at_once: Value = FALSE
        if parks and scratch.mask_bytes:
            self._resume_if_asked()

    def _resume_if_asked(self) -> None:
        builder, block = self._builder, self.work_items.block
        resumption = abi.BLOCK.read(builder, block, "resumption")
        self._returns_at_once = builder.compare("eq", resumption, abi.Resumption.ONE_PHASE)
        with builder.leaving(builder.compare("ne", resumption, abi.Resumption.START), self._top):
            self.open()
            builder.store(Int(I32, 1), self.first)
            builder.store(Int(I32, len(self.regions.causes)), self.last)
            builder.store(abi.BLOCK.read(builder, block, "votes"), self.votes)

    def parks_at(self, inst: Instruction) -> bool:
        if inst.op == "suspend":
            return self.regions.causes[inst.indices[0]].parks
        return self.work_items.parking.idle_at(inst) is not None

    def first_phase(self) -> None:
        self.clear_tables(2)
        self.open()

        def start(vector: WorkItemVector) -> None:
            present = self.work_items.present(vector)
            self.work_items.run(0, vector, present, _ZERO, partial(self.suspend, vector))

        self.work_items.each_vector(0, start)

    def later_phases(self) -> None:
        builder, causes = self._builder, self.regions.causes
        if not causes:
            return
        body, after = Block(), Block()
        builder.jump(self._top)
        builder.start(self._top)
        first, last, votes = (builder.load(I32, v) for v in (self.first, self.last, self.votes))
        if self._parks:
            is_held = self.work_items.parking.is_held
            with builder.leaving(builder.load(I1, is_held), after):
                builder.store(votes, abi.BLOCK.address(builder, self.work_items.block, "votes"))
            builder.store(self._returns_at_once, is_held)
        builder.branch(builder.compare("ne", last, 0), body, after)
        builder.start(body)
        current = builder.load(PTR, self._next_masks)
        soft = {n for n, cause in causes.items() if cause.stop is abi.Stop.IMPLICIT_BARRIER}
        is_hard = builder.compare("eq", builder.load(I32, self._is_soft), 0) if soft else TRUE
        builder.store(_ZERO, self._is_soft)
        with builder.when(is_hard) if soft else nullcontext():
            is_first = builder.compare("eq", current, self._masks)
            self.open(builder.select(is_first, self._spare, self._masks))

        def resume(region: int) -> None:
            with builder.when(is_hard) if soft and region not in soft else nullcontext():
                self._resume(region, current, votes)

        with builder.count(first, builder.add(last, 1)) as number:
            self._switch(number, causes, resume)
        builder.jump(self._top)
        builder.start(after)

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
        for variable in (self.last, self.votes, self._is_soft):
            self._builder.store(_ZERO, variable)

    def suspend(self, vector: WorkItemVector, stop: Instruction, mask: Value) -> None:
        builder, (region,) = self._builder, stop.indices
        cause = self.regions.causes[region]
        if cause.parks:
            return self.work_items.parking.suspend(vector.number, stop, mask)
        place = self._mask_place(builder.load(PTR, self._next_masks), vector, region)
        waiting = builder.bits(mask)
        if self.work_items.lanes.shapes.barriers_diverge:  # two regions may lead to one barrier
            waiting = builder.binary("or", waiting, builder.load(builder.bits_type, place))
        builder.store(waiting, place)
        for variable, bound in ((self.first, "umin"), (self.last, "umax")):
            so_far = builder.load(I32, variable)
            builder.store(builder.intrinsic(bound, I32, [so_far, Int(I32, region)]), variable)
        if cause.stop is abi.Stop.IMPLICIT_BARRIER:
            builder.store(Int(I32, 1), self._is_soft)
        return self.count_votes(stop, mask)

    def count_votes(self, stop: Instruction, mask: Value) -> None:
        builder = self._builder
        if stop.operands[0] != _ZERO:
            yes = builder.compare("ne", self.work_items.lanes.vector(stop.operands[0]), 0)
            count = builder.count_lanes(builder.both(mask, yes))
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
