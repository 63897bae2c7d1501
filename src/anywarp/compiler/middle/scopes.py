"""The scopes of atomics and fences: among which threads they are atomic, and order memory.

One without a scope has the system's. clang has no way to say otherwise for our target, so the
headers annotate the function that holds the operation (`__ANYWARP_SCOPE`).
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.interface import Interface
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Instruction, Module, Value

#: Each goes before an instruction's ordering. On a CPU a block runs on one thread.
BLOCK: Final = 'syncscope("singlethread") '
DEVICE: Final = 'syncscope("device") '
SYSTEM: Final = ""


def scope_of(inst: Instruction) -> str:
    return inst.ordering[: inst.ordering.index(" ") + 1] if '"' in inst.ordering else SYSTEM


def reload_after_update(builder: Builder, inst: Instruction) -> Value | None:
    """Keep the optimiser from reusing, after an atomic update, what was loaded before it.

    Where all loads pass by the cache, a program may leave out the fence that would say so.
    """
    if inst.op not in ATOMICS:
        return None
    update = builder.emit(inst.copy())
    builder.emit(Instruction("fence", VOID, ordering=BLOCK + "acquire"))
    return update


def narrow_scopes(module: Module, interface: Interface) -> None:
    """Give the atomics and fences of each annotated function its scope. Precedes inlining."""
    for symbol, scope in interface.scopes:
        for inst in module.functions[symbol].instructions() if symbol in module.functions else ():
            if inst.ordering and scope_of(inst) == SYSTEM:
                inst.ordering = (BLOCK if scope == "block" else DEVICE) + inst.ordering
