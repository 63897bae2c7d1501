"""Read the user's files, find what they include, and write them back as they were encoded."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from anywarp.diagnostics import AnywarpError
from anywarp.driver.respell import decode

_INCLUDE: Final = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)')
_MARKED: Final = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
# No rule can fire on code that has none of these.
WARP_WORDS: Final = re.compile(
    r"[wW]arpSize|WARP_SI?ZE?|warp_size|__(?:shfl|ballot|any|all|uni|match|reduce|activemask|syncwarp)"
    r"|shfl\.|vote\.|match\.|redux\.|activemask|%lane|bar\.warp|\bvolatile\b"
)


def read_text(path: str) -> str:
    try:
        if not os.path.isfile(path) and os.path.exists(path):
            raise AnywarpError("it is not a regular file")
        return decode(Path(path).read_bytes(), os.path.basename(path))
    except OSError as error:
        raise AnywarpError(f"cannot read it: {error.strerror}") from error


def encode_like(original: bytes, text: str) -> bytes:
    mark, encoding = next(
        (pair for pair in _MARKED if original.startswith(pair[0])), (b"", "utf-8")
    )
    try:
        original.decode(encoding)
    except UnicodeDecodeError:
        return text.encode("latin-1")
    return mark + text.encode(encoding)


def read_with_includes(
    paths: Iterable[str],
    folders: Sequence[str],
    replaced: Mapping[str, str] | None = None,
    missing: Callable[[str, str], str | None] = lambda name, includer: None,
) -> dict[str, str]:
    """The text of `paths`, and of each header that they may include from `folders` or beside them.

    This reads no conditions, so it is quick and errs towards too many. `missing` may give the
    path of a header that is in neither place.
    """
    texts: dict[str, str] = {}
    pending = [os.path.realpath(path) for path in paths]
    while pending:
        if (path := pending.pop()) in texts:
            continue
        with suppress(AnywarpError):  # clang reports it, if the header is really included
            texts[path] = (replaced or {}).get(path) or read_text(path)
            for quote, name in _INCLUDE.findall(texts[path]):
                searched = [os.path.dirname(path)] * (quote == '"') + [*folders]
                candidates = (os.path.join(folder, name) for folder in searched)
                if found := next(filter(os.path.isfile, candidates), None) or missing(name, path):
                    pending.append(os.path.realpath(found))
    return texts
