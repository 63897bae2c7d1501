"""Shapes: how a value differs across the lanes of a vector, and how arithmetic changes that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Final

from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.interning import Interned
from anywarp.compiler.ir.opcodes import DIVISIONS
from anywarp.compiler.ir.types import I64, IntType, PointerType
from anywarp.compiler.ir.values import Instruction, Int, Value, to_signed


@dataclass(frozen=True, slots=True, eq=False)
class Shape(Interned):
    """Each active lane holds `base + stride * lane`, wrapping as its type does.

    The base is a scalar that we compute in place of the vector. It exists even if lane 0 is idle.
    A speculative shape usually holds: a scalar flag, computed beside the base, says whether.
    """

    stride: int | None  # None: no pattern is known
    zeros: int = 0  # how many low bits of the base are surely zero
    speculative: bool = False

    @property
    def varying(self) -> bool:
        return self.stride is None

    @property
    def uniform(self) -> bool:
        return self.stride == 0 and not self.speculative

    def join(self, other: Shape | None) -> Shape:
        if other is None or other == self:
            return self
        if self.stride != other.stride:
            return VARYING
        return Shape(
            self.stride, min(self.zeros, other.zeros), self.speculative or other.speculative
        )


VARYING: Final = Shape(None)
UNIFORM: Final = Shape(0)

CLAMPS: Final = ("llvm.smin.", "llvm.smax.", "llvm.umin.", "llvm.umax.")


def trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1 if number else 64


def constant_shape(value: Value) -> Shape:
    return Shape(0, trailing_zeros(value.value)) if isinstance(value, Int) else UNIFORM


def arithmetic_shape(inst: Instruction, operands: Sequence[Shape], lanes: int) -> Shape:
    """The shape of a pure instruction's result."""
    if any(shape.varying for shape in operands):
        return VARYING
    shape = own_shape(inst, operands, lanes)
    if not shape.varying and any(operand.speculative for operand in operands):
        return replace(shape, speculative=True)
    return shape


def own_shape(inst: Instruction, operands: Sequence[Shape], lanes: int) -> Shape:
    """The shape if the operands' shapes all hold: speculative if it needs a test of its own."""
    terms = [
        _Term(value, shape, lanes) for value, shape in zip(inst.operands, operands, strict=True)
    ]
    rule = _clamp if inst.callee.startswith(CLAMPS) else _RULES.get(inst.op)
    shape = rule(inst, terms) if rule and isinstance(inst.type, IntType | PointerType) else VARYING
    if shape.stride is None or (inst.type.bits == 1 and shape.stride):
        return VARYING if any(term.stride for term in terms) else UNIFORM
    return Shape(to_signed(shape.stride, inst.type.bits), min(shape.zeros, 64), shape.speculative)


class _Term:
    """An operand whose lanes follow a pattern."""

    def __init__(self, value: Value, shape: Shape, lanes: int) -> None:
        assert shape.stride is not None
        self.type = value.type
        self.stride, self.zeros, self.speculative = shape.stride, shape.zeros, shape.speculative
        self.constant = value.signed if isinstance(value, Int) else None
        self.span = abs(self.stride) * (lanes - 1)

    @property
    def lane_bits(self) -> int | None:
        """The bits that differ among lanes, if no carry and no sign change can leave them."""
        top = self.span.bit_length()
        if self.stride < 0 or self.zeros < top or top >= self.type.bits:
            return None
        return (1 << top) - 1 & -(1 << trailing_zeros(self.stride))

    @property
    def seldom_wraps(self) -> bool:
        return self.span < 1 << (self.type.bits - 1)


_Rule = Callable[[Instruction, list[_Term]], Shape]


def _same(_: Instruction, terms: list[_Term]) -> Shape:
    return Shape(terms[0].stride, terms[0].zeros)


def _reinterpret(inst: Instruction, terms: list[_Term]) -> Shape:
    source = terms[0].type
    keeps = isinstance(source, IntType | PointerType) and source.bits >= inst.type.bits
    return _same(inst, terms) if keeps else VARYING


def _add(inst: Instruction, terms: list[_Term]) -> Shape:
    a, b = terms
    return Shape(a.stride + (-b.stride if inst.op == "sub" else b.stride), min(a.zeros, b.zeros))


def _multiply(_: Instruction, terms: list[_Term]) -> Shape:
    a, b = terms if terms[0].constant is None else terms[::-1]
    if b.constant is None and (a.stride or b.stride):
        return VARYING
    return Shape(a.stride * (b.constant or 0), a.zeros + b.zeros)


def _shift_left(inst: Instruction, terms: list[_Term]) -> Shape:
    a, amount = terms
    if amount.constant is None or not 0 <= amount.constant < inst.type.bits:
        return VARYING if a.stride or amount.stride else Shape(0, a.zeros)
    return Shape(a.stride << amount.constant, a.zeros + amount.constant)


def _shift_right(inst: Instruction, terms: list[_Term]) -> Shape:
    a, count = terms[0], terms[1].constant
    if count is None or not 0 < count < inst.type.bits:
        return VARYING
    zeros = max(min(a.zeros, inst.type.bits) - count, 0)
    if trailing_zeros(a.stride) >= count and a.seldom_wraps:
        return Shape(a.stride >> count, zeros, speculative=a.lane_bits is None)
    return Shape(0, zeros, speculative=a.lane_bits is None) if a.span >> count == 0 else VARYING


def _extend(inst: Instruction, terms: list[_Term]) -> Shape:
    (a,) = terms
    if a.stride == 0:
        return Shape(0, a.zeros)
    return Shape(a.stride, a.zeros, a.lane_bits is None) if a.seldom_wraps else VARYING


def _and(inst: Instruction, terms: list[_Term]) -> Shape:
    a, b = terms if terms[0].constant is None else terms[::-1]
    zeros, mask = max(a.zeros, b.zeros), b.constant
    if not a.stride and not b.stride:
        return Shape(0, zeros)
    if mask is None:
        # `index & (size - 1)` is a remainder. The last lane has every lane bit, and tests them all.
        a, b, value = (a, b, inst.operands[1]) if a.stride else (b, a, inst.operands[0])
        is_remainder = not b.stride and a.lane_bits == a.span and _is_one_less(value, a.span)
        return Shape(a.stride, zeros, speculative=True) if is_remainder else VARYING
    if a.zeros >= mask.bit_length() and mask >= 0:
        zeros = 64
    if mask >= 0 and mask >> trailing_zeros(a.stride) == 0:
        return Shape(0, zeros)
    if a.lane_bits is not None and mask & a.lane_bits in (0, a.lane_bits):
        return Shape(a.stride if mask & a.lane_bits else 0, zeros)
    if a.span >> b.zeros == 0:
        return Shape(0, zeros, speculative=True)
    filled = mask | (1 << min(a.zeros, trailing_zeros(a.stride))) - 1
    is_remainder = filled > a.span and filled & (filled + 1) == 0
    return Shape(a.stride, zeros, speculative=True) if is_remainder else VARYING


def _is_one_less(value: Value, bits: int) -> bool:
    """In those bits. LLVM drops the others of the -1, and spells `(1 << n) - 1` with `xor`."""
    if not isinstance(value, Instruction) or value.op not in ("add", "xor"):
        return False
    return isinstance(step := value.operands[1], Int) and step.value & bits == bits


def _set_bits(inst: Instruction, terms: list[_Term]) -> Shape:
    a, b = terms if terms[0].stride else terms[::-1]
    if "disjoint" in inst.flags:
        return _add(inst, terms)
    if inst.op == "xor" and b.constant == -1:
        return Shape(-a.stride)
    touched = -(1 << b.zeros) if b.constant is None else b.constant
    if not b.stride and a.lane_bits is not None and not touched & a.lane_bits:
        return Shape(a.stride, min(a.zeros, b.zeros))
    return VARYING


def _divide(inst: Instruction, terms: list[_Term]) -> Shape:
    """Neighbouring threads mostly share a quotient, as in `index / columns`."""
    a, b = terms
    if not (a.stride or a.speculative or b.speculative or b.stride):
        return UNIFORM
    if b.stride or not a.seldom_wraps or (b.constant is not None and b.constant <= a.span):
        return VARYING
    stride = a.stride if inst.op.endswith("rem") else 0
    # With a quotient that rounds towards zero, a negative multiple would split the lanes.
    sure = inst.op[0] == "u" and b.constant is not None and not a.speculative
    if sure and a.lane_bits is not None and b.zeros >= a.span.bit_length():
        return Shape(stride, min(a.zeros, b.zeros) if stride else 0)
    return Shape(stride, speculative=True)


def _clamp(_: Instruction, terms: list[_Term]) -> Shape:
    """An index clamped to the edge of an array is mostly inside it."""
    moving = [term for term in terms if term.stride]
    if len(moving) != 1 or not moving[0].seldom_wraps:
        return VARYING
    return Shape(moving[0].stride, speculative=True)


def _address(inst: Instruction, terms: list[_Term]) -> Shape:
    strides = {value: term.stride for value, term in zip(inst.operands, terms, strict=True)}
    indices = offset_terms(inst)[1]
    if any(strides[index] and index.type != I64 for index, _ in indices):
        return VARYING
    return Shape(terms[0].stride + sum(strides[index] * scale for index, scale in indices))


def _compare(inst: Instruction, terms: list[_Term]) -> Shape:
    a, b = terms
    if inst.predicate in ("eq", "ne"):
        return UNIFORM if a.stride == b.stride else VARYING
    if a.stride and b.stride:
        return VARYING
    below = inst.predicate[1:] in ("lt", "ge")
    if b.stride:
        a, b, below = b, a, not below
    if a.lane_bits is None:
        return VARYING
    # The lanes agree if the first value on the far side of the bound starts an aligned run.
    edge = b.zeros if below else 0 if b.constant is None else trailing_zeros(b.constant + 1)
    return UNIFORM if edge >= a.span.bit_length() else VARYING


def _select(_: Instruction, terms: list[_Term]) -> Shape:
    condition, a, b = terms
    if condition.stride:
        return VARYING
    if a.stride == b.stride:
        return Shape(a.stride, min(a.zeros, b.zeros))
    # A guarded division is a choice between its speculative result and a rare special case.
    likely = [term for term in (a, b) if term.speculative]
    return Shape(likely[0].stride, speculative=True) if len(likely) == 1 else VARYING


_RULES: Final[dict[str, _Rule]] = {
    **dict.fromkeys(("trunc", "freeze", "addrspacecast"), _same),
    **dict.fromkeys(("ptrtoint", "ptrtoaddr", "inttoptr"), _reinterpret),
    **dict.fromkeys(DIVISIONS, _divide),
    "add": _add,
    "sub": _add,
    "mul": _multiply,
    "shl": _shift_left,
    "lshr": _shift_right,
    "ashr": _shift_right,
    "zext": _extend,
    "sext": _extend,
    "and": _and,
    "or": _set_bits,
    "xor": _set_bits,
    "getelementptr": _address,
    "icmp": _compare,
    "select": _select,
}
