"""Attribute idle lanes to the divergent branches that turn them off.

A segment has fewer lanes than its dominator because of the branch that ends the dominator, or if
it starts a loop, because of the loop's exits. The loss lasts for all that the segment dominates.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from anywarp.compiler.instrument.profiler.abi import SiteKind
from anywarp.tools.profile.images import CountedImage

_TIMES, _LANES, _DIVERGENT = range(3)


def idled_slots(image: CountedImage, counts: Mapping[int, Sequence[int]]) -> dict[int, float]:
    """For the site of each divergent branch, the number of lane slots that it left idle."""
    segments = [number for number in counts if image[number].kind < SiteKind.ENTER]

    def issues(number: int) -> int:
        issuer = image[number].issuer
        return counts[number if issuer is None else issuer][_TIMES]

    def lanes(number: int) -> float:
        return counts[number][_LANES] / issues(number)

    dominated: Counter[int] = Counter()  # instructions
    blame = {number: 0.0 for number in segments if counts[number][_DIVERGENT]}
    for number in sorted(segments, reverse=True):
        site = image[number]
        dominated[number] += site.instructions.total() * issues(number)
        if site.dominator is None or site.dominator not in counts:
            continue
        dominated[site.dominator] += dominated[number]
        suspects = [branch for branch in site.exits or [site.dominator] if branch in blame]
        for branch in suspects:
            share = counts[branch][_DIVERGENT] / sum(counts[s][_DIVERGENT] for s in suspects)
            blame[branch] += share * dominated[number] * (lanes(site.dominator) - lanes(number))
    return {number: max(slots, 0) for number, slots in blame.items()}
