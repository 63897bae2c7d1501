"""Values with Python's operators, so that an instruction's meaning reads like its definition."""

from __future__ import annotations

import operator
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import F16, F32, F64, I1, FloatType, IntType, Type
from anywarp.compiler.ir.values import Instruction, Int, Literal, Value
from anywarp.compiler.middle.arithmetic import define_arithmetic
from anywarp.compiler.middle.packed import call_packed


@dataclass(frozen=True, slots=True, eq=False)
class PtxValue:
    """An operator emits an instruction. A number beside a term takes the term's type.

    Shifts, divisions and casts out of range give what they give on a GPU.
    """

    builder: Builder
    value: Value
    signed: bool = False

    @property
    def width(self) -> int:
        return self.value.type.bits

    @property
    def is_float(self) -> bool:
        return isinstance(self.value.type, FloatType)

    def like(self, other: PtxValue | float) -> PtxValue:
        if isinstance(other, PtxValue):
            return other
        if self.is_float:
            text = "0x" + struct.pack(">d", other).hex().upper()
            return self._with(Literal(self.value.type, text))
        return self._with(Int(self.value.type, int(other)))

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value until the program runs")

    # Arithmetic

    def binary(self, op: str, other: PtxValue | float, flags: tuple[str, ...] = ()) -> PtxValue:
        operands = [self.value, self.like(other).value]
        return self._emit(Instruction(op, self.value.type, operands, flags=flags))

    def __add__(self, other: PtxValue | float) -> PtxValue:
        return self.binary("fadd" if self.is_float else "add", other)

    def __sub__(self, other: PtxValue | float) -> PtxValue:
        return self.binary("fsub" if self.is_float else "sub", other)

    def __mul__(self, other: PtxValue | float) -> PtxValue:
        return self.binary("fmul" if self.is_float else "mul", other)

    def __truediv__(self, other: PtxValue | float) -> PtxValue:
        return self.binary(self._pick("fdiv", "sdiv", "udiv"), other)

    def __mod__(self, other: PtxValue | int) -> PtxValue:
        return self.binary("srem" if self.signed else "urem", other)

    def __and__(self, other: PtxValue | int) -> PtxValue:
        return self.binary("and", other)

    def __or__(self, other: PtxValue | int) -> PtxValue:
        return self.binary("or", other)

    def __xor__(self, other: PtxValue | int) -> PtxValue:
        return self.binary("xor", other)

    def __lshift__(self, amount: PtxValue | int) -> PtxValue:
        return self._shift("shl", amount)

    def __rshift__(self, amount: PtxValue | int) -> PtxValue:
        return self._shift("ashr" if self.signed else "lshr", amount)

    def __invert__(self) -> PtxValue:
        return self ^ -1

    def __neg__(self) -> PtxValue:
        if self.is_float:
            return self._emit(Instruction("fneg", self.value.type, [self.value]))
        return self.like(0) - self

    def __abs__(self) -> PtxValue:
        return self.call("fabs") if self.is_float else self.call("abs", self.constant(0, 1))

    def min(self, other: PtxValue | float) -> PtxValue:
        return self.call(self._pick("minimumnum", "smin", "umin"), other)

    def max(self, other: PtxValue | float) -> PtxValue:
        return self.call(self._pick("maximumnum", "smax", "umax"), other)

    def call(self, intrinsic: str, *others: PtxValue | float) -> PtxValue:
        arguments = [self.value, *(self.like(other).value for other in others)]
        return self._with(self.builder.intrinsic(intrinsic, self.value.type, arguments))

    def packed(self, name: str, *others: PtxValue | int) -> PtxValue:
        """One of the operations on a word's fields in `middle/packed.py`."""
        words = [self.value, *(self.like(other).value for other in others)]
        return self._with(call_packed(self.builder, name, *words))

    # Tests

    def compare(self, relation: str, other: PtxValue | float) -> PtxValue:
        """`relation` is eq, ne, lt, le, gt or ge. None holds for a NaN."""
        prefix = self._pick("o", "s", "u") if self.is_float or relation not in ("eq", "ne") else ""
        result = self.builder.compare(prefix + relation, self.value, self.like(other).value)
        return PtxValue(self.builder, result)

    def equals(self, other: PtxValue | float) -> PtxValue:
        return self.compare("eq", other)

    def __lt__(self, other: PtxValue | float) -> PtxValue:
        return self.compare("lt", other)

    def __le__(self, other: PtxValue | float) -> PtxValue:
        return self.compare("le", other)

    def __gt__(self, other: PtxValue | float) -> PtxValue:
        return self.compare("gt", other)

    def __ge__(self, other: PtxValue | float) -> PtxValue:
        return self.compare("ge", other)

    def nonzero(self) -> PtxValue:
        return self.compare("ne", 0)

    def is_nan(self) -> PtxValue:
        return ~self.equals(self)

    def choose(self, yes: PtxValue, no: PtxValue | float) -> PtxValue:
        return yes._with(self.builder.select(self.value, yes.value, yes.like(no).value))

    def unless(self, condition: PtxValue, other: PtxValue | float) -> PtxValue:
        return self._with(self.builder.select(condition.value, self.like(other).value, self.value))

    # Changes of type

    def constant(self, number: int, width: int) -> PtxValue:
        return PtxValue(self.builder, Int(IntType(width), number))

    def as_signed(self, signed: bool = True) -> PtxValue:
        return PtxValue(self.builder, self.value, signed)

    def as_unsigned(self) -> PtxValue:
        return self.as_signed(False)

    def as_bits(self) -> PtxValue:
        return self._with(self.builder.cast("bitcast", self.value, IntType(self.width)))

    def as_float(self) -> PtxValue:
        return PtxValue(self.builder, self.builder.cast("bitcast", self.value, _float(self.width)))

    def to(self, width: int) -> PtxValue:
        """The same number in more bits or fewer."""
        if self.is_float:
            return self._cast("fpext" if width > self.width else "fptrunc", _float(width))
        extension = "sext" if self.signed else "zext"
        return self._with(self.builder.resize(self.value, IntType(width), extension))

    def to_float(self, width: int) -> PtxValue:
        return self._cast("sitofp" if self.signed else "uitofp", _float(width)).as_unsigned()

    def to_integer(self, width: int, signed: bool) -> PtxValue:
        return self._cast("fptosi" if signed else "fptoui", IntType(width)).as_signed(signed)

    def saturate(self, width: int, signed: bool) -> PtxValue:
        """The nearest number that `width` bits can hold, still in this term's type."""
        result = self
        if width - signed < self.width - self.signed:
            result = result.min((1 << width - signed) - 1)
        if self.signed and (not signed or width < self.width):
            result = result.max(-(1 << width - 1) if signed else 0)
        return result

    def split(self, width: int) -> list[PtxValue]:
        """Fields of `width` bits, the lowest first."""
        return [(self >> start).to(width) for start in range(0, self.width, width)]

    def _with(self, value: Value) -> PtxValue:
        return PtxValue(self.builder, value, self.signed and value.type != I1)

    def _pick(self, floating: str, signed: str, unsigned: str) -> str:
        return floating if self.is_float else signed if self.signed else unsigned

    def _emit(self, inst: Instruction) -> PtxValue:
        return self._with(define_arithmetic(self.builder, inst) or self.builder.emit(inst))

    def _cast(self, op: str, type: Type) -> PtxValue:
        return self if type == self.value.type else self._emit(Instruction(op, type, [self.value]))

    def _shift(self, op: str, amount: PtxValue | int) -> PtxValue:
        if isinstance(amount, int):
            return self.binary(op, amount) if amount else self
        amount = amount.as_unsigned()
        amount = amount.min(self.width) if amount.width > self.width else amount
        return self.binary(op, amount.to(self.width))


def join(parts: Sequence[PtxValue]) -> PtxValue:
    """The parts side by side, the lowest first. One part alone is left as it is."""
    if len(parts) == 1:
        return parts[0]
    width = parts[0].width
    wide = (part.as_bits().as_unsigned().to(width * len(parts)) for part in parts)
    return reduce(operator.or_, (part << width * n for n, part in enumerate(wide)))


def _float(width: int) -> Type:
    return {16: F16, 32: F32, 64: F64}[width]
