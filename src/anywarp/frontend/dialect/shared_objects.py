"""Accept a `__shared__` variable whose type has a constructor or a destructor, as nvcc does.

nvcc runs neither. clang refuses the variable, unless it is a member of a union that runs neither.
So the declaration moves into one, and its name becomes a constant reference, which a lambda uses
as it would the variable: without a copy.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from anywarp.frontend.dialect.reports import ClangError, Edit, RepairContext
from anywarp.support.cpp_lexer import without_comments

_REFUSAL: Final = "initialization is not supported for __shared__ variables"
_WARNING: Final = "the constructor and destructor of a __shared__ variable are not run"
_DECLARATOR: Final = r"(\w+)\s*(?:\[[^;]*?\]\s*)*"
_DECLARATORS: Final = re.compile(rf"{_DECLARATOR}(?:,[\s*]*{_DECLARATOR})*;")
# From the start of the statement or of the line that says `__shared__`, to the first name.
_SPECIFIERS: Final = re.compile(
    r"(?:^|(?<=[;{}]))[^;{}#\n]*\b__shared__\b(?:(?!__shared__)[^;{}])*\Z",
    re.MULTILINE,
)
_STORAGE: Final = re.compile(r"\b(?:__shared__|__device__|static)\b")
# nvcc's name for its own warning, in the pragma that silences it.
_SILENCED: Final = re.compile(r"diag_suppress\W+(?:static_var_with_dynamic_init|20054)")


def leave_unconstructed(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Wrap the variable in a union, unless it has an initialiser or comes from a macro."""
    if not (report.message.startswith(_REFUSAL) and (place := context.find(report))):
        return
    text, first_name = without_comments(place.text), place.offset
    statement = max(place.code.rfind(end, 0, first_name) for end in ";{}") + 1
    specifiers = _SPECIFIERS.search(text, statement, first_name)
    declarators = _DECLARATORS.match(text, first_name)
    if not specifiers or not declarators or specifiers[0].rstrip().endswith(","):
        return
    names = re.findall(_DECLARATOR, declarators[0])
    union, variable = f"__union_of_{names[0]}", f"__shared_{names[0]}"
    members = _STORAGE.sub("", specifiers[0]) + declarators[0]
    declaration = (
        f"union {union} {{ struct {{ {members} }} objects; "
        f"__device__ {union}() {{}} __device__ ~{union}() {{}} }}; __shared__ {union} {variable};"
    )
    references = "".join(
        f" __attribute__((unused)) static constexpr auto& {name} = {variable}.objects.{name};"
        for name in names
    )
    said = "" if _SILENCED.search(text) else f"{report}: warning: {_WARNING}\n"
    yield Edit(place.file, specifiers.start(), declarators.end(), declaration + references, said)
