"""What the terminal and the report both say about occupancy, latency, widths and regrouping."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Final

from anywarp.targets.gpus.occupancy import best_block_size, occupancy
from anywarp.tools.profile.latency import Latency
from anywarp.tools.profile.model import KernelProfile, ProgramProfile
from anywarp.tools.profile.records import CountedLaunch
from anywarp.tools.profile.regrouping import efficiencies
from anywarp.tools.sanitize.wording import counted, listed

WAITS: Final = {
    "alu": "arithmetic results",
    "double": "double-precision results",
    "special": "special functions",
    "shared": "shared memory",
    "global": "global memory",
    "constant": "constant memory",
    "barrier": "barriers",
    "busy": "their turn",
}
RESOURCES: Final = {
    "issue": "the schedulers",
    "alu": "the ALUs",
    "double": "the double-precision units",
    "special": "the special-function units",
    "shared": "shared memory",
    "global": "the path to global memory",
    "constant": "the constant cache",
}


def about_occupancy(profile: ProgramProfile, launch: CountedLaunch) -> str:
    gpu, found, registers = (
        profile.request.gpu,
        profile.occupancy(launch),
        profile.registers(launch),
    )
    if found.problem:
        return f"The block does not fit on {gpu.name}: {found.problem}."
    guess = "" if profile.request.registers else "an estimated "
    text = (
        f"{found.warps_per_sm} of {gpu.most_warps} warps are resident on {gpu.name}, with "
        f"{guess}{registers} registers a thread and {launch.shared_bytes:,} bytes of shared memory "
        f"a block. The limit is {found.limited_by.replace('_', ' ')}."
    )
    best = best_block_size(gpu, registers, launch.shared_bytes)
    warps = occupancy(gpu, best, registers, launch.shared_bytes).warps_per_sm
    return text + f" Blocks of {best} threads would give {warps}." * (warps > found.warps_per_sm)


def about_latency(latency: Latency) -> str:
    top = latency.points[-1]
    resource = RESOURCES[top.bottleneck]
    if latency.is_hidden:
        text = f"It takes {counted(latency.warps_needed, 'warp')} to keep {resource} busy."
    else:
        text = f"Even {top.warps} warps keep {resource} only {top.utilization:.0%} busy."
    if (own := latency.resident) and own.waits:
        causes = sorted(own.waits.items(), key=lambda pair: -pair[1])[:2]
        chief = listed(f"{WAITS[cause]} ({share:.0%})" for cause, share in causes if share >= 0.1)
        text += f" With {own.warps} resident, warps wait for {chief}."
    return text


def about_widths(widths: Mapping[int, KernelProfile]) -> Iterator[str]:
    """For each doubling of the width: the instructions that it saves, and the lanes it idles."""
    for narrow, wide in zip(widths, list(widths)[1:], strict=False):
        before, after = widths[narrow].counters, widths[wide].counters
        if before.instructions:
            change = after.instructions / before.instructions - 1
            slots = after.lane_slots / before.lane_slots - 1
            yield (
                f"From {narrow} to {wide} lanes: {abs(change):.0%} "
                f"{'more' if change > 0 else 'fewer'} instructions, for {abs(slots):.0%} "
                f"{'less' if slots < 0 else 'more'} lane time."
            )


def about_parting(widths: Mapping[int, KernelProfile]) -> Iterator[str]:
    for width, kernel in widths.items():
        lines = sorted(kernel.lines.items(), key=lambda pair: -pair[1].logical_warps_parted)
        for line, counters in lines[:3]:
            if parted := counters.logical_warps_parted:
                yield (
                    f"{line}: on {width} lanes, neighbouring logical warps of "
                    f"{kernel.chief.warp_size} part here {parted:,} of {counters.branches:,} times."
                )


def about_regrouping(kernel: KernelProfile) -> str | None:
    launch = max(kernel.launches, key=lambda launch: launch.counters.idle_slots)
    if not launch.regrouping or not (both := efficiencies(launch)):
        return None
    threads, every = launch.regrouping.threads, launch.threads * launch.blocks
    text = f"With similar threads together, SIMT efficiency would go from {both[0]:.0%} to "
    text += f"{both[1]:.0%}" + f", among {threads:,} of its {every:,} threads" * (threads < every)
    if launch.counters.barriers or launch.shared_bytes:
        text += ". But its threads work together, and cannot be moved freely"
    return f"{text}."
