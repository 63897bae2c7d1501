"""How much shared and private memory a kernel needs, and the limits on both."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.ir.interface import AddressSpace, Interface, Kernel
from anywarp.compiler.ir.references import address_taken, reachable, references
from anywarp.compiler.ir.types import I8, align_up
from anywarp.compiler.ir.values import Function, Module, Variable
from anywarp.support.diagnostics import AnywarpError

MAX_STATIC_SHARED_BYTES: Final = 48 * 1024
MAX_HIP_SHARED_BYTES: Final = 64 * 1024
MAX_PRIVATE_BYTES: Final = 512 * 1024


@dataclass(frozen=True, slots=True)
class Needs:
    shared: list[Variable]  # dynamic arrays too
    static_shared_bytes: int
    private_bytes: int


def measure_kernels(module: Module, interface: Interface) -> dict[Kernel, Needs]:
    """Refuses a kernel that is past a limit. Needs exposed globals."""
    measured = {}
    for kernel in interface.kernels:
        functions = functions_of(module, module.functions[kernel.symbol])
        shared = [variable for function in functions for variable in shared_variables(function)]
        private = sum(map(_frame_bytes, functions))
        declared = [variable for variable in shared if not is_own(variable)]
        measured[kernel] = Needs(shared, end_of(pack(declared, {})), private)
        _check_limits(kernel, measured[kernel])
    return measured


def functions_of(module: Module, kernel: Function) -> list[Function]:
    """The kernel, and all that it may call."""

    def functions(roots: Iterable[Function]) -> list[Function]:
        return [found for found in reachable(roots) if isinstance(found, Function)]

    called = functions([kernel])
    calls = (inst for found in called for inst in found.instructions() if inst.op == "call")
    return (
        called
        if all(inst.callee for inst in calls)
        else functions([kernel, *address_taken(module)])
    )


def shared_variables(function: Function) -> list[Variable]:
    found = (target for target in references(function) if isinstance(target, Variable))
    return [variable for variable in found if variable.type.space == AddressSpace.SHARED]


def is_own(variable: Variable) -> bool:
    """Whether a shared variable is anywarp's, and so does not count against a program's limits."""
    return variable.name.startswith("anywarp.")


def pack(variables: list[Variable], placed: dict[Variable, int]) -> dict[Variable, int]:
    """The offset of each variable that has a size, after those that are placed already."""
    offsets, end = dict(placed), end_of(placed)
    for variable in variables:
        if variable.initializer is not None and variable not in offsets:
            offsets[variable] = align_up(end, variable.align or variable.content.alignment)
            end = offsets[variable] + variable.content.size
    return offsets


def end_of(offsets: dict[Variable, int]) -> int:
    return max((offset + variable.content.size for variable, offset in offsets.items()), default=0)


def _frame_bytes(function: Function) -> int:
    slots = (inst for inst in function.instructions() if inst.op == "alloca")
    return sum((slot.subject or I8).size for slot in slots)


def _check_limits(kernel: Kernel, needs: Needs) -> None:
    limit = MAX_HIP_SHARED_BYTES if kernel.is_hip else MAX_STATIC_SHARED_BYTES
    if needs.static_shared_bytes > limit:
        raise AnywarpError(
            f"`{kernel.name}` declares {needs.static_shared_bytes} bytes of shared memory, "
            f"and the limit is {limit}",
            kernel.location,
            "keep some of the data in global memory"
            if kernel.is_hip
            else "use `extern __shared__` and raise cudaFuncAttributeMaxDynamicSharedMemorySize",
        )
    if needs.private_bytes > MAX_PRIVATE_BYTES:
        raise AnywarpError(
            f"each thread of `{kernel.name}` has {needs.private_bytes} bytes of local arrays, "
            f"and the limit is {MAX_PRIVATE_BYTES}",
            kernel.location,
            "keep the data in global memory",
        )
