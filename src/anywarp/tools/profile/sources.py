"""The text of the source files that a profile names."""

from __future__ import annotations

from functools import cache

from anywarp.support import sources
from anywarp.tools.profile.images import Line


@cache
def source_lines(file: str) -> list[str]:
    return [sources.legible(line) for line in sources.lines_of(file)]


def source_text(line: Line) -> str:
    texts = source_lines(line.file)
    return texts[line.number - 1] if 0 < line.number <= len(texts) else ""
