"""The text of the source files that a profile names."""

from __future__ import annotations

import os
from functools import cache

from anywarp.profile.images import Line


@cache
def source_lines(file: str) -> list[str]:
    """Empty if the file is gone. `#line` can name anything, so only plain files are read."""
    if not os.path.isfile(file):
        return []
    try:
        with open(file, encoding="utf-8-sig", errors="replace") as source:
            return [text.rstrip("\n") for text in source]
    except OSError:
        return []


def source_text(line: Line) -> str:
    texts = source_lines(line.file)
    return texts[line.number - 1] if 0 < line.number <= len(texts) else ""
