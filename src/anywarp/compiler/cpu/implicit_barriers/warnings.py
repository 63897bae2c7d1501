"""Warn of a race that sample threads have shown."""

from __future__ import annotations

from collections.abc import Callable

from anywarp.compiler.analysis.reaching import Reaching
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.values import Function, Instruction, Module
from anywarp.support.diagnostics import Diagnostic


def is_never_separated(
    kernel: Function, first: Instruction, second: Instruction, by: Callable[[Instruction], bool]
) -> bool:
    """Whether no path from `first` to `second` has such an instruction.

    If one has, the others may only skip a loop that never runs zero times.
    """
    onward = Reaching(kernel, [first], [second])
    passed = [inst for inst in kernel.instructions() if by(inst) and any(onward.at(inst))]
    return not any(Reaching(kernel, passed, [first]).at(second))


def race_warning(
    module: Module, first: Instruction, second: Instruction, remedy: str
) -> Diagnostic:
    def verb(access: Instruction) -> str:
        return "read" if access.op == "load" else "write"

    earlier = locate(module, first.debug)
    where = f" on line {earlier.line}" if earlier else ""
    return Diagnostic(
        f"this {verb(second)} of shared memory races with another thread's {verb(first)}{where}",
        locate(module, second.debug),
        f"a GPU's timing hides that, and so does anywarp; put `{remedy}` between the two",
        "warning",
    )
