"""Show clang a clean copy of any file that it cannot read as it stands.

The copies are laid over the originals in clang's virtual file system, so messages, `__FILE__` and
relative includes keep the user's names. Lines stay where they were, and columns too but for those
that follow a doubled `%` or a repair.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Final, Protocol

from anywarp.support import sources
from anywarp.support.cpp_lexer import code_only, replace_spans
from anywarp.support.diagnostics import AnywarpError

# nvcc takes `kernel << <grid, block >> > (...)`, which is how Visual Studio formats a launch.
_LAUNCH: Final = re.compile(
    r"""
      \boperator\s*<<  # `operator<< <T>` is no launch
    | (?P<open><[ \t]*<[ \t]*<) [^;]*? (?P<close>>[ \t]*>[ \t]*>) (?=[\s\\]*\()
    """,
    re.VERBOSE,
)
_SPACED_BRACKETS: Final = re.compile(r"<[ \t]+<|>[ \t]+>")

# nvcc takes `%laneid` in an `asm` that has operands, where clang wants `%%laneid`.
_TEMPLATE_WITH_OPERANDS: Final = re.compile(
    r"\b(?:asm|__asm|__asm__)\b[\w\s\\]*\((?:\([^()%]*\)|[^():;%])*+:"
)
_LONE_PERCENT: Final = re.compile(r"%%|%(?=_|[A-Za-z](?![\d\[]))")  # `%k0` is an operand on x86


class Overlay:
    """The clean copies for one run of clang, kept in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copies: dict[str, Path] = {}

    def cover(self, name: str) -> bool:
        """Lay a clean copy over the file, and say whether that changes what clang will see."""
        path = os.path.abspath(name)
        if not os.path.isfile(path):
            return False
        original = self._copies.get(path, Path(path)).read_bytes()
        text = respell(decode(original, name))
        clean = sources.encode(_double_percents(text))
        if clean == original:
            return False
        self._write(name, clean)
        return True

    def read(self, name: str) -> str:
        """The file as clang sees it. Empty if there is none, as for a name from `#line`."""
        return sources.text_or_nothing(str(self._copies.get(os.path.abspath(name), name)))

    def replace(self, name: str, text: str) -> None:
        """Make clang see `text` in place of the file."""
        self._write(name, sources.encode(text))

    def _write(self, name: str, content: bytes) -> None:
        self._folder.mkdir(exist_ok=True)
        unused = self._folder / str(len(self._copies))
        self._copies.setdefault(os.path.abspath(name), unused).write_bytes(content)

    def flags(self) -> list[str]:
        if not self._copies:
            return []
        roots = [
            {"type": "file", "name": path, "external-contents": str(copy)}
            for path, copy in self._copies.items()
        ]
        overlay = {"version": 0, "use-external-names": False, "roots": roots}
        description = self._folder / "overlay.json"
        description.write_bytes(os.fsencode(json.dumps(overlay, ensure_ascii=False)))
        return ["-ivfsoverlay", str(description)]


class Editor(Protocol):
    """A caller's own edits to the sources: before clang's first run, and after each failure."""

    def prepare(self, overlay: Overlay) -> None: ...

    def mend(self, messages: str, overlay: Overlay, *, last_resort: bool) -> bool:
        """Edit what clang's `messages` are about, and say whether it should try again."""


def offset_of(text: str, line: int, column: int) -> int | None:
    """The index in `text` of a place that clang names. Its columns count bytes."""
    starts = [0, *(end.end() for end in sources.LINE_END.finditer(text))]
    if line > len(starts):
        return None
    start = starts[line - 1]
    return start + sources.characters_in(text[start : start + column], column - 1)


def respell(text: str) -> str:
    """Turn `<< <` and `>> >` in launches into `<<<` and `>>>`. No other character moves."""
    if not _SPACED_BRACKETS.search(text):
        return text
    edits = []
    for launch in _LAUNCH.finditer(code_only(text)):
        if launch["open"]:
            edits.append((*launch.span("open"), "<<<".ljust(len(launch["open"]))))
            edits.append((*launch.span("close"), ">>>".rjust(len(launch["close"]))))
    return replace_spans(text, edits)


def decode(data: bytes, name: str) -> str:
    """The text of the source file `name`, or an error if it holds none."""
    advice = "if it is text, save it as UTF-8"
    try:
        text = sources.decode(data)
    except UnicodeError as error:
        raise AnywarpError(f"'{name}' is not valid UTF-16", help=advice) from error
    if "\0" in text:
        raise AnywarpError(f"'{name}' is a binary file, not source code", help=advice)
    return text


def _double_percents(text: str) -> str:
    if "asm" not in text:
        return text
    spans = (template.span() for template in _TEMPLATE_WITH_OPERANDS.finditer(code_only(text)))
    return replace_spans(text, ((a, b, _LONE_PERCENT.sub("%%", text[a:b])) for a, b in spans))
