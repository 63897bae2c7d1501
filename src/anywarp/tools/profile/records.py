"""Read what the counter recorded of one process. `native/profiler/records.cpp` writes it."""

from __future__ import annotations

import json
import math
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from anywarp.compiler.instrument.profiler.abi import MemorySpace
from anywarp.support.diagnostics import AnywarpError
from anywarp.tools.profile.counters import Counters, count_lines, total
from anywarp.tools.profile.images import CountedImage, Line


class Step(NamedTuple):
    site: int
    lanes: int
    space: MemorySpace  # of a request
    cost: int  # its sectors or passes


class Example(NamedTuple):
    """The request of a site that was furthest from the ideal."""

    site: int
    block: int
    warp: int
    space: MemorySpace
    actual: int
    ideal: int
    phase_lanes: int
    addresses: list[tuple[int, int]]  # of each active lane, with its number


@dataclass(frozen=True, slots=True)
class Detail:
    """The first steps of the launch's longest-running warp, and the worst requests."""

    block: int
    warp: int
    instructions: int  # of that warp's whole run
    steps: list[Step]
    examples: list[Example]


@dataclass(frozen=True, slots=True)
class Regrouping:
    threads: int  # whose paths were kept
    working_slots: int
    instructions: int
    instructions_regrouped: int
    order: Path | None  # a file of 64-bit thread numbers, which lasts as long as the run's folder


@dataclass(frozen=True, slots=True, eq=False)
class CountedLaunch:
    name: str
    declaration: Line
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_bytes: int
    registers: int  # an estimate
    width: int  # of the hardware's warp
    warp_size: int
    counted_blocks: int
    lines: dict[Line, Counters]
    counters: Counters
    image: CountedImage
    detail: Detail | None
    regrouping: Regrouping | None

    @property
    def threads(self) -> int:
        return math.prod(self.block)

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def is_sampled(self) -> bool:
        return self.counted_blocks < self.blocks


@dataclass(slots=True)
class Records:
    launches: list[CountedLaunch] = field(default_factory=list)
    #: The kernels' names, for launches that are `faulted`, `skipped`, `plain` or only `started`.
    others: dict[str, Counter[str]] = field(default_factory=dict)

    def read(self, path: Path) -> None:
        images: dict[int, CountedImage] = {}
        latest: dict[int, dict[str, Any]] = {}
        # A process that is killed may leave half a line.
        for line in path.read_bytes().split(b"\n")[:-1]:
            event = json.loads(line.decode(errors="replace"))
            if event["event"] == "failure":
                raise AnywarpError(f"cannot profile the program: {event['reason']}")
            if event["event"] == "image":
                images[event["image"]] = CountedImage(event["description"])
            else:
                latest[event["launch"]] = event
        for _, event in sorted(latest.items()):
            if event["event"] == "finished":
                self.launches.append(_launch(event, images[event["image"]], path.parent))
            else:
                self.others.setdefault(event["event"], Counter())[event["name"]] += 1


@lru_cache(maxsize=256)
def _count(
    image: CountedImage, rows: tuple[tuple[int, ...], ...], width: int
) -> tuple[dict[Line, Counters], Counters]:
    """Counters by line, and their total. Cached, since a launch may repeat thousands of times."""
    lines = count_lines(image, {row[0]: row[1:] for row in rows}, width)
    return lines, total(lines.values())


def _launch(event: dict[str, Any], image: CountedImage, folder: Path) -> CountedLaunch:
    lines, counters = _count(image, tuple(map(tuple, event["counts"])), event["width"])
    detail = regrouping = None
    if "traced" in event:
        steps = [
            Step(site, mask, MemorySpace(space), cost) for site, mask, space, cost in event["steps"]
        ]
        block, warp, instructions = event["traced"]
        examples = [Example(*row)._replace(space=MemorySpace(row[3])) for row in event["examples"]]
        detail = Detail(block, warp, instructions, steps, examples)
    if "regrouping" in event:
        order = folder / event["order"] if "order" in event else None
        threads, worked, issued, issued_regrouped = event["regrouping"]
        regrouping = Regrouping(threads, worked, issued, issued_regrouped, order)
    return CountedLaunch(
        event["name"],
        image.declaration(event["symbol"]),
        tuple(event["grid"]),
        tuple(event["block"]),
        event["shared_bytes"],
        image.registers(event["symbol"]),
        event["width"],
        event["warp_size"],
        event["counted_blocks"],
        lines,
        counters,
        image,
        detail,
        regrouping,
    )
