"""`match` and `reduce` from ballots and permutes, for a GPU that has no instruction for them.

Each is a loop that all members run together, so it needs no independent threads.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from anywarp.compiler.gpu.helpers import call_helper
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, Rule
from anywarp.compiler.ir.types import I32, I64
from anywarp.compiler.ir.values import FALSE, Block, Instruction, Int, Value

_KIND = Int(I32, 0)
_IDENTITIES = {"smin": 2**31 - 1, "smax": 2**31, "umin": -1, "and": -1}

#: Takes the lowest lane that is left and the result so far. Gives the lanes done, and the result.
_Iteration = Callable[[Value, Value], tuple[Value, Value]]


def match(builder: Builder, inst: Instruction, lower: Rule) -> Value:
    """One iteration for each distinct value."""
    return call_helper(builder, "match", I64, inst.arguments[1:], _match, lower)


def reduce(builder: Builder, inst: Instruction, lower: Rule) -> Value:
    """One iteration for each member."""
    kind, *arguments = inst.arguments
    assert isinstance(kind, Int)
    name = ops.REDUCTIONS[kind.value]
    return call_helper(builder, f"reduce.{name}", I32, arguments, partial(_reduce, name), lower)


def _match(builder: Builder, members: Value, value: Value) -> Value:
    halves = [builder.resize(part, I32) for part in (value, builder.binary("lshr", value, 32))]

    def iteration(lane: Value, found: Value) -> tuple[Value, Value]:
        theirs = [ops.PERMUTE(builder, _KIND, members, half, lane) for half in halves]
        same = builder.both(*(builder.compare("eq", *p) for p in zip(halves, theirs, strict=True)))
        group = ops.BALLOT(builder, _KIND, members, builder.resize(same, I32))
        return group, builder.select(same, group, found)

    return _each_member(builder, members, Int(I64, 0), iteration)


def _reduce(name: str, builder: Builder, members: Value, value: Value) -> Value:
    def iteration(lane: Value, total: Value) -> tuple[Value, Value]:
        theirs = ops.PERMUTE(builder, _KIND, members, value, lane)
        if name[1:] in ("min", "max"):
            return Int(I64, 0), builder.intrinsic(name, I32, [total, theirs])
        return Int(I64, 0), builder.binary(name, total, theirs)

    return _each_member(builder, members, Int(I32, _IDENTITIES.get(name, 0)), iteration)


def _each_member(builder: Builder, members: Value, initial: Value, iteration: _Iteration) -> Value:
    present = ops.BALLOT(builder, _KIND, members, Int(I32, 1))
    before, loop, after = builder.block, Block(), Block()
    builder.jump(loop)
    builder.start(loop)
    left, so_far = builder.phi([(present, before)]), builder.phi([(initial, before)])
    done, result = iteration(
        builder.resize(builder.intrinsic("cttz", I64, [left, FALSE]), I32), so_far
    )
    but_lowest = builder.binary("and", left, builder.add(left, -1))
    rest = builder.binary("and", but_lowest, builder.invert(done))
    for phi, following in ((left, rest), (so_far, result)):
        phi.operands.append(following)
        phi.blocks.append(loop)
    builder.branch(builder.compare("ne", rest, 0), loop, after)
    builder.start(after)
    return result
