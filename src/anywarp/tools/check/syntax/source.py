"""Source files as clang is shown them, and places in them."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from anywarp.support.cpp_lexer import Token, comments_and_literals, without_comments
from anywarp.support.diagnostics import Location


@dataclass(frozen=True, eq=False)
class SourceFile:
    path: str  # absolute, with links resolved
    data: bytes  # as `sources.encode` gives them

    def position(self, offset: int) -> Location:
        """The line and column of a byte offset. Columns count characters, from 1."""
        line = bisect_right(self._line_starts, offset)
        before = self.data[self._line_starts[line - 1] : offset]
        return Location(self.path, line, len(before.decode(errors="surrogateescape")) + 1)

    def line(self, number: int) -> str:
        start, end = [*self._line_starts[number - 1 : number + 1], len(self.data)][:2]
        return self.data[start:end].decode(errors="surrogateescape").rstrip("\r\n")

    @cached_property
    def code(self) -> bytes:
        """`data` with spaces for its comments. Latin-1 gives each byte one character."""
        return without_comments(self.data.decode("latin-1")).encode("latin-1")

    @cached_property
    def comments(self) -> list[Token]:
        """The file's comments, with offsets in bytes."""
        found = comments_and_literals(self.data.decode("latin-1"))
        return [token for token in found if token.kind == "comment"]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(rb"\r\n?|\n", self.data))]


@dataclass(frozen=True, slots=True)
class SourceSpan:
    """A range of bytes. What comes from a macro has the span of the macro's use."""

    file: SourceFile
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file.data[self.start : self.end].decode(errors="surrogateescape")

    @property
    def location(self) -> Location:
        return self.file.position(self.start)

    def contains(self, other: SourceSpan) -> bool:
        return self.file is other.file and self.start <= other.start and other.end <= self.end

    def gap_to(self, later: SourceSpan) -> SourceSpan:
        """What lies between the two, which is nothing if they overlap or are in two files."""
        return SourceSpan(
            self.file, self.end, max(self.end, later.start * (self.file is later.file))
        )

    def find(self, pattern: str) -> SourceSpan | None:
        """The first match in the span outside comments, or its last group if it has any."""
        found = re.compile(pattern.encode()).search(self.file.code, self.start, self.end)
        return SourceSpan(self.file, *found.span(found.lastindex or 0)) if found else None
