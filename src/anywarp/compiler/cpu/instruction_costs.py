"""What one arithmetic instruction costs, as a scalar and as a vector."""

from __future__ import annotations

from typing import Final, NamedTuple

from anywarp.compiler.cpu.math_library import is_library_call
from anywarp.compiler.ir.opcodes import DIVISIONS
from anywarp.compiler.ir.types import FloatType, IntType, PointerType
from anywarp.compiler.ir.values import Instruction, Int


class Price(NamedTuple):
    """Throughputs are in additions, of a scalar and of a whole register. Latency is in cycles."""

    scalar: float
    vector: float
    latency: float


_FREE: Final = Price(0, 0, 0)
_SIMPLE: Final = Price(1, 1, 1.8)
_FLOAT: Final = Price(1.7, 1.1, 4)
_FLOAT_DIVISION: Final = Price(12, 12, 15)
_LIBRARY: Final = Price(200, 100, 100)  # a long math function
_CONSTANT_DIVISION: Final = Price(4, 8, 8)
#: By the operation, and whether it is on 64 bits. A vector divides as doubles.
_INTEGER: Final = {
    ("mul", False): Price(2, 2, 5),
    ("mul", True): Price(2, 4, 10),
    ("divide", False): Price(20, 35, 40),
    ("divide", True): Price(35, 22, 35),
}
#: These mostly become part of an address, or of another instruction.
_FOLDED: Final = {"getelementptr", "addrspacecast", "bitcast", "ptrtoint", "inttoptr", "freeze"}
_FIELDS: Final = {"extractvalue", "insertvalue"}


def price(inst: Instruction) -> Price:
    op, is_long = inst.op, inst.type.scalar == IntType(64)
    if op in _FOLDED or op in _FIELDS or (op in ("sext", "zext") and is_long):
        return _FREE
    if is_library_call(inst):
        return _LIBRARY
    if op in ("fdiv", "frem") or inst.callee.startswith("llvm.sqrt."):
        return _FLOAT_DIVISION
    if op in DIVISIONS:
        is_constant = isinstance(inst.operands[1], Int) and not is_long
        return _CONSTANT_DIVISION if is_constant else _INTEGER["divide", is_long]
    if isinstance(inst.type, FloatType) and op != "select":
        return _FLOAT
    return _INTEGER.get((op, is_long), _SIMPLE)


def lane_bits(inst: Instruction) -> int:
    """How much of a register each lane of the result or of the first operand takes, at most."""
    types = (
        value.type for value in (inst, *(inst.arguments if inst.callee else inst.operands)[:1])
    )
    return max(
        (t.bits for t in types if isinstance(t, IntType | FloatType | PointerType)), default=32
    )
