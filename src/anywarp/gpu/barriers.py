"""Build in shared memory the barriers that a GPU lacks.

A barrier is two words. The first counts the threads that have arrived, their votes, and the times
that it has opened. The second holds the votes of the last opening. As in the hardware, a warp
counts whole at a named barrier, however many of its lanes have exited. A tile waits for them all.
"""

from __future__ import annotations

from typing import Final

from anywarp.gpu.helpers import call_helper
from anywarp.gpu.memory import shared_variable
from anywarp.gpu.target import Target
from anywarp.ir.builder import Builder, at_entry, rewrite
from anywarp.ir.types import I32, I64, VOID, ArrayType
from anywarp.ir.values import FALSE, Block, Function, Instruction, Int, Module, Value
from anywarp.lower import operations as ops
from anywarp.lower.footprint import functions_of

_NAMED: Final = 16
_TILES: Final = 128  # one for each run of 16 threads, and as many for all the wider runs
_FIELD_BITS: Final = 11
_FIELD: Final = (1 << _FIELD_BITS) - 1
_OPENINGS: Final = 2 * _FIELD_BITS
_WARP_BALLOT: Final = ops.OPERATIONS["anywarp.warp.ballot"]
_ROLL_CALL: Final = Int(I32, -1)  # a kind of ballot that no program takes


def build_missing_barriers(module: Module, target: Target, warp_size: int) -> None:
    """Leaves logical warp operations."""

    def is_missing(inst: Instruction) -> bool:
        return ops.operation(inst) is ops.BARRIER and not target.has_barrier(inst, warp_size)

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if not is_missing(inst):
            return None
        weight = _weight(builder, inst.arguments[0], inst.arguments[1], warp_size)
        return call_helper(builder, "barrier", I32, [*inst.arguments, weight], _barrier)

    users = {f for f in module.definitions if any(map(is_missing, f.instructions()))}
    for function in filter(users.__contains__, module.definitions):
        rewrite(module, function, rule)
    for kernel in module.kernels if users else ():
        if users.intersection(functions_of(module, kernel)):
            _clear_on_entry(module, kernel)


def _table(module: Module) -> Value:
    return shared_variable(module, "anywarp.barriers", ArrayType(I64, _NAMED + _TILES))


def _place_in_block(builder: Builder) -> tuple[Value, Value]:
    """The thread's number, and how many the block has."""
    x, y, z = (axis(builder) for axis in ops.THREAD_INDEX)
    width, height, depth = (axis(builder) for axis in ops.BLOCK_SIZE)
    rank = builder.add(builder.mul(builder.add(builder.mul(z, height), y), width), x)
    return rank, builder.mul(builder.mul(width, height), depth)


def _clear_on_entry(module: Module, kernel: Function) -> None:
    def clear(builder: Builder) -> Value:
        rank, threads = _place_in_block(builder)
        entries, first = Int(I32, _NAMED + _TILES), builder.compare("eq", rank, 0)
        with builder.when(first), builder.count(Int(I32, 0), entries) as entry:
            builder.store(Int(I64, 0), builder.offset(_table(module), entry, I64))
        ops.BARRIER(builder, *(Int(I32, number) for number in (0, 0, 0, 1)))
        return threads

    with at_entry(module, kernel) as builder:
        call_helper(builder, "clear.barriers", I32, [], clear)


def _weight(builder: Builder, id: Value, count: Value, warp_size: int) -> Value:
    """How many arrivals a thread stands for. A warp's first lane adds those that are absent."""
    one, width = Int(I32, 1), Int(I32, warp_size)
    if id == ops.TILE_BARRIER or count == Int(I32, 0):
        return one
    present = _WARP_BALLOT(builder, width, _ROLL_CALL, Int(I64, -1), one)
    first = builder.resize(builder.intrinsic("cttz", I64, [present, FALSE]), I32)
    here = builder.resize(builder.intrinsic("ctpop", I64, [present]), I32)
    leads = builder.compare("eq", ops.WARP_LANE(builder, width), first)
    with_absent = builder.binary("sub", Int(I32, warp_size + 1), here)
    return builder.select(builder.both(leads, builder.compare("ne", count, 0)), with_absent, one)


def _barrier(
    builder: Builder, id: Value, count: Value, vote: Value, wait: Value, weight: Value
) -> Value:
    rank, threads = _place_in_block(builder)
    count = builder.select(builder.compare("eq", count, 0), threads, count)
    tile = builder.binary("udiv", rank, count)
    is_tile = builder.compare("eq", id, ops.TILE_BARRIER)
    # Tiles are numbered as the nodes of a binary heap are, so that no two sizes share an entry.
    node = builder.add(builder.binary("udiv", Int(I32, 1024), count), tile)
    entry = builder.select(
        is_tile, builder.add(node, _NAMED), builder.binary("and", id, _NAMED - 1)
    )
    remaining = builder.binary("sub", threads, builder.mul(tile, count))
    count = builder.select(is_tile, builder.intrinsic("umin", I32, [count, remaining]), count)
    state = builder.offset(_table(builder.module), entry, I64)
    outcome = builder.offset(state, 4)

    _fence(builder)
    step = builder.add(builder.binary("shl", vote, _FIELD_BITS), weight)
    old = _add(builder, state, step)
    new = builder.add(old, step)
    arrived = builder.binary("and", new, _FIELD)
    with builder.when(builder.compare("eq", builder.binary("urem", arrived, count), 0)):
        votes = builder.binary("and", new, _FIELD << _FIELD_BITS)
        builder.store(builder.binary("lshr", votes, _FIELD_BITS), outcome).flags = ("volatile",)
        _fence(builder)
        _add(
            builder,
            state,
            builder.binary("sub", Int(I32, 1 << _OPENINGS), builder.add(votes, count)),
        )

    # A thread that came while the barrier was about to open belongs to the opening after that.
    early = builder.binary("udiv", builder.binary("and", old, _FIELD), count)
    awaited = builder.binary("shl", builder.add(_openings(builder, old), early), _OPENINGS)
    with builder.when(builder.compare("ne", wait, 0)):
        loop, after = Block(), Block()
        builder.jump(loop)
        builder.start(loop)
        now = builder.binary("shl", _openings(builder, _read(builder, state)), _OPENINGS)
        builder.branch(builder.compare("sgt", builder.binary("sub", now, awaited), 0), after, loop)
        builder.start(after)
        _fence(builder)
    return _read(builder, outcome)


def _openings(builder: Builder, state: Value) -> Value:
    return builder.binary("lshr", state, _OPENINGS)


def _read(builder: Builder, pointer: Value) -> Value:
    load = builder.load(I32, pointer)
    load.flags = ("volatile",)
    return load


def _add(builder: Builder, pointer: Value, amount: Value) -> Value:
    operands = [pointer, amount]
    return builder.emit(
        Instruction("atomicrmw", I32, operands, predicate="add", align=4, ordering="monotonic")
    )


def _fence(builder: Builder) -> None:
    builder.emit(Instruction("fence", VOID, ordering='syncscope("singlethread") acq_rel'))
