"""How reports name threads, launches, memory and lanes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Final

from anywarp.support import sources
from anywarp.support.diagnostics import Location
from anywarp.tools.findings import Note, Place
from anywarp.tools.sanitize.sites import Site
from anywarp.tools.sanitize.trace import Event, Process

#: In place of the function that allocated memory, this comes before the name of a Python array.
GIVEN_AS: Final = "given as "

_MEMORY: Final = {
    "device": "device memory",
    "managed": "managed memory",
    "pinned": "pinned memory",
    "heap": "the device heap",
}


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def triple(size: Sequence[int]) -> str:
    return f"({','.join(map(str, size))})"


def thread_name(thread: Event) -> str:
    return (
        f"block {triple(thread['block'])}, thread {triple(thread['thread'])}, lane {thread['lane']}"
    )


def launch_name(launch: Event) -> str:
    shape = launch["grid"], launch["block"]
    sizes = [str(x) if (y, z) == (1, 1) else triple((x, y, z)) for x, y, z in shape]
    shared = [str(launch["shared"])] if launch["shared"] else []
    return f"`{launch['name']}<<<{', '.join(sizes + shared)}>>>`"


def memory_name(region: Event) -> str:
    size = counted(region["size"], "byte")
    if name := _array_name(region):
        return f"the array `{name}` of {size}"
    if region["space"] == "shared":
        return f"the block's {size} of shared memory"
    if region["space"] == "variable":
        return f"a device variable of {size}"
    return f"an allocation of {size} in {_MEMORY[region['space']]}"


def _array_name(region: Event) -> str:
    maker: str = region.get("made", {}).get("function", "")
    return maker.removeprefix(GIVEN_AS) if maker.startswith(GIVEN_AS) else ""


def lane_list(mask: int) -> str:
    """Such as "lanes 0-3 and 8"."""
    lanes = [lane for lane in range(64) if mask >> lane & 1]
    runs = [[n for _, n in run] for _, run in groupby(enumerate(lanes), lambda p: p[1] - p[0])]
    parts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    parts = [*parts[:4], "others"] if len(parts) > 5 else parts
    return f"lane{'s' * (len(lanes) > 1)} {listed(parts)}" if lanes else "no lane"


def lane_row(width: int, mask: int, marks: Mapping[int, str] | None = None) -> str:
    """One character for each lane, from lane 0: `#` if it is in the mask, in groups of eight."""
    row = "".join((marks or {}).get(n, "#" if mask >> n & 1 else ".") for n in range(width))
    return " ".join(row[start : start + 8] for start in range(0, width, 8))


def picture(rows: Mapping[str, str]) -> str:
    width = max(map(len, rows))
    return "".join(f"\n  {label:<{width}}  {row}" for label, row in rows.items())


def place(location: Location) -> Place:
    """Convert a compiler's location, whose column counts bytes, to one that counts characters."""
    line = sources.line_of(location.file, location.line)
    column = max(location.column, 1)
    if line:
        column = sources.characters_in(line, column - 1) + 1
    return Place(location.file, location.line, column, source=sources.legible(line))


def note(location: Location | None, message: str) -> Iterator[Note]:
    if location:
        yield Note(place(location), message)


def callers(site: Site) -> Iterator[Note]:
    for callee, caller in zip(site.chain, site.chain[1:], strict=False):
        yield from note(
            caller.location, f"`{callee.function}` is called here, from `{caller.function}`"
        )


def launch_notes(process: Process, number: int) -> Iterator[Note]:
    if launch := process.launch(number):
        message = f"launch {number} is {launch_name(launch)}"
        yield from note(process.host_location(launch.get("at")), message)


def memory_notes(process: Process, region: Event) -> Iterator[Note]:
    if _array_name(region):
        return
    for key, verb in (("made", "allocated"), ("freed", "freed")):
        at = process.host_location(region.get(key)) or process.sites[region[f"{key}_at"]].location
        yield from note(at, f"the memory is {verb} here")
