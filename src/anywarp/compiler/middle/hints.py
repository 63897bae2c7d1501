"""Obey or remove what only advises the optimiser."""

from __future__ import annotations

import re
from typing import Final

from anywarp.compiler.ir.builder import DELETED, Builder
from anywarp.compiler.ir.llvm import INSTCOMBINE, SROA, LlvmModule
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Function, Instruction, Literal, Module, Value

_HINTS: Final = (
    "llvm.lifetime.",
    "llvm.assume",
    "llvm.experimental.noalias.",
    "llvm.invariant.end",
)
_UNROLL_HINT: Final = re.compile(r'!"llvm\.loop\.unroll\.(?:enable|full|count)"')


def obey_loop_hints(code: LlvmModule) -> LlvmModule | str:
    """The standard pipeline would warn, past our messages, of each loop that it cannot unroll."""
    if not _UNROLL_HINT.search(str(code)):
        return code
    # An inner loop's bounds may become known only once the outer one is unrolled.
    code.run([INSTCOMBINE, "simplifycfg", "loop-rotate", "loop-unroll", SROA] * 2)
    return _UNROLL_HINT.sub('!"obeyed"', str(code))


def drop_loop_hints(_: Module, function: Function) -> None:
    """`#pragma unroll` is advice about a GPU's registers, and LLVM warns when it cannot obey."""
    for block in function.blocks:
        block.terminator.metadata = ""


def drop_hint(_: Builder, inst: Instruction) -> Value | None:
    """Remove what only informs the optimiser, and the empty `asm` that only restrains it."""
    inst.metadata = ""
    if inst.op != "call":
        return None
    callee, name = inst.operands[0], inst.callee
    if isinstance(callee, Literal) and inst.type == VOID and ' "" ,' in callee.text:
        return DELETED
    if name.startswith(("llvm.expect.", "llvm.invariant.start")):
        return inst.arguments[-1] if "invariant" in name else inst.arguments[0]
    return DELETED if name.startswith(_HINTS) else None
