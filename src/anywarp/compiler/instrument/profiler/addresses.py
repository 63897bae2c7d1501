"""An address as a root, scaled indices and a constant, and the alignment that follows from them.

Only counts depend on this, so it takes indices not to wrap, as a GPU's compiler mostly can.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.operations import SHARED_WINDOW, operation
from anywarp.compiler.ir.values import Function, Instruction, Int, Value, Variable, is_undefined

WIDEST_ACCESS: Final = 16

_TRANSPARENT: Final = ("addrspacecast", "sext", "zext", "freeze")


@dataclass(frozen=True, slots=True)
class Base:
    """Addresses with one base lie a known distance apart."""

    root: Value
    terms: frozenset[tuple[Value, int]]


def split_address(pointer: Value) -> tuple[Base, int]:
    terms: Counter[Value] = Counter()
    offset = 0
    while isinstance(pointer, Instruction) and pointer.op in ("getelementptr", "addrspacecast"):
        if pointer.op == "getelementptr":
            constant, indices = offset_terms(pointer)
            offset += constant + sum(_expand(index, scale, terms) for index, scale in indices)
        pointer = pointer.operands[0]
    return Base(pointer, frozenset(term for term in terms.items() if term[1])), offset


def alignment_of(number: int) -> int:
    return min(number & -number or WIDEST_ACCESS, WIDEST_ACCESS)


class Alignments:
    """The power of two, up to the widest access, that surely divides each integer and pointer."""

    def __init__(self, function: Function, places: Mapping[Variable, int]) -> None:
        """`places` are the addresses of the shared variables that have a size."""
        self._places = places
        self._known: dict[Value, int] = dict.fromkeys(function.instructions(), WIDEST_ACCESS)
        changed = True
        while changed:
            changed = False
            for inst in function.instructions():
                if (found := self._derive(inst)) < self._known[inst]:
                    self._known[inst], changed = found, True

    def of_base(self, base: Base) -> tuple[int, int]:
        """A modulus, and the remainder that the base leaves by it."""
        terms = [self._of(value) * alignment_of(scale) for value, scale in base.terms]
        if isinstance(base.root, Variable) and base.root in self._places:
            return min([WIDEST_ACCESS, *terms]), self._places[base.root]
        return min([self._of(base.root), *terms]), 0

    def _of(self, value: Value) -> int:
        if isinstance(value, Int):
            return alignment_of(value.value)
        if isinstance(value, Variable):
            return alignment_of(self._places.get(value, 0))
        return WIDEST_ACCESS if is_undefined(value) else self._known.get(value, 1)

    def _derive(self, inst: Instruction) -> int:
        op, known = inst.op, [self._of(operand) for operand in inst.operands]
        if op in (*_TRANSPARENT, "trunc", "add", "sub", "or", "xor", "phi"):
            return min(known)
        if op == "select":
            return min(known[1:])
        if op == "and":
            return max(known)
        if op == "mul":
            return known[0] * known[1]
        if op == "shl":
            amount = inst.operands[1]
            return known[0] << (min(amount.value, 4) if isinstance(amount, Int) else 0)
        if op == "getelementptr":
            constant, terms = offset_terms(inst)
            steps = (self._of(index) * alignment_of(scale) for index, scale in terms)
            return min(known[0], alignment_of(constant), *steps)
        return WIDEST_ACCESS if op == "alloca" or operation(inst) is SHARED_WINDOW else 1


def _expand(value: Value, scale: int, terms: Counter[Value], depth: int = 64) -> int:
    """Add `scale * value` to `terms`, all but the constant that is returned."""
    if isinstance(value, Int):
        return value.signed * scale
    if isinstance(value, Instruction) and depth:
        first, last = (value.operands or [value])[0], (value.operands or [value])[-1]
        if value.op in _TRANSPARENT:
            return _expand(first, scale, terms, depth)
        if value.op in ("add", "sub") or "disjoint" in value.flags:
            sign, rest = (
                -1 if value.op == "sub" else 1,
                depth - 1 if isinstance(last, Int) else depth // 2,
            )
            return _expand(first, scale, terms, rest) + _expand(last, sign * scale, terms, rest)
        if value.op in ("mul", "shl") and isinstance(last, Int):
            factor = last.signed if value.op == "mul" else 1 << last.value % 64
            return _expand(first, scale * factor, terms, depth - 1)
    terms[value] += scale
    return 0
