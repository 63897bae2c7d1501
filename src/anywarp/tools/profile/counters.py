"""What is counted for a launch or a line, and how it follows from the counts at sites."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Final

from anywarp.compiler.instrument.profiler.abi import SiteKind
from anywarp.tools.profile.blame import idled_slots
from anywarp.tools.profile.images import CountedImage, Line


@dataclass(slots=True)
class Counters:
    """Instructions and requests are a warp's. A lane slot is one lane of one instruction."""

    instructions: int = 0
    lane_slots: int = 0
    active_slots: int = 0  # with the lanes that only a predicate turns off
    working_slots: int = 0
    idled_slots: int = 0  # elsewhere, by the branches here
    branches: int = 0
    divergent_branches: int = 0
    logical_warps_parted: int = 0  # under emulation
    barriers: int = 0
    global_load_requests: int = 0
    global_load_sectors: int = 0
    global_load_ideal_sectors: int = 0
    global_store_requests: int = 0
    global_store_sectors: int = 0
    global_store_ideal_sectors: int = 0
    global_atomic_requests: int = 0
    global_atomic_sectors: int = 0
    global_atomic_ideal_sectors: int = 0
    shared_load_requests: int = 0
    shared_load_passes: int = 0
    shared_load_ideal_passes: int = 0
    shared_store_requests: int = 0
    shared_store_passes: int = 0
    shared_store_ideal_passes: int = 0
    shared_atomic_requests: int = 0
    shared_atomic_passes: int = 0
    shared_atomic_ideal_passes: int = 0
    atomic_collisions: int = 0
    local_requests: int = 0

    @property
    def active_lanes(self) -> float:
        return self.active_slots / self.instructions if self.instructions else 0

    @property
    def simt_efficiency(self) -> float:
        return self.working_slots / self.lane_slots if self.lane_slots else 1

    @property
    def idle_slots(self) -> int:
        return self.lane_slots - self.working_slots

    @property
    def global_requests(self) -> int:
        return self.global_load_requests + self.global_store_requests + self.global_atomic_requests

    @property
    def sectors(self) -> int:
        return self.global_load_sectors + self.global_store_sectors + self.global_atomic_sectors

    @property
    def ideal_sectors(self) -> int:
        moved = self.global_load_ideal_sectors + self.global_store_ideal_sectors
        return moved + self.global_atomic_ideal_sectors

    @property
    def passes(self) -> int:
        """The shared-memory passes of loads and stores. Atomics count as collisions instead."""
        return self.shared_load_passes + self.shared_store_passes

    @property
    def ideal_passes(self) -> int:
        return self.shared_load_ideal_passes + self.shared_store_ideal_passes

    def as_dict(self) -> dict[str, int]:
        return dict(zip(_NAMES, _VALUES(self), strict=True))

    def add(self, name: str, count: int) -> None:
        setattr(self, name, getattr(self, name) + count)


_NAMES: Final = tuple(field.name for field in fields(Counters))
_VALUES: Final = attrgetter(*_NAMES)
#: The columns of `tally.h`, for a request.
_COLUMNS: Final = (
    *("global_{}_requests", "global_{}_sectors", "global_{}_ideal_sectors"),
    *("shared_{}_requests", "shared_{}_passes", "shared_{}_ideal_passes"),
    *("atomic_collisions", "local_requests"),
)


def total(parts: Iterable[Counters]) -> Counters:
    return Counters(*map(sum, zip(*map(_VALUES, parts), strict=True)))


def count_lines(
    image: CountedImage, counts: Mapping[int, Sequence[int]], width: int
) -> dict[Line, Counters]:
    lines: defaultdict[Line, Counters] = defaultdict(Counters)
    for number, row in counts.items():
        site = image[number]
        if site.kind >= SiteKind.LOAD:
            for column, count in zip(_COLUMNS, row, strict=True):
                lines[site.line].add(column.format(site.kind.name.lower()), count)
            continue
        times, lanes, divergent, parted = row[:4]
        for issued in (site, *(image[arm] for arm in site.arms)) if site.issuer is None else ():
            for line, count in issued.instructions.items():
                lines[line].instructions += count * times
                lines[line].lane_slots += count * times * width
                lines[line].active_slots += count * lanes
        for line, count in site.instructions.items():
            lines[line].working_slots += count * lanes
        for (role, line), count in site.roles.items():
            if role in ("barrier", "local"):
                lines[line].add(
                    "barriers" if role == "barrier" else "local_requests", count * times
                )
        if site.kind == SiteKind.BRANCH and not site.is_library:
            lines[site.line].branches += times
            lines[site.line].divergent_branches += divergent
            lines[site.line].logical_warps_parted += parted
    for number, slots in idled_slots(image, counts).items():
        lines[image[number].line].idled_slots += round(slots)
    return dict(sorted(lines.items()))
