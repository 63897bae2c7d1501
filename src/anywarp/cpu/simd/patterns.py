"""Work out at compile time the integers that depend on nothing but the lane."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

from anywarp.ir.types import IntType
from anywarp.ir.values import Instruction, Int, Value, to_signed
from anywarp.lockstep.analysis import Analysis

_ARITHMETIC: Final[dict[str, Callable[..., int]]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda value, count: value << min(count, 128),
    "lshr": operator.rshift,
    "select": lambda condition, yes, no: yes if condition else no,
    "umin": min,
    "umax": max,
    **dict.fromkeys(("zext", "trunc", "freeze"), int),
    **{
        name: getattr(operator, name.removeprefix("u"))
        for name in ("eq", "ne", "ult", "ule", "ugt", "uge")
    },
}
_SIGNED: Final[dict[str, Callable[..., int]]] = {
    "sext": int,
    "ashr": lambda value, count: value >> abs(count),
    "smin": min,
    "smax": max,
    **{name: getattr(operator, name[1:]) for name in ("slt", "sle", "sgt", "sge")},
}


class Patterns:
    def __init__(self, shapes: Analysis) -> None:
        self._shapes, self._lanes = shapes, shapes.lanes
        self._known: dict[Value, list[int] | None] = {}

    def __call__(self, value: Value) -> list[int] | None:
        """The unsigned value in each lane, if it is known."""
        if value not in self._known:
            self._known[value] = self._evaluate(value)
        return self._known[value]

    def _evaluate(self, value: Value) -> list[int] | None:
        if isinstance(value, Int):
            return [value.value] * self._lanes
        if not isinstance(value, Instruction) or not isinstance(value.type, IntType):
            return None
        shape, bits = self._shapes[value], value.type.bits
        if shape.stride is not None and not shape.speculative and shape.zeros >= bits:
            return [shape.stride * lane % (1 << bits) for lane in range(self._lanes)]
        name, operands = value.predicate if value.op == "icmp" else value.op, value.operands
        if value.callee.startswith("llvm."):
            name, operands = value.callee.split(".")[1], value.arguments
            if name[1:] not in ("min", "max"):
                return None
        function = _ARITHMETIC.get(name) or _SIGNED.get(name)
        columns = []
        for operand in operands if function else ():
            if (column := self(operand)) is None:
                return None
            bits = operand.type.bits
            columns.append([to_signed(n, bits) for n in column] if name in _SIGNED else column)
        if function is None:
            return None
        return [int(result) % (1 << value.type.bits) for result in map(function, *columns)]
