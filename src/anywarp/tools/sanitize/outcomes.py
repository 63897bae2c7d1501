"""All that went wrong in one run: faults in kernels, refused calls, and a bad end."""

from __future__ import annotations

import math
import re
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Final

from anywarp.support.diagnostics import AnywarpError, Location
from anywarp.tools.sanitize import wording
from anywarp.tools.sanitize.faults import describe_fault
from anywarp.tools.sanitize.problems import Problem
from anywarp.tools.sanitize.runs import Job, Run
from anywarp.tools.sanitize.trace import Event, Process
from anywarp.tools.sanitize.wording import counted

_MOST_THREADS: Final = 1024
#: Programs probe with other calls, and rightly expect some of them to fail.
_MEMORY_CALLS: Final = re.compile(r"(\(void\))?(cuda|hip)(Free|Memcpy|Memset)")
#: These say why a launch failed.
_FATAL_RULES: Final = ("kernel-trap", "missing-lane", "stuck-barrier", "invalid-free")


def find_problems(job: Job, run: Run) -> Iterator[Problem]:
    fallback = last_location(job, run)
    for process in run.processes:
        events = process.problems.values()
        explained = {event["launch"] for event in events if event.get("rule") in _FATAL_RULES}
        for event in events:
            match event["event"]:
                case "fault":
                    yield describe_fault(process, event, fallback)
                case "refused":
                    yield _refusal(process, event, fallback)
                case "rejected" if _MEMORY_CALLS.match(event["at"]["function"]):
                    yield _rejection(process, event, fallback)
                case "ended" if event["launch"] not in explained:
                    yield _kernel_fault(process, event, fallback)
                case "misused":
                    yield _misuse(process, event, fallback)
                case "leak":
                    yield _leak(process, event, fallback)
    if run.status is None or run.status < 0:
        yield _bad_end(job, run, fallback)


def failure(job: Job, runs: Sequence[Run]) -> Problem | None:
    """Report a nonzero exit status, so that a failing test still fails under a tool."""
    if not (failed := [run for run in runs if run.status and run.status > 0]):
        return None
    statuses = (f"{run.status} at warp size {run.warp_size}" for run in failed)
    return Problem(
        "exit-status",
        last_location(job, failed[0]),
        f"the program exits with status {wording.listed(statuses)}",
        help="its own output may say why; if that status is expected, a baseline accepts it",
        outcome=f"status {wording.listed(sorted({run.status or 0 for run in failed}))}",
    )


def last_location(job: Job, run: Run) -> Location:
    """Where to put a finding that belongs to no line: at the last launch, if there was one."""
    for process in reversed(run.processes):
        if process.last_launch and (at := process.host_location(process.last_launch.get("at"))):
            return at
    return Location((job.files or job.arguments)[0], 1)


def count_launches(run: Run) -> Counter[str]:
    return sum((process.launches for process in run.processes), Counter())


def require_checked_launch(job: Job, run: Run) -> None:
    """Raise an error if no checked kernel ran, so that the run does not pass for clean."""
    launches = count_launches(run)
    if launches["checked"]:
        return
    if launches["skipped"]:
        raise AnywarpError(f"no kernel that was launched matches `--kernel {job.kernels}`")
    if launches["plain"]:
        raise AnywarpError(
            "the kernels that were launched have no checks built in",
            help="build them with `--checks` or `--jit`",
        )
    status = f", and it exited with status {run.status}" if run.status else ""
    raise AnywarpError(f"the program launched no kernel on {run.device.name}{status}")


def unchecked_remarks(run: Run) -> Iterator[str]:
    launches = count_launches(run)
    if skipped := launches["skipped"]:
        yield f"{counted(skipped, 'launch', 'launches')} left out by --kernel or --max-launches"
    if plain := launches["plain"]:
        yield f"{counted(plain, 'launch', 'launches')} not checked: built without --checks"


def _refusal(process: Process, event: Event, fallback: Location) -> Problem:
    threads = math.prod(event["block"])
    reason = "its shape or shared memory is beyond the limits of the kernel or the device"
    if threads > _MOST_THREADS:
        reason = f"a block has {threads} threads, and the limit is {_MOST_THREADS}"
    elif not threads or not math.prod(event["grid"]):
        reason = "it has no threads"
    message = f"the launch {wording.launch_name(event)} is refused: {reason}"
    location = process.host_location(event.get("at")) or fallback
    return _api_error("launch-refused", location, message, event)


def _rejection(process: Process, event: Event, fallback: Location) -> Problem:
    function = event["at"]["function"].removeprefix("(void)")
    reason = "what it is given is not a live allocation"
    reason = reason if "Free" in function else "a range is not within one allocation"
    api = "hip" if function.startswith("hip") else "cuda"
    message = f"`{function}` fails with {api}ErrorInvalidValue: {reason}"
    location = process.host_location(event["at"]) or fallback
    return _api_error("invalid-call", location, message, event)


def _misuse(process: Process, event: Event, fallback: Location) -> Problem:
    fault, notes = "is not in device memory", []
    if region := event.get("region"):
        place = f"offset {event['offset']} of {wording.memory_name(region)}"
        fault = {
            "out-of-bounds": f"reaches {place}",
            "use-after-free": f"is in {wording.memory_name(region)} that has been freed",
            "uninitialized-use": f"is uninitialised at {place}",
        }[event["rule"]]
        notes = list(wording.memory_notes(process, region))
    message = f"the operand `{event['operand']}` of `{event['name']}` {fault}"
    location = process.host_location(event.get("at")) or fallback
    return Problem(event["rule"], location, message, notes=notes)


def _api_error(rule: str, location: Location, message: str, event: Event) -> Problem:
    is_noticed = not event.get("is_ignored")
    return Problem(rule, location, message, count=event["count"], is_noticed=is_noticed)


def _kernel_fault(process: Process, event: Event, fallback: Location) -> Problem:
    return Problem(
        "kernel-fault",
        process.sites[event["kernel"]].location or fallback,
        f"kernel `{event['name']}` is stopped with CUDA error {event['error']}",
        notes=list(wording.launch_notes(process, event["launch"])),
        help="the runtime's message in the program's output says why",
        outcome=f"error {event['error']}",
    )


def _leak(process: Process, event: Event, fallback: Location) -> Problem:
    region = event["region"]
    location = (
        process.host_location(region.get("made")) or process.sites[region["made_at"]].location
    )
    message = f"{counted(event['total'], 'byte')} allocated here are never freed"
    return Problem("memory-leak", location or fallback, message, count=event["count"])


def _bad_end(job: Job, run: Run, fallback: Location) -> Problem:
    if run.status is None:
        rule, outcome = "timeout", ""
        help = "if it is only slow, raise `--timeout` or set `--max-launches`"
        message = f"the program is still running after {job.timeout:g} seconds"
    else:
        rule, outcome, help = "crash", f"signal {-run.status}", None
        message = f"the program is killed by signal {-run.status} ({signal.strsignal(-run.status)})"
    for process in run.processes:
        if running := process.unfinished:
            launch = process.launch(running["launch"]) or {}
            location = process.host_location(launch.get("at")) or fallback
            message += f", in kernel `{running['name']}`"
            return Problem(rule, location, message, help=help, outcome=outcome)
    has_launched = any(process.last_launch for process in run.processes)
    where = "in host code after this launch" if has_launched else "in host code"
    return Problem(rule, fallback, f"{message}, {where}", help=help, outcome=outcome)
