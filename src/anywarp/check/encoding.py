"""Write a text back the way its file was encoded."""

from __future__ import annotations

import codecs
from typing import Final

_MARKED: Final = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def encode_like(original: bytes, text: str) -> bytes:
    mark, encoding = next(
        (pair for pair in _MARKED if original.startswith(pair[0])), (b"", "utf-8")
    )
    try:
        original.decode(encoding)
    except UnicodeDecodeError:
        return text.encode("latin-1")
    return mark + text.encode(encoding)
