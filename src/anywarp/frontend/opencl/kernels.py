"""Read an OpenCL kernel's attributes, and give it the entry point that the back ends expect."""

from __future__ import annotations

import re
from dataclasses import dataclass
from math import prod
from typing import Final

from anywarp.compiler.ir.builder import at_entry
from anywarp.compiler.ir.interface import CONVERGED, AddressSpace
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.outline import Item, outline
from anywarp.compiler.ir.references import references
from anywarp.compiler.ir.types import I8, I64, PTR, ArrayType, PointerType
from anywarp.compiler.ir.values import Argument, Expression, Function, Module, Variable
from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.devices import WARP_SIZES, Device

_LOCAL_ALIGNMENT: Final = 128  # of `double16`
_BODY_PREFIX: Final = "__clang_ocl_kern_imp_"
_LOCAL_MEMORY: Final = "local memory"


@dataclass(frozen=True, slots=True)
class KernelDeclaration:
    sub_group_size: int | None  # from `intel_reqd_sub_group_size`
    work_group_size: tuple[int, ...]  # from `reqd_work_group_size`, or empty
    local_parameters: tuple[int, ...]  # the positions of those that point to `local` memory


def read_declarations(text: str, module: Module) -> dict[str, KernelDeclaration]:
    """Read each kernel's metadata attachments from `text`, since the parser drops them."""

    def numbers(kernel: Item, attachment: str) -> tuple[int, ...]:
        node = kernel.attribute(f"!{attachment}")
        return tuple(map(int, re.findall(r"i32 (\d+)", module.metadata[node]))) if node else ()

    declarations = {}
    for kernel in (item for item in outline(text).values() if item.is_kernel and item.has_body):
        spaces = numbers(kernel, "kernel_arg_addr_space")
        declarations[kernel.name] = KernelDeclaration(
            next(iter(numbers(kernel, "intel_reqd_sub_group_size")), None),
            numbers(kernel, "reqd_work_group_size"),
            tuple(n for n, space in enumerate(spaces) if space == AddressSpace.SHARED),
        )
    return declarations


def require_width(module: Module, kernel: Function, width: int, device: Device) -> None:
    if width in device.warp_sizes:
        return
    sizes = ", ".join(map(str, device.warp_sizes))
    fault = (
        f"wider than the {device.width} lanes of device {device.name}"
        if width in WARP_SIZES
        else "not a warp size"
    )
    other = f", or use device cpu{width}" if width in WARP_SIZES else ""
    raise AnywarpError(
        f"`{kernel.name}` requires sub-group size {width}, which is {fault}",
        locate(module, kernel.debug),
        f"give `intel_reqd_sub_group_size` one of {sizes}{other}",
    )


def prepare_entry(module: Module, kernel: Function, declaration: KernelDeclaration) -> None:
    """A `local` pointer parameter becomes an offset into the launch's dynamic shared memory."""
    _adopt_body(module, kernel)
    kernel.attributes.add(CONVERGED)
    if declaration.work_group_size:
        kernel.attributes.add(f'"nvvm.maxntid"="{prod(declaration.work_group_size)}"')
    for position in declaration.local_parameters:
        pointer, kernel.arguments[position] = kernel.arguments[position], Argument(I64)
        with at_entry(module, kernel) as builder:
            address = builder.offset(_local_memory(module), kernel.arguments[position])
        kernel.replace_uses({pointer: address})


def _adopt_body(module: Module, kernel: Function) -> None:
    """Move the body from clang's helper function into the kernel, unless another one calls it.

    Otherwise messages would name the helper.
    """
    body = module.functions.get(_BODY_PREFIX + kernel.name)
    if body and all(body not in references(f) for f in module.definitions if f is not kernel):
        kernel.arguments, kernel.blocks, kernel.debug = body.arguments, body.blocks, body.debug
        del module.functions[body.name]


def _local_memory(module: Module) -> Expression:
    space = PointerType(AddressSpace.SHARED)
    fresh = Variable(_LOCAL_MEMORY, ArrayType(I8, 0), type=space, align=_LOCAL_ALIGNMENT)
    return Expression(PTR, "addrspacecast", (module.variables.setdefault(fresh.name, fresh),))
