"""When is a fix safe? Only if the text itself shows that no result changes at 32 lanes.

The flow analysis sees one configuration, and only some of a template's instances and of a
function's callers. So nothing here asks it.
"""

from __future__ import annotations

import re
from typing import Final

from anywarp.tools.check.flow.events import Collective, Operand
from anywarp.tools.check.syntax import model
from anywarp.tools.check.syntax.source import SourceSpan

_FIXED_WORDS: Final = {
    *("unsigned", "int", "uint32_t", "static_cast"),
    *("UINT_MAX", "UINT32_MAX", "std", "numeric_limits", "max"),
}
_UNSIGNED_TYPE: Final = re.compile(r"auto|unsigned\b.*|(?:std::)?uint\d+_t")


def is_literal_mask(event: Collective, members: Operand) -> bool:
    """Whether the mask depends on no name, and no macro gives its text to anything else."""
    text, name = members.span.text, re.escape(event.name)
    if "\n" in text or not _FIXED_WORDS.issuperset(re.findall(r"\b[^\W\d]\w*", text)):
        return False
    if not event.span.contains(members.span):
        return False
    before = SourceSpan(event.span.file, event.span.start, members.span.start).text
    if event.ptx:  # in the instruction itself, since others may share an operand of the `asm`
        return bool(re.search(rf"{name}[^;:(]*\Z", before))
    return _is_spelled_out(event.written) and bool(re.fullmatch(rf"(?:::)?{name}[\s(]+", before))


def counts_32_bits(call: model.Expr | None) -> bool:
    """Whether a 64-bit form of this bit-counting call would see only more zeros, at 32 lanes."""
    if not (isinstance(call, model.CallExpression) and _is_spelled_out(call)):
        return False
    return _fits(call.arguments[0])


def _is_spelled_out(call: model.CallExpression | None) -> bool:
    return call is not None and not call.from_macro


def _fits(expression: model.Expr) -> bool:
    """Whether its value is from 0 to 2**32 - 1 at 32 lanes, before any implicit conversion."""
    match expression := model.without_implicit_casts(expression):
        case model.Number(value=number):
            return 0 <= number < 2**32
        case model.Binary(operator="&", left=left, right=right):
            return _fits(left) or _fits(right)
        case model.Binary(operator="|" | "^", left=left, right=right):
            return _fits(left) and _fits(right)
        case model.Binary(operator=">>", left=left):
            return _fits(left)
        case model.CallExpression(callee=None, name=name) if name.startswith("__"):
            return bool(re.search("ballot|match|activemask|lanemask|read_exec", name))
        case model.DeclRef(variable=variable) if not _is_32_bit(expression):
            spelling = variable.type_span.text if variable.type_span else ""
            is_settled = variable.role == "variable" and not variable.may_change
            value = variable.initializer
            return bool(
                is_settled and _UNSIGNED_TYPE.fullmatch(spelling) and value and _fits(value)
            )
    return _is_32_bit(expression)


def _is_32_bit(expression: model.Expr) -> bool:
    """Whether its type is an unsigned one of at most 32 bits, at 32 lanes."""
    match expression := model.without_implicit_casts(expression):
        case model.Unary(operator="~" | "-", operand=operand):
            return _is_32_bit(operand) and not expression.type.signed
        case model.Binary() if expression.type.bits != 32:  # the other operand may be wider
            return False
    type = expression.type
    return type.kind == "integer" and type.bits <= 32 and not type.signed
