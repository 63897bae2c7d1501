"""Refuse what a kernel reaches and we cannot run, at its line."""

from __future__ import annotations

from anywarp.diagnostics import AnywarpError
from anywarp.ir.locations import locate
from anywarp.ir.references import Global, globals_in, reachable
from anywarp.ir.values import Function, Instruction, Module, Variable
from anywarp.lower.operations import MATH_PREFIX, OPERATIONS
from anywarp.lower.program import AddressSpace, plain_name


def check_support(module: Module) -> None:
    tables = {v for v in module.variables.values() if any(globals_in(v.initializer))}
    for function in module.definitions:
        for inst in function.instructions():
            if problem := _problem(inst, tables):
                location = locate(module, inst.debug) or locate(module, function.debug)
                raise AnywarpError(problem[0], location, problem[1])
    for variable in module.variables.values():
        for target in globals_in(variable.initializer):
            if problem := _missing(target):
                raise AnywarpError(problem[0], help=problem[1])


def _problem(inst: Instruction, tables: set[Variable]) -> tuple[str, str] | None:
    callee = inst.operands[0] if inst.op == "call" else None
    if isinstance(callee, Function) and callee.is_kernel:
        return "a kernel cannot launch another kernel", "launch it from the host"
    targets = [target for operand in inst.operands for target in globals_in(operand)]
    holders = [target for target in targets if target in tables]
    return next(filter(None, map(_missing, targets + (holders and reachable(holders)))), None)


def _missing(target: Global) -> tuple[str, str] | None:
    if isinstance(target, Variable):
        if target.initializer is not None or target.type.space == AddressSpace.SHARED:
            return None
    elif target.name.startswith("llvm.nvvm."):
        return (
            f"NVIDIA's built-in `{target.name.removeprefix('llvm.')}` is not supported",
            "use the CUDA function that does the same",
        )
    elif (
        target.blocks or target.name in OPERATIONS or target.name.startswith(("llvm.", MATH_PREFIX))
    ):
        return None
    kind = "variable" if isinstance(target, Variable) else "function"
    return (
        f"the device {kind} `{plain_name(target.name)}` is not defined in this file",
        "device code is not linked across files: include the definition",
    )
