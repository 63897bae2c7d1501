"""Read a source and the user's headers that it may include, without running clang."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from anywarp.frontend.source_rewriting import decode
from anywarp.support.cpp_lexer import includes
from anywarp.support.diagnostics import AnywarpError


def read_text(path: str) -> str:
    try:
        if not os.path.isfile(path) and os.path.exists(path):
            raise AnywarpError("it is not a regular file")
        return decode(Path(path).read_bytes(), os.path.basename(path))
    except OSError as error:
        raise AnywarpError(f"cannot read it: {error.strerror}") from error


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
            for name, is_quoted in includes(texts[path]):
                searched = [os.path.dirname(path)] * is_quoted + [*folders]
                candidates = (os.path.join(folder, name) for folder in searched)
                if found := next(filter(os.path.isfile, candidates), None) or missing(name, path):
                    pending.append(os.path.realpath(found))
    return texts
