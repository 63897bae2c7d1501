"""Find the first data that reaches the host differently at two widths, and is not noise.

Noise is learnt from more runs at the same widths, which are made only if something differs. One
starts each block from its last warp, and shows what depends on the order of atomics, on time or on
addresses. One rounds upward, and shows how far rounding alone can move a result.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Final

import numpy as np

from anywarp.dynamic import elements
from anywarp.dynamic.elements import Array, Column, Mask, Tolerance, Transfer
from anywarp.dynamic.runs import Run, Runner
from anywarp.dynamic.trace import Event, Process

#: Rounding explains a difference of up to this many times what rounding upward makes.
_ROUNDING_MARGIN: Final = 4
_MOST_SUSPECTS: Final = 4096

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
    bytes: Counter[str] = field(default_factory=Counter)  # "compared", "noisy" and "unmatched"


def named_processes(run: Run) -> dict[Hashable, Process]:
    """Names that match a process with its like in another run. Arguments may be temporary paths."""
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
        self.rerun = cache(lambda device, how: runner.run(device, quiet=True, data=1, **{how: 1}))

    def compare(self, one: Run, other: Run) -> Comparison:
        result = Comparison()
        suspects: dict[Key, Pair] = {}
        for key, pair in _pairs(one, other, result.bytes):
            is_same = pair[0].data == pair[1].data or not any(self._disagreements(*pair))
            kind = "compared" if is_same or len(suspects) < _MOST_SUSPECTS else "unmatched"
            result.bytes[kind] += pair[0].event["bytes"]
            if not is_same and kind == "compared":
                suspects[key] = _unloaded(pair[0]), _unloaded(pair[1])
        if suspects:
            self._sift((one, other), suspects, result)
        return result

    def _sift(self, runs: tuple[Run, Run], suspects: dict[Key, Pair], result: Comparison) -> None:
        def again(run: Run, how: str) -> dict[Key, Transfer]:
            transfers = _transfers(self.rerun(run.device, how))
            return {k: t for k, t in transfers if k in suspects and t.is_kept}

        reordered = [again(run, "reverse") for run in runs]
        is_automatic = self._tolerance == Tolerance()
        rounded = cache(lambda: again(runs[0], "round_up") if is_automatic else {})
        candidates: list[Difference] = []
        noisy: set[Hashable] = set()  # an allocation that is noise once may match by luck later
        for key, stored in suspects.items():
            pair = _unloaded(stored[0]), _unloaded(stored[1])
            twins = [transfers.pop(key, None) for transfers in reordered]
            for column, apart in self._disagreements(*pair):
                one, other = (column.bits(transfer.data) for transfer in pair)
                steadiness = self._steadiness(column, [one, other], twins)
                if steadiness == "noise":
                    noisy.add((*key[:2], column.type))
                    result.bytes["noisy"] += column.size * len(column.positions)
                    continue
                upward = column.bits(_unloaded(rounded()[key]).data) if key in rounded() else one
                (wrong,) = (apart & _beyond_rounding(column.type, one, other, upward)).nonzero()
                if len(wrong):
                    first = wrong[0]
                    element = column.type, int(column.positions[first])
                    values = int(one[first]), int(other[first])
                    extent = len(wrong), steadiness == "unordered"
                    candidates.append(Difference(key, runs, stored, *element, values, *extent))
        result.difference = next((c for c in candidates if (*c.key[:2], c.type) not in noisy), None)

    def _disagreements(self, one: Transfer, other: Transfer) -> Iterator[tuple[Column, Mask]]:
        for column in elements.columns(one, other):
            bits = column.bits(one.data), column.bits(other.data)
            wrong = ~elements.agree(column.type, *bits, self._tolerance)
            if wrong.any():
                yield column, wrong

    def _steadiness(self, column: Column, bits: list[Array], twins: list[Transfer | None]) -> str:
        """Whether elements that differ by width are "steady", "unordered" or just "noise"."""

        def same(one: Array, other: Array) -> bool:
            return bool(elements.agree(column.type, one, other, self._tolerance).all())

        if twins[0] is None or twins[1] is None:
            return "noise"
        others = column.bits(twins[0].data), column.bits(twins[1].data)
        if all(map(same, bits, others)):
            return "steady"
        sets, other_sets = [np.sort(b) for b in bits], [np.sort(b) for b in others]
        return "unordered" if all(map(same, sets, other_sets)) and not same(*sets) else "noise"


def _beyond_rounding(type: str, one: Array, other: Array, upward: Array) -> Mask:
    """Rounding moves every float a little, and few of the integers that are made from floats."""
    left, right, moved = (elements.numbers(type, bits) for bits in (one, other, upward))
    with np.errstate(all="ignore"):
        spread = np.nan_to_num(np.abs(left - moved), posinf=0).max()
        within = np.abs(left - right) <= _ROUNDING_MARGIN * spread
    is_rare = (one != other).sum() <= _ROUNDING_MARGIN * (one != upward).sum()
    beyond: Mask = ~(within & (spread > 0) & (elements.is_float(type) or is_rare))
    return beyond


def _transfers(run: Run) -> Iterator[tuple[Key, Transfer]]:
    for name, process in named_processes(run).items():
        seen: Counter[tuple[int, int, int]] = Counter()
        for event in process.events("data"):
            seen[place := _place(event)] += 1
            yield (name, *place, seen[place]), Transfer(process, event)


def _place(event: Event) -> tuple[int, int, int]:
    return event["region"]["number"], event["offset"], event["bytes"]


def _pairs(one: Run, other: Run, tally: Counter[str]) -> Iterator[tuple[Key, Pair]]:
    """Reads ahead in the other run only as far as it must, which is seldom at all."""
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


def _unloaded(transfer: Transfer) -> Transfer:
    """A transfer keeps what it has read, and there may be many."""
    return Transfer(transfer.process, transfer.event)
