"""One warp's trace as rows, with a new row wherever its active mask changes."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby

from anywarp.compiler.instrument.profiler.abi import SiteKind
from anywarp.tools.profile.images import Line
from anywarp.tools.profile.records import CountedLaunch


@dataclass(slots=True)
class Row:
    lanes: int
    change: str  # what has just happened to the mask
    cause: Line | None  # the branch at which lanes have just left
    instructions: int = 0
    lines: dict[Line, None] = field(default_factory=dict)

    @property
    def runs(self) -> list[tuple[int, int]]:
        """The first lane and the length of each run of active lanes."""
        groups = groupby(range(self.lanes.bit_length()), lambda lane: self.lanes >> lane & 1)
        runs = (list(lanes) for is_active, lanes in groups if is_active)
        return [(run[0], len(run)) for run in runs]


def timeline(launch: CountedLaunch) -> list[Row]:
    assert launch.detail
    rows: list[Row] = []
    branch = None
    for step in launch.detail.steps:
        site = launch.image[step.site]
        if site.kind >= SiteKind.ENTER or not (site.instructions or site.kind == SiteKind.BRANCH):
            continue
        if not rows or rows[-1].lanes != step.lanes:
            change = _change(rows[-1].lanes, step.lanes) if rows else "starts"
            rows.append(Row(step.lanes, change, branch if change == "splits" else None))
        rows[-1].instructions += site.instructions.total()
        rows[-1].lines |= dict.fromkeys(sorted(site.instructions) or [site.line])
        branch = site.line if site.kind == SiteKind.BRANCH else None
    return rows


def _change(before: int, after: int) -> str:
    if before & after == after:
        return "splits"
    return "joins" if before & after == before else "switches"
