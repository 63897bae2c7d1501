"""Run a program with the counter loaded into it, at one width or at several."""

from __future__ import annotations

import signal
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.paths import NATIVE_DIR
from anywarp.targets.devices import CPU_DEVICES, Device, WarpSizeChoice
from anywarp.tools.profile.model import ProfiledRun, ProfileRequest, ProgramProfile
from anywarp.tools.profile.records import Records
from anywarp.tools.profile.regrouping import export_order
from anywarp.tools.sanitize.runs import Job, Runner, Tool, open_runner
from anywarp.tools.sanitize.wording import counted, listed

_COUNTER: Final = Tool(NATIVE_DIR / "profiler", "counters")


def profile(job: Job, request: ProfileRequest) -> ProgramProfile:
    mode = job.options.compile.mode
    widths, others = _sweep(request, None), _sweep(request, mode)
    devices = devices_for(request, mode)
    with open_runner(job, devices, _COUNTER) as runner:
        runs = {device: _run(runner, request, device) for device in devices}
        main = runs[request.device]
        _require_counted_launch(job, main)
        remarks = list(_remarks(job, main))
        if request.order_file:
            remarks.append(export_order(main.records.launches, request.order_file))
    if narrow := [device.width for device in widths if device not in others]:
        remarks.append(f"the sweep leaves out {listed(narrow)}: too narrow to emulate {mode} lanes")
    for device in others:
        remarks += _sweep_remarks(job, runs[device], main)
    return ProgramProfile(request, main, [runs[device] for device in others], remarks)


def devices_for(request: ProfileRequest, mode: WarpSizeChoice | None) -> list[Device]:
    return list(dict.fromkeys([request.device, *_sweep(request, mode)]))


def _sweep(request: ProfileRequest, mode: WarpSizeChoice | None) -> list[Device]:
    widths = sorted(CPU_DEVICES, key=lambda device: device.width) if request.sweeps else []
    return [device for device in widths if not isinstance(mode, int) or device.width >= mode]


def _run(runner: Runner, request: ProfileRequest, device: Device) -> ProfiledRun:
    is_main = device == request.device
    settings = {name: int(value) for name, value in asdict(request.gpu.memory).items()}
    settings["stride"] = request.stride or int(is_main and bool(request.order_file))
    settings["detail"] = int(is_main and request.wants_detail)
    settings["regroup"] = int(is_main and bool(request.order_file))
    status, paths = runner.record(device, not is_main, settings)
    records = Records()
    for path in paths:
        records.read(path)
    return ProfiledRun(device, status, records)


def _require_counted_launch(job: Job, run: ProfiledRun) -> None:
    others = run.records.others
    if run.records.launches or others.keys() & {"faulted", "started"}:
        return
    if "skipped" in others:
        raise AnywarpError(f"no kernel that was launched matches `--kernel {job.kernels}`")


def _remarks(job: Job, run: ProfiledRun) -> Iterator[str]:
    others = run.records.others
    for event, cause in (
        ("faulted", "that faulted"),
        ("refused", "that the runtime refused, as it does a block or a grid that is too large"),
        ("started", "that had not finished when the program ended"),
    ):
        if names := others.get(event):
            yield f"left out: {_launches(names)} {cause} ({', '.join(names)})"
    if names := others.get("skipped"):
        yield f"left out by --kernel or --max-launches: {_launches(names)}"
    if not run.records.launches and not others:
        yield f"the program launched no kernel on {run.device.name}"
    if run.status != 0:
        yield f"the program {_ending(job, run)}"
    if sampled := [launch for launch in run.records.launches if launch.is_sampled]:
        seen, every = (sum(getattr(x, n) for x in sampled) for n in ("counted_blocks", "blocks"))
        yield (
            f"{counted(len(sampled), 'launch', 'launches')} sampled: the counts are scaled up from "
            f"{seen:,} of {every:,} blocks; --sample 1 counts them all"
        )


def _sweep_remarks(job: Job, run: ProfiledRun, main: ProfiledRun) -> Iterator[str]:
    where = f"at width {run.device.width}"
    if run is main:
        return
    if any(launch.is_sampled for launch in run.records.launches):
        yield f"{where} the counts are sampled by block"
    if not run.records.launches and main.records.launches and not job.files:
        yield f"{where} nothing was counted: add {run.device.name} to --offload-arch"
    elif run.status != main.status or run.has_failed != main.has_failed:
        ending = "has a kernel that faults" if run.status == main.status else _ending(job, run)
        yield f"{where} the program {ending}, so it may not do the same work: try `anywarp diff`"


def _launches(names: Counter[str]) -> str:
    return counted(names.total(), "launch", "launches")


def _ending(job: Job, run: ProfiledRun) -> str:
    if run.status is None:
        return f"was stopped after {job.timeout:g} seconds"
    if run.status < 0:
        return f"was killed by signal {-run.status} ({signal.strsignal(-run.status)})"
    return f"exited with status {run.status}"
