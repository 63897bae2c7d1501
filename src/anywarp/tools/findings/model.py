"""What a tool has found, and what it could not look at."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from anywarp.support.terminal import printable_name

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True, order=True)
class Place:
    file: str
    line: int
    column: int = 1  # in characters, from 1
    length: int = field(default=0, compare=False)  # within the line
    source: str = field(default="", compare=False)  # the line itself

    def __str__(self) -> str:
        return f"{printable_name(shown_path(self.file))}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class Note:
    place: Place
    message: str


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    place: Place
    message: str
    help: str = ""
    notes: tuple[Note, ...] = ()
    severity: Severity = "warning"
    fix: Literal["safe", "unsafe"] | None = None
    outcome: str = ""  # such as an exit status. A baseline accepts only the same again


@dataclass(frozen=True, slots=True)
class Gap:
    """Something that was not analysed."""

    file: str
    message: str
    place: Place | None = None
    whole: bool = False  # nothing of the file was


@dataclass(frozen=True, slots=True)
class Report:
    findings: tuple[Finding, ...]
    gaps: tuple[Gap, ...] = ()
    rules: Mapping[str, str] = field(default_factory=dict)  # the manual of each, in Markdown


def shown_path(path: str) -> str:
    """Relative to the working folder, if it lies within it."""
    relative = os.path.relpath(path)
    return path if relative.split(os.sep)[0] == os.pardir else relative
