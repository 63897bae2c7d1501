"""Keep anywarp's own shared memory out of the program's.

A kernel may declare all the static shared memory that a GPU allows. So ours goes behind the
dynamic part, which the runtime makes that much longer.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.builder import Builder, at_entry, rewrite
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.operations import DYNAMIC_SHARED_BYTES, operation
from anywarp.compiler.ir.references import expose_globals
from anywarp.compiler.ir.types import I8, I64, ArrayType, PointerType
from anywarp.compiler.ir.values import Function, Instruction, Module, Value, Variable
from anywarp.compiler.middle.footprint import end_of, functions_of, is_own, pack, shared_variables

_ALIGNMENT: Final = 16


def move_behind_dynamic_shared(module: Module) -> dict[str, int]:
    """Returns the bytes that a launch must add, by kernel. Needs joined dynamic arrays."""
    own = {f: list(filter(is_own, shared_variables(f))) for f in module.definitions}
    offsets = pack([variable for variables in own.values() for variable in variables], {})
    if not offsets:
        return {}
    added = end_of(offsets) + _ALIGNMENT - 1
    users = {function for function in own if own[function] or _asks_for_size(function)}

    def hide_added(builder: Builder, inst: Instruction) -> Value | None:
        if operation(inst) is not DYNAMIC_SHARED_BYTES:
            return None
        return builder.binary("sub", DYNAMIC_SHARED_BYTES(builder), added)

    for function in filter(users.__contains__, module.definitions):
        rewrite(module, function, hide_added)
        expose_globals(module, function)
        with at_entry(module, function) as builder:
            latest = builder.binary("sub", DYNAMIC_SHARED_BYTES(builder), end_of(offsets))
            start = builder.resize(builder.binary("and", latest, -_ALIGNMENT), I64)
            base = builder.offset(_dynamic_array(module), start)
            places: dict[Value, Value] = {
                v: builder.offset(base, offsets[v]) for v in own[function]
            }
        function.replace_uses(places)
    return {k.name: added for k in module.kernels if users.intersection(functions_of(module, k))}


def _asks_for_size(function: Function) -> bool:
    return any(operation(inst) is DYNAMIC_SHARED_BYTES for inst in function.instructions())


def _dynamic_array(module: Module) -> Variable:
    shared = PointerType(AddressSpace.SHARED)
    fresh = Variable("dynamic.shared", ArrayType(I8, 0), None, shared, align=_ALIGNMENT)
    arrays = (v for v in module.variables.values() if v.type == shared and v.initializer is None)
    return next(arrays, None) or module.variables.setdefault(fresh.name, fresh)
