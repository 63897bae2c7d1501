"""Accept templates that lack a keyword, or that have an error and are never instantiated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from anywarp.frontend.dialect.reports import ClangError, Edit, ErrorPlace, RepairContext
from anywarp.frontend.dialect.syntax import function_around, scopes_around
from anywarp.support.cpp_lexer import directives_only

# Without the keyword `<` compares, so clang may notice only that a function is not called.
_LACKS_TEMPLATE: Final = re.compile(
    r"(?:use|missing) 'template' keyword"
    r"|reference to (?:overloaded function could not be resolved|non-static member function must)"
)
_LACKS_TYPENAME: Final = re.compile(r"missing 'typename' prior|.*did you forget 'typename'\?")
_ARGUMENTS: Final = r"<(?:[^;{}()<>]|<[^;{}()<>]*>|\([^;{}()]*\))*>"
_BEFORE_NAME: Final = re.compile(rf"[^;{{}}]*?(?:::|\.|->)\s*(?=\w+\s*{_ARGUMENTS}\s*\()")
_QUALIFIED: Final = rf"(?:::\s*)?\w+\s*(?:{_ARGUMENTS}\s*)?::"
_PARAMETER: Final = re.compile(
    r"\btemplate < (?:(?:class|typename) (?P<type>\w+)|[\w :]+ (?P<value>\w+)) [,=>]"
)
_POSTFIX: Final = re.compile(r"(?:\w|->|\.|::|\([^()]*\)|\[[^][]*\])+\Z")
_NEVER: Final = 'static_assert(false, "");'


def supply_template_keyword(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Insert `template` in `Traits<T>::get<4>(x)`. clang points at its start, or at `get`."""
    if not _LACKS_TEMPLATE.match(report.message):
        return
    for place in reversed(list(context.places(report))):
        is_at_name = place.text.endswith((":", ".", ">"), 0, place.offset)
        if found := _BEFORE_NAME.match(place.code, place.offset - 2 * is_at_name):
            yield place.insert("template ", found.end())
            return


def supply_typename(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    if _LACKS_TYPENAME.match(report.message) and (place := context.find(report, _QUALIFIED)):
        yield place.insert("typename ")


def qualify_base_member(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Put `this->` before a member that clang has found in a dependent base."""
    found = re.match(r"explicit qualification required to use member '(\w+)'", report.message)
    if found and (place := context.find(report, rf"{found[1]}\b")):
        yield place.insert("this->")


def guess_base_member(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Put `this->` before an undeclared name in a template, in case a dependent base has it."""
    found = re.match(r"use of undeclared identifier '(\w+)'", report.message)
    use = context.find(report)
    is_possible = found and use and _is_in_template(use) and _is_in_member(use)
    if found and is_possible and (place := context.find(report, rf"{found[1]}\b")):
        yield place.insert("this->")


def defer_member_access(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Make an object of an incomplete class type-dependent, so it is checked on instantiation."""
    is_incomplete = report.message.startswith("member access into incomplete type")
    if not (is_incomplete and (place := context.find(report, r"->|\."))):
        return
    heads = " ".join(scope.head for scope in scopes_around(place.text, place.offset))
    parameter = _PARAMETER.search(heads)
    operand = _POSTFIX.search(place.code, place.code.rfind("\n", 0, place.offset), place.offset)
    if parameter and operand:
        number = f"sizeof({parameter['type']}*)" if parameter["type"] else f"!{parameter['value']}"
        yield place.insert(f"::__anywarp::dependent<{number}>(", operand.start())
        yield place.insert(")")


def drop_unused_body(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Replace the faulty body of a template by one that fails only if it is instantiated.

    nvcc checks less of an unused template than clang does.
    """
    is_used = any(note.message.startswith("in instantiation of") for note in report.notes)
    if is_used or not (place := context.find(report)) or not _is_in_template(place):
        return
    function = function_around(place.text, place.offset)
    if function and function.open < place.offset:
        start, end = function.open + 1, function.close
        if not place.text.startswith(_NEVER, start):
            yield Edit(place.file, start, end, _NEVER + directives_only(place.text[start:end]))


def _is_in_template(place: ErrorPlace) -> bool:
    scopes = scopes_around(place.text, place.offset)
    return any(re.search(r"\btemplate < (?!>)", scope.head) for scope in scopes)


def _is_in_member(place: ErrorPlace) -> bool:
    scopes = scopes_around(place.text, place.offset)
    return any(scope.is_class or "> : :" in scope.head for scope in scopes)
