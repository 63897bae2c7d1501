"""Accept execution spaces that differ between a function's declarations, or between the passes.

To nvcc all declarations of a signature are one function, which has the spaces of them all. Each of
its passes checks only the calls in the functions that it compiles.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Final

from anywarp.frontend.dialect.reports import (
    REDECLARATION_WARNING,
    ClangError,
    Edit,
    ErrorPlace,
    RepairContext,
)
from anywarp.frontend.dialect.syntax import function_around, scopes_around, start_of_name
from anywarp.support.cpp_lexer import without_comments

WARNING_FLAGS: Final = (f"-W{REDECLARATION_WARNING}", f"-Wno-error={REDECLARATION_WARNING}")

_HOST, _DEVICE = " __attribute__((host)) ", " __attribute__((device)) "
_BOTH: Final = _DEVICE + _HOST
_CLASH: Final = re.compile(
    r"(?P<new>[_\w ]+) function '.+' cannot overload (?P<old>[_\w ]+) function"
    r"|target-attribute based .*new declaration is (?P<later>\S+) function"
)
_NOT_VIABLE: Final = r"candidate .* not viable: call to {callee} function from {caller} function"
_REFERENCE: Final = r"reference to {callee} function '.+' in {caller} function"
_FROM_HOST: Final = {"callee": "__device__", "caller": "__host__"}
_FROM_DEVICE: Final = {"callee": "__host__", "caller": "__(?:device|global)__"}
_DECLARATOR: Final = r"(?:operator\b|~?\s*\w+\s*(?:<[^;{}()]*>\s*)?\)?\s*\()"
# What has to come before a declaration's specifiers.
_PREAMBLE: Final = re.compile(r'(?:extern\s*"C"\s*|template\s*<\s*>\s*|\[\[.*?\]\]\s*)*')


def merge_redeclaration(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Give two declarations each other's execution spaces. Having none means `__host__`."""
    clash = _CLASH.match(report.message)
    previous = next((n for n in report.notes if n.message.startswith("previous decl")), None)
    if not (clash and previous and context.merges_spaces) or "__global__" in clash[0]:
        return
    if not (context.is_users(report) and context.is_users(previous)):
        return
    if clash["later"]:  # a mark for the host shows only once the device's has been added
        yield from _mark(report if clash["later"] == "__host__" else previous, _DEVICE, context)
    else:
        lacking = previous if clash["new"] == "__host__ __device__" else report
        yield from _mark(lacking, _BOTH, context)


def were_overloads(reports: Sequence[ClangError], context: RepairContext) -> bool:
    """Whether merging has joined overloads: it gave a function two bodies, or the host none."""

    def is_merged(declaration: ClangError) -> bool:
        place = _name(declaration, context)
        return bool(place and place.text.endswith((_DEVICE, _HOST), 0, _start(place)))

    for report in reports:
        is_twice = report.message.startswith(("redefinition of", "class member cannot be redecl"))
        suspects = [report, *report.notes] if is_twice else _wrong_callees(report, **_FROM_HOST)
        if any(map(is_merged, suspects)):
            return True
    return False


def inherit_from_template(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Add the execution spaces that a specialization or an instantiation leaves out.

    clang does not say which those are, so the device comes first and the host on the next run.
    """
    if not any("target attributes do not match" in note.message for note in report.notes):
        return
    if place := _name(report, context):
        start = _start(place)
        yield place.insert(_HOST if place.text.endswith(_DEVICE, 0, start) else _DEVICE, start)


def merge_destructor(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Mark a destructor's definition for both sides: clang ignores its declaration's spaces."""
    name = re.search(r"'~(\w+)", report.message)
    callees = _wrong_callees(report, callee="__host__", caller=".*__(?:device|global)__")
    if not (name and callees and context.for_device and context.merges_spaces):
        return
    for place in filter(None, map(context.find, [report, *callees])):
        for found in re.finditer(rf"(?<=::)\s*(~\s*{name[1]}\s*\(\s*\)[\w\s]*[{{=])", place.code):
            yield place.insert(_BOTH, start_of_name(place.text, found.start(1)))


def allow_call_on_other_side(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Mark a callee `__host__ __device__` if its caller is one that this pass does not compile."""
    for callee in _wrong_callees(report, **(_FROM_HOST if context.for_device else _FROM_DEVICE)):
        if (place := _name(callee, context)) and not _may_be_virtual(place):
            yield from _mark(callee, _BOTH, context)


def emit_only_if_used(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    """Make `inline` a `__host__ __device__` function that calls host code.

    clang then checks it for the device only if a kernel reaches it, as nvcc does.
    """
    pattern = _REFERENCE.format(callee="__host__", caller="__host__ __device__")
    if not (context.for_device and re.match(pattern, report.message)):
        return
    calls = [report, *(note for note in report.notes if note.message.startswith("called by"))]
    place = context.find(calls[-1])
    root = place and function_around(place.text, place.offset)
    if place and root and "__global__" not in root.head:
        preamble = _PREAMBLE.match(without_comments(place.text), root.start)
        yield place.insert("inline ", preamble.end() if preamble else root.start)


def _wrong_callees(report: ClangError, **sides: str) -> list[ClangError]:
    """The functions that an error says cannot be called from the caller's execution space."""
    if re.match(_REFERENCE.format(**sides), report.message):
        return [note for note in report.notes if note.message.endswith("declared here")]
    return [note for note in report.notes if re.match(_NOT_VIABLE.format(**sides), note.message)]


def _start(name: ErrorPlace) -> int:
    return start_of_name(name.text, name.offset)


def _name(declaration: ClangError, context: RepairContext) -> ErrorPlace | None:
    """Where the declared name is spelled: in the innermost macro, whose use looks like one too."""
    is_declarator = re.compile(_DECLARATOR).match
    places = [p for p in context.places(declaration) if is_declarator(p.code, p.offset)]
    return places[-1] if places else None


def _mark(declaration: ClangError, spaces: str, context: RepairContext) -> Iterator[Edit]:
    if place := _name(declaration, context):
        yield place.insert(spaces, _start(place))


def _may_be_virtual(place: ErrorPlace) -> bool:
    """Whether it may be virtual. With other spaces, clang would not take it for an override."""
    classes = [scope for scope in scopes_around(place.text, place.offset) if scope.is_class]
    is_member = classes or _start(place) != place.offset
    has_base = any(re.search(r"(?<!: ): (?!:)", scope.head) for scope in classes[-1:])
    return bool(is_member and (has_base or re.search(r"\bvirtual\b", place.code)))
