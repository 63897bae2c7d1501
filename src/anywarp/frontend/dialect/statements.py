"""Accept braces in a launch, and a `#pragma unroll` that nvcc would only warn of."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from anywarp.frontend.dialect.reports import ClangError, Edit, RepairContext
from anywarp.frontend.dialect.syntax import TOKEN

_LAUNCH_TYPES: Final = ("::dim3", "::dim3", "::size_t", "::cudaStream_t")
_HINT: Final = r'\#[ \t]*pragma[ \t]+unroll\b[^\r\n]*|_Pragma\s*\(\s*"unroll\b[^"]*"\s*\)'
_LAST_HINT: Final = re.compile(rf"({_HINT})(?:\s|\\|//[^\n]*|/\*.*?\*/)*\Z", re.DOTALL)


def type_launch_braces(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """`kernel<<<{2, 2}, {8, 8}>>>` becomes `kernel<<<dim3{2, 2}, dim3{8, 8}>>>`."""
    if report.message != "expected expression" or not (place := context.find(report, r"\{")):
        return
    text = place.text
    if (start := text.rfind("<<<", text.rfind(";", 0, place.offset) + 1, place.offset)) < 0:
        return
    depth, position, previous = 0, 0, ","
    for token in TOKEN.finditer(text, start + len("<<<")):
        if not depth and (token[0] == ";" or text.startswith(">>>", token.start())):
            return
        if token[0] == "{" and not depth and previous == "," and position < len(_LAUNCH_TYPES):
            yield place.insert(_LAUNCH_TYPES[position], token.start())
        position += token[0] == "," and not depth
        depth += (token[0] in "([{") - (token[0] in ")]}")
        previous = previous if token["comment"] or token[0] == "\\" else token[0]


def drop_unroll_hint(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """One that no loop follows, that comes twice, or whose count is no positive constant."""
    for place in context.places(report):
        line = place.text.rfind("\n", 0, place.offset) + 1
        hint = re.compile(rf"[ \t]*({_HINT})").match(place.text, line)
        if not (hint and place.offset < hint.end()):
            is_misplaced = "loop to follow '#pragma unroll" in report.message
            hint = _LAST_HINT.search(place.text, 0, place.offset) if is_misplaced else None
        if hint:
            warning = f"{report}: warning: `#pragma unroll` is ignored: {report.message}\n"
            yield Edit(place.file, *hint.span(1), " " * len(hint[1]), warning)
