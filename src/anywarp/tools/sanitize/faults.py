"""Put into words the faults that the checker found in kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

from anywarp.support.diagnostics import Location
from anywarp.tools.findings import Note
from anywarp.tools.sanitize import wording
from anywarp.tools.sanitize.problems import Problem
from anywarp.tools.sanitize.sites import Site
from anywarp.tools.sanitize.trace import Event, Process
from anywarp.tools.sanitize.wording import counted, lane_list, lane_row, picture, thread_name

_ACCESSES: Final = {"read": "read", "write": "write", "update": "atomic update"}
_PURPOSES: Final = {
    "branch": "decides this branch",
    "address": "goes into this address",
    "mask": "goes into this mask",
    "output": "is printed here",
}
_ABSENCES: Final = {
    "never-launched": "was never launched",
    "exited": "has left the kernel",
    "unnamed": "is not in the mask",
}
_LOWEST_ADDRESS: Final = 1 << 20


@dataclass(slots=True)
class _Fault:
    process: Process
    event: Event
    site: Site
    other: Site  # the other access of a race, the use of a value, or where other threads wait
    notes: list[Note] = field(default_factory=list)

    def note(self, site: Site, message: str) -> None:
        self.notes += [*wording.note(site.location, message), *wording.callers(site)]

    def draw(self, caption: str, **masks: int) -> None:
        width = self.event["warp_size"]
        rows = {name.replace("_", " "): lane_row(width, mask) for name, mask in masks.items()}
        self.notes += wording.note(self.site.location, caption + picture(rows))

    @property
    def access(self) -> str:
        return f"{_ACCESSES[self.site.kind]} of {counted(self.event['bytes'], 'byte')}"

    @property
    def memory(self) -> str:
        """A phrase for the variable or the memory that the access was aimed at."""
        name, extent = self.site.variable, self.event.get("extent")
        if extent:
            kind = f"{self.site.space or 'device'} variable"
            kind = "local array" if self.site.space == "private" else kind
            return f"{f'the {kind} `{name}`' if name else f'a {kind}'} of {counted(extent, 'byte')}"
        if name:
            return f"`{name}`"
        return wording.memory_name(self.event["region"]) if "region" in self.event else "memory"


_Wording = tuple[str, str | None]  # the message, and the help
_WORDINGS: Final[dict[str, Callable[[_Fault], _Wording]]] = {}


def describe_fault(process: Process, event: Event, fallback: Location) -> Problem:
    site, other = process.sites[event["site"]], process.sites[event["other"]]
    fault = _Fault(process, event, site, other, list(wording.callers(site)))
    message, help = _WORDINGS[event["rule"]](fault)
    if "region" in event:
        fault.notes += wording.memory_notes(process, event["region"])
    fault.notes += wording.launch_notes(process, event["launch"])
    kernel = process.sites[event["kernel"]]
    name = kernel.chain[0].function if kernel.chain else "?"
    return Problem(
        event["rule"],
        site.location or kernel.location or fallback,
        message,
        f"kernel `{name}`, {thread_name(event.get('waiter') or event['by'])}",
        fault.notes,
        help,
        event["count"],
        other.location if event["rule"] == "data-race" else None,
        causes=process.causes(site, other),
    )


def _words(*rules: str) -> Callable[[Callable[[_Fault], _Wording]], None]:
    return lambda function: _WORDINGS.update(dict.fromkeys(rules, function))


@_words("out-of-bounds")
def _out_of_bounds(fault: _Fault) -> _Wording:
    start = f"{fault.access} at offset {fault.event['offset']} is outside"
    if fault.site.space == "shared" and not fault.event["extent"]:
        help = "the third value in `<<<...>>>` gives its size, in bytes"
        return f"{start} the dynamic shared array {fault.memory}", help
    return f"{start} {fault.memory}", None


@_words("misaligned-access")
def _misaligned(fault: _Fault) -> _Wording:
    event = fault.event
    place = (
        f"offset {event['offset']} of {fault.memory}"
        if "offset" in event
        else hex(event["address"])
    )
    return f"{fault.access} at {place} is not aligned to {event['alignment']} bytes", None


@_words("use-after-free")
def _use_after_free(fault: _Fault) -> _Wording:
    return (
        f"{fault.access} at offset {fault.event['offset']} of {fault.memory} that has been freed",
        None,
    )


@_words("invalid-pointer")
def _invalid_pointer(fault: _Fault) -> _Wording:
    if (address := fault.event["address"]) < _LOWEST_ADDRESS:
        return f"{fault.access} through a null pointer, at offset {address}", None
    return (
        f"{fault.access} at an address that is not device memory",
        (
            "a kernel can use host memory only from cudaMallocHost, cudaMallocManaged or "
            "cudaHostRegister"
        ),
    )


@_words("invalid-free")
def _invalid_free(fault: _Fault) -> _Wording:
    if fault.event["region"]["freed_at"]:
        return f"second free of {fault.memory}", None
    return f"free of offset {fault.event['offset']} of {fault.memory}", None


@_words("data-race", "lockstep-race")
def _race(fault: _Fault) -> _Wording:
    event, earlier = fault.event, fault.event["earlier"]
    mine, theirs = _ACCESSES[fault.site.kind], _ACCESSES[fault.other.kind]
    other = f"other {theirs}" if mine == theirs else theirs
    fault.note(fault.other, f"the {other} is by {thread_name(earlier)}")
    is_shared = event["region"]["space"] == "shared"
    place = f"offset {event['offset']} of {fault.memory}"
    if name := fault.site.variable or fault.other.variable:
        place = f"{'shared' if is_shared else 'device'} variable `{name}`"
    start = f"{mine} of {place} races with {'an' if theirs[0] == 'a' else 'a'} {theirs} by another"
    # No barrier mends `total += x`, so where both sides are one line, the atomic comes first.
    lines = {site.chain[0].location.line for site in (fault.site, fault.other) if site.chain}
    advice = "if each thread is to update it, use an atomic; else " if len(lines) == 1 else ""
    if event["rule"] == "lockstep-race":
        advice += (
            "put `__syncwarp()` between the two, or `__syncthreads()` if a warp may be narrower"
        )
        return f"{start} lane, which only lockstep in a warp of {event['warp_size']} hides", advice
    if earlier["block"] == event["by"]["block"]:
        if sync := _warp_barrier_between(fault):
            fault.note(sync, f"this orders only the {event['warp_size']} lanes of one warp")
        return f"{start} warp", f"{advice}put `__syncthreads()` between the two"
    return f"{start} block", "use an atomic, or `__threadfence()` and a flag, or two launches"


def _warp_barrier_between(fault: _Fault) -> Site | None:
    def line(site: Site) -> int:
        return site.chain[-1].location.line if site.chain else 0

    sites = fault.process.sites
    first, last = sorted(map(line, (fault.site, fault.other)))
    suspects = (sites[number] for number in sites[fault.event["kernel"]].fed_by)
    return next((s for s in suspects if s.primitive == "sync" and first <= line(s) <= last), None)


def _note_use(fault: _Fault) -> None:
    use = _PURPOSES.get(fault.other.purpose, "reaches global memory here")
    fault.note(fault.other, f"the value {use}")


@_words("uninitialized-use")
def _uninitialized(fault: _Fault) -> _Wording:
    _note_use(fault)
    if "region" in fault.event:
        place = f"offset {fault.event['detail']} of {fault.memory}"
    else:
        place = f"shared variable {fault.memory}" if fault.site.variable else "shared memory"
    return f"the value read from {place} is uninitialised, and is used", None


@_words("shift-too-wide")
def _shift(fault: _Fault) -> _Wording:
    _note_use(fault)
    bits, amount = fault.site.bits, fault.event["detail"]
    amount -= 1 << bits if 1 << (bits - 1) <= amount < 1 << bits else 0
    help = (
        "a mask of 64 lanes needs a 64-bit operand, such as `1ull`" if 32 <= amount < 64 else None
    )
    return f"a {bits}-bit value is shifted by {amount}, and the result is used", help


@_words("absent-lane")
def _absent_lane(fault: _Fault) -> _Wording:
    event = fault.event
    reader, source = event["reader"], event["detail"]
    row = lane_row(event["warp_size"], event["present"], {reader: "R", source: "?"})
    caption = f"{lane_list(event['present'])} took part (#), and R read from ?"
    fault.notes += wording.note(fault.site.location, caption + picture({"lanes": row}))
    _note_use(fault)
    return (
        (
            f"lane {reader} reads lane {source} with {fault.site.operation}, but that lane "
            f"{_ABSENCES[event['cause']]}, and the value is used"
        ),
        "launch whole warps and keep them running, or give the shuffle a narrower width",
    )


@_words("lane-outside-mask")
def _outside_mask(fault: _Fault) -> _Wording:
    event = fault.event
    fault.draw(f"the mask names {lane_list(event['members'])}", mask=event["members"])
    is_half = event["warp_size"] == 64 and event["members"] == 0xFFFFFFFF
    return (
        (
            f"lane {event['by']['lane']} calls {fault.site.operation}, but its mask "
            f"{event['members']:#x} leaves it out"
        ),
        "0xffffffff is half of a 64-lane warp: `~0ull` names all of any warp" if is_half else None,
    )


@_words("missing-lane")
def _missing_lane(fault: _Fault) -> _Wording:
    event = fault.event
    missing = lane_list(event["members"] & event["live"] & ~event["present"])
    fault.draw(
        "the lanes that are named and that came", mask=event["members"], came=event["present"]
    )
    fault.note(fault.other, "they wait here instead")
    return (
        f"the mask of {fault.site.operation} names {missing}, which never get there",
        "every live lane that a mask names must make the same call, with the same mask",
    )


@_words("mask-mismatch")
def _mask_mismatch(fault: _Fault) -> _Wording:
    event = fault.event
    lane, partner = event["by"]["lane"], event["partner"]
    masks = {f"lane_{lane}": event["members"], f"lane_{partner}": event["partner_members"]}
    fault.draw("the masks that they bring", **masks)
    return (
        f"lane {lane} names lane {partner} in {fault.site.operation}, but their masks differ",
        "every lane that a mask names must bring the same mask",
    )


@_words("divergent-barrier")
def _divergent_barrier(fault: _Fault) -> _Wording:
    stray = thread_name(fault.event["stray"])
    help = "every thread of the block that goes on must reach the same `__syncthreads()`"
    if not fault.event["other"]:
        return f"some threads wait at this barrier while {stray} goes around it", help
    fault.note(fault.other, f"{stray} waits here")
    return "the threads of a block wait at different barriers", help


@_words("stuck-barrier")
def _stuck_barrier(_: _Fault) -> _Wording:
    help = "a barrier opens when as many threads as it counts have come with its number"
    return "this barrier waits for threads that never come", help


@_words("kernel-trap")
def _trap(fault: _Fault) -> _Wording:
    return "an assertion fails" if "assert" in fault.site.function else "the kernel traps", None
