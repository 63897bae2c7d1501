"""The function that runs a whole block: regions in rounds, each over all the vectors.

In a round every vector runs from its barrier to its next one, so a barrier needs no counting:
it has opened when the round is over, and nobody waits for a thread that has exited.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from anywarp.cpu import abi
from anywarp.cpu.services import BLOCK_FIELDS, Services
from anywarp.cpu.simd.body import Body, Surroundings
from anywarp.cpu.simd.lanes import Lanes
from anywarp.cpu.simd.linearize import Linearizer
from anywarp.cpu.simd.private import PRIVATE
from anywarp.cpu.simd.scratch import Scratch
from anywarp.cpu.target import Target
from anywarp.ir.types import I1, I8, I32, I64, PTR, VOID
from anywarp.ir.values import Block, Function, Instruction, Int, Value
from anywarp.lockstep.form import Form
from anywarp.lower import operations as ops

_ZERO, _ONE = Int(I32, 0), Int(I32, 1)


class Rounds:
    def __init__(
        self,
        regions: list[Function],
        lanes: Lanes,
        scratch: Scratch,
        form: Form,
        target: Target,
        services: Services,
    ) -> None:
        self._regions, self._lanes, self._scratch = regions, lanes, scratch
        self._target, self._services = target, services
        builder = self._builder = lanes.builder
        block = self._block = builder.function.arguments[0]
        self._answers = {op: abi.BLOCK.read(builder, block, f) for op, f in BLOCK_FIELDS.items()}
        self._memory = abi.BLOCK.read(builder, block, "scratch")
        lanes.bases[regions[0].arguments[0]] = abi.BLOCK.read(builder, block, "params")

        self._width, self._height, depth = (self._answers[size] for size in ops.BLOCK_SIZE)
        rows = builder.mul(self._height, depth)
        if form.flat:
            self._width, self._height, rows = builder.mul(self._width, rows), _ONE, _ONE
        per_row = builder.binary("udiv", builder.add(self._width, form.lanes - 1), form.lanes)
        self._vectors = builder.mul(per_row, rows)
        # Variables about the coming round: its masks, its first and last regions, and the votes.
        self._next_masks = builder.alloca(PTR)
        self._first, self._last, self._votes = (builder.alloca(I32) for _ in range(3))

    def emit(self) -> None:
        builder, scratch = self._builder, self._scratch
        masks = self._scaled(self._memory, self._vectors, scratch.record_bytes)
        spare = self._scaled(masks, self._vectors, scratch.round_bytes)
        if scratch.round_bytes:
            size = builder.resize(builder.mul(self._vectors, 2 * scratch.round_bytes), I64)
            arguments = [masks, Int(I8, 0), size, Int(I1, 0)]
            builder.intrinsic("memset", VOID, arguments, overloads=[PTR, I64], pure=False)
        self._open_round(masks)
        with self._each_vector() as (vector, index):
            threads_left = builder.broadcast(builder.binary("sub", self._width, index[0]))
            present = builder.compare("slt", builder.series(_ZERO, 1), threads_left)
            self._region(0, vector, index, present, _ZERO)
        if scratch.round_bytes:
            self._later_rounds(masks, spare)
        builder.finish()

    def _later_rounds(self, masks: Value, spare: Value) -> None:
        builder = self._builder
        before, top, body, after = builder.block, Block(), Block(), Block()
        builder.jump(top)
        builder.start(top)
        current, coming = builder.phi([(masks, before)]), builder.phi([(spare, before)])
        first, last, votes = (builder.load(I32, v) for v in (self._first, self._last, self._votes))
        builder.branch(builder.compare("ne", last, 0), body, after)
        builder.start(body)
        self._open_round(coming)
        with builder.count(first, builder.add(last, 1)) as number:
            cases, done = {n: Block() for n in range(1, len(self._regions))}, Block()
            labels: list[Value] = [Int(I32, n) for n in cases]
            builder.emit(Instruction("switch", VOID, [number, *labels], [done, *cases.values()]))
            for region, case in cases.items():
                builder.start(case)
                self._resume(region, current, votes)
                builder.jump(done)
            builder.start(done)
        for phi, swapped in ((current, coming), (coming, current)):
            phi.operands.append(swapped)
            phi.blocks.append(builder.block)
        builder.jump(top)
        builder.start(after)

    def _open_round(self, masks: Value) -> None:
        self._builder.store(masks, self._next_masks)
        self._builder.store(Int(I32, len(self._regions)), self._first)
        self._builder.store(_ZERO, self._last)
        self._builder.store(_ZERO, self._votes)

    def _resume(self, region: int, masks: Value, votes: Value) -> None:
        builder = self._builder
        with self._each_vector() as (vector, index):
            place = self._mask_place(masks, vector, region)
            waiting = builder.load(builder.bits_type, place)
            with builder.when(builder.compare("ne", waiting, 0)):
                builder.store(Int(builder.bits_type, 0), place)
                self._region(region, vector, index, builder.mask(waiting), votes)

    @contextmanager
    def _each_vector(self) -> Iterator[tuple[Value, list[Value]]]:
        """Yields the vector's number and the thread index of its lane 0."""
        builder, before = self._builder, self._builder.block
        with builder.count(_ZERO, self._vectors) as vector, builder.scope():
            x, y, z = index = [builder.phi([(_ZERO, before)]) for _ in range(3)]
            yield vector, list(index)
            next_x = builder.add(x, builder.lanes)
            in_row = builder.compare("ult", next_x, self._width)
            next_y = builder.select(in_row, y, builder.add(y, 1))
            in_plane = builder.compare("ult", next_y, self._height)
            x.operands.append(builder.select(in_row, next_x, 0))
            y.operands.append(builder.select(in_plane, next_y, 0))
            z.operands.append(builder.select(in_plane, z, builder.add(z, 1)))
            for phi in index:
                phi.blocks.append(builder.block)

    def _region(
        self, number: int, vector: Value, index: list[Value], mask: Value, votes: Value
    ) -> None:
        scratch = self._scratch
        record = self._scaled(
            self._memory, vector, scratch.record_bytes * bool(scratch.round_bytes)
        )
        answers = self._answers | dict(zip(ops.THREAD_INDEX, index, strict=True))
        answers |= {ops.LANE: _ZERO, PRIVATE: record}
        around = Surroundings(
            self._block,
            record,
            answers,
            votes,
            lambda stop, lanes: self._suspend(vector, stop, lanes),
        )
        body = Body(
            self._regions[number], self._lanes, scratch, around, self._target, self._services
        )
        Linearizer(self._lanes, body.emit).emit(self._lanes.shapes.nests[number], mask)
        body.watch.check(self._block)

    def _suspend(self, vector: Value, stop: Instruction, mask: Value) -> None:
        builder, (region,) = self._builder, stop.indices
        place = self._mask_place(builder.load(PTR, self._next_masks), vector, region)
        waiting = builder.bits(mask)
        if self._lanes.shapes.parted:  # lanes from two regions may come to one barrier
            waiting = builder.binary("or", waiting, builder.load(builder.bits_type, place))
        builder.store(waiting, place)
        for variable, bound in ((self._first, "umin"), (self._last, "umax")):
            so_far = builder.load(I32, variable)
            builder.store(builder.intrinsic(bound, I32, [so_far, Int(I32, region)]), variable)
        if stop.operands[0] != _ZERO:
            voted = builder.both(
                mask, builder.compare("ne", self._lanes.vector(stop.operands[0]), 0)
            )
            count = builder.intrinsic("ctpop", builder.bits_type, [builder.bits(voted)])
            total = builder.add(builder.load(I32, self._votes), builder.resize(count, I32))
            builder.store(total, self._votes)

    def _mask_place(self, masks: Value, vector: Value, region: int) -> Value:
        row = self._scaled(masks, vector, self._scratch.round_bytes)
        return self._builder.offset(row, region - 1, self._builder.bits_type)

    def _scaled(self, base: Value, count: Value, size: int) -> Value:
        return self._builder.offset(base, self._builder.mul(self._builder.resize(count, I64), size))
