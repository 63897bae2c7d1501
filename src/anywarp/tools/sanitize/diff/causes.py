"""Name the places in device code that make a write or a fault depend on the warp size."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final

from anywarp.tools.findings import Note
from anywarp.tools.sanitize import wording
from anywarp.tools.sanitize.runs import Run
from anywarp.tools.sanitize.sites import Site

#: The most lines to show of each kind, likeliest first. A fixed number of lanes is likelier to be
#: the mistake than a use of the real one.
_QUOTAS: Final = {
    "narrowing": 2,
    "collective": 3,
    "loop": 2,
    "grouping": 3,
    "number": 3,
    "width": 2,
}
_MOST_CAUSES: Final = 6
_WIDEST: Final = 64
_CONSTANTS: Final = ("loop", "grouping", "number")


def cause_notes(
    causes: Iterable[Site],
    runs: Sequence[Run],
    subject: str,
    draw: Callable[[Site], str] = lambda _: "",
) -> Iterator[Note]:
    """Notes that point at `causes`. `draw` gives a picture for the earliest warp operation."""
    constants = [_constants(run) for run in sorted(runs, key=lambda run: run.device.width)]

    def is_fixed(site: Site) -> bool:
        """Whether a constant is the same in every build, unlike a macro that follows the width.

        A 32-bit mask is too narrow only in the widest build, so only that one counts for it.
        """
        builds = constants[-1:] if site.number > _WIDEST else constants
        file = site.chain[0].location.file  # a port may be a file that only one build has
        return all(
            (site.location, site.number) in found for files, found in builds if file in files
        )

    causes = [site for site in causes if site.kind not in _CONSTANTS or is_fixed(site)]
    by_line: dict[tuple[str, int], Site] = {}
    taken: Counter[str] = Counter()
    for site in sorted(causes, key=lambda site: list(_QUOTAS).index(site.kind)):
        line = site.chain[0].location.file, site.chain[0].location.line
        if line not in by_line and taken[site.kind] < _QUOTAS[site.kind]:
            by_line[line] = site
            taken[site.kind] += 1
    shown = list(by_line.values())[:_MOST_CAUSES]
    earliest = next((site for site in shown if site.kind == "collective"), None)
    for site in shown:
        message = _describe(site, subject, site is earliest)
        yield from wording.note(site.location, message + (draw(site) if site is earliest else ""))
        for copy in (copy for copy in causes if copy.location == site.location):
            yield from wording.callers(copy)


def kernel_causes(run: Run) -> list[Site]:
    """Every width-dependent site in the run's kernels, latest first.

    This is for an outcome that cannot be traced to one write.
    """
    return [
        site
        for process in reversed(run.processes)
        for site in process.causes(*(process.sites[n] for n in reversed(process.kernels)))
    ]


def _constants(run: Run) -> tuple[set[str], set[tuple[object, int]]]:
    """The files that have device code, and the numbers in them."""
    sites = [site for process in run.processes for site in process.sites.values()]
    files = {site.location.file for site in sites if site.location}
    return files, {(site.location, site.number) for site in sites if site.kind in _CONSTANTS}


def _describe(site: Site, subject: str, is_earliest: bool) -> str:
    match site.kind:
        case "narrowing":
            return f"a lane mask is cut to 32 bits here, and feeds {subject}"
        case "loop":
            return f"this loop counts with {site.number} at any warp size, and feeds {subject}"
        case "grouping":
            return f"threads are counted in groups of {site.number} here, which feeds {subject}"
        case "number":
            number = f"{site.number:#x}" if site.number > _WIDEST else site.number
            return f"this has {number} at any warp size, and feeds {subject}"
        case "collective" if is_earliest:
            return f"{site.operation} is the earliest warp operation that feeds {subject}"
        case "collective":
            return f"{site.operation} feeds {subject}"
    return f"this depends on the warp size, and feeds {subject}"
