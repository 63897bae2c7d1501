"""Private arrays, and the atomic accesses that AMD's GPUs lack.

All other atomics keep the widest scope. LLVM then uses an instruction only where it is right for
every kind of memory on that GPU, and a loop of compare-and-swap elsewhere.
"""

from __future__ import annotations

from typing import Final

from anywarp.devices import Device
from anywarp.diagnostics import AnywarpError
from anywarp.gpu.memory import order_by_fences
from anywarp.ir.builder import Builder
from anywarp.ir.locations import locate
from anywarp.ir.opcodes import ATOMICS
from anywarp.ir.types import PTR, PointerType
from anywarp.ir.values import Function, Instruction, Module, Value

PRIVATE: Final = PointerType(5)


def move_to_private(function: Function) -> None:
    """The slots of fixed size go first, or LLVM would take them for dynamic ones."""
    fixed: list[Instruction] = []
    for block in function.blocks:
        body: list[Instruction] = []
        for inst in block.body:
            if inst.op == "alloca" and inst.type == PTR:
                slot = inst.copy()
                slot.type = PRIVATE
                inst.op, inst.type, inst.operands = "addrspacecast", PTR, [slot]
                inst.subject, inst.align = None, 0
                is_fixed = block is function.blocks[0] and not slot.operands
                (fixed if is_fixed else body).append(slot)
            (fixed if inst.op == "alloca" else body).append(inst)
        block.body = body
    function.blocks[0].body[:0] = fixed


def split_wide_access(builder: Builder, inst: Instruction) -> Value | None:
    """An aligned load or store of 16 bytes is one instruction, but LLVM has no atomic one."""
    return order_by_fences(builder, inst) if inst.op in ("load", "store") else None


def refuse_wide_atomics(module: Module, device: Device) -> None:
    for function in module.definitions:
        for inst in function.instructions():
            if inst.op in ATOMICS and (size := inst.operands[1].type.size) > 8:
                raise AnywarpError(
                    f"{device.name} cannot update {size} bytes atomically",
                    locate(module, inst.debug) or locate(module, function.debug),
                    "use atomics of at most 8 bytes, or a lock",
                )
