"""Accept braces in a launch, and a `#pragma unroll` that nvcc would only warn of."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from anywarp.frontend.dialect.reports import ClangError, Edit, ErrorPlace, RepairContext
from anywarp.support.cpp_lexer import tokens, with_depth, without_comments

_LAUNCH_TYPES: Final = ("::dim3", "::dim3", "::size_t", "::cudaStream_t")
_SHAPE: Final = "::__anywarp_launch_shape"
_HINT: Final = r'\#[ \t]*pragma[ \t]+unroll\b(?:[^\r\n]*\S)?|_Pragma\s*\(\s*"unroll\b[^"]*"\s*\)'
_LAST_HINT: Final = re.compile(rf"({_HINT})[\s\\]*\Z")


def type_launch_braces(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """`kernel<<<{2, 2}, {8, 8}>>>` becomes `kernel<<<dim3{2, 2}, dim3{8, 8}>>>`."""
    if report.message != "expected expression" or not (place := context.find(report, r"\{")):
        return
    if not (span := _launch_at(place)):
        return
    position, previous = 0, ","
    for token, depth in with_depth(tokens(place.text, *span)):
        if depth > 0:
            continue
        if token.text == "{" and previous == "," and position < len(_LAUNCH_TYPES):
            yield place.insert(_LAUNCH_TYPES[position], token.start)
        position += token.text == ","
        previous = token.text


def gather_launch_shape(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """For braces that a macro brings: the launch's arguments become those of a function."""
    if report.message != "expected expression" or not context.find(report, r"\{"):
        return
    launches = [(place, span) for place in context.places(report) if (span := _launch_at(place))]
    if launches and not launches[-1][0].code.startswith("{", launches[-1][0].offset):
        place, (start, end) = launches[-1]
        yield place.insert(f"{_SHAPE}::set(", start)
        rest = (f", {_SHAPE}::last().{part}" for part in ("block", "shared", "stream"))
        yield place.insert(f").grid{''.join(rest)}", end)


def guess_braces_are_a_shape(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """`LAUNCH(kernel, {4}, {64})`: clang does not say where a macro puts its argument."""
    if report.message == "expected expression" and (place := context.find(report, r"\{")):
        statement = place.code[place.code.rfind(";", 0, place.offset) + 1 : place.offset]
        if re.search(r"\w\s*\((?:.*,)?\s*\Z", statement, re.DOTALL):
            yield place.insert(_LAUNCH_TYPES[0])


def _launch_at(place: ErrorPlace) -> tuple[int, int] | None:
    """The span between the `<<<` and the `>>>` around `place`."""
    code = place.code
    if (opening := code.rfind("<<<", code.rfind(";", 0, place.offset) + 1, place.offset)) < 0:
        return None
    for token, depth in with_depth(tokens(place.text, start := opening + len("<<<"))):
        if depth <= 0 and (
            token.text == ";" or re.match(">>>(?!>)", code[token.start : token.end + 3])
        ):
            return (
                (start, token.start) if token.text == ">" and place.offset < token.start else None
            )
    return None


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
