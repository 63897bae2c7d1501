"""Trace a difference in data back to the launch, the thread and the warp operation behind it.

The program runs once more at each width, with the element watched.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Final

import numpy as np

from anywarp.diagnostics import Location
from anywarp.dynamic import elements, wording
from anywarp.dynamic.compare import Difference, named_processes
from anywarp.dynamic.elements import Tolerance
from anywarp.dynamic.problems import Problem
from anywarp.dynamic.runs import Runner
from anywarp.dynamic.sites import Site
from anywarp.dynamic.trace import Event, Process
from anywarp.dynamic.wording import counted
from anywarp.findings import Note

_MOST_CAUSES: Final = 5
#: A fixed number of lanes is likelier to be the mistake than a use of the real one.
_RANKS: Final = {"narrowing": 0, "collective": 1, "loop": 2, "grouping": 3, "width": 4}


@dataclass(frozen=True, slots=True)
class _Side:
    """The element at one width."""

    width: int
    process: Process
    value: str
    writer: Site
    write: Event | None  # the last one, in the first launch after which the element differs


def explain(
    runner: Runner, difference: Difference, tolerance: Tolerance, fallback: Location
) -> Problem:
    event, size = difference.transfers[0].event, elements.size_of(difference.type)
    offset, region = event["offset"] + difference.position, event["region"]
    histories = [_watch(runner, difference, side, offset) for side in (0, 1)]
    number = _first_launch_apart(difference, histories, tolerance)
    sides = [_side(difference, side, histories[side].get(number)) for side in (0, 1)]
    # The wider warp is the newer one for most code, so it is taken to be the one in question.
    main = max(sides, key=lambda side: (bool(side.writer.chain), side.width))

    values = " but ".join(f"{side.value} at warp size {side.width}" for side in sides)
    memory = f"`{main.writer.variable}`" if main.writer.variable else wording.memory_name(region)
    message = f"element {offset // size} of {memory} reaches the host as {values}"
    if difference.is_unordered:
        message += ", and no other order of the elements makes them agree"
    context = [f"{counted(difference.count, 'element')} differ"] * (difference.count > 1)
    if launch := main.process.launch(number):
        context.insert(0, f"first after launch {number}, of kernel `{launch['name']}`")

    notes = [note for side in sides for note in _writer_notes(side, main)]
    notes += _cause_notes(main, sides, number or event["after"])
    for side in sides:
        notes += wording.launch_notes(side.process, number or event["after"])
    notes += wording.memory_notes(main.process, region)
    location = main.writer.location or fallback
    return Problem("different-data", location, message, "; ".join(context), notes)


def _watch(runner: Runner, difference: Difference, side: int, offset: int) -> dict[int, Event]:
    """The last write of the element in each launch that came before it reached the host."""
    name, allocation, *_ = difference.key
    device, last = difference.runs[side].device, difference.transfers[side].event["after"]
    run = runner.run(device, quiet=True, allocation=allocation, offset=offset)
    process = named_processes(run).get(name)
    writes = process.events("watched") if process else ()
    return {write["launch"]: write for write in writes if write["launch"] <= last}


def _first_launch_apart(
    difference: Difference, histories: list[dict[int, Event]], tolerance: Tolerance
) -> int:
    size, first = elements.size_of(difference.type), 0
    for number in sorted({*histories[0], *histories[1]}):
        writes = [history[number] for history in histories if number in history]
        bits = [np.array([write["value"] % (1 << 8 * size)], f"u{size}") for write in writes]
        if len(bits) == 2 and elements.agree(difference.type, bits[0], bits[1], tolerance).all():
            first = 0
        else:
            first = first or number
    return first or max([*histories[0], *histories[1]], default=0)


def _side(difference: Difference, side: int, write: Event | None) -> _Side:
    transfer, run = difference.transfers[side], difference.runs[side]
    writer = transfer.writer(difference.position)
    value = elements.show(difference.type, difference.values[side])
    return _Side(
        max(run.warp_sizes, default=run.device.width),
        transfer.process,
        "uninitialised" if writer == elements.UNDEFINED else value,
        transfer.process.sites[write["site"] if write else writer],
        write,
    )


def _writer_notes(side: _Side, main: _Side) -> Iterator[Note]:
    start = f"at warp size {side.width},"
    if side.write:
        others = f", one of {side.write['writes']:,} writes" if side.write["writes"] > 1 else ""
        message = f"{start} {wording.thread_name(side.write)} writes it here{others}"
        yield from wording.note(side.writer.location, message)
    elif not side.writer.chain:
        yield from wording.note(main.writer.location, f"{start} no thread writes it")
    if side is main:
        yield from wording.callers(side.writer)


def _cause_notes(main: _Side, sides: list[_Side], number: int) -> Iterator[Note]:
    process, subject = main.process, "that write"
    causes = _that_ran(process, main.writer)
    if not causes:  # then the write only passes on what an earlier kernel made
        subject = "the data of an earlier launch"
        for ended in process.events("ended"):
            if ended["launch"] <= number:
                causes = _that_ran(process, process.sites[ended["kernel"]]) or causes
    by_line: dict[tuple[str, int], Site] = {}
    for site in sorted(causes, key=lambda site: _RANKS[site.kind]):
        by_line.setdefault((site.chain[0].location.file, site.chain[0].location.line), site)
    shown = list(islice(by_line.values(), _MOST_CAUSES))
    earliest = next((site for site in shown if site.kind == "collective"), None)
    for site in shown:
        drawing = _draw(site, sides) if site is earliest else ""
        yield from wording.note(
            site.location, _describe_cause(site, subject, site is earliest) + drawing
        )
        for copy in (copy for copy in causes if copy.location == site.location):
            yield from wording.callers(copy)


def _that_ran(process: Process, fed: Site) -> list[Site]:
    sites = ((number, process.sites[number]) for number in fed.fed_by)
    return [s for n, s in sites if s.chain and (s.kind != "collective" or n in process.ran)]


def _describe_cause(site: Site, subject: str, is_earliest: bool) -> str:
    match site.kind:
        case "narrowing":
            return f"a lane mask is cut to 32 bits here, and feeds {subject}"
        case "loop":
            return f"this loop counts with {site.number} at any warp size, and feeds {subject}"
        case "grouping":
            return f"threads are counted in groups of {site.number} here, which feeds {subject}"
        case "collective" if is_earliest:
            return f"{site.operation} is the earliest warp operation that feeds {subject}"
        case "collective":
            return f"{site.operation} feeds {subject}"
    return f"this depends on the warp size, and feeds {subject}"


def _draw(site: Site, sides: list[_Side]) -> str:
    rows = {}
    for side in sides:
        write = side.write or {}
        for sample in write.get("samples", ()):
            if side.process.sites[sample["site"]].chain == site.chain:
                marks = {sample["sources"][write["lane"]]: "S", write["lane"]: "W"}
                rows[f"warp size {side.width}"] = wording.lane_row(
                    side.width, sample["present"], marks
                )
                break
    source = ", S the lane that it first reads" if site.primitive == "permute" else ""
    return f"; # takes part, W is the writer{source}{wording.picture(rows)}" if rows else ""
