"""A profile as JSON. Scripts depend on these names."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from anywarp.targets.gpus.occupancy import best_block_size
from anywarp.tools.profile.advice import advise
from anywarp.tools.profile.counters import Counters
from anywarp.tools.profile.latency import Latency
from anywarp.tools.profile.model import KernelProfile, ProfiledRun, ProgramProfile
from anywarp.tools.profile.records import CountedLaunch
from anywarp.tools.profile.regrouping import efficiencies

Json = dict[str, Any]


def to_document(profile: ProgramProfile) -> Json:
    run, gpu = profile.run, profile.request.gpu
    document = {
        "device": run.device.name,
        "arch": gpu.name,
        "exit_status": run.status,
        "remarks": profile.remarks,
        "kernels": [_launch(profile, launch) for launch in run.records.launches],
    }
    if profile.sweep:
        document["sweep"] = [_width(run) for run in profile.sweep]
    return document


def _launch(profile: ProgramProfile, launch: CountedLaunch) -> Json:
    gpu, registers = profile.request.gpu, profile.registers(launch)
    alone = KernelProfile(launch.name, [launch])
    entry = {
        "name": launch.name,
        "grid": launch.grid,
        "block": launch.block,
        "width": launch.width,
        "warp_size": launch.warp_size,
        "sampled": launch.is_sampled,
        "counted_blocks": launch.counted_blocks,
        **_counters(launch.counters),
        "shared_bytes": launch.shared_bytes,
        "registers": registers,
        "registers_estimated": not profile.request.registers,
        "occupancy": asdict(profile.occupancy(launch))
        | {"best_block_size": best_block_size(gpu, registers, launch.shared_bytes)},
        "lines": _lines(alone),
        "advice": [
            {"kind": a.kind, "file": a.line.file, "line": a.line.number}
            | {"message": a.finding, "help": a.remedy}
            for a in advise(alone, gpu)
        ],
    }
    if latency := profile.latencies.get(launch):
        entry["latency_model"] = _latency(latency)
    if launch.regrouping and (both := efficiencies(launch)):
        entry["regrouping"] = {
            "threads": launch.regrouping.threads,
            "simt_efficiency": round(both[0], 6),
            "simt_efficiency_regrouped": round(both[1], 6),
        }
    return entry


def _counters(counters: Counters) -> Json:
    found: Json = {name: n for name, n in counters.as_dict().items() if not name.endswith("_slots")}
    return {
        "active_lanes": round(counters.active_lanes, 4),
        "simt_efficiency": round(counters.simt_efficiency, 6),
        "idle_lane_slots": counters.idle_slots,
        **found,
    }


def _lines(kernel: KernelProfile) -> list[Json]:
    """A line leaves out the counters that are zero."""
    return [
        {"file": line.file, "line": line.number}
        | {name: count for name, count in _counters(counters).items() if count}
        for line, counters in kernel.lines.items()
    ]


def _latency(latency: Latency) -> Json:
    return {
        "instructions": latency.instructions,
        "is_whole": latency.is_whole,
        "warps_needed": latency.warps_needed,
        "is_hidden": latency.is_hidden,
        "points": [asdict(point) for point in latency.points],
    }


def _width(run: ProfiledRun) -> Json:
    kernels = [
        {"name": name, "launches": len(kernel.launches), "sampled": kernel.is_sampled}
        | _counters(kernel.counters)
        | {"lines": _lines(kernel)}
        for name, kernel in run.kernels.items()
    ]
    return {"width": run.device.width, "exit_status": run.status, "kernels": kernels}
