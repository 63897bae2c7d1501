"""The hardware primitives on a vector.

A lane takes part if it is active and in its own mask. Other lanes give and get zero.
"""

from __future__ import annotations

from collections.abc import Callable

from anywarp.compiler.cpu.simd.lane_constants import Patterns
from anywarp.compiler.cpu.simd.matrices.calls import MatrixCalls
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.types import I1, I32, I64
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Value, int_vector, poison


class Collectives:
    def __init__(self, region: Function, lanes: Lanes, target: CpuTarget) -> None:
        self._target = target
        self._lanes = lanes
        self._builder = lanes.builder
        self._patterns = Patterns(lanes.shapes)
        self._matrices = MatrixCalls(region, lanes, target)

    def emit(self, inst: Instruction, mask: Value) -> None:
        operation = ops.operation(inst)
        if operation is ops.SYNC:
            return
        if operation in ops.MATRICES:
            self._matrices.emit(inst, mask)
            return
        kind, members, value, *rest = inst.arguments
        taking = self._builder.both(mask, self._named(members, None))
        if operation is ops.BALLOT:
            result = self._ballot(members, value, taking)
        elif operation is ops.PERMUTE:
            result = self._permute(members, value, rest[0], taking)
        elif operation is ops.MATCH:
            result = self._match(members, value, taking)
        else:
            assert isinstance(kind, Int)
            result = self._reduce(ops.REDUCTIONS[kind.value], members, value, taking)
        if self._lanes.shapes[inst].varying:
            result = self._builder.broadcast(result) if result.type == inst.type else result
            result = self._builder.select(self._named(members, None), result, 0)
        self._lanes.define(inst, result)

    def _named(self, members: Value, source: Value | None) -> Value:
        """Whether each lane's mask names its source or, without one, the lane itself."""
        builder, shapes, count = self._builder, self._lanes.shapes, self._builder.lanes
        if shapes.names_all(members) or (source is None and shapes.covers_callers(members)):
            return Int(builder.mask_type, 1)
        masks = self._patterns(members)
        sources = list(range(count)) if source is None else self._patterns(source)
        if masks and sources:
            named = [mask >> lane % count & 1 for mask, lane in zip(masks, sources, strict=True)]
            return Int(builder.mask_type, 1) if all(named) else int_vector(I1, named)
        if source is None and shapes[members].uniform:
            return builder.mask(self._lanes.base(members))
        positions = int_vector(I32, sources) if sources else self._lanes.vector(source or members)
        narrow = builder.resize(self._lanes.vector(members), I32 if count <= 32 else I64)
        positions = builder.resize(builder.binary("and", positions, count - 1), narrow.type)
        return builder.resize(builder.binary("lshr", narrow, positions), I1)

    def _within(self, members: Value, found: Value) -> Value:
        """`found`, a scalar or a vector of lane masks, cut down to each lane's members."""
        builder, lanes = self._builder, self._lanes
        if found.type == I64 and lanes.shapes[members].uniform:
            return builder.binary("and", found, lanes.base(members))
        found = builder.broadcast(found) if found.type == I64 else found
        return builder.binary("and", found, lanes.vector(members))

    def _ballot(self, members: Value, vote: Value, taking: Value) -> Value:
        builder = self._builder
        yes = builder.both(taking, builder.compare("ne", self._lanes.vector(vote), 0))
        return self._within(members, builder.resize(builder.bits(builder.freeze(yes)), I64))

    def _permute(self, members: Value, value: Value, source: Value, taking: Value) -> Value:
        builder, lanes, count = self._builder, self._lanes, self._builder.lanes
        offered = builder.select(taking, builder.freeze(lanes.vector(value)), 0)
        if lanes.shapes[source].uniform:
            lane = lanes.base(source)
            if isinstance(lane, Int):
                lane = Int(I32, lane.value % count)
            else:
                lane = builder.binary("and", builder.freeze(lane), count - 1)
            result = builder.pick(offered, lane)
            if lanes.shapes[members].uniform:
                named = builder.binary("lshr", lanes.base(members), builder.resize(lane, I64))
                return builder.select(builder.resize(named, I1), result, 0)
            result = builder.broadcast(result)
        elif pattern := self._patterns(source):
            result = builder.shuffle(offered, [lane % count for lane in pattern])
        else:
            sources = builder.binary("and", builder.freeze(lanes.vector(source)), count - 1)
            result = self._look_up(offered, sources)
        return builder.select(self._named(members, source), result, 0)

    def _look_up(self, values: Value, sources: Value) -> Value:
        """The lane of `values` that each lane of `sources` names."""
        builder, count = self._builder, self._builder.lanes
        permute = next((p for p in self._target.permutes if p.lanes <= count), None)
        if permute is None:
            table, result = builder.buffer(I32, "permute"), builder.buffer(I32, "result")
            table.write(values)
            with builder.count(Int(I32, 0), Int(I32, count)) as lane:
                result.write(table.read(builder.pick(sources, lane)), lane)
            return result.read()

        def pieces(vector: Value) -> list[Value]:
            starts = range(0, count, permute.lanes)
            return [builder.shuffle(vector, range(n, n + permute.lanes)) for n in starts]

        tables, results = pieces(values) * permute.tables, []
        for wanted in pieces(sources):
            found: Value = poison(wanted.type)
            for first in range(0, count // permute.lanes, permute.tables):
                arguments = [tables[first], wanted, *tables[first + 1 : first + permute.tables]]
                picked = builder.intrinsic(permute.intrinsic, wanted.type, arguments, overloads=[])
                beyond = builder.compare("uge", wanted, first * permute.lanes)
                found = builder.select(beyond, picked, found)
            results.append(found)
        return builder.concatenate(results)

    def _match(self, members: Value, value: Value, taking: Value) -> Value:
        builder = self._builder
        values = builder.freeze(self._lanes.vector(value))
        groups = self._by_group(
            values, taking, lambda _, same: builder.resize(builder.bits(same), I64)
        )
        return self._within(members, groups)

    def _reduce(self, kind: str, members: Value, value: Value, taking: Value) -> Value:
        builder, values = self._builder, self._lanes.vector(value)

        def total(group: Value) -> Value:
            return builder.reduce(kind, values, group)

        if self._lanes.shapes[members].uniform:
            return total(taking)
        masks = builder.freeze(self._lanes.vector(members))
        return self._by_group(
            masks, taking, lambda key, _: total(builder.both(taking, builder.mask(key)))
        )

    def _by_group(
        self, keys: Value, taking: Value, build: Callable[[Value, Value], Value]
    ) -> Value:
        """Give the lanes that share a key the scalar that `build` makes of key and group."""
        builder = self._builder
        bits, before, loop, body, after = (
            builder.bits(taking),
            builder.block,
            Block(),
            Block(),
            Block(),
        )
        builder.jump(loop)
        builder.start(loop)
        left = builder.phi([(bits, before)])
        builder.branch(builder.compare("ne", left, 0), body, after)
        builder.start(body)
        key = builder.pick(keys, builder.lowest(left))
        group = builder.both(taking, builder.compare("eq", keys, builder.broadcast(key)))
        answer = builder.broadcast(build(key, group))
        results = Instruction("phi", answer.type, [Int(answer.type, 0)], [before, body])
        results.operands.append(builder.select(group, answer, results))
        loop.phis.append(results)
        left.operands.append(builder.binary("and", left, builder.invert(builder.bits(group))))
        left.blocks.append(body)
        builder.jump(loop)
        builder.start(after)
        return results
