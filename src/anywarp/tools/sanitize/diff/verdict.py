"""Run a program at several widths, and report where the runs differ, root cause first."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.devices import Device
from anywarp.tools.findings import Finding, Note
from anywarp.tools.sanitize import outcomes, wording
from anywarp.tools.sanitize.diff.causes import cause_notes, kernel_causes
from anywarp.tools.sanitize.diff.compare import Comparer, Comparison, Difference
from anywarp.tools.sanitize.diff.definitions import definition_notes
from anywarp.tools.sanitize.diff.elements import Tolerance
from anywarp.tools.sanitize.diff.explain import explain
from anywarp.tools.sanitize.problems import Problem, Verdict, fold
from anywarp.tools.sanitize.runs import Job, Run, open_runner
from anywarp.tools.sanitize.wording import counted, listed

#: These are a program's own business, unless the width decides them.
_ONLY_IF_DIFFERENT: Final = ("launch-refused", "invalid-call")
_OUTCOMES: Final = (*_ONLY_IF_DIFFERENT, "kernel-trap", "kernel-fault", "crash", "timeout")
_MOST_LISTED: Final = 5


def diff(job: Job, devices: Sequence[Device], tolerance: Tolerance, strict: bool) -> Verdict:
    with open_runner(job, devices) as runner:
        runs = []
        for device in devices:
            if not job.is_unattended:
                print(f"anywarp: running on {device.name}", file=sys.stderr)
            runs.append(runner.run(device, data=1))
        _require_comparable(runs)
        findings = list(_faults(job, runs))
        comparer = Comparer(runner, tolerance)
        if status := _different_status(job, runs, comparer):
            findings.append(status.finding())
        if not findings:
            for run in runs:
                outcomes.require_checked_launch(job, run)

        # A run that hangs would hang again, each time for as long.
        ended = [run for run in runs if run.status is not None]
        comparisons = [comparer.compare(ended[0], run) for run in ended[1:]]
        remarks = [_extent(runs, comparisons), *_limits(runs, comparisons)]
        if difference := next((c.difference for c in comparisons if c.difference), None):
            problem = explain(runner, difference, tolerance, outcomes.last_location(job, runs[0]))
            if strict or not _host_knows_width(difference):
                findings.insert(len(findings) - bool(status), problem.finding())
            elif findings:
                findings[0] = _explained_by(findings[0], problem)
            else:
                remarks.append(
                    f"{problem.location}: {problem.message}. The host asks for the warp size, so "
                    "this may be intended; --strict makes it a finding"
                )
    if status and len(findings) == 1:
        findings = [_with_notes(findings[0], cause_notes(status.causes, runs, "its results"))]
    if not status and (failure := outcomes.failure(job, runs)):
        findings.append(failure.finding())
    if not findings:
        _require_more_than_noise(comparisons)
    else:
        places = [findings[0].place, *(note.place for note in findings[0].notes)]
        findings[0] = _with_notes(findings[0], definition_notes(places))
    return Verdict(findings, remarks)


def _faults(job: Job, runs: list[Run]) -> Iterator[Finding]:
    seen: dict[Hashable, dict[int, Problem]] = {}
    for run in runs:
        problems = (p for p in outcomes.find_problems(job, run) if p.rule != "memory-leak")
        for key, problem in fold(problems).items():
            seen.setdefault(key, {})[run.warp_size] = problem
    widths = {run.warp_size for run in runs}

    def rank(found: dict[int, Problem]) -> tuple[bool, bool, bool]:
        problem = next(iter(found.values()))
        return problem.rule in _OUTCOMES, found.keys() == widths, problem.is_warning

    for found in sorted(seen.values(), key=rank):
        problem = next(iter(found.values()))
        if found.keys() != widths:
            causes = (site for site in problem.causes if site.location != problem.location)
            notes = [*problem.notes, *cause_notes(causes, runs, "it")]
            yield replace(problem, notes=notes).finding(f"at warp size {listed(found)} only")
        elif problem.rule not in _ONLY_IF_DIFFERENT:
            yield problem.finding("at every warp size")


def _different_status(job: Job, runs: list[Run], comparer: Comparer) -> Problem | None:
    """Report exit statuses that differ by width, unless they also vary at one width."""
    exited = [run for run in runs if run.status is not None and run.status >= 0]
    if len({run.status for run in exited}) < 2:
        return None
    has_faults = any(
        e["event"] == "fault" for r in runs for p in r.processes for e in p.problems.values()
    )
    if not has_faults and any(
        comparer.rerun(r.device, reverse=1).status != r.status for r in exited
    ):
        return None
    statuses = listed(f"{run.status} at warp size {run.warp_size}" for run in exited)
    failed = max(exited, key=lambda run: run.status or 0)
    return Problem(
        "different-status",
        outcomes.last_location(job, failed),
        f"the program exits with status {statuses}",
        causes=kernel_causes(failed),
        outcome=f"status {statuses}",
    )


def _require_comparable(runs: list[Run]) -> None:
    """Raise an error if a device has no code, or if all the runs saw the same warp size."""
    targets = ",".join(run.device.name for run in runs)
    help = f"build with `--checks --warp-size native --offload-arch={targets}`"
    for run in runs:
        if any(process.lacks_image for process in run.processes):
            raise AnywarpError(f"the program has no code for {run.device.name}", help=help)
    first, *others = (run.warp_sizes or {run.device.width} for run in runs)
    if all(sizes == first for sizes in others):
        raise AnywarpError(
            f"the kernels see warp size {listed(sorted(first))} on every device", help=help
        )


def _require_more_than_noise(comparisons: list[Comparison]) -> None:
    for comparison in comparisons:
        if 0 < comparison.bytes["noisy"] >= comparison.bytes["compared"]:
            raise AnywarpError(
                f"nothing could be compared: all {comparison.bytes['noisy']:,} bytes that reached "
                "the host change from run to run at one width, or come from a write that does",
                help="copy back a result that depends on no clock and on no order of atomics",
            )


def _host_knows_width(difference: Difference) -> bool:
    """Whether host code depends on the warp size: it asks, or allocates or launches differently."""
    one, other = (transfer.process for transfer in difference.transfers)
    if one.asks_for_width or other.asks_for_width or _is_the_width(difference):
        return True
    last = min(transfer.event["after"] for transfer in difference.transfers)
    requests = (process.events("launch", "allocated") for process in (one, other))
    for pair in zip(*requests, strict=False):
        if pair[0].get("launch", 0) > last:
            break
        if any(
            pair[0].get(name) != pair[1].get(name)
            for name in ("size", "name", "grid", "block", "shared")
        ):
            return True
        if pair[0].get("launch") == last:
            break
    return False


def _is_the_width(difference: Difference) -> bool:
    """Whether the value that differs is just `warpSize`, which a kernel stored for the host."""
    transfer = difference.transfers[0]
    sites = transfer.process.sites
    writer = sites[transfer.writer(difference.position)]
    causes = {sites[number].kind for number in writer.fed_by} - {"number"}
    is_plain = writer.kind == "write" and causes == {"width"}
    return is_plain and difference.values == tuple(run.warp_size for run in difference.runs)


def _explained_by(finding: Finding, data: Problem) -> Finding:
    lead = Note(
        wording.place(data.location),
        f"{data.message} ({data.context})" if data.context else data.message,
    )
    return replace(finding, notes=tuple(dict.fromkeys([*finding.notes, lead, *data.notes])))


def _with_notes(finding: Finding, notes: Iterable[Note]) -> Finding:
    """`finding` with those of `notes` that are on lines where it has no note yet."""
    named = {(note.place.file, note.place.line) for note in finding.notes}
    fresh = (
        note for note in dict.fromkeys(notes) if (note.place.file, note.place.line) not in named
    )
    return replace(finding, notes=(*finding.notes, *fresh))


def _extent(runs: list[Run], comparisons: list[Comparison]) -> str:
    launches = min(outcomes.count_launches(run)["checked"] for run in runs)
    size = min((c.bytes["compared"] - c.bytes["noisy"] for c in comparisons), default=0)
    return (
        f"compared {counted(launches, 'launch', 'launches')} and {counted(size, 'byte')} that "
        f"reached the host, at warp sizes {listed(run.warp_size for run in runs)}"
    )


def _limits(runs: list[Run], comparisons: list[Comparison]) -> Iterator[str]:
    """What a clean verdict does not cover."""
    reasons = {
        "within the tolerance of the stored type": [c.tolerated for c in comparisons],
        "within what other roundings do to the value": [c.rounded for c in comparisons],
    }
    for reason, tallies in reasons.items():
        if count := sum(tally.count for tally in tallies):
            worst = max(tallies, key=lambda tally: tally.gap).example
            yield f"let pass {counted(count, 'difference')} {reason}, at worst {worst}"
    if noisy := max((c.bytes["noisy"] for c in comparisons), default=0):
        yield f"{counted(noisy, 'byte')} not compared: they change from run to run at one width"
    if unordered := max((c.bytes["unordered"] for c in comparisons), default=0):
        yield f"{counted(unordered, 'byte')} compared in any order, which changes from run to run"
    if unmatched := max((c.bytes["unmatched"] for c in comparisons), default=0):
        yield f"{counted(unmatched, 'byte')} not compared: no matching copy was kept at each width"
    yield from outcomes.unchecked_remarks(runs[0])
    has_run: dict[str, bool] = {}
    for process in (process for run in runs for process in run.processes):
        for number, site in process.sites.items():
            if site.kind == "collective" and site.location:
                line = f"{site.location.file}:{site.location.line}"
                has_run[line] = has_run.get(line, False) or number in process.ran
    if idle := [line for line, ran in has_run.items() if not ran]:
        more = [f"{len(idle) - _MOST_LISTED} more"] if len(idle) > _MOST_LISTED else []
        yield f"warp operations that never ran: {listed(idle[:_MOST_LISTED] + more)}"
    elif has_run:
        is_partial = any(process.compiles_at_launch for run in runs for process in run.processes)
        where = ", in the kernels that were launched" * is_partial
        yield f"every line with a warp operation ran ({len(has_run)}){where}"
