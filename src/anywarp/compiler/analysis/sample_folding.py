"""Constant folding for several threads at once. A column holds a value's number in each."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.types import IntType, PointerType
from anywarp.compiler.ir.values import Expression, Instruction, Int, Value, to_signed

#: Unsigned numbers, or None if they are not known.
Column = list[int] | None


def _quotient(dividend: int, divisor: int) -> int:
    """Rounds towards zero. Only an idle lane divides by zero, so any answer will do for that."""
    magnitude = abs(dividend) // (abs(divisor) or 1)
    return magnitude if (dividend < 0) == (divisor < 0) else -magnitude


def _remainder(dividend: int, divisor: int) -> int:
    return dividend - divisor * _quotient(dividend, divisor)


_UNSIGNED: Final[dict[str, Callable[..., int]]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": _quotient,
    "urem": _remainder,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda value, count: value << min(count, 128),
    "lshr": operator.rshift,
    "select": lambda condition, yes, no: yes if condition else no,
    "umin": min,
    "umax": max,
    **dict.fromkeys(("zext", "trunc", "freeze", "addrspacecast"), int),
    **{
        name: getattr(operator, name.removeprefix("u"))
        for name in ("eq", "ne", "ult", "ule", "ugt", "uge")
    },
}
_SIGNED: Final[dict[str, Callable[..., int]]] = {
    "sext": int,
    "ashr": lambda value, count: value >> abs(count),
    "sdiv": _quotient,
    "srem": _remainder,
    "smin": min,
    "smax": max,
    **{name: getattr(operator, name[1:]) for name in ("slt", "sle", "sgt", "sge")},
}


class Columns:
    """Folds integer and address arithmetic. A subclass says what it starts from."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._known: dict[Value, Column] = {}

    def __call__(self, value: Value) -> Column:
        if value not in self._known:
            self._known[value] = None
            if isinstance(value, Int):
                self._known[value] = [value.value] * self._threads
            elif isinstance(value, Instruction) and isinstance(value.type, IntType | PointerType):
                self._known[value] = self.given(value) or self._fold(value)
        return self._known[value]

    def given(self, inst: Instruction) -> Column:
        """What is known of `inst` other than from its operands."""
        raise NotImplementedError

    def _fold(self, inst: Instruction) -> Column:
        if inst.op == "getelementptr":
            return self._address(inst)
        name, operands = inst.predicate if inst.op == "icmp" else inst.op, inst.operands
        if inst.callee.startswith(("llvm.smin.", "llvm.smax.", "llvm.umin.", "llvm.umax.")):
            name, operands = inst.callee.split(".")[1], inst.arguments
        if not (function := _UNSIGNED.get(name) or _SIGNED.get(name)):
            return None
        columns = []
        for operand in operands:
            if not (column := self._signed(operand) if name in _SIGNED else self(operand)):
                return None
            columns.append(column)
        return [int(result) % (1 << inst.type.bits) for result in map(function, *columns)]

    def _address(self, step: Instruction | Expression) -> Column:
        constant, terms = offset_terms(step)
        total = self(step.operands[0])
        for index, scale in terms:
            if not (total and (column := self._signed(index))):
                return None
            total = [so_far + scale * number for so_far, number in zip(total, column, strict=True)]
        return total and [(so_far + constant) % (1 << 64) for so_far in total]

    def _signed(self, value: Value) -> Column:
        column = self(value)
        return column and [to_signed(number, value.type.bits) for number in column]
