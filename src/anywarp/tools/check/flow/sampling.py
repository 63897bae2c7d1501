"""Evaluate terms for real threads, at one width.

Rules ask what a value is rather than how it is spelled: whether a mask names the lane that uses
it, or an index leaves its array. So `tid - (tid >> 5 << 5)` is no harder than `tid % 32`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Final

from anywarp.tools.check.flow.events import Event, LaunchEvent
from anywarp.tools.check.flow.terms import OPERATORS, WIDTHS, Counter, Iterations, Term, compute

Column = Sequence[int | None]  # a value for each sampled thread
_Bindings = dict[Term, Column]

_ASSUMED_BLOCK: Final = 256
_MOST_ITERATIONS: Final = 130
_MOST_PASSES: Final = 200


def _guesses(extents: Sequence[int]) -> list[int]:
    """A block shape to assume where `extents` are unknown, which is written as 0.

    If only the length of a row is known, as in `dim3(32, n)`, assume several rows.
    """
    if not extents[0]:
        return [_ASSUMED_BLOCK, 1, 1]
    rest = max(_ASSUMED_BLOCK // math.prod(filter(None, extents)), 1)
    return [1, rest, rest if extents[1] else 1]


class Sampler:
    """Evaluates terms for the first and the last 64 threads of block 0."""

    def __init__(self, launch: LaunchEvent | None, width: int, assumed: Sequence[int] = ()) -> None:
        self.width = width
        self._which = WIDTHS.index(width)
        given = [extent.constant for extent in launch.block] if launch else [None] * 3
        extents = [min(max(known[self._which], 1), 2048) if known else 0 for known in given]
        guesses = assumed or _guesses(extents)
        self.shape = [extent or guess for extent, guess in zip(extents, guesses, strict=True)]
        self.size = self.shape[0] * self.shape[1] * self.shape[2]
        self.threads = sorted({*range(min(64, self.size)), *range(self.size)[-64:]})

    def rows(self, event: Event, *terms: Term) -> Iterator[tuple[int, list[int | None]]]:
        """Each thread that may reach `event`, with the values of `terms`, for each iteration."""
        guards = event.context.guards
        everything = (*terms, *guards)
        needed = {part for term in everything for part in self._walk(term)}
        for bindings in islice(self._passes(self._loops(terms), needed, {}), _MOST_PASSES):
            tests = [self.column(guard, bindings) for guard in guards]
            columns = [self.column(term, bindings) for term in terms]
            for n, thread in enumerate(self.threads):
                if all(test[n] != 0 for test in tests):
                    yield thread, [column[n] for column in columns]

    def values(self, event: Event, term: Term) -> set[int | None]:
        return {value for _, (value,) in self.rows(event, term)}

    def reaching(self, event: Event) -> set[int]:
        return {thread for thread, _ in self.rows(event)}

    def column(self, term: Term, bindings: _Bindings) -> Column:
        """`term` in each sampled thread. `bindings` has the loop counters, and caches results."""
        if term not in bindings:
            bindings[term] = self._evaluate(term, bindings)
        return bindings[term]

    def _evaluate(self, term: Term, bindings: _Bindings) -> Column:
        count = len(self.threads)
        if term.constant:
            return [term.constant[self._which]] * count
        if term.operator in OPERATORS:
            columns = [self.column(operand, bindings) for operand in term.operands]
            return list(map(partial(compute, term.operator, term.type, self.width), *columns))
        x, y, _ = self.shape
        match term.operator, term.detail:
            case "thread", 0:
                return [thread % x for thread in self.threads]
            case "thread", 1:
                return [thread // x % y for thread in self.threads]
            case "thread", 2:
                return [thread // (x * y) for thread in self.threads]
            case "thread", None:
                return self.threads
            case "block size", int(axis):
                return [self.shape[axis]] * count
            case "block", _:
                return [0] * count
            case "some lane", _:  # as from __ffs: the highest is the one that tells
                return [self.width - 1] * count
        return [None] * count

    def _walk(self, term: Term) -> Iterable[Term]:
        return () if term.constant else term.walk()

    def _loops(self, terms: Iterable[Term]) -> list[Iterations]:
        parts = (part for term in terms for part in self._walk(term))
        loops = {part.detail.loop for part in parts if isinstance(part.detail, Counter)}
        return sorted(loops, key=lambda loop: loop.number)

    def _passes(
        self, loops: Sequence[Iterations], needed: set[Term], outer: _Bindings
    ) -> Iterator[_Bindings]:
        if not loops:
            yield dict(outer)
            return
        loop, *inner = loops
        counters = [counter for counter in loop.counters if counter in needed]
        scratch = dict(outer)
        present = {counter: self.column(counter.operands[0], scratch) for counter in counters}
        for _ in range(_MOST_ITERATIONS):
            scratch = outer | present
            going = self.column(loop.condition, scratch) if loop.condition else [None]
            if all(value == 0 for value in going):
                return
            yield from self._passes(inner, needed, outer | present)
            if None in going:  # it may go on, with values that we do not know
                yield from self._passes(inner, needed, outer)
                return
            present = {
                counter: self.column(counter.detail.next, scratch)
                for counter in counters
                if isinstance(counter.detail, Counter) and counter.detail.next
            }
