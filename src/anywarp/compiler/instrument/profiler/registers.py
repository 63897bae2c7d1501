"""Estimate the registers of a thread from the most values that it keeps at once."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.instrument.profiler.abi import MemorySpace, SiteKind
from anywarp.compiler.instrument.profiler.machine import MachineFunction, Step
from anywarp.compiler.instrument.profiler.requests import MemoryRequest
from anywarp.compiler.ir.cfg import predecessors
from anywarp.compiler.ir.ssa import homes
from anywarp.compiler.ir.types import I1, VOID
from anywarp.compiler.ir.values import Block, Instruction

#: A compiler keeps a few for itself, and spends more on starting loads early.
_RESERVED: Final = 8
_FEWEST: Final = 16


def estimate_registers(machine: MachineFunction) -> int:
    live_out = _live_out(machine)
    most = 0
    for block in machine.function.blocks:
        live = live_out[block]
        words = sum(map(_words, live))
        for step in reversed([step for inst in block.body for step in machine.steps(inst)]):
            most = max(most, words)
            fresh = set(machine.inputs[step]) - live
            words += sum(map(_words, fresh)) - _words(step) * (step in live)
            live |= fresh
    return max(_FEWEST, most + _RESERVED)


def _live_out(machine: MachineFunction) -> dict[Block, set[Step]]:
    blocks = machine.function.blocks
    home, sources = homes(machine.function), predecessors(blocks)
    live: dict[Block, set[Step]] = {block: set() for block in blocks}

    def home_of(step: Step) -> Block:
        return home[step.at if isinstance(step, MemoryRequest) else step]

    for step, inputs in machine.inputs.items():
        for value in inputs:
            if isinstance(step, Instruction) and step.op == "phi":
                given = value.serves if isinstance(value, MemoryRequest) else [value]
                edges = zip(step.operands, step.blocks, strict=True)
                pending = [block for operand, block in edges if operand in given]
            else:
                pending = [] if home_of(step) is home_of(value) else [*sources[home_of(step)]]
            while pending:
                if value not in live[block := pending.pop()]:
                    live[block].add(value)
                    pending += [] if block is home_of(value) else sources[block]
    return live


def _words(step: Step) -> int:
    if isinstance(step, MemoryRequest):
        is_held = step.kind != SiteKind.STORE and step.space != MemorySpace.PARAMETER
        return -(-step.size // 4) * is_held
    if step.type in (VOID, I1) or step.op == "alloca":
        return 0
    is_offset = step.op in ("sext", "zext", "addrspacecast")
    return 1 if is_offset else -(-step.type.size // 4)
