"""Apply operators to terms, and record what they reveal about warps."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Final

from anywarp.tools.check.flow import terms
from anywarp.tools.check.flow.events import (
    AXES,
    CallContext,
    Collective,
    E,
    Election,
    Grouping,
    MaskUse,
    Narrowing,
    Role,
    Shift,
    Trace,
)
from anywarp.tools.check.flow.sampling import Sampler
from anywarp.tools.check.flow.terms import ALWAYS_32, ALWAYS_64, WARP, Buffer, ByWidth, Input, Term
from anywarp.tools.check.syntax.model import INT, OTHER, Binary, Expr, ExprType, VarDecl
from anywarp.tools.check.syntax.source import SourceSpan

SIZES: Final = (ALWAYS_32, ALWAYS_64, WARP)
_UNSIGNED: Final = ExprType("integer", 32)
_MIRRORED: Final = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_SPLITS: Final = (Role.LANE, Role.WARP)


class Recorder:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.function = trace.function
        self.guards: tuple[Term, ...] = ()
        self.barriers = 0
        self._builtins: dict[tuple[str, str], Term] = {}

    @property
    def context(self) -> CallContext:
        return CallContext(self.function, self.guards, len(self.trace.events), self.barriers)

    def record(self, event: E) -> E:
        self.trace.events.append(event)
        return event

    def builtin(self, name: str, axis: str) -> Term:
        if (name, axis) not in self._builtins:
            self._builtins[name, axis] = self._builtin(name, AXES.get(axis, 0))
        return self._builtins[name, axis]

    def linear_thread(self) -> Term:
        return Term("thread", type=_UNSIGNED, marks=frozenset({Input.THREAD}))

    def binary(
        self, operator: str, left: Term, right: Term, span: SourceSpan, written: Expr | None = None
    ) -> Term:
        """Apply a binary operator and record its events. `written` is its syntax, if it has any."""
        if operator in {"+", "-"} and isinstance(left.detail, Buffer):
            return terms.pointer(left.detail, self.binary(operator, left.operands[0], right, span))
        type_ = written.type if written else OTHER
        if type_ is OTHER and operator not in terms.COMPARISONS:
            type_ = _common_type(left, left if operator in {"<<", ">>"} else right)
        result = terms.apply(operator, (left, right), type_)
        syntax = written if isinstance(written, Binary) else None
        if operator in {"<<", ">>"} and (right.marks or not right.constant):
            bits = type_.bits if type_.kind == "integer" else 0
            shift = self.record(Shift(span, self.context, bits, left, right, syntax))
            result = result.with_marks(shift)
        for mask, other in ((left, right), (right, left)):
            if mask.mask and not (operator in {"<<", ">>"} and mask is right):
                self.record(MaskUse(span, self.context, operator, mask, other, syntax))
                one_vote = operator == "&" and other.constant == (1, 1)
                return replace(result, mask=None) if one_vote else result
        if operator in {"*", "&", "==", "!=", *_MIRRORED} and _size(left) and not _size(right):
            operator, left, right = _MIRRORED.get(operator, operator), right, left
        elif operator in {"&", "==", "!="} and left.constant and not right.constant:
            left, right = right, left
        for votes, total in ((left, right), (right, left)):
            counted = isinstance(terms.unconverted(votes).detail, MaskUse)
            if counted and operator in {"==", "!=", "-"} and (size := _size(total)):
                self.record(Grouping(span, self.context, Role.COUNT, size, votes, total, syntax))
        if operator in terms.COMPARISONS:
            return result.with_marks(*self._tests(operator, left, right, span, syntax))
        if operator == "+":
            return self._sum(result, left, right, span)
        return self._division(operator, result, left, right, span, syntax)

    def convert(
        self,
        value: Term,
        type_: ExprType,
        span: SourceSpan,
        holder: VarDecl | None = None,
        written: Expr | None = None,
    ) -> Term:
        if type_.kind not in {"integer", "bool"} or type_.reference:
            return value
        result = value
        if value.type != type_:
            result = terms.apply("convert", (value,), type_)
        if value.mask and 0 < type_.bits <= 32:
            narrowing = self.record(Narrowing(span, self.context, value, holder, written))
            return replace(result, mask=narrowing) if isinstance(value.mask, Collective) else result
        if holder and (result.constant or result.marked(Shift)):
            result = terms.apply("convert", (result,), type_)
            self.trace.holders[result] = holder
        return result

    def _builtin(self, name: str, axis: int) -> Term:
        launch = self.trace.launch
        if name == "blockIdx":
            return Term("block", type=_UNSIGNED, marks=frozenset({Input.BLOCK}))
        if name == "gridDim":
            self.trace.uses_grid_size = True
            return Term("unknown", type=_UNSIGNED, marks=frozenset({Input.GRID_SIZE}))
        given = launch.block[axis] if launch else terms.UNKNOWN
        if name == "blockDim":
            marks = frozenset({Input.BLOCK_SIZE})
            return Term("block size", (), _UNSIGNED, marks, given.constant, detail=axis)
        index = Term("thread", type=_UNSIGNED, marks=frozenset({Input.THREAD}), detail=axis)
        # Rows as long as a warp do for a kernel what `% 32` and `/ 32` would.
        if launch and axis < 2 and (size := _size(launch.block[0])):
            rows = any(extent.constant != (1, 1) for extent in launch.block[1:])
            if size == WARP or (rows and size == ALWAYS_32):
                row = launch.block[0]
                grouping = Grouping(
                    launch.block_span, self.context, _SPLITS[axis], size, index, row
                )
                return index.with_marks(self.record(grouping))
        return index

    def _division(
        self,
        operator: str,
        result: Term,
        left: Term,
        right: Term,
        span: SourceSpan,
        written: Binary | None,
    ) -> Term:
        if not (size := _size(right, operator)):
            return result
        threaded = Input.THREAD in left.marks and not left.marked(Collective)
        if operator in {"*", "<<"}:
            role = Role.SCALE
        elif operator in {"/", ">>"}:
            role = Role.WARP if threaded else Role.COUNT
        elif operator in {"%", "&"} and threaded:
            role = Role.LANE
        else:
            return result
        if role in _SPLITS:
            if self._is_within_warp(left, size):  # such as which half a lane is in
                return replace(result, marks=result.marks - {*_groupings(left, *_SPLITS)})
            result = replace(result, marks=result.marks - {*left.marked(Grouping)})
        grouping = Grouping(span, self.context, role, size, left, right, written)
        if role == Role.LANE and size != WARP and _groupings(left, Role.LANE):
            result = result.with_marks(*_groupings(left, Role.LANE))
        return result.with_marks(self.record(grouping))

    def _is_within_warp(self, index: Term, size: ByWidth) -> bool:
        lanes = _groupings(index, Role.LANE)
        if size == WARP or not lanes or not all(lane.follows for lane in lanes):
            return False
        column = Sampler(self.trace.launch, 64).column(index, {})
        return not _groupings(index, Role.WARP) and all(v is not None and v < 64 for v in column)

    def _sum(self, result: Term, left: Term, right: Term, span: SourceSpan) -> Term:
        if {g.role for g in result.marked(Grouping)} >= set(_SPLITS) and self._is_thread(result):
            return replace(result, marks=result.marks - {*result.marked(Grouping)})
        for base, lane in ((left, right), (right, left)):
            if _groupings(lane, Role.LANE) and terms.unconverted(lane).operator != "counter":
                scaled = terms.unconverted(base)
                for step in _groupings(base, Role.SCALE, Role.STRIDE):
                    if scaled.operator in {"*", "<<", "counter"} and step.size != ALWAYS_64:
                        stride = replace(step, role=Role.STRIDE, subject=lane, context=self.context)
                        result = result.with_marks(self.record(stride))
        return result

    def _is_thread(self, term: Term) -> bool:
        """Whether `term` equals the thread's index at both widths, as `warp * 32 + lane` may."""
        samplers = [Sampler(self.trace.launch, width) for width in terms.WIDTHS]
        return all(sampler.column(term, {}) == sampler.threads for sampler in samplers)

    def _tests(
        self, operator: str, left: Term, right: Term, span: SourceSpan, written: Binary | None
    ) -> Iterable[object]:
        if Input.THREAD not in left.marks - right.marks or left.marked(Collective):
            return
        lanes, warps = _groupings(left, Role.LANE), _groupings(left, Role.WARP)
        if operator == ">=" and not warps:  # as in a scan
            yield from map(Election, lanes)
        if operator in {"==", "!="} and right.constant and not warps:
            yield from map(Election, lanes)
            if size := _size(right, "&"):
                role = Role.LAST_LANE
                yield self.record(Grouping(span, self.context, role, size, left, right, written))
        elif not (lanes or warps) and (
            size := _size(right, "&" if operator in {"<=", ">"} else "<")
        ):
            role = Role.FIRST_WARP
            yield self.record(Grouping(span, self.context, role, size, left, right, written))


def conjunction(conditions: Iterable[Term]) -> Term:
    return reduce(lambda a, b: terms.apply("&&", (a, b)), conditions, terms.number(1))


def _size(term: Term, operator: str = "/") -> ByWidth | None:
    """The group size that a right operand implies, if a warp's: 32 for `/ 32`, `& 31` or `>> 5`."""
    if not term.constant or Input.BLOCK_SIZE in term.marks:
        return None
    narrow, wide = term.constant
    if operator == "&":
        narrow, wide = narrow + 1, wide + 1
    elif operator in {"<<", ">>"}:
        narrow, wide = 1 << narrow % 64, 1 << wide % 64
    return (narrow, wide) if (narrow, wide) in SIZES else None


def _groupings(term: Term, *roles: Role) -> list[Grouping]:
    return [grouping for grouping in term.marked(Grouping) if grouping.role in roles]


def _common_type(left: Term, right: Term) -> ExprType:
    if left.type.kind != "integer" or right.type.kind != "integer":
        return OTHER
    return max(left.type, right.type, INT, key=lambda t: (t.bits or 48, not t.signed))
