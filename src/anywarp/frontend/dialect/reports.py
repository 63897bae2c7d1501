"""The input and the output of a repair: one of clang's errors, and edits to the source."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final, Protocol

from anywarp.frontend.source_rewriting import offset_of
from anywarp.support.cpp_lexer import code_only

#: The one warning that is read too. It marks a host and a device function with one signature.
REDECLARATION_WARNING: Final = "nvcc-compat"

_LINE: Final = re.compile(r"(?m)^(\S.*?):(\d+):(\d+): (?:fatal )?(error|warning|note): (.*)")


class Files(Protocol):
    """The sources as clang sees them."""

    def read(self, name: str) -> str: ...

    def replace(self, name: str, text: str) -> None: ...


@dataclass(frozen=True, slots=True)
class ClangError:
    """An error, or one of its notes."""

    file: str
    line: int
    column: int
    message: str
    notes: list[ClangError] = field(default_factory=list)
    expansions: list[ClangError] = field(
        default_factory=list
    )  # the places in macros, outermost first

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    file: str
    start: int
    end: int
    text: str  # with as many lines as it replaces
    warning: str = field(default="", compare=False)  # for the user


@dataclass(frozen=True, slots=True)
class ErrorPlace:
    file: str
    text: str  # of the whole file
    offset: int

    @property
    def code(self) -> str:
        """`text` with its comments and literals blanked, for patterns to search."""
        return code_only(self.text)

    def insert(self, text: str, offset: int | None = None) -> Edit:
        start = self.offset if offset is None else offset
        return Edit(self.file, start, start, text)


@dataclass(slots=True)
class RepairContext:
    files: Files
    system_dirs: Sequence[str]
    for_device: bool
    merges_spaces: bool  # as nvcc does, where clang's own dialect has overloads

    def places(self, report: ClangError) -> Iterator[ErrorPlace]:
        """Where the text may be spelled: at the place reported, or in a macro used there."""
        for spot in report, *report.expansions:
            text = self.files.read(spot.file)
            if text and (offset := offset_of(text, spot.line, spot.column)) is not None:
                yield ErrorPlace(os.path.abspath(spot.file), text, offset)

    def find(self, report: ClangError, pattern: str = "") -> ErrorPlace | None:
        """The first of those places where the text starts with `pattern`."""
        matches = re.compile(pattern).match
        return next((p for p in self.places(report) if matches(p.code, p.offset)), None)

    def is_users(self, report: ClangError) -> bool:
        return not report.file.startswith(tuple(f"{folder}/" for folder in self.system_dirs))


def read_reports(messages: str) -> list[ClangError]:
    """The errors in clang's output, and the warnings of redeclaration."""
    reports: list[ClangError] = []
    headline = last = ClangError("", 0, 0, "")
    for file, line, column, severity, message in _LINE.findall(messages):
        report = ClangError(file, int(line), int(column), message)
        if severity != "note":
            headline = last = report
            if severity == "error" or f"-W{REDECLARATION_WARNING}]" in message:
                reports.append(report)
        elif message.startswith("expanded from"):
            last.expansions.append(report)
        else:
            headline.notes.append(last := report)
    return reports
