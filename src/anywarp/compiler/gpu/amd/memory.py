"""Private arrays, cache operators, and the atomic accesses that AMD's GPUs lack.

For any other atomic, LLVM uses an instruction only where it is right for every kind of memory on
that GPU, and a loop of compare-and-swap elsewhere.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.gpu.memory import may_be_global, order_by_fences
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.types import PTR, PointerType
from anywarp.compiler.ir.values import TRUE, Function, Instruction, Module, Value
from anywarp.compiler.options import PAST_CACHE, PtxasOptions
from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.devices import Device

PRIVATE: Final = PointerType(5)


def move_to_private(function: Function) -> None:
    """Move stack slots to the private address space.

    The slots of fixed size go first, or LLVM would take them for dynamic ones.
    """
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


def pass_by_cache(module: Module, options: PtxasOptions) -> None:
    """Make accesses bypass the cache if the default cache operator asks: `volatile` does that."""
    operators = {"load": options.load_cache, "store": options.store_cache}
    wanted = {op for op, operator in operators.items() if operator in PAST_CACHE}
    for function in module.definitions if wanted else ():
        for inst in function.instructions():
            if inst.op in wanted and not (inst.flags or inst.metadata):
                inst.flags = ("volatile",) * may_be_global(inst.address)
            elif inst.callee.startswith(("llvm.memcpy.", "llvm.memmove.", "llvm.memset.")):
                inst.operands[-1] = TRUE


def split_wide_access(builder: Builder, inst: Instruction) -> Value | None:
    """Replace an atomic access of 16 bytes by a plain one and fences.

    An aligned load or store of 16 bytes is one instruction, but LLVM has no atomic one.
    """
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
