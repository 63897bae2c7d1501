"""Keep the host's layout of structs: AMD's aligns a 128-bit integer to 8 bytes, and not to 16."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import Final

from anywarp.compiler.ir.builder import DELETED, Builder, rewrite
from anywarp.compiler.ir.types import I64, ArrayType, IntType, StructType, Type, VectorType
from anywarp.compiler.ir.values import (
    Aggregate,
    Expression,
    Instruction,
    Int,
    Literal,
    Module,
    Value,
)

_WIDE: Final = IntType(128)
_PAIR: Final = VectorType(I64, 2)  # of the same size, and aligned to it everywhere


def keep_layout(module: Module) -> None:
    for variable in module.variables.values():
        variable.content = _relaid(variable.content)
        variable.initializer = variable.initializer and _constant(variable.initializer)
    for function in module.definitions:
        rewrite(module, function, _rule)


@cache
def _relaid(type: Type, in_struct: bool = False) -> Type:
    if isinstance(type, ArrayType):
        return ArrayType(_relaid(type.element, in_struct), type.count)
    if isinstance(type, StructType):
        members = tuple(_relaid(member, True) for member in type.members)
        return type if members == type.members else StructType(members, type.packed)
    return _PAIR if in_struct and type == _WIDE else type


def _constant(value: Value, in_struct: bool = False) -> Value:
    type = _relaid(value.type, in_struct)
    if isinstance(value, Int) and type == _PAIR:
        return Aggregate(_PAIR, (Int(I64, value.value), Int(I64, value.value >> 64)))
    if isinstance(value, Aggregate):
        inside = in_struct or isinstance(type, StructType)
        return Aggregate(type, tuple(_constant(part, inside) for part in value.operands))
    if isinstance(value, Expression) and value.subject:
        return replace(value, subject=_relaid(value.subject))
    return Literal(type, value.text) if isinstance(value, Literal) else value


def _rule(builder: Builder, inst: Instruction) -> Value | None:
    if inst.subject:
        inst.subject = _relaid(inst.subject)
    elif inst.op == "load" and _relaid(inst.type) != inst.type:
        return _load(builder, inst.type, inst.address)
    elif inst.op == "store" and _relaid(inst.operands[0].type) != inst.operands[0].type:
        _store(builder, inst.operands[0], inst.address)
        return DELETED
    return None


def _places(builder: Builder, type: Type, address: Value) -> list[Value]:
    if isinstance(type, StructType):
        return [builder.offset(address, offset) for offset in type.offsets[:-1]]
    return [builder.offset(address, n * field.size) for n, field in enumerate(type.fields)]


def _load(builder: Builder, type: Type, address: Value) -> Value:
    if _relaid(type) == type:
        return builder.load(type, address, 1)
    parts = zip(type.fields, _places(builder, type, address), strict=True)
    return builder.aggregate(type, [_load(builder, *part) for part in parts])


def _store(builder: Builder, value: Value, address: Value) -> None:
    if _relaid(value.type) == value.type:
        builder.store(value, address, 1)
        return
    for index, place in enumerate(_places(builder, value.type, address)):
        _store(builder, builder.field(value, index), place)
