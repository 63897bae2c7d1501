"""The text of users' source files, without a guess at their encoding.

A byte order mark is honoured, and any other file is read as UTF-8. A byte that is not UTF-8 becomes
a surrogate escape, so the compiler gets that very byte back.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Final

import webencodings

LINE_END: Final = re.compile(r"\r\n?|\n")
_LOSSLESS: Final = "surrogateescape"


def decode(data: bytes) -> str:
    """The text of a whole file. Only broken UTF-16 raises `UnicodeError`."""
    return _decode(data)[0]


def encode(text: str) -> bytes:
    """The bytes that clang is shown, in which it counts its columns and offsets."""
    return text.encode(errors=_LOSSLESS)


def encode_like(original: bytes, text: str) -> bytes:
    """`text` as a file with the byte order mark and the encoding of `original`."""
    old_text, encoding = _decode(original)
    old, new = (webencodings.encode(each, encoding, _LOSSLESS) for each in (old_text, text))
    return original[: len(original) - len(old)] + bytes(new)


def characters_in(text: str, size: int) -> int:
    """How many characters of `text` fill the first `size` of the bytes that clang is shown."""
    return len(encode(text[:size])[:size].decode(errors=_LOSSLESS))


def text_or_nothing(path: str) -> str:
    """Empty if there is no such text. `#line` can name anything, so only plain files are read."""
    with suppress(OSError, UnicodeError):
        if os.path.isfile(path):
            return decode(Path(path).read_bytes())
    return ""


def lines_of(path: str) -> list[str]:
    """Without their ends, and split where the compiler counts a line."""
    lines = LINE_END.split(text_or_nothing(path))
    return lines if lines[-1] else lines[:-1]


def line_of(path: str, number: int) -> str:
    return "".join(lines_of(path)[number - 1 : number])


def legible(text: str) -> str:
    """For quoting: U+FFFD stands for each byte that is not UTF-8, so columns stay."""
    return re.sub("[\udc80-\udcff]", "\ufffd", text)


def _decode(data: bytes) -> tuple[str, webencodings.Encoding]:
    text, encoding = webencodings.decode(data, webencodings.UTF8, _LOSSLESS)
    return text, encoding
