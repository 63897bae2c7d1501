"""What can be told about a memory access from the code alone."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Final

from anywarp.compiler.analysis.alias import Storage, is_access, is_private, storage_of
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.interface import plain_name
from anywarp.compiler.ir.locations import function_at
from anywarp.compiler.ir.operations import RELEASE, operation
from anywarp.compiler.ir.types import ArrayType, FloatType, PointerType, StructType, Type
from anywarp.compiler.ir.values import (
    Constant,
    Expression,
    Function,
    Instruction,
    Int,
    Literal,
    Module,
    Value,
    Variable,
)

_NARROW_FLOATS: Final = {"__half": "f16", "__nv_bfloat16": "bf16"}
_COPIES: Final = ("llvm.memcpy.", "llvm.memmove.")
_MOVES: Final = ("bitcast", "freeze", "phi", "select", "zext", "trunc", "or")
_OF_UNKNOWN_TYPE: Final = ("load", "extractvalue", "call", "atomicrmw")
_FLOAT_SIZES: Final = {"f16": 2, "bf16": 2, "f32": 4, "f64": 8}
#: `narrow/formats.h` rounds to bfloat16 with integers, so the IR has no type for the result.
_MAKES_BFLOAT16: Final = re.compile(r"encode<__anywarp::narrow::Format<8, 7\b")


class Reach(Enum):
    """How an access is checked."""

    NONE = auto()  # kernel parameters and built-in variables
    BOUNDS = auto()  # a variable that no other thread can write: only against its size
    SHARED = auto()
    ANY = auto()  # the checker looks the address up


@dataclass(frozen=True, slots=True)
class AccessTarget:
    reach: Reach
    base: Value  # what the address is an offset from
    extent: int = 0  # of the variable at `base`, or 0 if only the checker knows
    name: str = ""


def addresses(inst: Instruction) -> list[Value]:
    """Where an instruction goes in memory, if anywhere. A copy's destination comes first."""
    if is_access(inst):
        return [inst.address]
    if inst.callee.startswith(_COPIES):
        return inst.arguments[:2]
    return inst.arguments[:1] if inst.callee.startswith("llvm.memset.") else []


def is_opaque(inst: Instruction) -> bool:
    """Whether this is a call that may change memory or wait, out of sight."""
    if inst.op != "call" or inst.is_pure or isinstance(inst.operands[0], Literal):
        return False
    return not inst.callee.startswith("llvm.") and operation(inst) in (None, RELEASE)


def find_target(function: Function, address: Value) -> AccessTarget:
    found = origins(address)
    if len(found) > 1:
        reach = Reach.NONE if is_private(address) else Reach.ANY
        return AccessTarget(reach, _without_offsets(address))
    (base,) = found
    storage = storage_of(base, function)
    if storage is Storage.PARAMETERS:
        return AccessTarget(Reach.NONE, base)
    if isinstance(base, Instruction) and storage is Storage.PRIVATE:
        if base.operands or base.subject is None:
            return AccessTarget(Reach.NONE, base)
        return AccessTarget(Reach.BOUNDS, base, base.subject.size)
    if not isinstance(base, Variable):
        return AccessTarget(Reach.ANY, base)
    extent = 0 if base.initializer is None else base.content.size
    name = _variable_name(base.name)
    if storage is Storage.SHARED:
        return AccessTarget(Reach.SHARED, base, extent, name)
    if storage is Storage.CONSTANT:
        return AccessTarget(Reach.BOUNDS if extent else Reach.NONE, base, extent, name)
    return AccessTarget(Reach.ANY, base, extent, name)


#: For each integer that has been looked at, the kinds of number that were moved or packed into it.
Ingredients = dict[Value, frozenset[str]]


def element_type(module: Module, address: Value, value: Value | None, known: Ingredients) -> str:
    """What a store leaves in memory, for comparing it: `f32`, `i16`, `ptr` and so on.

    It is `raw` where bits are only passed on, since floats are often moved as integers.
    """
    if declared := _declared_element(address):
        return declared
    if value is None or value.type.fields or value.type.size > 8:
        return "raw"
    if isinstance(value.type, PointerType):
        return "ptr"
    if isinstance(value.type.scalar, FloatType):
        return value.type.scalar.suffix
    kinds = known[value] = frozenset(_ingredients(module, value, known))
    if len(kinds) == 1 and _FLOAT_SIZES.get(kind := min(kinds), math.inf) <= value.type.size:
        return kind
    return f"{'i' if kinds <= {'integer'} else 'raw'}{8 * value.type.size}"


def _ingredients(module: Module, value: Value, known: Ingredients) -> Iterator[str]:
    """The kinds of number that were moved or packed into an integer."""
    seen, pending = {value}, [value]
    while pending:
        source = pending.pop()
        if isinstance(source, Constant):
            continue
        if source in known:
            yield from known[source]
        elif isinstance(source.type.scalar, FloatType):
            yield source.type.scalar.suffix
        elif not isinstance(source, Instruction) or source.op in _OF_UNKNOWN_TYPE:
            yield "unknown"
        elif _MAKES_BFLOAT16.match(function_at(module, source.debug)):
            yield "bf16"
        elif source.op in _MOVES or _moves_fields(source):
            fresh = [v for v in source.operands[source.op == "select" :] if v not in seen]
            seen.update(fresh)
            pending += fresh
        else:
            yield "integer"


def _moves_fields(inst: Instruction) -> bool:
    """Is this a shift or a mask of the kind that packs 16-bit or wider numbers into a word?"""
    if inst.op not in ("shl", "and") or not isinstance(constant := inst.operands[1], Int):
        return False
    if inst.op == "shl":
        return constant.value % 16 == 0
    return all(constant.value >> start & 0xFFFF in (0, 0xFFFF) for start in range(0, 64, 16))


def _declared_element(address: Value) -> str:
    """The one kind of float that the array or struct at `address` is made of, if there is one."""

    def leaves(type: Type | None) -> set[str]:
        if isinstance(type, ArrayType):
            return leaves(type.element)
        if isinstance(type, StructType):
            named = re.sub(r"^%\w+\.|2?(_raw)?(\.\d+)?$", "", type.name or "")
            if named in _NARROW_FLOATS:
                return {_NARROW_FLOATS[named]}
            return {leaf for member in type.members for leaf in leaves(member)}
        return {type.suffix if isinstance(type, FloatType) else ""}

    found = leaves(_subject(address))
    return found.pop() if len(found) == 1 else ""


def _subject(address: Value) -> Type | None:
    return address.subject if isinstance(address, Instruction | Expression) else None


def _without_offsets(address: Value) -> Value:
    while isinstance(address, Instruction | Expression) and address.op == "getelementptr":
        address = address.operands[0]
    return address


def _variable_name(symbol: str) -> str:
    """A function's static variable has the function's name mangled in front of its own."""
    if not symbol.startswith("_ZZ"):
        return "" if symbol.startswith((".", "__const")) else plain_name(symbol)
    for match in reversed(list(re.finditer(r"E(\d+)", symbol))):
        name, rest = (
            symbol[match.end() :][: int(match[1])],
            symbol[match.end() :][int(match[1]) :],
        )
        if len(name) == int(match[1]) and re.fullmatch(r"(_+\d+_?)?", rest):
            return name
    return ""
