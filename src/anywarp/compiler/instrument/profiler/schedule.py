"""Put a run of instructions into the order that a GPU's compiler would give it."""

from __future__ import annotations

from collections import defaultdict
from typing import Final

from anywarp.compiler.instrument.profiler.abi import SiteKind
from anywarp.compiler.instrument.profiler.machine import MachineFunction, Step
from anywarp.compiler.instrument.profiler.requests import MemoryRequest
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.values import Instruction, Value
from anywarp.targets.gpus.architectures import ARCHITECTURES

_PIPES: Final = ARCHITECTURES["sm_90"].timing.pipes


def schedule(machine: MachineFunction, steps: list[Step]) -> list[Step]:
    """Each step as early as its inputs allow, so that independent loads go out together."""
    start: dict[Step, int] = {}
    done: dict[Step, int] = {}
    last: defaultdict[tuple[Value, bool], int] = defaultdict(int)  # of loads, and of stores
    floor = ceiling = 0
    for step in steps:
        is_phi = isinstance(step, Instruction) and step.op == "phi"
        time = 0 if is_phi else max([floor, *(done.get(s, 0) for s in machine.inputs[step])])
        if isinstance(step, MemoryRequest):
            own, writes = origins(step.pointer), step.kind != SiteKind.LOAD
            for (origin, wrote), then in last.items():
                if (writes or wrote) and not all(machine.spaces.are_apart(origin, o) for o in own):
                    time = max(time, then)
            for origin in own:
                last[origin, writes] = max(last[origin, writes], time)
        elif not step.is_pure and not is_phi and (machine.cost(step) or step.op == "fence"):
            time = floor = max(time, ceiling)
        start[step], ceiling = time, max(ceiling, time)
        done[step] = time + sum(_PIPES[unit].latency for unit in machine.cost(step))
    return sorted(steps, key=start.__getitem__)
