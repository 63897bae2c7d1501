"""Evaluate PTX's constant expressions, which work in 64 bits, signed or not, as C's do."""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable, Mapping
from typing import Any, Final, NamedTuple

from anywarp.compiler.ptx.syntax import Compound, Integer, Operand, Placeholder, PtxName, Real


def evaluate(
    operand: Operand, warp_size: int, placeholders: Mapping[int | str, int] | None = None
) -> int | float | None:
    """The value of `operand`, or None if it is not a constant or has no value."""
    try:
        value: float = _evaluate(operand, {**(placeholders or {}), "WARP_SZ": warp_size}).value
    except (ArithmeticError, LookupError, TypeError):
        return None
    return value


class _Number(NamedTuple):
    value: Any  # an int or a float: an operator that does not take it raises TypeError
    unsigned: bool = False


_TESTS: Final[dict[str, Callable[..., bool]]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
    "!": operator.not_,
}
_ARITHMETIC: Final[dict[str, Callable[..., Any]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def _evaluate(operand: Operand, known: Mapping[int | str, int]) -> _Number:
    match operand:
        case Integer():
            return _wrap(operand.value, operand.unsigned)
        case Real(bits=0):
            return _Number(float(operand.text))
        case Real():
            layout = ">f" if operand.bits == 32 else ">d"
            return _Number(struct.unpack(layout, bytes.fromhex(operand.text))[0])
        case PtxName(selector=""):
            return _Number(known[operand.text])
        case Placeholder(selector=""):
            return _Number(known[operand.key])
        case Compound():
            return _apply(operand.operator, [_evaluate(o, known) for o in operand.operands])
    raise LookupError(operand)


def _apply(symbol: str, numbers: list[_Number]) -> _Number:
    first = numbers[0]
    match symbol, len(numbers):
        case "?", _:
            return numbers[1] if first.value else numbers[2]
        case "+" | "-", 1:
            return _wrap(-first.value if symbol == "-" else first.value, first.unsigned)
        case "~", _:
            return _wrap(~first.value, True)
        case ".s64" | ".u64", _:
            return _wrap(operator.index(first.value), symbol == ".u64")
        case "<<" | ">>", _:
            shift = operator.lshift if symbol == "<<" else operator.rshift
            return _wrap(shift(first.value, min(numbers[1].value % 2**32, 64)), first.unsigned)
    unsigned = symbol == "%" or any(number.unsigned for number in numbers)
    values = [_wrap(number.value, unsigned).value for number in numbers]
    if symbol in _TESTS:
        return _Number(int(_TESTS[symbol](*values)))
    return _wrap((_divide if symbol == "/" else _ARITHMETIC[symbol])(*values), unsigned)


def _divide(dividend: float, divisor: float) -> float:
    if isinstance(dividend, float) or isinstance(divisor, float):
        return dividend / divisor
    return abs(dividend) // abs(divisor) * (-1 if (dividend < 0) != (divisor < 0) else 1)


def _wrap(value: float, unsigned: bool) -> _Number:
    if isinstance(value, float):
        return _Number(value)
    bias = 0 if unsigned else 2**63
    return _Number((value + bias) % 2**64 - bias, unsigned)
