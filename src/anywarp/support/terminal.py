"""Keep the control characters in users' names and source lines from driving the terminal."""

from __future__ import annotations

import io
import re
import sys
from typing import Final, TextIO

# All but tabs and line feeds; the marks that reorder a line; and bytes that are not UTF-8.
# It is slow to compile, and a cached run prints nothing.
_CONTROLS: Final = "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_ESCAPES: Final = {b'\a\b\t\n\v\f\r"\\'[n]: f"\\{mark}" for n, mark in enumerate('abtnvfr"\\')}


def printable(text: str) -> str:
    """With `?` for each control character, so that columns stay."""
    return text and re.sub(_CONTROLS, "?", text.replace("\r\n", "\n"))


def printable_name(name: str) -> str:
    """A line feed in a name would forge a message."""
    return printable(name.replace("\n", "?"))


def quoted_name(name: str) -> str:
    """As git spells a name in a patch: a C string, if it holds anything that could mislead."""
    if not (re.search(_CONTROLS, name) or any(character in name for character in '\t\n"\\')):
        return name
    spelled = (
        _ESCAPES.get(byte) or (chr(byte) if 0x20 <= byte < 0x7F else f"\\{byte:03o}")
        for byte in name.encode(errors="surrogateescape")
    )
    return f'"{"".join(spelled)}"'


def guard_streams() -> None:
    """From here on, `sys.stdout` and `sys.stderr` write only what is `printable`."""
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def write_styled(text: str) -> None:
    """Write text to stdout whose only control characters are our own colours."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, errors="replace"))


def write_data(data: bytes) -> None:
    """Write a patch or the like to stdout: exactly, unless that is a terminal."""
    if sys.stdout.isatty():
        sys.stdout.write(data.decode(errors="surrogateescape"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)


class _Guarded(io.TextIOWrapper):
    def write(self, text: str) -> int:
        super().write(printable(text))
        return len(text)


def _guarded(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):  # it is closed, or a caller's stand-in
        return stream
    return _Guarded(stream.buffer, stream.encoding, "replace", line_buffering=True)
