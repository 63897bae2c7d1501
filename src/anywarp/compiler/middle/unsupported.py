"""Refuse what a kernel reaches and we cannot run, at its line."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.interface import AddressSpace, Interface, plain_name
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.operations import MATH_PREFIX, OPERATIONS
from anywarp.compiler.ir.references import Global, address_taken, globals_in, reachable
from anywarp.compiler.ir.values import Function, Instruction, Module, Variable
from anywarp.compiler.middle.builtins import is_builtin
from anywarp.compiler.middle.warp_modes import widths_used
from anywarp.support.diagnostics import AnywarpError, Location

ABSTRACT_METHODS: Final = ("__cxa_pure_virtual", "__cxa_deleted_virtual")
LAUNCHES: Final = ("cudaGetParameterBuffer", "cudaLaunchDevice")


class UndefinedError(AnywarpError):
    """A linker knows more about the cause than a back end does, and says it in other words."""

    def __init__(self, target: Global, location: Location | None) -> None:
        self.symbol = target.name
        self.kind = "variable" if isinstance(target, Variable) else "function"
        super().__init__(
            f"the device {self.kind} `{plain_name(target.name)}` is not defined in this file",
            location,
            "include the definition, or compile both files with -rdc=true",
        )


def is_provided(name: str, space: int = 0) -> bool:
    """Whether a declaration is ours to define or to refuse, and no other file's."""
    ours = name in OPERATIONS or name in (*ABSTRACT_METHODS, *LAUNCHES) or is_builtin(name)
    return ours or name.startswith(("llvm.", "anywarp.")) or space == AddressSpace.SHARED


def check_support(module: Module) -> None:
    tables = {v for v in module.variables.values() if any(globals_in(v.initializer))}
    for function in module.definitions:
        for inst in function.instructions():
            if _is_launch(inst):
                raise AnywarpError(
                    "a kernel cannot launch another kernel",
                    _first_use(module, function, inst),
                    "anywarp does not provide dynamic parallelism: launch it from the host",
                )
            targets = [target for operand in inst.operands for target in globals_in(operand)]
            holders = [target for target in targets if target in tables]
            for target in filter(_is_missing, targets + (holders and reachable(holders))):
                raise _refusal(target, _first_use(module, function, inst))
    for variable in module.variables.values():
        for target in filter(_is_missing, globals_in(variable.initializer)):
            raise _refusal(target, None)


def require_one_width(module: Module, interface: Interface) -> None:
    """The checks of `sanitize` and `diff` follow the warps of a launch at its kernel's width."""
    used: dict[Global, dict[int, Instruction]] = {f: widths_used(f) for f in module.definitions}
    if len({kernel.warp_size for kernel in interface.kernels}.union(*used.values())) < 2:
        return
    for kernel in interface.kernels:
        called = reachable([module.functions[kernel.symbol]])
        calls = (inst for f in called if isinstance(f, Function) for inst in f.instructions())
        if any(inst.op == "call" and not inst.callee for inst in calls):
            called += reachable(address_taken(module))
        for width, inst in (pair for found in called for pair in used.get(found, {}).items()):
            if width != kernel.warp_size:
                raise AnywarpError(
                    f"`{kernel.name}` has warp size {kernel.warp_size} and reaches a warp "
                    f"operation of warp size {width}, which the checks cannot follow",
                    locate(module, inst.debug),
                    "compile all files with one --warp-size, or without --checks",
                )


def _is_launch(inst: Instruction) -> bool:
    callee = inst.operands[0] if inst.op == "call" else None
    return isinstance(callee, Function) and (callee.is_kernel or callee.name in LAUNCHES)


def _first_use(module: Module, function: Function, inst: Instruction) -> Location | None:
    """The first line that uses `inst`, or what is computed from it.

    The address of a variable is worked out at the function's entry, which has no line.
    """
    derived = {inst}
    for later in function.instructions():
        if later is inst or not derived.isdisjoint(later.operands):
            if location := locate(module, later.debug):
                return location
            derived.add(later)
    return locate(module, function.debug)


def _is_missing(target: Global) -> bool:
    if isinstance(target, Variable):
        return target.initializer is None and target.type.space != AddressSpace.SHARED
    if target.blocks or target.name in OPERATIONS:
        return False
    name = target.name
    return name.startswith("llvm.nvvm.") or not name.startswith(("llvm.", MATH_PREFIX))


def _refusal(target: Global, location: Location | None) -> AnywarpError:
    if not target.name.startswith("llvm.nvvm."):
        return UndefinedError(target, location)
    return AnywarpError(
        f"NVIDIA's built-in `{target.name.removeprefix('llvm.')}` is not supported",
        location,
        "use the CUDA function that does the same",
    )
