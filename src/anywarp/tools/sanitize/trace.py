"""Read what the checker recorded in one process.

What grows with the length of a run, such as its launches, stays in the file and is read again
when it is needed.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from anywarp.support.diagnostics import AnywarpError, Location
from anywarp.tools.sanitize.sites import FileNames, Frame, Site, read_sites

VERSION: Final = 1

#: An event or a part of one, with the fields that `checker/` gives it.
Event = dict[str, Any]


@dataclass(eq=False, slots=True)
class Process:
    path: Path
    names: FileNames
    command: str = ""
    sites: defaultdict[int, Site] = field(default_factory=lambda: defaultdict(Site))
    ran: set[int] = field(default_factory=set)  # the collectives that did
    #: The first of each kind, in order, with a "count" of its like.
    problems: dict[tuple[object, ...], Event] = field(default_factory=dict)
    launches: Counter[str] = field(default_factory=Counter)  # "checked", "skipped" or "plain"
    kernels: dict[int, None] = field(default_factory=dict)  # their sites, by their last launch
    warp_sizes: set[int] = field(default_factory=set)
    unfinished: Event | None = None  # the launch that was running when the process ended
    last_launch: Event | None = None
    asks_for_width: bool = False
    compiles_at_launch: bool = False  # so it has the sites of only the kernels that it used
    lacks_image: bool = False  # some of its code was not built for the device
    routines: set[str] = field(default_factory=set)  # of cuBLAS, that it called

    @property
    def has_failed_launch(self) -> bool:
        return any(event["event"] == "ended" for event in self.problems.values())

    def events(self, *kinds: str) -> Iterator[Event]:
        endings = tuple(f'"event":"{kind}"}}\n' for kind in kinds) or "\n"
        with open(self.path, encoding="utf-8", errors="surrogateescape") as lines:
            # A process that is killed may leave half a line.
            yield from (json.loads(line) for line in lines if line.endswith(endings))

    def launch(self, number: int) -> Event | None:
        return next((event for event in self.events("launch") if event["launch"] == number), None)

    def causes(self, *fed: Site) -> list[Site]:
        """What may make these sites depend on the warp size, less collectives that never ran."""
        sites = ((number, self.sites[number]) for site in fed for number in site.fed_by)
        return [s for n, s in sites if s.chain and (s.kind != "collective" or n in self.ran)]

    def host_location(self, call: Event | None) -> Location | None:
        return self.names.locate(call["file"], call["line"], call["column"]) if call else None

    def read_data(self, position: int, size: int) -> bytes:
        with open(self.path.with_suffix(".data"), "rb") as data:
            data.seek(position)
            return data.read(size)


def read_process(path: Path, names: FileNames) -> Process:
    process = Process(path, names)
    unnoticed: dict[int, Event] = {}  # errors since the last call of cudaGetLastError
    for event in process.events():
        match event["event"]:
            case "process":
                if event["version"] != VERSION:
                    raise AnywarpError("the trace was written by another version of anywarp")
                process.command = event["command"]
            case "failure":
                raise AnywarpError(f"cannot check `{process.command.strip()}`: {event['reason']}")
            case "image":
                process.sites.update(read_sites(event["first"], event["description"], names))
            case "jit":
                process.compiles_at_launch = True
            case "routine":
                process.routines.add(event["name"])
            case "routine-site":
                at, name = process.host_location(event.get("at")), event["name"]
                chain = (Frame(at, name),) if at else ()
                process.sites[event["site"]] = Site("routine", chain, name, type=event["type"])
            case "misused":
                _count(process, event, str((event["rule"], event["operand"], event.get("at"))))
            case "ran":
                process.ran.add(event["site"])
            case "width":
                process.asks_for_width = True
            case "no-image":
                process.lacks_image = True
            case "launch":
                process.last_launch = event
            case "running":
                process.unfinished = event
            case "ended":
                _end_launch(process, event)
            case "fault":
                process.problems[event["rule"], event["site"], event["other"]] = event | {
                    "count": 1
                }
            case "count":
                process.problems.get((event["rule"], event["site"], event["other"]), {}).update(
                    count=event["count"]
                )
            case "leak":
                _count(
                    process, event, str((event["region"].get("made"), event["region"]["made_at"]))
                )
            case "refused" | "rejected":
                first = _count(process, event, str(event.get("at")))
                if _drops_result(event.get("at")):
                    unnoticed[id(first)] = first
            case "noticed":
                unnoticed.clear()
    for problem in unnoticed.values():
        problem["is_ignored"] = True
    return process


def _end_launch(process: Process, event: Event) -> None:
    kind = "checked" if event["checked"] else "skipped" if event["kernel"] else "plain"
    process.launches[kind] += 1
    process.kernels.pop(event["kernel"], None)
    process.kernels[event["kernel"]] = None
    process.warp_sizes.add(event["warp_size"])
    if event["error"] and process.unfinished:
        _count(process, process.unfinished | event, "")
    process.unfinished = None


def _drops_result(call: Event | None) -> bool:
    return call is None or call["function"].startswith(("(void)", "cudaPushCall", "hipPushCall"))


def _count(process: Process, event: Event, place: str) -> Event:
    first = process.problems.setdefault((event["event"], place), event | {"count": 0, "total": 0})
    first["count"] += 1
    first["total"] += event.get("region", {}).get("size", 0)
    return first
