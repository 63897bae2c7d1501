"""How far rounding alone can move each value, and a tally of the differences that it excused.

A value is computed again under other roundings, as in the CESTAC method. The range of its results
is a measure of its own error: zero where arithmetic is exact, and large where a sum cancels. No
other value has a say.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import product
from typing import Final

import numpy as np

from anywarp.tools.sanitize.diff import elements
from anywarp.tools.sanitize.diff.elements import Array, Column, Mask, Transfer

#: Errors partly cancel in a run, so a few runs understate them by up to this factor.
_MARGIN: Final = 4
_MOST_RANDOM_RUNS: Final = 6
_NARROWEST_FLOAT: Final = 16
_NEGATIVE_ZERO: Final = 0x8000  # its leading piece, in any format


class Rounding(IntEnum):
    """The rounding modes of `native/sanitizer/settings.h`.

    The difference of two similar sums moves only under the last two.
    """

    UP = 1
    DOWN = 2
    BY_SITE = 3  # up after one warp operation, and down after the next
    RANDOM = 4  # drawn again after each


def trials(
    histories: Sequence[Sequence[Array]], is_nearly_done: Callable[[], bool]
) -> Iterator[tuple[int, dict[str, int]]]:
    """Yield the reruns worth making, as (which width, settings). The caller adds to `histories`."""
    for side, rounding in product((0, 1), (Rounding.UP, Rounding.DOWN)):
        yield side, {"rounding": rounding}
    if all(np.array_equal(usual, bits) for usual, *rest in histories for bits in rest):
        return  # all its arithmetic is exact
    yield 0, {"rounding": Rounding.BY_SITE}
    for seed in range(_MOST_RANDOM_RUNS):
        yield 1 - seed % 2, {"rounding": Rounding.RANDOM, "seed": seed}
        if not is_nearly_done():
            return


def explains(type: str, one: Array, other: Array, histories: Sequence[Sequence[Array]]) -> Mask:
    """Which elements differ by no more than rounding moves them.

    Each history has the elements at one width: as they were, and then as other roundings gave them.
    """
    if elements.is_float(type):
        values = [[elements.numbers(type, bits) for bits in history] for history in histories]
        with np.errstate(all="ignore"):
            spread = _spread([[value - usual for value in rest] for usual, *rest in values])
            gap = np.abs(elements.numbers(type, one) - elements.numbers(type, other))
            within: Mask = gap <= _MARGIN * np.nan_to_num(spread, posinf=0)
        return within
    # Bits of unknown type may be several numbers, and a high one must not excuse a low one.
    size = 8 * one.itemsize
    is_packed = type.startswith("raw") and size > _NARROWEST_FLOAT
    within = np.ones(len(one), bool)
    for width in range(_NARROWEST_FLOAT, size + 1, _NARROWEST_FLOAT) if is_packed else [size]:
        spread = _spread(
            [
                [_distance(usual, _unsigned_zeros(type, usual, bits), width) for bits in rest]
                for usual, *rest in histories
            ]
        )
        # The least of moves can make a step of one, so that step earns no margin.
        within &= np.abs(_distance(one, other, width)) <= np.maximum(spread, _MARGIN * (spread - 1))
    return within


def _spread(moves: Sequence[Sequence[Array]]) -> Array:
    """The widest range that the results have at any one width."""
    ranges = [np.max(m, axis=0, initial=0) - np.min(m, axis=0, initial=0) for m in moves if m]
    widest: Array = np.fmax.reduce(ranges)
    return widest


def _distance(start: Array, end: Array, width: int) -> Array:
    """`end - start` as signed integers of `width` bits, with wraparound."""
    unused = np.uint64(64 - width)
    difference = (end.astype(np.uint64) - start.astype(np.uint64)) << unused
    return (difference.view(np.int64) >> int(unused)).astype(np.float64)


def _unsigned_zeros(type: str, usual: Array, rounded: Array) -> Array:
    """Turn -0 back into 0 in untyped data: rounding down makes `x - x` -0, which is no change."""
    if not type.startswith("raw") or usual.itemsize == 1:
        return rounded
    old, new = usual.view(np.uint16), rounded.view(np.uint16)
    return np.where((old == 0) & (new == _NEGATIVE_ZERO), old, new).view(usual.dtype)


@dataclass(slots=True)
class Excused:
    """How many differences were let pass for one reason, and the largest of them."""

    count: int = 0
    gap: float = -1.0  # relative
    example: str = ""

    def add(self, transfer: Transfer, column: Column, bits: Sequence[Array], chosen: Mask) -> None:
        if not chosen.any():
            return
        self.count += int(chosen.sum())
        one, other = (elements.numbers(column.type, side[chosen]) for side in bits)
        with np.errstate(all="ignore"):
            gaps = np.nan_to_num(np.abs(one - other) / np.maximum(np.abs(one), np.abs(other)))
        if gaps.max() > self.gap:
            index = chosen.nonzero()[0][gaps.argmax()]
            writer = transfer.process.sites[transfer.writer(column.positions[index])]
            values = " against ".join(elements.show(column.type, int(b[index])) for b in bits)
            place = f", written at {writer.location}" if writer.location else ""
            self.gap, self.example = float(gaps.max()), values + place
