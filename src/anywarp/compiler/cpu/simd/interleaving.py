"""Interleave the code of several vectors where one alone would wait on its own arithmetic."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.types import FloatType
from anywarp.compiler.ir.values import Block, Instruction, Value

_LONG_CHAIN: Final = 8
_LONGEST_CODE: Final = 400


def is_latency_bound(code: list[Instruction]) -> bool:
    """Whether straight code is mostly one chain of float operations, and may be interleaved."""
    depths: dict[Value, int] = {}
    operations = 0
    for inst in code:
        if (
            inst.op == "load"
            and isinstance(inst.address, Instruction)
            and inst.address.op == "alloca"
        ):
            return False  # the copies would share that variable
        computes = isinstance(inst.type.scalar, FloatType) and (
            inst.op in ("fadd", "fsub", "fmul") or inst.callee.startswith("llvm.fma.")
        )
        operations += computes
        depths[inst] = computes + max((depths.get(value, 0) for value in inst.operands), default=0)
    longest = max(depths.values(), default=0)
    return len(code) <= _LONGEST_CODE and longest >= _LONG_CHAIN and operations < 2 * longest


def interleave(block: Block, copies: list[list[Instruction]]) -> None:
    """Move the copies to the end of `block`, and alternate among their instructions."""
    moved = {inst for copy in copies for inst in copy}
    block.body = [inst for inst in block.body if inst not in moved]
    block.body += [inst for group in zip(*copies, strict=True) for inst in group]


def vectors_in_flight(lanes: int, target: CpuTarget) -> int:
    """Two units with a latency of four need eight chains. Each chain takes a few registers."""
    return target.registers // 4 // -(-32 * lanes // target.register_bits)
