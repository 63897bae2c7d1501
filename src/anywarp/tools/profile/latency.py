"""Latency hiding: one warp's trace, replayed by the scheduler model with more and more warps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.instrument.profiler.abi import MemorySpace, SiteKind
from anywarp.targets.gpus.architectures import Architecture, ExecutionUnit
from anywarp.targets.gpus.scheduler import Simulation, TracedInstruction, simulate
from anywarp.tools.profile.images import CountedImage
from anywarp.tools.profile.records import CountedLaunch, Step

_WARP_COUNTS: Final = (1, 2, 4, 8, 12, 16, 24, 32, 48, 64)
_SECTORS_PER_ROUND: Final = 4
#: There are enough warps once more would raise the throughput by less than a tenth.
_ENOUGH: Final = 0.9


@dataclass(frozen=True, slots=True)
class Latency:
    instructions: int  # that were replayed
    is_whole: bool  # or only the start of the warp's run
    points: list[Simulation]
    warps_needed: int
    is_hidden: bool  # some number of warps keeps a resource busy
    resident: Simulation | None  # with as many warps as the launch can have


def model_latency(launch: CountedLaunch, gpu: Architecture, resident_warps: int) -> Latency:
    assert launch.detail
    trace = list(_instructions(launch.image, launch.detail.steps))
    counts = {count for count in _WARP_COUNTS if count < gpu.most_warps}
    counts |= {gpu.most_warps, resident_warps or 1}
    block_warps = -(-launch.threads // gpu.warp_size)
    points = [simulate(trace, gpu.timing, count, block_warps) for count in sorted(counts)]
    best = max(point.utilization for point in points)
    segments = (launch.image[step.site] for step in launch.detail.steps)
    issued = sum(
        site.instructions.total() + sum(launch.image[arm].instructions.total() for arm in site.arms)
        for site in segments
        if site.issuer is None
    )
    return Latency(
        len(trace),
        issued == launch.detail.instructions,
        points,
        next(point.warps for point in points if point.utilization >= _ENOUGH * best),
        best >= _ENOUGH * _ENOUGH,
        next((point for point in points if point.warps == resident_warps), None),
    )


def _instructions(image: CountedImage, steps: list[Step]) -> Iterator[TracedInstruction]:
    """Turn a warp's trace into the scheduler's instructions, with their data dependences.

    An operation that costs no instruction passes on the dependences of its inputs.
    """
    makers: dict[int, tuple[int, ...]] = {}
    requests: dict[int, Step] = {}
    position = 0
    for step in steps:
        site = image[step.site]
        if site.kind >= SiteKind.LOAD:
            requests[step.site] = step
            continue
        for operation in site.code:
            inputs = tuple({made for given in operation.inputs for made in makers.get(given, ())})
            if operation.role == "phi":  # the latest of its inputs is the one that it takes
                inputs = tuple(sorted(inputs)[-2:])
            for unit in operation.units:
                if operation.site is None:
                    yield TracedInstruction(unit, inputs, is_barrier=operation.role == "barrier")
                else:
                    yield _request(requests.pop(operation.site, None), inputs)
                inputs, position = (position,), position + 1
            makers[operation.number] = inputs


def _request(step: Step | None, inputs: tuple[int, ...]) -> TracedInstruction:
    """The instruction for a memory access. It has no `step` if it hit local or constant memory."""
    if step and step.space == MemorySpace.SHARED:
        return TracedInstruction(ExecutionUnit.SHARED, inputs, step.cost)
    rounds = -(-step.cost // _SECTORS_PER_ROUND) if step else 1
    return TracedInstruction(ExecutionUnit.GLOBAL, inputs, rounds)
