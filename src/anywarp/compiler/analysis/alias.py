"""Alias analysis: what a pointer may point into, and whether two accesses may conflict.

A pointer of unknown origin may point anywhere. So each question is put as "may" or "surely", and
what is not known gives the answer that is safe.
"""

from __future__ import annotations

from collections.abc import Set
from enum import Enum, auto
from math import gcd
from typing import Final

from anywarp.compiler.ir.addresses import constant_offset, offset_terms, origins
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.operations import DYNAMIC_SHARED, SHARED_WINDOW, operation
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import (
    Expression,
    Function,
    Instruction,
    Value,
    Variable,
    is_undefined,
)


class Storage(Enum):
    PARAMETERS = auto()  # a kernel's
    CONSTANT = auto()
    PRIVATE = auto()
    SHARED = auto()
    GLOBAL = auto()


READ_ONLY: Final = frozenset({Storage.PARAMETERS, Storage.CONSTANT})


def is_access(inst: Instruction) -> bool:
    return inst.op in ("load", "store") or inst.op in ATOMICS


def access_size(access: Instruction) -> int:
    """The bytes that a load, store or atomic touches."""
    value = access if access.op == "load" else access.operands[access.op != "store"]
    return value.type.size


# What a pointer points into


def storage_of(origin: Value, function: Function | None = None) -> Storage | None:
    """Where one of a pointer's `origins` lies, if known. Parameters need their `function`."""
    if isinstance(origin, Variable):
        if origin.constant or origin.type.space == AddressSpace.CONSTANT:
            return Storage.CONSTANT
        return Storage.SHARED if origin.type.space == AddressSpace.SHARED else Storage.GLOBAL
    if operation(origin) in (SHARED_WINDOW, DYNAMIC_SHARED):
        return Storage.SHARED
    if isinstance(origin, Instruction) and origin.op == "alloca":
        return Storage.PRIVATE
    if function is None or not function.is_kernel:
        return None
    if origin in function.arguments:
        return Storage.PARAMETERS
    # The host has no other addresses to pass.
    return None if parameter_offset(origin, function) is None else Storage.GLOBAL


def storages(pointer: Value, function: Function | None = None) -> set[Storage]:
    """The kinds of memory that `pointer` may point into."""
    found = {storage_of(one, function) for one in origins(pointer) if not is_undefined(one)}
    return set(Storage) if None in found or not found else set(filter(None, found))


def is_shared(pointer: Value) -> bool:
    """Whether `pointer` surely points into shared memory."""
    return storages(pointer) == {Storage.SHARED}


def is_private(pointer: Value) -> bool:
    """Whether `pointer` surely points into a local variable of its own thread."""
    return storages(pointer) == {Storage.PRIVATE}


def shared_indices(function: Function) -> set[Value]:
    """The extensions of an `int` that serve only to index shared memory, and so are small.

    An `inbounds` address that leaves its variable is poison, and none comes near 2 GiB.
    """
    indices: set[Value] = set()
    others: set[Value] = set()
    for inst in function.instructions():
        for value in inst.operands:
            if isinstance(value, Instruction) and value.op in ("sext", "zext"):
                is_index = inst.op == "getelementptr" and "inbounds" in inst.flags
                is_small = is_index and value.operands[0].type == I32 and is_shared(inst)
                (indices if is_small else others).add(value)
    return indices - others


def parameter_offset(value: Value, kernel: Function) -> int | None:
    """Where `value` lies among the kernel's packed parameters, if it is one of them."""
    if not isinstance(value, Instruction) or value.op != "load":
        return None
    base, offset = constant_offset(value.address)
    return offset if base in kernel.arguments[:1] else None


def parameter_behind(pointer: Value, kernel: Function) -> int | None:
    """The `parameter_offset` of the one parameter from which `pointer` surely comes."""
    origin, *others = origins(pointer)
    return None if others else parameter_offset(origin, kernel)


# Whether two accesses conflict


def may_alias(one: Instruction, other: Instruction, function: Function) -> bool:
    """Whether two accesses or calls may touch the same byte, if one of them writes."""
    if not (is_access(one) and is_access(other)):
        return True
    if in_different_fields(one, other):
        return False
    return not all(
        are_distinct(mine, theirs, function)
        for mine in origins(one.address)
        for theirs in origins(other.address)
    )


def are_distinct(
    one: Value, other: Value, function: Function, restricted: Set[int] = frozenset()
) -> bool:
    """Whether a write through either of two origins surely leaves what the other points into.

    `restricted` are the offsets of a kernel's `__restrict__` parameters.
    """
    kinds = {storage_of(one, function), storage_of(other, function)}
    if one is other or None in kinds:
        return False
    if len(kinds) > 1:
        return True
    offsets = {parameter_offset(one, function), parameter_offset(other, function)}
    if offsets == {None}:
        return _has_own_memory(one) and _has_own_memory(other)
    return len(offsets) > 1 and not restricted.isdisjoint(offsets)


def in_different_fields(one: Instruction, other: Instruction) -> bool:
    """Whether two accesses are to one array, and cannot overlap whichever elements they go to."""
    root, offset, period = _lattice(one.address)
    other_root, other_offset, other_period = _lattice(other.address)
    if root is not other_root:
        return False
    distance, size, other_size = other_offset - offset, access_size(one), access_size(other)
    if period := gcd(period, other_period):
        return size <= distance % period <= period - other_size
    return not -other_size < distance < size


def named_arrays(pointer: Value) -> set[object]:
    """The arrays that the source names in `pointer`. All the dynamic shared arrays are one.

    Pointers that have none in common may still alias, so this serves only for guesses.
    """
    return {DYNAMIC_SHARED if operation(one) is DYNAMIC_SHARED else one for one in origins(pointer)}


def _has_own_memory(origin: Value) -> bool:
    """All `extern __shared__` arrays are one, and the window holds every shared variable."""
    if isinstance(origin, Variable):
        return origin.initializer is not None
    return operation(origin) is None


def _lattice(pointer: Value) -> tuple[Value, int, int]:
    """`pointer` as a root, plus a constant, plus some multiple of a period."""
    total = period = 0
    while isinstance(pointer, Instruction | Expression):
        if pointer.op == "getelementptr":
            constant, terms = offset_terms(pointer)
            total, period = total + constant, gcd(period, *(scale for _, scale in terms))
        elif pointer.op != "addrspacecast":
            break
        pointer = pointer.operands[0]
    return pointer, total, period
