"""Build in shared memory the barriers that a GPU lacks.

The lanes of a logical warp reconverge first, and one of them goes to the barrier for all. As in the
hardware, a warp counts whole however many of its lanes have exited, and a barrier also opens when
all threads that could still come wait at it. For that, each thread sets a bit as it exits.

A barrier is one word, which changes only by compare-and-swap.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import partial, reduce
from typing import Final

from anywarp.compiler.gpu.helpers import call_helper
from anywarp.compiler.gpu.memory import shared_variable
from anywarp.compiler.gpu.target import GpuTarget
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, at_entry, rewrite
from anywarp.compiler.ir.types import I1, I32, I64, VOID, ArrayType, StructType, Type
from anywarp.compiler.ir.values import FALSE, Block, Function, Instruction, Int, Module, Value
from anywarp.compiler.middle.footprint import functions_of
from anywarp.compiler.middle.scopes import BLOCK

_MOST_THREADS: Final = Int(I32, 1024)
_NAMED: Final = 16
_TILES: Final = 128  # one for each run of 16 threads, and as many for all the wider runs
_WORDS: Final = _NAMED + _TILES + _MOST_THREADS.value // 64  # the last have the bits of the exits
_FIELD_BITS: Final = 12
_OWN_KIND: Final = Int(I32, -1)  # of warp operation, which no program takes
_WHOLE_WARP: Final = Int(I64, -1)
_ZERO, _ONE = Int(I32, 0), Int(I32, 1)


class _Field(IntEnum):
    """The parts of a barrier's word, from the lowest."""

    ARRIVED = 0  # threads, in whole warps
    WAITING = 1  # threads, exactly
    VOTES = 2
    OUTCOME = 3  # the votes of the last opening
    OPENINGS = 4

    def read(self, builder: Builder, word: Value) -> Value:
        shifted = builder.resize(builder.binary("lshr", word, self * _FIELD_BITS), I32)
        return builder.binary("and", shifted, (1 << _FIELD_BITS) - 1)

    def holding(self, builder: Builder, value: Value) -> Value:
        return builder.binary("shl", builder.resize(value, I64), self * _FIELD_BITS)


@dataclass(frozen=True, slots=True)
class _Barrier:
    word: Value  # its address
    count: Value  # the arrivals that open it
    first: Value  # the run of threads that may come to it
    size: Value


def build_missing_barriers(module: Module, target: GpuTarget, warp_size: int) -> None:
    """Leaves logical warp operations."""

    def is_missing(inst: Instruction) -> bool:
        return ops.operation(inst) is ops.BARRIER and not target.has_barrier(inst, warp_size)

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if not is_missing(inst):
            return None
        build = partial(_barrier, Int(I32, warp_size))
        return call_helper(builder, "barrier", I32, inst.arguments, build)

    users = {f for f in module.definitions if any(map(is_missing, f.instructions()))}
    for function in filter(users.__contains__, module.definitions):
        rewrite(module, function, rule)
    for kernel in module.kernels if users else ():
        if users.intersection(functions_of(module, kernel)):
            _clear_on_entry(module, kernel)
            rewrite(module, kernel, _note_exit)


def _word(builder: Builder, index: Value | int) -> Value:
    table = shared_variable(builder.module, "anywarp.barriers", ArrayType(I64, _WORDS))
    return builder.offset(table, index, I64)


def _exits(builder: Builder, index: Value) -> Value:
    """The address of the bits of the `index`th 32 threads."""
    return builder.offset(_word(builder, _NAMED + _TILES), index, I32)


def _place_in_block(builder: Builder) -> tuple[Value, Value]:
    """The thread's number, and how many the block has."""
    x, y, z = (axis(builder) for axis in ops.THREAD_INDEX)
    width, height, depth = (axis(builder) for axis in ops.BLOCK_SIZE)
    rank = builder.add(builder.mul(builder.add(builder.mul(z, height), y), width), x)
    return rank, builder.mul(builder.mul(width, height), depth)


def _clear_on_entry(module: Module, kernel: Function) -> None:
    def clear(builder: Builder) -> Value:
        rank, threads = _place_in_block(builder)
        first = builder.compare("eq", rank, 0)
        with builder.when(first), builder.count(_ZERO, Int(I32, _WORDS)) as index:
            builder.store(Int(I64, 0), _word(builder, index))
        ops.BARRIER(builder, _ZERO, _ZERO, _ZERO, _ONE)
        return threads

    with at_entry(module, kernel) as builder:
        call_helper(builder, "clear.barriers", I32, [], clear)


def _note_exit(builder: Builder, inst: Instruction) -> None:
    if inst.op == "ret":
        rank, _ = _place_in_block(builder)
        bit = builder.binary("shl", _ONE, builder.binary("and", rank, 31))
        operands = [_exits(builder, builder.binary("lshr", rank, 5)), bit]
        ordering = BLOCK + "release"
        builder.emit(
            Instruction("atomicrmw", I32, operands, predicate="or", align=4, ordering=ordering)
        )


def _barrier(
    width: Value, builder: Builder, id: Value, count: Value, vote: Value, wait: Value
) -> Value:
    """The body of the function that stands for the primitive."""
    present, voters = (
        ops.LOGICAL[ops.BALLOT](builder, width, _OWN_KIND, _WHOLE_WARP, bit) for bit in (_ONE, vote)
    )
    waits = builder.compare("ne", wait, 0)
    share = _sum(
        builder,
        _Field.ARRIVED.holding(builder, width),
        _Field.WAITING.holding(builder, builder.select(waits, _bits_set(builder, present), 0)),
        _Field.VOTES.holding(builder, _bits_set(builder, voters)),
    )
    leader = builder.resize(builder.intrinsic("cttz", I64, [present, FALSE]), I32)
    ops.WARP_SYNC(builder, width, _WHOLE_WARP)
    before = builder.block
    with builder.when(builder.compare("eq", ops.WARP_LANE(builder, width), leader)):
        barrier = _find(builder, id, count)
        _fence(builder)
        last = _wait(builder, barrier, _arrive(builder, barrier, share), waits)
        _fence(builder)
        votes, inside = _Field.OUTCOME.read(builder, last), builder.block
    votes = builder.phi([(_ZERO, before), (votes, inside)])
    ops.WARP_SYNC(builder, width, _WHOLE_WARP)
    return ops.LOGICAL[ops.PERMUTE](builder, width, _OWN_KIND, _WHOLE_WARP, votes, leader)


def _find(builder: Builder, id: Value, count: Value) -> _Barrier:
    rank, threads = _place_in_block(builder)
    count = builder.select(builder.compare("eq", count, 0), _MOST_THREADS, count)
    is_tile = builder.compare("eq", id, ops.TILE_BARRIER)
    span = builder.select(is_tile, count, _MOST_THREADS)
    tile = builder.binary("udiv", rank, span)
    # Tiles are numbered as the nodes of a binary heap are, so that no two sizes share a word.
    node = builder.add(builder.binary("udiv", _MOST_THREADS, span), tile)
    index = builder.select(is_tile, builder.add(node, _NAMED), builder.binary("urem", id, _NAMED))
    first = builder.mul(tile, span)
    size = builder.intrinsic("umin", I32, [span, builder.binary("sub", threads, first)])
    return _Barrier(_word(builder, index), count, first, size)


def _arrive(builder: Builder, barrier: _Barrier, share: Value) -> Value:
    """Add a warp's share, and open the barrier if that fills it. Returns the word as it was."""
    again, after = Block(), Block()
    builder.jump(again)
    builder.start(again)
    old = _read(builder, I64, barrier.word)
    new = builder.add(old, share)
    is_full = builder.compare("uge", _Field.ARRIVED.read(builder, new), barrier.count)
    new = builder.select(is_full, _opened(builder, new), new)
    builder.branch(_swap(builder, barrier.word, old, new), after, again)
    builder.start(after)
    return old


def _wait(builder: Builder, barrier: _Barrier, old: Value, waits: Value) -> Value:
    """If `waits`, stay until the barrier has opened since it was `old`. Returns its word."""
    again, closed, after = Block(), Block(), Block()
    builder.jump(again)
    builder.start(again)
    now = _read(builder, I64, barrier.word)
    is_closed = builder.compare("eq", *(_Field.OPENINGS.read(builder, w) for w in (now, old)))
    builder.branch(builder.both(waits, is_closed), closed, after)
    builder.start(closed)
    accounted = builder.add(_Field.WAITING.read(builder, now), _count_exited(builder, barrier))
    with builder.when(builder.compare("eq", accounted, barrier.size)):
        _swap(builder, barrier.word, now, _opened(builder, now))
    builder.jump(again)
    builder.start(after)
    return now


def _count_exited(builder: Builder, barrier: _Barrier) -> Value:
    """Count the barrier's threads that have exited.

    A run that does not fill a word of bits lies within one.
    """
    width = builder.intrinsic("umin", I32, [barrier.size, Int(I32, 32)])
    mask = builder.binary("lshr", Int(I32, -1), builder.binary("sub", Int(I32, 32), width))
    mask = builder.binary("shl", mask, builder.binary("and", barrier.first, 31))
    start = builder.binary("lshr", barrier.first, 5)
    stop = builder.binary("lshr", _sum(builder, barrier.first, barrier.size, Int(I32, 31)), 5)
    before = builder.block
    with builder.count(start, stop) as index:
        so_far = builder.phi([(_ZERO, before)])
        bits = builder.binary("and", _read(builder, I32, _exits(builder, index)), mask)
        total = builder.add(so_far, _bits_set(builder, bits))
        so_far.operands.append(total)
        so_far.blocks.append(builder.block)
    return total


def _opened(builder: Builder, word: Value) -> Value:
    openings = builder.add(_Field.OPENINGS.read(builder, word), 1)
    outcome = _Field.OUTCOME.holding(builder, _Field.VOTES.read(builder, word))
    return builder.add(_Field.OPENINGS.holding(builder, openings), outcome)


def _sum(builder: Builder, *values: Value) -> Value:
    return reduce(builder.add, values)


def _bits_set(builder: Builder, mask: Value) -> Value:
    return builder.resize(builder.intrinsic("ctpop", mask.type, [mask]), I32)


def _read(builder: Builder, type: Type, pointer: Value) -> Value:
    load = builder.load(type, pointer)
    load.flags = ("volatile",)
    return load


def _swap(builder: Builder, pointer: Value, old: Value, new: Value) -> Value:
    """Whether it succeeded."""
    swap = Instruction("cmpxchg", StructType((I64, I1)), [pointer, old, new], align=8)
    swap.ordering = BLOCK + "monotonic monotonic"
    return builder.field(builder.emit(swap), 1)


def _fence(builder: Builder) -> None:
    builder.emit(Instruction("fence", VOID, ordering=BLOCK + "acq_rel"))
