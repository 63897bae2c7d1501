"""An address as a pointer, plus a constant, plus indices that each have a scale."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from anywarp.compiler.analysis.ranges import is_non_negative
from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.types import I64, ArrayType
from anywarp.compiler.ir.values import Instruction, Int, Value, Variable, to_signed

_DEEPEST: Final = 6  # operations that are looked through in one index
#: The flag that lets an extension be applied to an operation's operands instead.
_NO_WRAP: Final = {"sext": "nsw", "zext": "nuw"}


class WideIndex(NamedTuple):
    value: Value
    extension: str  # how it becomes 64 bits: `sext`, `zext`, or nothing if it has them


@dataclass(slots=True)
class LinearAddress:
    """It is exact in each thread that makes the access. In another, an index may have wrapped."""

    root: Value
    constant: int = 0
    scales: dict[WideIndex, int] = field(default_factory=dict)  # in bytes


def linear_address(
    address: Value, is_atom: Callable[[Value], bool] = lambda _: False
) -> LinearAddress:
    """Take `address` apart, down to the values that are not sums or that `is_atom` accepts."""
    found = LinearAddress(address)

    def add(value: Value, scale: int, extension: str, depth: int) -> None:
        if isinstance(value, Int):
            found.constant += scale * _number(value, extension)
        elif depth and not is_atom(value) and (parts := _parts(value, extension)):
            for part, factor, inner in parts:
                add(part, scale * factor, inner, depth - 1)
        else:
            is_either = extension == "zext" and is_non_negative(value)
            index = WideIndex(value, "sext" if is_either else extension)
            found.scales[index] = to_signed(found.scales.get(index, 0) + scale, 64)

    while _is_offset(step := found.root) and not is_atom(step):
        assert isinstance(step, Instruction)
        if step.op == "getelementptr":
            constant, terms = offset_terms(step)
            found.constant += constant
            for value, scale in terms:
                add(value, scale, "" if value.type == I64 else "sext", _DEEPEST)
        found.root = step.operands[0]
    found.constant = to_signed(found.constant, 64)
    found.scales = {index: scale for index, scale in found.scales.items() if scale}
    return found


def array_bytes(address: Value) -> int:
    """The size of the innermost array that `address` is written as an element of, or 0.

    An index may leave that array, so this serves only for guesses.
    """
    while _is_offset(address):
        assert isinstance(address, Instruction)
        if isinstance(address.subject, ArrayType) and address.operands[1] == Int(I64, 0):
            return address.subject.size
        address = address.operands[0]
    is_array = isinstance(address, Variable) and isinstance(address.content, ArrayType)
    return address.content.size if isinstance(address, Variable) and is_array else 0


def _is_offset(pointer: Value) -> bool:
    return isinstance(pointer, Instruction) and pointer.op in ("getelementptr", "addrspacecast")


def _number(constant: Int, extension: str) -> int:
    return constant.value if extension == "zext" else constant.signed


def _parts(value: Value, extension: str) -> list[tuple[Value, int, str]]:
    """The values of which the extended `value` is a sum, each with its factor and extension."""
    if not isinstance(value, Instruction):
        return []
    if value.op == "zext" or (value.op == "sext" and extension != "zext"):
        return [(value.operands[0], 1, value.op)]
    if "disjoint" in value.flags:
        return [(operand, 1, extension) for operand in value.operands]
    if extension and _NO_WRAP[extension] not in value.flags:
        return []
    if value.op in ("add", "sub"):
        left, right = value.operands
        return [(left, 1, extension), (right, 1 if value.op == "add" else -1, extension)]
    if value.op in ("mul", "shl") and isinstance(factor := value.operands[1], Int):
        scale = _number(factor, extension) if value.op == "mul" else 1 << factor.value % 64
        return [(value.operands[0], scale, extension)]
    return []
