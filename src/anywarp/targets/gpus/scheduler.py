"""A model of a multiprocessor's warp schedulers, made of each unit's latency and rate alone.

Every resident warp runs the same trace, in order. An instruction issues once its inputs are ready
and its unit and the scheduler are free. The schedulers are alike, so one is simulated, with its
share of the warps and of the units that all have in common. There are no caches: every global
access takes as long as a hit in the last one.
"""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from anywarp.targets.gpus.architectures import ExecutionUnit, Timing

#: What a warp can wait for, beside a result from one of the units.
BUSY: Final = "busy"
BARRIER: Final = "barrier"
#: The resource that every instruction needs, beside its unit.
ISSUE: Final = "issue"


class TracedInstruction(NamedTuple):
    unit: ExecutionUnit
    inputs: tuple[int, ...] = ()  # earlier instructions, by position in the trace
    rounds: int = 1  # how many times over it takes its unit
    is_barrier: bool = False


@dataclass(frozen=True, slots=True)
class Simulation:
    warps: int
    cycles: float
    waits: dict[str, float]  # the share of the warps' waiting time, by cause
    bottleneck: str  # the busiest resource
    utilization: float  # the share of the time for which it is busy


def simulate(
    trace: Sequence[TracedInstruction], timing: Timing, warps: int, block_warps: int
) -> Simulation:
    own = -(-warps // timing.schedulers)
    team = min(own, -(-block_warps // timing.schedulers))  # those that meet at a barrier
    pipes = [timing.pipes[instruction.unit] for instruction in trace]
    holds = [
        pipe.interval * instruction.rounds * (warps / own if pipe.is_common else 1)
        for instruction, pipe in zip(trace, pipes, strict=True)
    ]
    delays = [
        pipe.latency + pipe.interval * (instruction.rounds - 1)
        for instruction, pipe in zip(trace, pipes, strict=True)
    ]
    cycles, waits = _run(trace, holds, delays, timing.issue_interval, own, team)
    busy: dict[str, float] = {ISSUE: len(trace) * timing.issue_interval}
    for instruction, hold in zip(trace, holds, strict=True):
        busy[instruction.unit] = busy.get(instruction.unit, 0) + hold
    bottleneck = max(busy, key=busy.__getitem__)
    is_common = bottleneck != ISSUE and timing.pipes[ExecutionUnit(bottleneck)].is_common
    # With few warps, some schedulers have none.
    in_use = own if is_common else warps / timing.schedulers
    waited = sum(waits.values())
    shares = {str(cause): time / waited for cause, time in waits.items() if time}
    return Simulation(warps, cycles, shares, str(bottleneck), busy[bottleneck] * in_use / cycles)


def _run(
    trace: Sequence[TracedInstruction],
    holds: Sequence[float],
    delays: Sequence[float],
    issue_interval: int,
    warps: int,
    team: int,
) -> tuple[float, dict[str, float]]:
    """The cycles until all the warps of one scheduler are done, and the time that they waited."""
    results: list[list[float]] = [[] for _ in range(warps)]
    free = dict.fromkeys(ExecutionUnit, 0.0)
    waits = dict.fromkeys([*ExecutionUnit, BUSY, BARRIER], 0.0)
    arrived: dict[int, list[tuple[float, int]]] = {}
    queue = [(0.0, 0.0, warp) for warp in range(warps)]  # when to try, since when ready, and who
    clock = 0.0
    while queue:
        time, ready, warp = heapq.heappop(queue)
        done = results[warp]
        at = len(done)
        unit = trace[at].unit
        if free[unit] > max(time, clock):  # another warp may have use for the cycles until then
            heapq.heappush(queue, (free[unit], ready, warp))
            continue
        time = max(time, clock)
        waits[BUSY] += time - ready
        clock, free[unit] = time + issue_interval, time + holds[at]
        done.append(time + delays[at])
        if at + 1 == len(trace):
            continue
        released = [(clock, warp)]
        if trace[at].is_barrier:
            arrived.setdefault(warp // team, []).append((clock, warp))
            if len(arrived[warp // team]) < min(team, warps - warp // team * team):
                continue
            released = arrived.pop(warp // team)
        for since, member in released:
            waits[BARRIER] += clock - since
            ready, cause = clock, unit
            for source in trace[at + 1].inputs:
                if results[member][source] > ready:
                    ready, cause = results[member][source], trace[source].unit
            waits[cause] += ready - clock
            heapq.heappush(queue, (ready, ready, member))
    return max(clock, *free.values()), waits
