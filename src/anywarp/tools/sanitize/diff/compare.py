"""Find the first data that reaches the host differently at two widths, and is not noise.

Noise is learnt from more runs at the same widths, which are made only if something differs. One
starts each block from its last warp, and shows what depends on the order of atomics, on time or on
addresses. Others round differently, and show how far rounding alone can move each result.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain
from typing import Final

import numpy as np

from anywarp.tools.sanitize import outcomes
from anywarp.tools.sanitize.diff import elements, rounding
from anywarp.tools.sanitize.diff.elements import Array, Column, Mask, Tolerance, Transfer
from anywarp.tools.sanitize.diff.rounding import Excused
from anywarp.tools.sanitize.runs import Run, Runner
from anywarp.tools.sanitize.trace import Event, Process

_MOST_SUSPECTS: Final = 4096
#: One more order of warps shows only some of what order can do, so noise may reach further.
_NOISE_MARGIN: Final = 2

#: The process, the allocation, the range in it, and how often that range has come before.
Key = tuple[Hashable, int, int, int, int]
Pair = tuple[Transfer, Transfer]


@dataclass(frozen=True, slots=True)
class Difference:
    key: Key
    runs: tuple[Run, Run]
    transfers: Pair
    type: str
    position: int  # of the first element that differs, in the transfer
    values: tuple[int, int]  # its bits
    count: int  # of the elements that differ
    is_unordered: bool  # their order is noise, but the set of them differs


@dataclass(slots=True)
class Comparison:
    difference: Difference | None = None
    #: "compared" or "unmatched". Of the first, some are "noisy" and some are "unordered".
    bytes: Counter[str] = field(default_factory=Counter)
    tolerated: Excused = field(default_factory=Excused)  # within the tolerance of their type
    rounded: Excused = field(default_factory=Excused)  # within what rounding moves them by


@dataclass(frozen=True, slots=True)
class _Candidate:
    """The elements of one pair of writes that differ by width, and not from run to run."""

    first: Difference
    widest: Difference
    gap: float  # of the widest
    writes: set[Hashable]


def named_processes(run: Run) -> dict[Hashable, Process]:
    """Key each process by its program and an ordinal, to match it with one in another run.

    Arguments are left out of the key, since they may be temporary paths.
    """
    seen: Counter[str] = Counter()
    named: dict[Hashable, Process] = {}
    for process in sorted(run.processes, key=lambda process: process.command):
        program = process.command.partition(" ")[0].rpartition("/")[2]
        seen[program] += 1
        named[program, seen[program]] = process
    return named


class Comparer:
    def __init__(self, runner: Runner, tolerance: Tolerance) -> None:
        self._tolerance = tolerance
        self.rerun = cache(partial(runner.run, quiet=True, data=1))

    def compare(self, one: Run, other: Run) -> Comparison:
        result = Comparison()
        suspects: dict[Key, Pair] = {}
        counts: Counter[bool] = Counter()  # apart, so that close ones crowd out no others
        for key, pair in _pairs(one, other, result.bytes):
            kind = "compared"
            if pair[0].data != pair[1].data:
                counts[is_close := self._agree(pair, Excused())] += 1
                if counts[is_close] <= _MOST_SUSPECTS:
                    suspects[key] = _unloaded(pair[0]), _unloaded(pair[1])
                elif not (is_close and self._agree(pair, result.tolerated)):
                    kind = "unmatched"
            result.bytes[kind] += pair[0].event["bytes"]
        _Sieve((one, other), suspects, self.rerun, self._tolerance, result).sift()
        return result

    def _agree(self, pair: Pair, tolerated: Excused) -> bool:
        agree = True
        for column in elements.columns(*pair):
            one, other = (column.bits(transfer.data) for transfer in pair)
            close = elements.agree(column.type, one, other, self._tolerance)
            tolerated.add(pair[0], column, (one, other), close & (one != other))
            agree &= bool(close.all())
        return agree


class _Sieve:
    """Filters nondeterminism and rounding out of the differences, and keeps the first real one."""

    def __init__(
        self,
        runs: tuple[Run, Run],
        suspects: dict[Key, Pair],
        rerun: Callable[..., Run],
        tolerance: Tolerance,
        result: Comparison,
    ) -> None:
        self._runs, self._suspects, self._rerun = runs, suspects, rerun
        self._tolerance, self._result = tolerance, result
        self._again = cache(self._run_again)
        self._has_hung = False
        # A write that leaves noise in an allocation may match by luck elsewhere in it, or later.
        # So each such write excuses differences of the size of its largest move.
        self._noise: dict[Hashable, float] = {}
        # Only checked launches round in other ways.
        self._sees_all_rounding = all(set(+outcomes.count_launches(r)) <= {"checked"} for r in runs)

    def sift(self) -> None:
        candidates: list[_Candidate] = []
        for key, stored in self._suspects.items():
            pair = _unloaded(stored[0]), _unloaded(stored[1])
            for column in elements.columns(*pair):
                candidates += self._candidates(key, pair, column)
        found = []
        for candidate in candidates:
            first = candidate.first
            if not (moves := [self._noise[w] for w in candidate.writes if w in self._noise]):
                found.append(first)
            elif candidate.gap > _NOISE_MARGIN * max(moves):
                found.append(candidate.widest)
            else:
                self._result.bytes["noisy"] += first.count * elements.size_of(first.type)
        if found:
            alike = [d for d in found if (d.key, d.type) == (found[0].key, found[0].type)]
            first = min(alike, key=lambda difference: difference.position)
            self._result.difference = replace(first, count=sum(d.count for d in alike))

    def _candidates(self, key: Key, pair: Pair, column: Column) -> Iterator[_Candidate]:
        bits = [column.bits(transfer.data) for transfer in pair]
        apart = self._apart(column, *bits)
        close = ~apart & (bits[0] != bits[1])
        unrounded = self._unrounded(key, column, bits, close)
        self._result.tolerated.add(pair[0], column, bits, close & ~unrounded)
        if not (apart.any() or unrounded.any()):
            return
        one, other = (transfer.writers(column.positions).astype(np.uint64) for transfer in pair)
        writers = one << np.uint64(32) | other  # one number, since sorting rows is slow
        moves = self._moves(key, column, bits)
        shaky = moves > 0
        if is_unordered := bool(shaky.any()) and self._only_order_is_noise(key, column, bits):
            sets = [elements.in_order(column.type, side) for side in bits]
            sets_differ = self._wrong(key, pair, column, sets, as_sets=True).any()
            shaky = np.full_like(shaky, not sets_differ)
        for sites in np.unique(writers[shaky]):
            largest = float(moves[shaky & (writers == sites)].max())
            for name in _write_names(key, sites):
                self._noise[name] = max(self._noise.get(name, 0), largest)
        self._result.bytes["unordered" if is_unordered else "noisy"] += column.size * int(
            shaky.sum()
        )
        wrong = apart & ~shaky if is_unordered else self._wrong(key, pair, column, bits, shaky)
        wrong |= unrounded & ~shaky

        def difference(index: int, count: int) -> Difference:
            element = column.type, int(column.positions[index])
            values = int(bits[0][index]), int(bits[1][index])
            stored = self._suspects[key]
            return Difference(key, self._runs, stored, *element, values, count, is_unordered)

        for sites in np.unique(writers[wrong]):
            (indices,) = (wrong & (writers == sites)).nonzero()
            gaps = elements.gaps(column.type, bits[0][indices], bits[1][indices])
            first, widest = (difference(indices[n], len(indices)) for n in (0, gaps.argmax()))
            yield _Candidate(first, widest, float(gaps.max()), _write_names(key, sites))

    def _unrounded(self, key: Key, column: Column, bits: Sequence[Array], among: Mask) -> Mask:
        """The elements that no other rounding or order moves, so that no tolerance is due."""
        left = among & ~elements.agree(column.type, bits[0], bits[1], elements.EXACT)
        if self._tolerance.is_chosen or not self._sees_all_rounding:
            return np.zeros_like(left)
        histories = [[side] for side in bits]
        orders = ((side, {"reverse": 1}) for side in (0, 1))
        for side, settings in chain(rounding.trials(histories, lambda: True), orders):
            if not left.any():
                break
            if (again := self._sample(key, column, side, **settings)) is None:
                return np.zeros_like(left)
            histories[side].append(again)
            left &= elements.agree(column.type, bits[side], again, elements.EXACT)
        return left

    def _moves(self, key: Key, column: Column, bits: Sequence[Array]) -> Array:
        """How far the order of warps moves each element, if by more than a sum's rounding."""
        moves = np.zeros(len(bits[0]))
        for side, usual in enumerate(bits):
            if (reordered := self._sample(key, column, side, reverse=1)) is None:
                return np.full_like(moves, np.inf)
            moved = self._apart(column, usual, reordered)
            if elements.is_float(column.type):
                moved = self._beyond_rounding(key, column, bits, (usual, reordered), moved)
            moves = np.maximum(
                moves, np.where(moved, elements.gaps(column.type, usual, reordered), 0)
            )
        return moves

    def _only_order_is_noise(self, key: Key, column: Column, bits: Sequence[Array]) -> bool:
        for side, usual in enumerate(bits):
            if (reordered := self._sample(key, column, side, reverse=1)) is None:
                return False
            sets = (elements.in_order(column.type, each) for each in (usual, reordered))
            if self._apart(column, *sets).any():
                return False
        return True

    def _wrong(
        self,
        key: Key,
        pair: Pair,
        column: Column,
        bits: Sequence[Array],
        noise: Mask | np.bool_ = np.False_,
        as_sets: bool = False,
    ) -> Mask:
        """The elements that differ by width, less `noise` and those that rounding excuses."""
        apart = self._apart(column, *bits) & ~noise
        wrong = self._beyond_rounding(key, column, bits, bits, apart, as_sets)
        self._result.rounded.add(pair[0], column, bits, apart & ~wrong)
        return wrong

    def _beyond_rounding(
        self,
        key: Key,
        column: Column,
        usual: Sequence[Array],
        compared: Sequence[Array],
        among: Mask,
        as_sets: bool = False,
    ) -> Mask:
        """Which elements of `among` differ by more than a change of rounding mode moves them.

        The program is run again with one mode after another, until no element is left unexplained.
        """
        histories, left = [[side] for side in usual], among.copy()
        if not self._tolerance.allows_rounding(column.type):
            return left
        for side, settings in rounding.trials(histories, lambda: 2 * left.sum() < among.sum()):
            if not left.any():
                break
            if (bits := self._sample(key, column, side, **settings)) is not None:
                histories[side].append(elements.in_order(column.type, bits) if as_sets else bits)
                left[rounding.explains(column.type, compared[0], compared[1], histories)] = False
        return left

    def _apart(self, column: Column, *bits: Array) -> Mask:
        return ~elements.agree(column.type, bits[0], bits[1], self._tolerance)

    def _sample(self, key: Key, column: Column, side: int, **settings: int) -> Array | None:
        transfer = self._again(side, **settings).get(key)
        return column.bits(_unloaded(transfer).data) if transfer else None

    def _run_again(self, side: int, **settings: int) -> dict[Key, Transfer]:
        """Rerun one width with `settings`, and return its transfers that are under suspicion.

        Another rounding mode may keep a loop from converging or fail an assertion: then there are
        none.
        """
        if self._has_hung and "rounding" in settings:
            return {}
        run = self._rerun(self._runs[side].device, **settings)
        self._has_hung |= run.status is None
        if "rounding" in settings and any(process.has_failed_launch for process in run.processes):
            return {}  # what it left unfinished is no measure of rounding
        return {key: t for key, t in _transfers(run) if key in self._suspects and t.is_kept}


def _write_names(key: Key, sites: np.uint64) -> set[Hashable]:
    """Keys for the two stores in `sites`, one at each width, to this allocation."""
    by_side = enumerate(divmod(int(sites), 1 << 32))
    return {(*key[:2], side, site) for side, site in by_side if site not in (0, elements.UNDEFINED)}


def _transfers(run: Run) -> Iterator[tuple[Key, Transfer]]:
    for name, process in named_processes(run).items():
        seen: Counter[tuple[int, int, int]] = Counter()
        for event in process.events("data"):
            seen[place := _place(event)] += 1
            yield (name, *place, seen[place]), Transfer(process, event)


def _place(event: Event) -> tuple[int, int, int]:
    return event["region"]["number"], event["offset"], event["bytes"]


def _pairs(one: Run, other: Run, tally: Counter[str]) -> Iterator[tuple[Key, Pair]]:
    """Yield the matching transfers of two runs, and tally the bytes of those with no match."""
    ahead: dict[Key, Transfer] = {}
    coming = _transfers(other)
    for key, transfer in _transfers(one):
        while key not in ahead and (found := next(coming, None)):
            ahead[found[0]] = found[1]
        partner = ahead.pop(key, None)
        if partner and transfer.is_kept and partner.is_kept:
            yield key, (transfer, partner)
        else:
            tally["unmatched"] += transfer.event["bytes"]
    tally["unmatched"] += sum(t.event["bytes"] for _, t in chain(ahead.items(), coming))


def _unloaded(transfer: Transfer) -> Transfer:
    """A copy without the data that `transfer` has cached, to save memory."""
    return Transfer(transfer.process, transfer.event)
