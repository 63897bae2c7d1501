"""Turn OpenCL's `printf` into CUDA's, which takes its arguments packed and knows no vectors."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Final

from anywarp.compiler.ir.addresses import constant_offset
from anywarp.compiler.ir.builder import Builder, c_string
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.operations import PRINT
from anywarp.compiler.ir.tokens import unescape
from anywarp.compiler.ir.types import F64, I32, I64, PTR, FloatType, IntType, StructType, VectorType
from anywarp.compiler.ir.values import Instruction, Int, Literal, Value, Variable, zero
from anywarp.support.diagnostics import AnywarpError

_CONVERSION: Final = re.compile(
    r"%%|%(?P<shape>[-+ #0]*[\d*]*(?:\.[\d*]*)?)(?:v(?P<lanes>\d+))?(?P<size>hl|hh?|ll?|[zjt])?"
    r"(?P<type>[cdiouxXaAeEfFgGps])"
)


def lower_printf(builder: Builder, inst: Instruction) -> Value | None:
    """A `rewrite` rule that turns a `printf` call into CUDA's. It must run before `scalarize`."""
    if inst.callee != "printf":
        return None
    format, *values = inst.arguments
    if (text := _literal(format)) is not None:
        expansion = _Expansion(builder, iter(values))
        format = c_string(builder.module, _CONVERSION.sub(expansion.convert, text))
        values = expansion.values
    elif any(isinstance(value.type, VectorType) for value in values):
        raise _refusal(builder, "a format that prints a vector must be a string literal")
    record = StructType(tuple(value.type for value in values))
    packed = builder.alloca(record) if values else zero(PTR)
    for value, offset in zip(values, record.offsets, strict=False):
        builder.store(value, builder.offset(packed, offset))
    PRINT(builder, format, packed)
    return Int(I32, 0)


class _Expansion:
    """Expands `%v4d` to `%d,%d,%d,%d`, and promotes each argument as C's varargs would."""

    def __init__(self, builder: Builder, given: Iterator[Value]) -> None:
        self._builder, self._given = builder, given
        self.values: list[Value] = []

    def convert(self, found: re.Match[str]) -> str:
        if not found["type"]:
            return found[0]
        stars = [self._next(found, 0) for _ in range(found["shape"].count("*"))]
        count, size = int(found["lanes"] or 0), (found["size"] or "").replace("hl", "")
        value = self._next(found, count)
        for lane in [self._builder.lane(value, Int(I32, n)) for n in range(count)] or [value]:
            self.values += [*stars, self._promoted(lane, size, found["type"])]
        return ",".join([f"%{found['shape']}{size}{found['type']}"] * (count or 1))

    def _next(self, found: re.Match[str], lanes: int) -> Value:
        if (value := next(self._given, None)) is None:
            raise _refusal(self._builder, f"`{found[0]}` has no argument")
        if lanes != (value.type.count if isinstance(value.type, VectorType) else 0):
            wanted = f"a vector of {lanes}" if lanes else "a scalar"
            raise _refusal(self._builder, f"the argument of `{found[0]}` is not {wanted}")
        return value

    def _promoted(self, value: Value, size: str, type: str) -> Value:
        if isinstance(value.type, FloatType):
            return self._builder.cast("fpext", value, F64)
        if isinstance(value.type, IntType):
            wide = I32 if size in ("", "h", "hh") and type in "cdiouxX" else I64
            return self._builder.resize(value, wide, "sext" if type in "di" else "zext")
        return value


def _literal(pointer: Value) -> str | None:
    variable, offset = constant_offset(pointer)
    content = variable.initializer if isinstance(variable, Variable) and variable.constant else None
    if not isinstance(content, Literal) or not content.text.startswith('c"'):
        return None
    return os.fsdecode(unescape(content.text[2:-1])[offset:].partition(b"\0")[0])


def _refusal(builder: Builder, message: str) -> AnywarpError:
    advice = 'give one argument for each conversion, as in printf("%v4hlf", a_float4)'
    return AnywarpError(f"in printf, {message}", locate(builder.module, builder.debug), advice)
