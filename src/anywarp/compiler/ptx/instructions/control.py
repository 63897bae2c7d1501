"""Control flow."""

from __future__ import annotations

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Block, Instruction
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.registers import PtxError
from anywarp.compiler.ptx.table import form


@form("bra", "uni?", "label")
def branch(use: Operands) -> None:
    """The label must be in the same `asm` statement."""
    use.builder.jump(use.label(0))
    use.builder.start(Block())


@form("exit")
def leave(use: Operands) -> None:
    if not use.builder.function.is_kernel:
        raise PtxError(
            "a thread cannot exit from a recursive, indirect or very large call",
            "return to the kernel, and return from there",
        )
    use.builder.finish()
    use.builder.start(Block())


@form("trap|brkpt")
def trap(use: Operands) -> None:
    ops.TRAP(use.builder)
    use.builder.emit(Instruction("unreachable", VOID))
    use.builder.start(Block())


@form("nanosleep", "u32", "time")
def sleep(use: Operands) -> None:
    """Other threads get a turn, and no time need pass."""
    ops.PAUSE(use.builder)


@form("pmevent", "mask?", "event")
@form("griddepcontrol", "launch_dependents|wait")
@form("setmaxnreg", "inc|dec sync aligned u32", "count")
def advise(use: Operands) -> None:
    pass
