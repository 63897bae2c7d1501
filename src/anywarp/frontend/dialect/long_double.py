"""Treat `long double` as `double` in device functions, as nvcc does.

The type has the host's layout in both passes, and clang then refuses to compute with it. So it is
respelled wherever the host cannot tell: not in a member, a kernel's parameter or a `sizeof`, and
not behind a pointer.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from anywarp.frontend.dialect.reports import ClangError, Edit, ErrorPlace, RepairContext
from anywarp.frontend.dialect.syntax import function_around, scopes_around
from anywarp.support.cpp_lexer import directives

REFUSAL: Final = "type support, but target 'nvptx64"

_ALIAS: Final = re.compile(r"'(?:const )?([\w:]+)' \(aka '(?:const )?long double'\)")
# The group is the suffix of a literal, or of a constant such as `M_PIl`.
_SUFFIX: Final = r"(?:\b\d+\.\d*|\.\d+|\b\d+(?=[eE]))(?:[eE][-+]?\d+)?([lL])\b|\bM_[A-Z\d_]+(l)\b"
_KEPT: Final = r"\b(?:sizeof|alignof|alignas)\s*\([^()]*\)"
_LAMBDA: Final = re.compile(r"\[[^][]*\][\w\s]*[({]")


def treat_as_double(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    if REFUSAL not in report.message or "long double" not in report.message:
        return
    names = "|".join([r"long[ \t]+double", *_ALIAS.findall(report.message)])
    in_code = re.compile(
        rf"{_KEPT}|(?<![\w:.>])(?P<type>{names})\b(?!\s*(?:const\s*)?\*)|{_SUFFIX}"
    )
    for spot in filter(context.is_users, [report, *report.notes]):
        if not (place := context.find(spot)):
            continue
        warning = f"{spot}: warning: `long double` is treated as `double` in device code\n"
        spans = [(in_code, *span) for span in _spans(place)]
        macros = (each for each in directives(place.text) if each.name == "define")
        spans += [(re.compile(_SUFFIX), macro.start, macro.end) for macro in macros]
        for pattern, start, end in spans:
            for found in pattern.finditer(place.code, start, end):
                if group := found.lastindex:
                    text = "double" if found.lastgroup == "type" else ""
                    yield Edit(
                        place.file, *found.span(group), text.ljust(len(found[group])), warning
                    )


def _spans(place: ErrorPlace) -> Iterator[tuple[int, int]]:
    """The part of the function or declaration around `place` whose types the host cannot see."""
    text = place.code
    if function := function_around(place.text, place.offset):
        head = function.head
        may_be_hosts = not re.search("__device__|__global__", head)
        may_be_kernel = "__device__" not in head and re.search(r"\bvoid\b", head)
        if not (may_be_hosts and _LAMBDA.search(text, function.open, function.close)):
            yield function.open if may_be_kernel else function.start, function.close
        return
    start = max(text.rfind(end, 0, place.offset) for end in ";{}") + 1
    words = set(re.findall(r"\w+|\(", text[start : place.offset]))
    is_member = any(scope.is_class for scope in scopes_around(place.text, place.offset))
    is_constant = words & {"const", "constexpr"} and ("static" in words or not is_member)
    is_prototype = "__device__" in words and re.compile(r"\w+\s*\(").match(text, place.offset)
    if is_prototype or (is_constant and not words & {"(", "__device__", "__constant__"}):
        yield start, text.find(";", place.offset)
