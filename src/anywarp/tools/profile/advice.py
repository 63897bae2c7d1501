"""Find the lines that waste most, and say in plain words what to do about each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from anywarp.targets.gpus.architectures import Architecture
from anywarp.tools.profile.counters import Counters
from anywarp.tools.profile.images import Line
from anywarp.tools.profile.model import KernelProfile

#: What a sector costs against an instruction or a pass: memory is the scarcer on every GPU.
_SECTOR_WEIGHT: Final = 2
#: Waste below this share of a kernel's cost is not worth a word.
_NEGLIGIBLE: Final = 0.02


@dataclass(frozen=True, slots=True)
class Advice:
    kind: str
    line: Line
    waste: float  # in instructions
    finding: str
    remedy: str


def cost(counters: Counters) -> int:
    """A rough measure of time, in instructions, by which lines are ranked."""
    requests = counters.passes + counters.atomic_collisions
    return counters.instructions + requests + _SECTOR_WEIGHT * counters.sectors


def advise(kernel: KernelProfile, gpu: Architecture) -> list[Advice]:
    """The advice for one kernel, sorted by how much it would save."""
    found = [*_idle_lanes(kernel)]
    for line, counters in kernel.lines.items():
        found += _other(line, counters, gpu)
        for way in ("load", "store", "atomic"):
            found += _global(line, counters, way, gpu)
    least = _NEGLIGIBLE * cost(kernel.counters)
    return sorted((advice for advice in found if advice.waste > least), key=lambda a: -a.waste)


def _idle_lanes(kernel: KernelProfile) -> Iterator[Advice]:
    """Advice on partial warps and divergence. It names the branch, not the lines that it idles."""
    launch, whole = kernel.chief, kernel.counters
    idle = whole.idle_slots / launch.width
    if missing := -launch.threads % launch.width:
        absent = whole.instructions * missing / (launch.threads + missing)
        idle -= absent
        yield Advice(
            "partial-warp",
            launch.declaration,
            absent,
            f"a block of size {launch.threads} leaves {missing} lanes of its last warp empty",
            f"make the block's size a multiple of {launch.width}",
        )
    for line, counters in kernel.lines.items():
        if not counters.divergent_branches:
            continue
        waste = idle * counters.idled_slots / (whole.idled_slots or 1)
        often = f"{counters.divergent_branches:,} of {counters.branches:,} times"
        if 2 * counters.logical_warps_parted > counters.divergent_branches:
            yield Advice(
                "logical-warps-part",
                line,
                waste,
                f"neighbouring logical warps of {launch.warp_size} go different ways here, so the "
                f"hardware's warp runs both ways ({often})",
                f"give each aligned run of {launch.width} threads the same work, or make the "
                "kernel follow `warpSize` and build it natively",
            )
        else:
            yield Advice(
                "divergence",
                line,
                waste,
                f"the lanes of a warp go different ways here ({often}), which leaves about "
                f"{waste / whole.instructions:.0%} of the kernel's lanes idle",
                "give neighbouring threads the same side of a branch, and loops of like length; "
                "--regroup shows what sorting them would gain",
            )


def _global(line: Line, counters: Counters, way: str, gpu: Architecture) -> Iterator[Advice]:
    names = ("requests", "sectors", "ideal_sectors")
    requests, sectors, ideal = (getattr(counters, f"global_{way}_{name}") for name in names)
    if sectors <= ideal:
        return
    taken, needed = sectors / requests, ideal / requests
    if gpu.memory.by_half_warp:
        remedy = f"{gpu.product} needs lane k of a half-warp on word k of an aligned segment"
    elif taken <= needed + min(1, needed / 3):  # a run that starts within a sector
        remedy = "start each warp's addresses on a multiple of 32 bytes, as by padding rows"
    else:
        remedy = (
            "have neighbouring threads touch neighbouring addresses: index by `threadIdx.x` last, "
            "keep each field in an array of its own, or go through shared memory"
        )
    finding = f"each {way} moves {taken:.3g} sectors of 32 bytes, where {needed:.3g} would do"
    yield Advice("uncoalesced", line, _SECTOR_WEIGHT * (sectors - ideal), finding, remedy)


def _other(line: Line, counters: Counters, gpu: Architecture) -> Iterator[Advice]:
    if counters.passes > counters.ideal_passes:
        yield Advice(
            "bank-conflict",
            line,
            counters.passes - counters.ideal_passes,
            f"lanes meet in the banks of shared memory, which takes "
            f"{counters.passes / counters.ideal_passes:.3g} times the passes that it needs",
            f"words {gpu.memory.banks} apart share a bank: make the stride between neighbouring "
            "threads odd, as by padding each row with one element",
        )
    if counters.atomic_collisions:
        requests = counters.global_atomic_requests + counters.shared_atomic_requests
        yield Advice(
            "atomic-collision",
            line,
            counters.atomic_collisions,
            f"in each atomic, {counters.atomic_collisions / requests:.3g} lanes go to an address "
            "that another lane goes to, and take turns",
            "combine the warp's values first, with shuffles or `__reduce_add_sync`, or spread the "
            "updates over several copies",
        )
    if counters.local_requests:
        yield Advice(
            "local-memory",
            line,
            counters.local_requests,
            "a thread's own array lives in memory here, and not in registers",
            "index it only by constants, as an unrolled loop does",
        )
