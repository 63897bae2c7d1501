"""Warp operations."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Int, Value
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.special import lane
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue
from anywarp.compiler.ptx.types import PRED

# Numbered as in `warp.h`, so that a lane in PTX meets a lane in the CUDA function.
_SHUFFLES: Final = ("idx", "up", "down", "bfly")
_VOTES: Final = ("ballot", "all", "any", "uni")
_MATCHES: Final = ("any", "all")


@form("shfl", f"sync {'|'.join(_SHUFFLES)} b32", "d|p a b c members")
@form("shfl", f"{'|'.join(_SHUFFLES)} b32", "d|p a b c")
def shuffle(use: Operands) -> None:
    last_lane, mode = use.frame.warp_size - 1, use.choice(_SHUFFLES)
    own, offset, control = lane(use.frame).as_signed(), use.read(2) & last_lane, use.read(3)
    fixed = control >> 8 & last_lane
    bound = own & fixed | (control & max(last_lane, 31)).min(last_lane) & ~fixed
    source = {
        "idx": own & fixed | offset & ~fixed,
        "up": own - offset,
        "down": own + offset,
        "bfly": own ^ offset,
    }[mode]
    in_range = source >= bound if mode == "up" else source <= bound
    arguments = use.read(1), in_range.choose(source, own)
    result = collective(use, ops.PERMUTE, _SHUFFLES.index(mode), _members(use), *arguments)
    use.write_pair(result, in_range)


@form("vote", "sync ballot b32", "d p members")
@form("vote", "sync all|any|uni pred", "d p members")
@form("vote", "ballot b32", "d p")
@form("vote", "all|any|uni pred", "d p")
def vote(use: Operands) -> PtxValue:
    mode, members, yes = use.choice(_VOTES), _members(use), use.read(1, PRED)

    def ballot(votes: PtxValue) -> PtxValue:
        return collective(use, ops.BALLOT, _VOTES.index(mode), members, votes.to(32))

    if mode == "all":
        return ballot(~yes).equals(0) & (PtxValue(use.builder, members) >> lane(use.frame)).to(1)
    if mode == "uni":
        return ballot(yes).nonzero() ^ ballot(~yes).nonzero()
    return ballot(yes).nonzero() if mode == "any" else ballot(yes)


@form("match", "any sync b32|b64", "d a members")
@form("match", "all sync b32|b64", "d|p a members")
def match(use: Operands) -> PtxValue | None:
    kind, members = _MATCHES.index(use.choice(_MATCHES)), _members(use)
    same = collective(use, ops.MATCH, kind, members, use.read(1).to(64))
    if use.has("any"):
        return same
    present = collective(use, ops.MATCH, kind, members, use.number(0, 64))
    agreed = present.nonzero() & same.equals(present)
    use.write_pair(agreed.choose(present, 0), agreed)
    return None


@form("redux", "sync add|min|max u32|s32", "d a members")
@form("redux", "sync and|or|xor b32", "d a members")
def reduce(use: Operands) -> PtxValue:
    name = use.choice(ops.REDUCTIONS) or use.type.name[0] + use.choice(("min", "max"))
    return collective(use, ops.REDUCE, ops.REDUCTIONS.index(name), _members(use), use.read(1))


@form("elect", "sync", "d|p members")
def elect(use: Operands) -> None:
    present = collective(use, ops.BALLOT, len(_VOTES), _members(use), use.number(1))
    leader = present.call("cttz", use.number(0, 1)).to(32)
    use.write_pair(leader, leader.equals(lane(use.frame)))


@form("activemask", "b32", "d")
def active_mask(use: Operands) -> PtxValue:
    return PtxValue(use.builder, ops.WARP_ACTIVE(use.builder, Int(I32, use.frame.warp_size)))


@form("bar", "warp sync", "members")
def wait_for_members(use: Operands) -> None:
    synchronize(use, use.mask(0))


def synchronize(use: Operands, members: Value) -> None:
    ops.WARP_SYNC(use.builder, Int(I32, use.frame.warp_size), members)


def collective(
    use: Operands, primitive: ops.Operation, kind: int, members: Value, *terms: PtxValue
) -> PtxValue:
    arguments = Int(I32, use.frame.warp_size), Int(I32, kind), members, *(t.value for t in terms)
    return PtxValue(use.builder, ops.LOGICAL[primitive](use.builder, *arguments))


def _members(use: Operands) -> Value:
    return use.mask(-1) if use.has("sync") else active_mask(use).value
