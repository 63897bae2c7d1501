"""Accept braces in a launch, and a `#pragma unroll` that nvcc would only warn of."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from anywarp.frontend.dialect.reports import ClangError, Edit, RepairContext
from anywarp.support.cpp_lexer import tokens, with_depth, without_comments

_LAUNCH_TYPES: Final = ("::dim3", "::dim3", "::size_t", "::cudaStream_t")
_HINT: Final = r'\#[ \t]*pragma[ \t]+unroll\b(?:[^\r\n]*\S)?|_Pragma\s*\(\s*"unroll\b[^"]*"\s*\)'
_LAST_HINT: Final = re.compile(rf"({_HINT})[\s\\]*\Z")


def type_launch_braces(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """`kernel<<<{2, 2}, {8, 8}>>>` becomes `kernel<<<dim3{2, 2}, dim3{8, 8}>>>`."""
    if report.message != "expected expression" or not (place := context.find(report, r"\{")):
        return
    code = place.code
    if (start := code.rfind("<<<", code.rfind(";", 0, place.offset) + 1, place.offset)) < 0:
        return
    position, previous = 0, ","
    for token, depth in with_depth(tokens(place.text, start + len("<<<"))):
        if depth > 0:
            continue
        if token.text == ";" or code.startswith(">>>", token.start):
            return
        if token.text == "{" and previous == "," and position < len(_LAUNCH_TYPES):
            yield place.insert(_LAUNCH_TYPES[position], token.start)
        position += token.text == ","
        previous = token.text


def drop_unroll_hint(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Remove a `#pragma unroll` that is repeated, has no loop, or has an invalid count."""
    for place in context.places(report):
        text = without_comments(place.text)
        line = text.rfind("\n", 0, place.offset) + 1
        hint = re.compile(rf"[ \t]*({_HINT})").match(text, line)
        if not (hint and place.offset < hint.end()):
            is_misplaced = "loop to follow '#pragma unroll" in report.message
            hint = _LAST_HINT.search(text, 0, place.offset) if is_misplaced else None
        if hint:
            warning = f"{report}: warning: `#pragma unroll` is ignored: {report.message}\n"
            yield Edit(place.file, *hint.span(1), " " * len(hint[1]), warning)
