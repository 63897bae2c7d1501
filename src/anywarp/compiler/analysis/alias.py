"""Alias analysis. An access of unknown origin may touch anything."""

from __future__ import annotations

from enum import Enum, auto

from anywarp.compiler.ir.addresses import constant_offset, in_different_fields, origins
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.operations import SHARED_WINDOW
from anywarp.compiler.ir.values import Function, Instruction, Value, Variable


class Storage(Enum):
    READ_ONLY = auto()  # kernel parameters and constants
    PRIVATE = auto()
    SHARED = auto()
    GLOBAL = auto()


def is_access(inst: Instruction) -> bool:
    return inst.op in ("load", "store") or inst.op in ATOMICS


def storages(pointer: Value, function: Function) -> set[Storage]:
    """The kinds of memory that `pointer` may point into."""
    found = [_storage(origin, function) for origin in origins(pointer)]
    return {storage for storage in found if storage} if all(found) else set(Storage)


def may_alias(one: Instruction, other: Instruction, function: Function) -> bool:
    """Whether two accesses or calls in `function` may touch the same byte."""
    if not (is_access(one) and is_access(other)):
        return True
    if in_different_fields(one, other):
        return False
    return not storages(one.address, function).isdisjoint(storages(other.address, function))


def _storage(origin: Value, function: Function) -> Storage | None:
    parameters = function.arguments if function.is_kernel else []
    if origin in parameters:
        return Storage.READ_ONLY
    if isinstance(origin, Variable):
        if origin.constant or origin.type.space == AddressSpace.CONSTANT:
            return Storage.READ_ONLY
        return Storage.SHARED if origin.type.space == AddressSpace.SHARED else Storage.GLOBAL
    if not isinstance(origin, Instruction):
        return None
    if origin.op == "load" and constant_offset(origin.address)[0] in parameters:
        return Storage.GLOBAL  # the host has no other addresses to pass
    if origin.callee.startswith(SHARED_WINDOW.name):
        return Storage.SHARED
    return Storage.PRIVATE if origin.op == "alloca" else None
