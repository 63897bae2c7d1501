"""Trace a difference in data back to the launch, the thread and the warp operation behind it.

The program runs once more at each width, with the element watched.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anywarp.support.diagnostics import Location
from anywarp.tools.findings import Note
from anywarp.tools.sanitize import wording
from anywarp.tools.sanitize.diff import elements
from anywarp.tools.sanitize.diff.causes import cause_notes
from anywarp.tools.sanitize.diff.compare import Difference, named_processes
from anywarp.tools.sanitize.diff.elements import Tolerance
from anywarp.tools.sanitize.problems import Problem
from anywarp.tools.sanitize.runs import Runner
from anywarp.tools.sanitize.sites import Site
from anywarp.tools.sanitize.trace import Event, Process
from anywarp.tools.sanitize.wording import counted


@dataclass(frozen=True, slots=True)
class _Side:
    """The element that differs, as the run at one width left it."""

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
    elif main.writer.kind == "routine":
        context.insert(0, f"from `{main.writer.function}`")

    notes = [note for side in sides for note in _writer_notes(side, main)]
    causes, subject = _causes(main, number or event["after"])
    notes += cause_notes(causes, difference.runs, subject, lambda site: _draw(site, sides))
    for side in sides:
        notes += wording.launch_notes(side.process, number or event["after"])
    notes += wording.memory_notes(main.process, region)
    location = main.writer.location or fallback
    return Problem("different-data", location, message, "; ".join(context), notes)


def _watch(runner: Runner, difference: Difference, side: int, offset: int) -> dict[int, Event]:
    """Rerun with a watchpoint on the element, and return its last write in each launch.

    Only launches before the element reached the host count.
    """
    name, allocation, *_ = difference.key
    transfer = difference.transfers[side]
    if transfer.process.sites[transfer.writer(difference.position)].kind == "routine":
        return {}  # which came after every kernel's write
    device, last = difference.runs[side].device, transfer.event["after"]
    run = runner.run(device, quiet=True, allocation=allocation, offset=offset)
    process = named_processes(run).get(name)
    writes = process.events("watched") if process else ()
    return {write["launch"]: write for write in writes if write["launch"] <= last}


def _first_launch_apart(
    difference: Difference, histories: list[dict[int, Event]], tolerance: Tolerance
) -> int:
    size, first = elements.size_of(difference.type), 0
    one, other = (np.array([value], f"u{size}") for value in difference.values)
    if elements.agree(difference.type, one, other, tolerance).all():  # but it was never rounded
        tolerance = elements.EXACT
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
        run.warp_size,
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


def _causes(main: _Side, number: int) -> tuple[list[Site], str]:
    """The width-dependent sites behind a write, and a phrase for what they affect.

    If the write has none, it may only copy bad data, so those of an earlier kernel are given.
    """
    process = main.process
    own = process.causes(main.writer)
    if any(site.kind != "number" for site in own):
        return own, "that write"
    earlier: list[Site] = []
    for ended in process.events("ended"):
        if ended["launch"] <= number:
            found = process.causes(process.sites[ended["kernel"]])
            earlier = found if any(site.kind != "number" for site in found) else earlier
    return (earlier, "the data of an earlier launch") if earlier else (own, "that write")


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
