"""Trace a constant to where it is written, and spell its replacement."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Final

from anywarp.tools.check.flow.events import Collective, Grouping, Operand, Role
from anywarp.tools.check.flow.terms import Input, Term, numbers_in
from anywarp.tools.check.rules.registry import Edit, Remark
from anywarp.tools.check.syntax import model
from anywarp.tools.check.syntax.source import SourceSpan

# nvcc has no name for it, and this is `unsigned` there.
MASK_TYPE: Final = "decltype(__activemask())"
_SUSPECTS: Final = (32, 64, 31, 63, 16, 5, 6)


def origin(*terms: Term) -> list[SourceSpan]:
    """The literal behind `terms` that is likeliest to stand for the warp size, if there is one."""
    numbers = [n for term in terms for n in numbers_in(term) if n.spelling.file.path]
    ranks = {value: rank for rank, value in enumerate(_SUSPECTS)}
    numbers.sort(key=lambda n: (ranks.get(n.value, len(ranks)), -abs(n.value)))
    return [number.spelling for number in numbers[:1]]


def origins(groupings: Iterable[Grouping]) -> list[SourceSpan]:
    return [span for g in groupings if not g.follows for span in origin(g.constant) or [g.span]]


def remarks(groupings: Iterable[Grouping]) -> list[Remark]:
    def remark(grouping: Grouping) -> Remark:
        size = "the warp size" if grouping.follows else grouping.size[0]
        return grouping.span, f"this counts threads by {size}"

    return [remark(grouping) for grouping in groupings]


def right_operand(written: model.Binary | None) -> SourceSpan | None:
    """The span of a binary operator's right operand, or None if a macro wrote the operator."""
    if written is None:
        return None
    between = written.left.span.gap_to(written.right.span).text
    return written.right.span if written.operator in between else None


def follow_the_warp(grouping: Grouping) -> Edit | None:
    """Rewrite `tid & 31`, `tid >> 5` and their kin in terms of warpSize."""
    written = grouping.written
    varies = grouping.subject.marks & {Input.THREAD, Input.BLOCK_SIZE}
    if not (written and (varies or grouping.role == Role.STRIDE)):
        return None
    given = model.without_implicit_casts(written.right)
    if not (right := right_operand(written)):
        if not isinstance(given, model.Number) or written.operator in {"<<", ">>"}:
            return None
        right = given.spelling
    if isinstance(given, model.Number) and given.value not in _SUSPECTS:
        return None
    if written.operator in {"<<", ">>"}:
        left, whole = written.left, written.span
        scaling = "/ warpSize" if written.operator == ">>" else "* warpSize"
        plain = not isinstance(model.without_implicit_casts(left), model.Binary)
        if not (plain or written.left.span.gap_to(right).text.lstrip().startswith(")")):
            return whole, f"({left.span.text}) {scaling}"
        operator = left.span.gap_to(right).find(written.operator)
        rest = operator and SourceSpan(whole.file, operator.start, whole.end)
        return (rest, scaling) if rest else None
    if grouping.constant.constant == grouping.size:
        return right, "warpSize"
    enclosed = written.left.span.gap_to(right).text.rstrip().endswith("(")
    return right, "warpSize - 1" if enclosed or written.operator != "&" else "(warpSize - 1)"


def replace_operand(event: Collective, operand: Operand, text: str) -> Edit | None:
    """An edit that replaces one argument of a collective. None if a macro wrote the call."""
    in_sight = event.span.text.startswith(event.name) and event.span.start < operand.span.start
    if event.ptx:
        in_sight = not re.search(r'asm|"|\(.*,', operand.span.text)
    return (operand.span, text) if in_sight else None


def retype(variable: model.VarDecl | None, spelling: str = MASK_TYPE) -> Edit | None:
    return (variable.type_span, spelling) if variable and variable.type_span else None


def after(span: SourceSpan, text: str) -> Edit:
    return SourceSpan(span.file, span.end, span.end), text
