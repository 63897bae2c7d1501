"""One checked run, and its verdict."""

from __future__ import annotations

from anywarp.targets.devices import Device
from anywarp.tools.sanitize import outcomes
from anywarp.tools.sanitize.problems import Verdict, fold
from anywarp.tools.sanitize.runs import Job, open_runner
from anywarp.tools.sanitize.wording import counted, listed


def sanitize(job: Job, device: Device, leaks: bool) -> Verdict:
    with open_runner(job, [device]) as runner:
        run = runner.run(device)
        found = [p for p in outcomes.find_problems(job, run) if leaks or p.rule != "memory-leak"]
        findings = [p.finding() for p in fold(p for p in found if not p.is_noticed).values()]
    findings.sort(key=lambda finding: finding.severity != "error")
    routines = {name for process in run.processes for name in process.routines}
    if not findings and (outcomes.count_launches(run) or not routines):
        outcomes.require_checked_launch(job, run)
    launches = counted(outcomes.count_launches(run)["checked"], "launch", "launches")
    widths = listed(sorted(run.warp_sizes) or [device.width])
    remarks = [f"checked {launches} at warp size {widths}", *outcomes.unchecked_remarks(run)]
    if routines:
        remarks.append(f"checked the operands of {counted(len(routines), 'routine')} of cuBLAS")
    if noticed := sum(problem.count for problem in found if problem.is_noticed):
        remarks.append(
            f"{counted(noticed, 'call')} failed with an error that the program looked at"
        )
    if failure := outcomes.failure(job, [run]):
        findings.append(failure.finding())
    return Verdict(findings, remarks)
