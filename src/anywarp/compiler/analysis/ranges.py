"""Range analysis: an upper bound on an integer, taken as unsigned."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.values import Instruction, Int, Value

_DEEPEST: Final = 6  # operations that are looked through
_LARGEST_THREAD_INDEX: Final = 1023


def upper_bound(value: Value, depth: int = _DEEPEST) -> int:
    """A number that `value` surely does not exceed."""
    if isinstance(value, Int):
        return value.value
    full = (1 << value.type.bits) - 1
    if not isinstance(value, Instruction) or not depth:
        return full
    bound = _from_operands(value, depth - 1)
    return full if bound is None or bound > full else bound


def is_non_negative(value: Value, depth: int = _DEEPEST) -> bool:
    return upper_bound(value, depth) >> (value.type.bits - 1) == 0


def _from_operands(inst: Instruction, depth: int) -> int | None:
    """The bound if the operation does not wrap. One beyond the type says that it may."""
    op, operands = inst.op, inst.operands
    if ops.operation(inst) in (*ops.THREAD_INDEX, ops.LANE):
        return _LARGEST_THREAD_INDEX
    if inst.callee.startswith("llvm.umin."):
        return min(upper_bound(argument, depth) for argument in inst.arguments)
    if op in ("zext", "trunc") or (op == "sext" and is_non_negative(operands[0], depth)):
        return upper_bound(operands[0], depth)
    if op == "select" or (op == "phi" and len(operands) <= 2):
        return max(upper_bound(choice, depth) for choice in operands[-2:])
    if op not in ("and", "or", "xor", "add", "mul", "shl", "lshr", "udiv", "urem"):
        return None
    a, b = (upper_bound(operand, depth) for operand in operands)
    least = b if isinstance(operands[1], Int) else 0
    return {
        "and": min(a, b),
        "or": (1 << (a | b).bit_length()) - 1,
        "xor": (1 << (a | b).bit_length()) - 1,
        "add": a + b,
        "mul": a * b,
        "shl": a << min(b, inst.type.bits),
        "lshr": a >> least,
        "udiv": a // max(least, 1),
        "urem": min(a, max(b - 1, 0)),
    }[op]
