"""A managed variable lives where the runtime puts it, and device code reaches it by a pointer."""

from __future__ import annotations

from anywarp.compiler.ir.builder import Builder, at_entry, rewrite
from anywarp.compiler.ir.interface import Interface
from anywarp.compiler.ir.references import globals_in, references
from anywarp.compiler.ir.types import PTR
from anywarp.compiler.ir.values import Instruction, Module, Value, Variable, zero
from anywarp.support.diagnostics import AnywarpError


def slot_name(variable: str) -> str:
    """The name of the pointer to a managed variable."""
    return f"anywarp.managed.{variable}"


def redirect_managed(module: Module, interface: Interface) -> dict[str, Variable]:
    """Reach each managed variable through a pointer that the loader sets."""
    slots = {
        name: Variable(slot_name(name), PTR, zero(PTR), set_by_host=True)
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


def _fold_round_trip(_: Builder, inst: Instruction) -> Value | None:
    source = inst.operands[0] if inst.op == "addrspacecast" else None
    if isinstance(source, Instruction) and source.op == "addrspacecast":
        return source.operands[0] if source.operands[0].type == inst.type else None
    return None
