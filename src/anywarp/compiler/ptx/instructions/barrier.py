"""Barriers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.values import Value
from anywarp.compiler.ptx.instructions.atomic import update
from anywarp.compiler.ptx.instructions.memory import SHARED, atomic_load, copy_bytes
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue
from anywarp.compiler.ptx.types import PRED, U32, U64

_ARRIVAL: Final = f"release|relaxed? cta|cluster? {SHARED}? b64"
_WAIT: Final = f"parity? acquire|relaxed? cta|cluster? {SHARED}? b64"
_COUNT_BITS: Final = 21


@form("bar|barrier", "cta? sync aligned?", "id threads?")
@form("bar|barrier", "cta? arrive aligned?", "id threads")
def barrier(use: Operands) -> None:
    _barrier(use, [use.read(operand, U32) for operand in use.operands], use.number(0))


@form("bar|barrier", "cta? red popc aligned? u32", "d id threads? p")
@form("bar|barrier", "cta? red and|or aligned? pred", "d id threads? p")
def barrier_with_vote(use: Operands) -> PtxValue:
    vote = use.read(-1, PRED) ^ use.has("and")
    count = _barrier(use, [use.read(operand, U32) for operand in use.operands[1:-1]], vote.to(32))
    return count if use.has("popc") else count.nonzero() ^ use.has("and")


def _barrier(use: Operands, operands: list[PtxValue], vote: PtxValue) -> PtxValue:
    number, threads = (*operands, use.number(0))[:2]
    arguments = number, threads, vote, use.number(not use.has("arrive"))
    return PtxValue(use.builder, ops.BARRIER(use.builder, *(term.value for term in arguments)))


@dataclass(frozen=True, slots=True)
class _State:
    """The 64 bits of an `mbarrier` object, lowest first. The token of an arrival is a copy."""

    pending: PtxValue
    expected: PtxValue
    transactions: PtxValue
    phase: PtxValue

    @staticmethod
    def unpack(word: PtxValue) -> _State:
        return _State(*(word >> n * _COUNT_BITS & (1 << _COUNT_BITS) - 1 for n in range(4)))

    def pack(self) -> PtxValue:
        word = self.phase
        for count in (self.transactions, self.expected, self.pending):
            word = word << _COUNT_BITS | count & (1 << _COUNT_BITS) - 1
        return word

    def settle(self) -> PtxValue:
        """The packed state, in its next phase if nothing is outstanding."""
        done = (self.pending | self.transactions & (1 << _COUNT_BITS) - 1).equals(0)
        following = replace(self, pending=self.expected, phase=self.phase ^ 1)
        return done.choose(following.pack(), self.pack())


@form("mbarrier", f"init {SHARED}? b64", "[a] count")
def initialize(use: Operands) -> None:
    count, zero = use.read(1, U32).to(64), use.number(0, 64)
    use.builder.store(_State(count, count, zero, zero).pack().value, use.pointer(0))


@form("mbarrier", f"arrive|arrive_drop expect_tx|noComplete? {_ARRIVAL}", "token [a] count?")
def arrive(use: Operands) -> PtxValue:
    given = use.read(2, U32).to(64) if len(use.operands) > 2 else use.number(1, 64)
    count, bytes_due = (given.like(1), given) if use.has("expect_tx") else (given, given.like(0))

    def change(word: PtxValue) -> PtxValue:
        old = _State.unpack(word)
        expected = old.expected - count if use.has("arrive_drop") else old.expected
        return _State(
            old.pending - count, expected, old.transactions + bytes_due, old.phase
        ).settle()

    return update(use, use.pointer(1), 64, change, "acq_rel")


@form("mbarrier", f"expect_tx|complete_tx relaxed? cta|cluster? {SHARED}? b64", "[a] count")
def transact(use: Operands) -> None:
    count = use.read(1, U32).to(64)
    _expect(use, use.pointer(0), count if use.has("expect_tx") else -count)


@form(
    "cp",
    f"async bulk {SHARED} global mbarrier::complete_tx::bytes L2::cache_hint?",
    "[to] [from] size [barrier] policy?",
)
def copy_and_report(use: Operands) -> None:
    _expect(use, use.pointer(3, "shared"), -copy_bytes(use, "shared", "global"))


def _expect(use: Operands, pointer: Value, count: PtxValue) -> None:
    def change(word: PtxValue) -> PtxValue:
        old = _State.unpack(word)
        return replace(old, transactions=old.transactions + count).settle()

    update(use, pointer, 64, change, "acq_rel")


@form("cp", f"async mbarrier arrive noinc? {SHARED}? b64", "[a]")
def arrive_after_copies(use: Operands) -> None:
    def change(word: PtxValue) -> PtxValue:
        old = _State.unpack(word)
        return replace(old, pending=old.pending - 1).settle()

    if use.has("noinc"):  # otherwise the count goes up and, the copies being done, down again
        update(use, use.pointer(0), 64, change, "acq_rel")


@form("mbarrier", f"test_wait {_WAIT}", "p [a] token")
@form("mbarrier", f"try_wait {_WAIT}", "p [a] token time?")
def has_completed(use: Operands) -> PtxValue:
    current = _State.unpack(atomic_load(use, use.pointer(1), 64, "acquire")).phase
    awaited = use.read(2, U32) if use.has("parity") else _State.unpack(use.read(2, U64)).phase
    return current.to(1) ^ awaited.to(1)


@form("mbarrier", "pending_count b64", "d token")
def pending_count(use: Operands) -> PtxValue:
    return _State.unpack(use.read(1)).pending.to(32)


@form("mbarrier", f"inval {SHARED}? b64", "[a]")
def invalidate(use: Operands) -> None:
    pass
