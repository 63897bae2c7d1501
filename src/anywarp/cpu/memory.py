"""Give shared and managed variables their places in a CPU's memory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

from anywarp.diagnostics import AnywarpError
from anywarp.ir.addresses import origins
from anywarp.ir.builder import Builder, at_entry, rewrite
from anywarp.ir.references import address_taken, globals_in, reachable, references
from anywarp.ir.types import I8, PTR, align_up
from anywarp.ir.values import Function, Instruction, Module, Value, Variable, zero
from anywarp.lower.operations import SHARED_WINDOW, Operation, operation
from anywarp.lower.program import AddressSpace, Interface, Kernel

DYNAMIC_SHARED: Final = Operation("anywarp.shared.dynamic", PTR, fixed=True)

MAX_STATIC_SHARED_BYTES: Final = 48 * 1024
MAX_PRIVATE_BYTES: Final = 512 * 1024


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
    common = _pack([v for function in helpers for v in _shared(function)], {})
    indirect = address_taken(module)
    footprints = {}
    for kernel in interface.kernels:
        function = module.functions[kernel.symbol]
        calls_blindly = any(i.op == "call" and not i.callee for i in function.instructions())
        called = reachable([function, *indirect] if calls_blindly else [function])
        functions = [found for found in called if isinstance(found, Function)]
        variables = [variable for found in functions for variable in _shared(found)]
        offsets = _pack(variables, common if common.keys() & variables else {})
        alignment = max([16, *(variable.align for variable in variables)])
        footprints[kernel.symbol] = Footprint(
            _end(_pack(variables, {})),
            align_up(_end(offsets), max(alignment, 64)),
            sum(map(_frame_bytes, functions)),
        )
        _check_limits(kernel, footprints[kernel.symbol])
        _relocate(module, function, offsets)
    for function in helpers:
        _relocate(module, function, common)
    return footprints


def is_shared(pointer: Value) -> bool:
    """Whether `pointer` surely points into shared memory, which only one worker touches."""
    return all(operation(origin) in (SHARED_WINDOW, DYNAMIC_SHARED) for origin in origins(pointer))


def redirect_managed(module: Module, interface: Interface) -> dict[str, Variable]:
    """Reach each managed variable through a pointer that the loader aims at its host copy."""
    slots = {
        name: Variable(f"anywarp.managed.{name}", PTR, zero(PTR), set_by_host=True)
        for name in sorted(interface.managed)
    }
    for holder in module.variables.values():
        for target in globals_in(holder.initializer):
            if target.name in slots:
                raise AnywarpError(
                    f"the initialiser of `{holder.name}` takes the address of the managed "
                    f"variable `{target.name}`, which is not a constant",
                    help="store the address from a kernel",
                )
    module.variables.update((slot.name, slot) for slot in slots.values())
    for function in module.definitions:
        managed = [found for found in references(function) if found.name in slots]
        with at_entry(module, function) as builder:
            addresses = {v: builder.load_invariant(PTR, slots[v.name]) for v in managed}
            typed: dict[Value, Value] = {
                variable: builder.cast("addrspacecast", address, variable.type)
                for variable, address in addresses.items()
            }
        function.replace_uses(typed)
        rewrite(module, function, _fold_round_trip)
    return slots


def _shared(function: Function) -> list[Variable]:
    found = (target for target in references(function) if isinstance(target, Variable))
    return [variable for variable in found if variable.type.space == AddressSpace.SHARED]


def _pack(variables: list[Variable], placed: dict[Variable, int]) -> dict[Variable, int]:
    offsets, end = dict(placed), _end(placed)
    for variable in variables:
        if variable.initializer is not None and variable not in offsets:
            offsets[variable] = align_up(end, variable.align or variable.content.alignment)
            end = offsets[variable] + variable.content.size
    return offsets


def _end(offsets: dict[Variable, int]) -> int:
    return max((offset + variable.content.size for variable, offset in offsets.items()), default=0)


def _frame_bytes(function: Function) -> int:
    slots = (inst for inst in function.instructions() if inst.op == "alloca")
    return sum((slot.subject or I8).size for slot in slots)


def _check_limits(kernel: Kernel, footprint: Footprint) -> None:
    if footprint.static_shared_bytes > MAX_STATIC_SHARED_BYTES:
        raise AnywarpError(
            f"`{kernel.name}` declares {footprint.static_shared_bytes} bytes of shared memory, "
            f"and the limit is {MAX_STATIC_SHARED_BYTES}",
            kernel.location,
            "use `extern __shared__` and raise cudaFuncAttributeMaxDynamicSharedMemorySize",
        )
    if footprint.private_bytes > MAX_PRIVATE_BYTES:
        raise AnywarpError(
            f"each thread of `{kernel.name}` has {footprint.private_bytes} bytes of local arrays, "
            f"and the limit is {MAX_PRIVATE_BYTES}",
            kernel.location,
            "keep the data in global memory",
        )


def _relocate(module: Module, function: Function, offsets: dict[Variable, int]) -> None:
    addresses: dict[Value, Value] = {}
    variables = _shared(function)
    with at_entry(module, function) as builder:
        for variable in variables:
            window = SHARED_WINDOW if variable in offsets else DYNAMIC_SHARED
            address = builder.offset(window(builder), offsets.get(variable, 0))
            addresses[variable] = builder.cast("addrspacecast", address, variable.type)
    function.replace_uses(addresses)


def _fold_round_trip(_: Builder, inst: Instruction) -> Value | None:
    source = inst.operands[0] if inst.op == "addrspacecast" else None
    if isinstance(source, Instruction) and source.op == "addrspacecast":
        return source.operands[0] if source.operands[0].type == inst.type else None
    return None
