"""Tell constant memory from global, on a device that keeps both in one place."""

from __future__ import annotations

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.types import I64
from anywarp.compiler.ir.values import FALSE, Value


def in_constant_memory(builder: Builder, pointer: Value) -> Value:
    found: Value = FALSE
    for variable in builder.module.variables.values():
        if variable.type.space == AddressSpace.CONSTANT and variable.initializer is not None:
            offset = distance(builder, variable, pointer)
            inside = builder.compare("ult", offset, variable.content.size)
            found = builder.binary("or", found, inside)
    return found


def distance(builder: Builder, start: Value, end: Value) -> Value:
    return builder.binary("sub", *(builder.cast("ptrtoint", place, I64) for place in (end, start)))
