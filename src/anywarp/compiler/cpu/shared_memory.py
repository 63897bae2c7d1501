"""Give shared variables their places in a CPU's memory."""

from __future__ import annotations

from dataclasses import dataclass

from anywarp.compiler.ir.builder import Builder, at_entry
from anywarp.compiler.ir.interface import Interface
from anywarp.compiler.ir.operations import DYNAMIC_SHARED, SHARED_WINDOW
from anywarp.compiler.ir.types import I64, align_up
from anywarp.compiler.ir.values import Function, Instruction, Int, Module, Value, Variable
from anywarp.compiler.middle.footprint import end_of, measure_kernels, pack, shared_variables


@dataclass(frozen=True, slots=True)
class Footprint:
    static_shared_bytes: int
    dynamic_shared_offset: int
    private_bytes: int


def place_shared(module: Module, interface: Interface) -> dict[str, Footprint]:
    """Make each shared variable an offset into the block's window. Needs exposed globals.

    A function that several kernels may call finds its variables at the same offsets in each.
    """
    helpers = [function for function in module.definitions if not function.is_kernel]
    common = pack([v for function in helpers for v in shared_variables(function)], {})
    footprints = {}
    for kernel, needs in measure_kernels(module, interface).items():
        offsets = pack(needs.shared, common if common.keys() & needs.shared else {})
        alignment = max([64, *(variable.align for variable in needs.shared)])
        footprints[kernel.symbol] = Footprint(
            needs.static_shared_bytes, align_up(end_of(offsets), alignment), needs.private_bytes
        )
        _relocate(module, module.functions[kernel.symbol], offsets)
    for function in helpers:
        _relocate(module, function, common)
    return footprints


def _relocate(module: Module, function: Function, offsets: dict[Variable, int]) -> None:
    addresses: dict[Value, Value] = {}
    variables = shared_variables(function)
    with at_entry(module, function) as builder:
        for variable in variables:
            window = SHARED_WINDOW if variable in offsets else DYNAMIC_SHARED
            address = builder.offset(window(builder), offsets.get(variable, 0))
            # This adds nothing, but keeps the variable's size for `array_bytes`.
            address = builder.offset(address, Int(I64, 0), variable.content)
            addresses[variable] = builder.cast("addrspacecast", address, variable.type)
    function.replace_uses(addresses)


def widen_fence(_: Builder, inst: Instruction) -> None:
    """Give the device's scope the system's.

    The device is the whole machine. LLVM would take a scope that it does not know for none.
    """
    inst.ordering = inst.ordering.removeprefix('syncscope("device") ')
