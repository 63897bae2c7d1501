"""Widen atomics: lane by lane, lowest first, unless one update can stand for them all."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.analysis.alias import is_shared
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.types import I32, VOID, PointerType
from anywarp.compiler.ir.values import Block, Instruction, Int, Value

_OPERATORS: Final = {"add", "sub", "and", "or", "xor", "fadd", "fsub"}
_CLAMPS: Final = {"max": "smax", "min": "smin", "umax": "umax", "umin": "umin"}
_MERGED_BY: Final = {"add": "add", "sub": "add", "and": "and", "or": "or", "xor": "xor", **_CLAMPS}


def emit_atomic(lanes: Lanes, inst: Instruction, mask: Value, *, used: bool) -> None:
    kind = inst.predicate
    # A block runs on one worker, so its shared memory needs no lock.
    unlocked = is_shared(inst.address) and (kind in _OPERATORS or kind in _CLAMPS or kind == "xchg")

    def update(operands: list[Value], _: Value | None = None) -> Value:
        return _plain_update(lanes, inst, *operands) if unlocked else lanes.scalar(inst, operands)

    one_address = lanes.shapes[inst.address].uniform
    if one_address and kind in _MERGED_BY and not used:
        total = lanes.builder.reduce(_MERGED_BY[kind], lanes.vector(inst.operands[1]), mask)
        update([lanes.base(inst.address), total])
    elif one_address and kind == "add":
        before, total = _running_sums(lanes, lanes.vector(inst.operands[1]), mask)
        first = lanes.builder.broadcast(update([lanes.base(inst.address), total]))
        lanes.define(inst, lanes.builder.add(first, before))
    elif (
        one_address and inst.op == "cmpxchg" and not isinstance(inst.operands[1].type, PointerType)
    ):
        lanes.define(inst, _swap_in_turn(lanes, inst, mask))
    else:
        result = inst.type if used else VOID
        lanes.define(inst, lanes.serially(mask, inst.operands, result, update, unroll=unlocked))


def _swap_in_turn(lanes: Lanes, inst: Instruction, mask: Value) -> Value:
    """A compare-and-swap on one cell. Only the lanes that expect what it holds make an attempt.

    The others fail together, by one load. In a retry loop that is all lanes but one.
    """
    builder, address = lanes.builder, lanes.base(inst.address)
    expected, new = (builder.freeze(lanes.vector(value)) for value in inst.operands[1:])
    before, top, attempt, after = builder.block, Block(), Block(), Block()
    builder.jump(top)
    builder.start(top)
    left, found = builder.phi([(mask, before)]), builder.phi([(expected, before)])
    held = builder.load(expected.type.scalar, address, inst.align)
    held.flags, held.ordering = ("atomic",), "acquire"
    seen = builder.select(left, builder.broadcast(held), found)
    hopeful = builder.both(left, builder.compare("eq", seen, expected))
    builder.branch(builder.any(hopeful), attempt, after)

    builder.start(attempt)
    lane = builder.lowest(builder.bits(hopeful))
    swap = lanes.scalar(inst, [address, builder.pick(expected, lane), builder.pick(new, lane)])
    assert isinstance(swap, Instruction)
    swap.flags = tuple(flag for flag in swap.flags if flag != "weak")
    is_lane = builder.compare("eq", builder.series(Int(I32, 0), 1), builder.broadcast(lane))
    left.operands.append(builder.binary("xor", left, is_lane))
    found.operands.append(builder.select(is_lane, builder.broadcast(builder.field(swap, 0)), found))
    for phi in (left, found):
        phi.blocks.append(builder.block)
    builder.jump(top)
    builder.start(after)
    return builder.aggregate(builder.wide(inst.type), [seen, builder.compare("eq", seen, expected)])


def _running_sums(lanes: Lanes, values: Value, mask: Value) -> tuple[Value, Value]:
    """For each lane the sum of the active lanes below it, and the sum of them all."""
    builder, count = lanes.builder, lanes.builder.lanes
    sums = terms = builder.select(mask, values, 0)
    for distance in (1 << n for n in range(count.bit_length() - 1)):
        below = [lane - distance if lane >= distance else count for lane in range(count)]
        sums = builder.add(sums, builder.shuffle(sums, below, Int(sums.type, 0)))
    return builder.binary("sub", sums, terms), builder.lane(sums, Int(I32, count - 1))


def _plain_update(lanes: Lanes, inst: Instruction, address: Value, value: Value) -> Value:
    builder, kind = lanes.builder, inst.predicate
    old = builder.load(inst.type, address)
    if kind in _OPERATORS:
        value = builder.binary(kind, old, value)
    elif kind in _CLAMPS:
        value = builder.intrinsic(_CLAMPS[kind], inst.type, [old, value])
    builder.store(value, address)
    return old
