"""Symbolic values: what an expression computes, and which facts flow into it."""

from __future__ import annotations

import builtins
import operator as op
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Final, TypeVar

from anywarp.tools.check.syntax.model import (
    INT,
    OTHER,
    Expr,
    ExprType,
    LoopStatement,
    Number,
    VarDecl,
)

T = TypeVar("T")

WIDTHS: Final = (32, 64)
ByWidth = tuple[int, int]  # a value at each of WIDTHS
WARP: Final[ByWidth] = WIDTHS
ALWAYS_32: Final[ByWidth] = (32, 32)
ALWAYS_64: Final[ByWidth] = (64, 64)


class Input(Enum):
    """The marks that say which built-in variables a term is computed from."""

    WIDTH = auto()
    THREAD = auto()
    BLOCK = auto()
    BLOCK_SIZE = auto()
    GRID_SIZE = auto()


@dataclass(frozen=True, eq=False, slots=True)
class Term:
    """An operator of C or one of the leaves below, applied to `operands`."""

    operator: str
    operands: tuple[Term, ...] = ()
    type: ExprType = OTHER
    marks: frozenset[object] = frozenset()  # sources and events; they do not pass through memory
    constant: ByWidth | None = None  # if nothing but the width decides the value
    mask: object = None  # the event that made it, if this is a set of lanes
    detail: object = None

    def marked(self, kind: builtins.type[T]) -> list[T]:
        return [mark for mark in self.marks if isinstance(mark, kind)]

    def with_marks(self, *marks: object) -> Term:
        return replace(self, marks=self.marks.union(marks))

    def walk(self) -> Iterator[Term]:
        seen, stack = {self}, [self]
        while stack:
            yield (term := stack.pop())
            following = term.operands
            if isinstance(term.detail, Counter):
                following += term.detail.recurrence
            stack += (operand for operand in reversed(following) if operand not in seen)
            seen.update(following)


@dataclass(eq=False, slots=True)
class Counter:
    """A variable that a loop changes. Its term has the first value as its operand."""

    variable: VarDecl
    loop: Iterations
    next: Term | None = None

    @property
    def recurrence(self) -> tuple[Term, ...]:
        return tuple(term for term in (self.next, self.loop.condition) if term)


@dataclass(eq=False, slots=True)
class Iterations:
    """One run of a loop."""

    number: int  # an outer loop's is lower
    syntax: LoopStatement
    condition: Term | None = None
    counters: list[Term] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Buffer:
    """An array or an allocation. A pointer's term has one as its detail, and an offset."""

    variable: VarDecl | None
    shared: bool = False
    volatile: bool = False
    size: Term | None = None  # of an array, in elements
    allocated: Term | None = None  # of an allocation, in bytes
    contents: Term | None = None  # of a thread's own array, all its elements in one


UNKNOWN: Final = Term("unknown")
WIDTH: Final = Term("width", type=INT, marks=frozenset({Input.WIDTH}), constant=WARP)


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS: Final[Mapping[str, Callable[..., int]]] = {
    "+": op.add,
    "-": op.sub,
    "*": op.mul,
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b),
    "&": op.and_,
    "|": op.or_,
    "^": op.xor,
    "<<": lambda a, b: a << b if 0 <= b < 64 else 0,
    ">>": lambda a, b: a >> b if 0 <= b < 64 else 0,
    "<": op.lt,
    "<=": op.le,
    ">": op.gt,
    ">=": op.ge,
    "==": op.eq,
    "!=": op.ne,
    "&&": lambda a, b: bool(a and b),
    "||": lambda a, b: bool(a or b),
    "!": op.not_,
    "~": op.invert,
    "negate": op.neg,
    "min": min,
    "max": max,
    "convert": int,
    "select": lambda condition, a, b: a if condition else b,
}
COMPARISONS: Final = frozenset({"<", "<=", ">", ">=", "==", "!="})
_KEEP_A_MASK: Final = frozenset({"&", "|", "^", "~", "<<", "-", "negate", "convert", "select"})


def compute(operator: str, type_: ExprType, width: int, *operands: int | None) -> int | None:
    """Apply a C operator to numbers, wrapping to `type_`. None stands for an unknown value."""
    if None in operands:
        if operator == "select" and operands[0] is not None:
            return operands[1] if operands[0] else operands[2]
        if operator in {"&&", "&", "*"} and 0 in operands:
            return 0
        return 1 if operator == "||" and any(operands) else None
    if operator in {"/", "%"} and operands[1] == 0:
        return None
    value = OPERATORS[operator](*operands)
    if type_.kind != "integer":
        return int(bool(value) if type_.kind == "bool" else value)
    span = 1 << (type_.bits or width)
    return (value + span // 2) % span - span // 2 if type_.signed else value % span


def apply(operator: str, operands: tuple[Term, ...], type_: ExprType = OTHER) -> Term:
    if operator not in OPERATORS or (operator == "+" and len(operands) == 1):
        return unknown(operands, type_)
    narrow, wide = (
        compute(operator, type_, width, *(t.constant and t.constant[n] for t in operands))
        for n, width in enumerate(WIDTHS)
    )
    constant = None if narrow is None or wide is None else (narrow, wide)
    carriers = {"select": operands[1:], "<<": operands[:1]}.get(operator, operands)
    mask = next((term.mask for term in carriers if term.mask), None)
    keeps = operator in _KEEP_A_MASK and type_.kind != "bool"
    return Term(operator, operands, type_, marks_of(operands), constant, mask if keeps else None)


def number(value: int, written: Expr | None = None, type_: ExprType = INT) -> Term:
    return Term("number", type=type_, constant=(value, value), detail=written)


def unknown(inputs: Iterable[Term] = (), type_: ExprType = OTHER) -> Term:
    return Term("unknown", type=type_, marks=marks_of(inputs))


def pointer(buffer: Buffer, offset: Term) -> Term:
    return Term("pointer", (offset,), ExprType("pointer"), offset.marks, detail=buffer)


def record(fields: Mapping[str, Term]) -> Term:
    return Term("record", marks=marks_of(fields.values()), detail=fields)


def fields_of(term: Term) -> Mapping[str, Term]:
    return term.detail if isinstance(term.detail, Mapping) else {}


def select(condition: Term, then: Term, otherwise: Term) -> Term:
    if then is otherwise:
        return then
    if condition.constant and bool(condition.constant[0]) == bool(condition.constant[1]):
        return then if condition.constant[0] else otherwise
    if "record" in {then.operator, otherwise.operator}:
        first, second = fields_of(then), fields_of(otherwise)
        pairs = {n: (first.get(n, UNKNOWN), second.get(n, UNKNOWN)) for n in (*first, *second)}
        return record({name: select(condition, *pair) for name, pair in pairs.items()})
    if isinstance(then.detail, Buffer) and then.detail is otherwise.detail:
        return pointer(then.detail, select(condition, then.operands[0], otherwise.operands[0]))
    return apply("select", (condition, then, otherwise), then.type)


def negation(condition: Term) -> Term:
    return apply("!", (condition,))


def may_be(outcome: bool, condition: Term, width: int) -> bool:
    """Whether `condition` can have this `outcome` at a warp size of `width`."""
    if condition.constant:
        return bool(condition.constant[WIDTHS.index(width)]) == outcome
    if condition.operator == "!":
        return may_be(not outcome, condition.operands[0], width)
    if condition.operator == ("&&" if outcome else "||"):
        return all(may_be(outcome, operand, width) for operand in condition.operands)
    return True


def marks_of(terms: Iterable[Term]) -> frozenset[object]:
    marks: frozenset[object] = frozenset()
    for term in terms:
        if not term.marks <= marks:
            marks = marks | term.marks if marks else term.marks
    return marks


def unconverted(term: Term) -> Term:
    while term.operator == "convert":
        term = term.operands[0]
    return term


def numbers_in(term: Term) -> list[Number]:
    """The literals that `term` is computed from."""
    return [part.detail for part in term.walk() if isinstance(part.detail, Number)]
