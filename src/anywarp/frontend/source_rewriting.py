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
from anywarp.support.diagnostics import AnywarpError

# nvcc takes `kernel << <grid, block >> > (...)`, which is how Visual Studio formats a launch.
_SPACED_LAUNCH: Final = re.compile(
    r"""
      //[^\r\n]* | /\*.*?\*/ | R"(?P<fence>\w*)\(.*?\)(?P=fence)"  # comments and literals stay,
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \boperator\s*<<                                            # as does `operator<< <T>`
    | (?P<open><[ \t]*<[ \t]*<) (?P<shape>[^;]*?) (?P<close>>[ \t]*>[ \t]*>) (?=[\s\\]*\()
    """,
    re.VERBOSE | re.DOTALL,
)

# nvcc takes `%laneid` in an `asm` that has operands, where clang wants `%%laneid`.
_TEMPLATE_WITH_OPERANDS: Final = re.compile(
    r"""\b(?:asm|__asm|__asm__)\b[\w\s\\]*\(
        (?: R"(?P<fence>\w*)\(.*?\)(?P=fence)" | "(?:\\.|[^"\\\n])*" | //[^\n]* | /\*.*?\*/
          | \([^()%]*\) | [^"():;%] )*+ :""",
    re.VERBOSE | re.DOTALL,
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
        clean = sources.encode(_TEMPLATE_WITH_OPERANDS.sub(_double_percents, text))
        if clean == original:
            return False
        self._write(name, clean)
        return True

    def read(self, name: str) -> str:
        """What clang sees. Nothing, if a `#line` made the name up."""
        return sources.text_or_nothing(str(self._copies.get(os.path.abspath(name), name)))

    def replace(self, name: str, text: str) -> None:
        """The inverse of `read`."""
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
    """One who has more to change in what clang sees."""

    def prepare(self, overlay: Overlay) -> None: ...

    def mend(self, messages: str, overlay: Overlay, *, last_resort: bool) -> bool:
        """Says whether clang should try again."""


def offset_of(text: str, line: int, column: int) -> int | None:
    """The index in `text` of a place that clang names. Its columns count bytes."""
    starts = [0, *(end.end() for end in sources.LINE_END.finditer(text))]
    if line > len(starts):
        return None
    start = starts[line - 1]
    return start + sources.characters_in(text[start : start + column], column - 1)


def respell(text: str) -> str:
    """Close up spaced launches. Every other character stays where it is."""
    return _SPACED_LAUNCH.sub(_close_up, text)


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


def _double_percents(template: re.Match[str]) -> str:
    return _LONE_PERCENT.sub("%%", template[0])


def _close_up(found: re.Match[str]) -> str:
    if not found["open"]:
        return found[0]
    return "<<<".ljust(len(found["open"])) + found["shape"] + ">>>".rjust(len(found["close"]))
