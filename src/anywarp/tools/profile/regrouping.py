"""Export the order that puts threads with similar paths into one warp."""

from __future__ import annotations

from array import array
from collections.abc import Sequence

from anywarp.support.outputs import write_output
from anywarp.tools.profile.records import CountedLaunch


def efficiencies(launch: CountedLaunch) -> tuple[float, float] | None:
    """The SIMT efficiency of the threads whose paths were kept: as they ran, and regrouped."""
    found = launch.regrouping
    if not found or not found.instructions:
        return None
    useful = found.working_slots / launch.width
    return useful / found.instructions, useful / found.instructions_regrouped


def export_order(launches: Sequence[CountedLaunch], path: str) -> str:
    """Write the order of the launch that has most to gain. Returns a remark that says which."""
    offers = [
        (found.instructions - found.instructions_regrouped, -number, found.order)
        for number, launch in enumerate(launches, 1)
        if (found := launch.regrouping) and found.order
    ]
    if not offers:
        return (
            f"no order is written to {path}: it needs a launch that is not sampled, "
            "and whose paths fit in memory"
        )
    _, number, source = max(offers)
    order = array("Q", source.read_bytes())
    write_output(path, "".join(f"{thread}\n" for thread in order).encode())
    return f"{path} has the order of launch {-number} ({launches[-number - 1].name})"
