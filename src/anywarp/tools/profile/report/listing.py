"""A kernel's lines with their counts, among a little of the text around them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

from anywarp.tools.profile.advice import cost
from anywarp.tools.profile.counters import Counters
from anywarp.tools.profile.images import Line
from anywarp.tools.profile.model import KernelProfile
from anywarp.tools.profile.sources import source_lines, source_text

_CONTEXT: Final = 2
_LONGEST_TEXT: Final = 200


@dataclass(frozen=True, slots=True)
class ListingLine:
    line: Line
    text: str
    counters: Counters
    share: float  # of the kernel's cost
    heat: float  # against the costliest line
    follows_gap: bool


def listing(kernel: KernelProfile, most: int) -> list[ListingLine]:
    """The `most` costliest lines in source order, with the lines around them if there is room."""
    costs = {line: cost(counters) for line, counters in kernel.lines.items()}
    whole, highest = sum(costs.values()) or 1, max(costs.values(), default=0) or 1
    shown = set(sorted(costs, key=lambda line: -costs[line])[:most])
    for file, number in list(shown) if len(shown) * _CONTEXT < most else ():
        last = min(number + _CONTEXT, len(source_lines(file)))
        shown.update(Line(file, n) for n in range(max(number - _CONTEXT, 1), last + 1))
    return [
        ListingLine(
            line,
            source_text(line)[:_LONGEST_TEXT],
            kernel.lines.get(line, Counters()),
            costs.get(line, 0) / whole,
            costs.get(line, 0) / highest,
            Line(line.file, line.number - 1) not in shown,
        )
        for line in sorted(shown)
    ]
