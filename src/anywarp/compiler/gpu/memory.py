"""Shared and constant memory, and the scopes of atomics and fences."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final

from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.builder import DELETED, Builder, Rule
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.operations import SHARED_WINDOW, operation
from anywarp.compiler.ir.types import I32, I64, PTR, VOID, PointerType, Type, VectorType
from anywarp.compiler.ir.values import (
    FALSE,
    Expression,
    Instruction,
    Int,
    Literal,
    Module,
    Value,
    Variable,
)
from anywarp.compiler.middle.scopes import scope_of
from anywarp.support.diagnostics import AnywarpError

MAX_CONSTANT_BYTES: Final = 64 * 1024

_SHARED: Final = PointerType(AddressSpace.SHARED)
_VECTOR: Final = VectorType(I32, 4)
_SMALL_COPIES: Final = range(16, 129, 16)


def shared_variable(module: Module, name: str, content: Type) -> Value:
    """The generic address of a shared variable of our own, which is made on first use."""
    if name not in module.variables:
        undefined = Literal(content, "undef")
        module.variables[name] = Variable(name, content, undefined, _SHARED, align=8)
    return Expression(PTR, "addrspacecast", (module.variables[name],))


def join_dynamic_shared(module: Module) -> None:
    """Replace all dynamic shared arrays by one variable.

    All `extern __shared__` arrays are one, but LLVM takes two names for two places.
    """
    arrays = [v for v in module.variables.values() if v.type == _SHARED and v.initializer is None]
    if arrays:
        arrays[0].align = max(16, *(array.align for array in arrays))
        for function in module.definitions:
            function.replace_uses(dict.fromkeys(arrays[1:], arrays[0]))


def place_window(_: Builder, inst: Instruction) -> Value | None:
    """On a GPU the window starts at address 0 of the shared space."""
    if operation(inst) is not SHARED_WINDOW:
        return None
    return Expression(PTR, "addrspacecast", (Literal(_SHARED, "null"),))


def copy_by_vectors(builder: Builder, inst: Instruction) -> Value | None:
    """Replace an aligned copy by wide loads and stores.

    A GPU moves a `float4` in one access, where LLVM would copy it as two halves.
    """
    if not inst.callee.startswith("llvm.memcpy.") or inst.align < _VECTOR.size:
        return None
    target, source, size, is_volatile = inst.arguments
    if not isinstance(size, Int) or size.value not in _SMALL_COPIES or is_volatile != FALSE:
        return None
    offsets = range(0, size.value, _VECTOR.size)
    values = [builder.load(_VECTOR, builder.offset(source, offset)) for offset in offsets]
    for value, offset in zip(values, offsets, strict=True):
        builder.store(value, builder.offset(target, offset))
    return DELETED


def rename_scopes(names: Mapping[str, str]) -> Rule:
    def rule(_: Builder, inst: Instruction) -> None:
        for ours, theirs in names.items() if inst.ordering else ():
            inst.ordering = inst.ordering.replace(f'"{ours}"', f'"{theirs}"')

    return rule


def may_be_global(pointer: Value) -> bool:
    """False if `pointer` surely points into private, shared or constant memory."""

    def is_elsewhere(origin: Value) -> bool:
        if isinstance(origin, Instruction) and origin.op == "alloca":
            return True
        return isinstance(origin.type, PointerType) and origin.type.space > AddressSpace.GLOBAL

    return not all(map(is_elsewhere, origins(pointer)))


def check_constant_bytes(module: Module) -> None:
    constants = [v for v in module.variables.values() if v.type.space == AddressSpace.CONSTANT]
    total = sum(variable.content.size for variable in constants)
    if total > MAX_CONSTANT_BYTES:
        raise AnywarpError(
            f"the `__constant__` variables take {total} bytes, and a GPU has {MAX_CONSTANT_BYTES}",
            help="declare the largest `__device__` instead",
        )


def order_by_fences(builder: Builder, inst: Instruction) -> Value | None:
    """Express an atomic's ordering as fences around it.

    LLVM drops the ordering of an update, and has no access of 16 bytes for older GPUs.
    """
    if not inst.ordering or inst.op == "fence":
        return None
    moved = inst.operands[0].type if inst.op == "store" else inst.type
    if inst.op not in ATOMICS and moved.size <= 8:
        return None
    ordering = inst.ordering.split()[-2 if inst.op == "cmpxchg" else -1]
    scope, strength = scope_of(inst), "seq_cst" if ordering == "seq_cst" else "acq_rel"
    fence = Instruction("fence", VOID, ordering=scope + strength)
    if ordering in ("release", "acq_rel", "seq_cst"):
        builder.emit(fence.copy())
    if inst.op in ATOMICS:
        result: Value = builder.emit(relaxed := inst.copy())
        relaxed.ordering = scope + ("monotonic monotonic" if inst.op == "cmpxchg" else "monotonic")
    else:
        result = _move_whole(builder, inst)
    if ordering in ("acquire", "acq_rel", "seq_cst"):
        builder.emit(fence.copy())
    return result


def _move_whole(builder: Builder, inst: Instruction) -> Value:
    pair = VectorType(I64, 2)
    if inst.op == "store":
        access = builder.store(builder.cast("bitcast", inst.operands[0], pair), inst.address)
    else:
        access = builder.load(pair, inst.address)
    access.flags = ("volatile",)
    return DELETED if inst.op == "store" else builder.cast("bitcast", access, inst.type)
