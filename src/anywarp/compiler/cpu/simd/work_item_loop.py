"""Run one region over all the vectors of a block."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.services import BLOCK_FIELDS, Services
from anywarp.compiler.cpu.simd.body import Body, Surroundings
from anywarp.compiler.cpu.simd.interleaving import interleave, is_latency_bound, vectors_in_flight
from anywarp.compiler.cpu.simd.nontemporal_stores import NontemporalStores, find_nontemporal_stores
from anywarp.compiler.cpu.simd.parking import Parking, VectorRun
from anywarp.compiler.cpu.simd.private_arrays import PRIVATE
from anywarp.compiler.cpu.simd.scratch import Scratch
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.cpu.tuning import Optimization
from anywarp.compiler.instrument.profiler.abi import ACCESS, PASS
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.types import I32, I64
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Value

_ZERO, _ONE = Int(I32, 0), Int(I32, 1)


@dataclass(frozen=True, slots=True)
class WorkItemVector:
    number: Value
    index: tuple[Value, Value, Value]  # of the thread in its lane 0


class WorkItemLoop:
    """Emits loops over a block's vectors. The function takes the block, and its scratch memory."""

    def __init__(
        self,
        regions: list[Function],
        lanes: Lanes,
        scratch: Scratch,
        parking: Parking,
        variant: Variant,
        target: CpuTarget,
        services: Services,
    ) -> None:
        self.regions, self.lanes, self.scratch, self.parking = regions, lanes, scratch, parking
        self._target, self._services = target, services
        self._is_whole = variant.has_whole_vectors
        builder = self.builder = lanes.builder
        self.block, self.memory = builder.function.arguments
        self._answers = {
            op: abi.BLOCK.read(builder, self.block, field) for op, field in BLOCK_FIELDS.items()
        }
        # The addresses of private arrays escape, so they must not come from the other pointer.
        self._arrays = abi.BLOCK.read(builder, self.block, "scratch")
        lanes.bases[regions[0].arguments[0]] = abi.BLOCK.read(builder, self.block, "params")

        self.width, self._height, self._depth = (self._answers[size] for size in ops.BLOCK_SIZE)
        if variant.flat:
            self.width = builder.mul(builder.mul(self.width, self._height), self._depth)
            self._height = self._depth = _ONE
        self._per_row = builder.binary(
            "udiv", builder.add(self.width, variant.lanes - 1), variant.lanes
        )
        self.vectors = builder.mul(builder.mul(self._per_row, self._height), self._depth)
        instructions = (inst for region in regions for inst in region.instructions())
        self._has_rows = any(ops.operation(inst) is ops.THREAD_INDEX[1] for inst in instructions)
        launch = [self._answers[size] for size in (*ops.GRID_SIZE, *ops.BLOCK_SIZE)]
        stores = find_nontemporal_stores(regions) if target.nontemporal_workers else []
        stores = [store for store in stores if lanes.shapes[store.address].stride]
        self._nontemporal = NontemporalStores(stores, builder, launch, services, target)

    def each_vector(self, region: int, build: Callable[[WorkItemVector], None]) -> None:
        """Run what `build` makes for each vector: in the order of the threads, if that can show.

        Otherwise a block of rows is taken by columns. A row is seldom more than a vector or two,
        so the inner loop is then the long one, and what only `x` decides is computed outside it.
        Between barriers, code that ignores the rows gets a single loop, which compiles faster.
        """
        builder = self.builder
        code = list(self.regions[region].instructions())
        any_order = not any(map(_shows_order, code))
        reads_row = any(map(_reads_row, code))
        if len(self.regions) > 1 and not reads_row and not is_latency_bound(code):
            with self._nest(self.vectors, self._per_row) as (number, column, _), builder.scope():
                build(WorkItemVector(number, (self._first_x(column), _ZERO, _ZERO)))
            return
        by_columns = self._has_rows and any_order
        counts = (self._per_row, self._height) if by_columns else (self._height, self._per_row)

        def build_at(inner: Value) -> list[Instruction]:
            start = len(builder.block.body)
            column, y = (outer, inner) if by_columns else (inner, outer)
            row = self._small("add", self._small("mul", z, self._height), y)
            number = self._small("add", self._small("mul", row, self._per_row), column)
            with builder.scope():
                build(WorkItemVector(number, (self._first_x(column), y, z)))
            return builder.block.body[start:]

        with self._nest(self._small("mul", counts[0], self._depth), counts[0]) as (_, outer, z):
            self._each_of(counts[1], build_at, independent=any_order)

    @contextmanager
    def _nest(self, total: Value, period: Value) -> Iterator[tuple[Value, Value, Value]]:
        """Two nested loops as one, since LLVM's time goes by the number of loops.

        Gives a counter below `total`, its remainder by `period`, and the quotient.
        """
        builder, before = self.builder, self.builder.block
        with builder.count(_ZERO, total) as number:
            inner, outer = (builder.phi([(_ZERO, before)]) for _ in range(2))
            yield number, inner, outer
            following = self._small("add", inner, _ONE)
            wraps = builder.compare("eq", following, period)
            inner.operands.append(builder.select(wraps, _ZERO, following))
            outer.operands.append(self._small("add", outer, builder.resize(wraps, I32)))
            inner.blocks.append(builder.block)
            outer.blocks.append(builder.block)

    def _first_x(self, column: Value) -> Value:
        return self._small("mul", column, Int(I32, self.builder.lanes))

    def _each_of(
        self, count: Value, build_at: Callable[[Value], list[Instruction]], *, independent: bool
    ) -> None:
        """Loop over vectors. Those that may be interleaved go first, in as many groups as fit."""
        builder, before, loop, after = self.builder, self.builder.block, Block(), Block()
        builder.jump(loop)
        builder.start(loop)
        number = builder.phi([(_ZERO, before)])
        code = build_at(number)
        is_straight = builder.block is loop
        self._repeat(number, 1, count, loop, after)
        group = vectors_in_flight(builder.lanes, self._target)
        may_mix = independent and is_straight and not self.scratch.fixed_bytes
        is_wanted = Optimization.INTERLEAVE_VECTORS in self._target.tuning.optimizations
        if may_mix and is_wanted and group > 1 and is_latency_bound(code):
            groups, rest = Block(), Block()
            builder.block = before
            before.body.pop()
            grouped = builder.binary("and", count, -group)
            builder.branch(builder.compare("ne", grouped, 0), groups, rest)
            builder.start(groups)
            first = builder.phi([(_ZERO, before)])
            members = [self._small("add", first, Int(I32, step)) for step in range(group)]
            interleave(groups, list(map(build_at, members)))
            self._repeat(first, group, grouped, groups, rest)
            builder.start(rest)
            builder.branch(builder.compare("ne", grouped, count), loop, after)
            number.operands[0], number.blocks[0] = grouped, rest
        builder.start(after)

    def _repeat(
        self, counter: Instruction, step: int, end: Value, top: Block, after: Block
    ) -> None:
        counter.operands.append(self._small("add", counter, Int(I32, step)))
        counter.blocks.append(self.builder.block)
        self.builder.branch(self.builder.compare("ult", counter.operands[-1], end), top, after)

    def _small(self, op: str, left: Value, right: Value) -> Value:
        """Arithmetic that is marked not to wrap, so that LLVM may strength-reduce it."""
        return self.builder.emit(Instruction(op, I32, [left, right], flags=("nuw", "nsw")))

    def present(self, vector: WorkItemVector) -> Value:
        """The lanes that have a thread."""
        if self._is_whole:
            return Int(self.builder.mask_type, 1)
        threads_left = self.builder.binary("sub", self.width, vector.index[0])
        lane = self.builder.series(_ZERO, 1)
        return self.builder.compare("slt", lane, self.builder.broadcast(threads_left))

    def run(
        self,
        region: int,
        vector: WorkItemVector,
        mask: Value,
        votes: Value,
        suspend: Callable[[Instruction, Value], None],
        common: Mapping[int, tuple[Value, Value]] | None = None,
    ) -> None:
        stride = self.scratch.stride
        answers = self._answers | dict(zip(ops.THREAD_INDEX, vector.index, strict=True))
        answers |= {ops.LANE: _ZERO, PRIVATE: self.scaled(self._arrays, vector.number, stride)}
        run = VectorRun(vector.number, self.scaled(self.memory, vector.number, stride), Block())
        around = Surroundings(
            self.block, run, answers, self._nontemporal, self.parking, votes, suspend, common or {}
        )
        body = Body(
            self.regions[region], self.lanes, self.scratch, around, self._target, self._services
        )
        body.emit(self.lanes.shapes.nests[region], mask)

    def scaled(self, base: Value, count: Value, size: int) -> Value:
        return self.builder.offset(base, self.builder.mul(self.builder.resize(count, I64), size))


def _reads_row(inst: Instruction) -> bool:
    """The profiler's hooks are told the thread's whole index."""
    return ops.operation(inst) in (*ops.THREAD_INDEX[1:], PASS, ACCESS)


def _shows_order(inst: Instruction) -> bool:
    if inst.op == "call":
        return not (inst.is_pure or ops.operation(inst) in (*ops.COLLECTIVES, ops.PREFETCH))
    return inst.op in ATOMICS or inst.op == "fence" or "volatile" in inst.flags
