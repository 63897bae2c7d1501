"""Follow the names on a finding's lines back to where they get a fixed number of lanes.

Macros and constants are gone from the compiled code, and the host's arithmetic is not traced, so
this reads the source as text. It takes the nearest definition above, and only ever adds notes.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Final

from anywarp.support import sources
from anywarp.support.cpp_lexer import code_only, includes
from anywarp.tools.findings import Note, Place

_MOST_NOTES: Final = 4
_MOST_STEPS: Final = 3

_NAME: Final = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")
_LAUNCH_SHAPE: Final = re.compile(r"<<<(.*?)>>>(?!>)")
_LANES: Final = re.compile(
    r"(?i)(?<![\w.])(?:16|31|32|63|64|0x[13]f|0xf{8})(?=[ul]*(?![\w.]))|(?:<<|>>) ?[56]\b"
)
#: A name that follows a type or starts a statement. Without a value it is a parameter, or the like.
_DEFINITION: Final = (
    r"#\s*define\s+{0}\b(?P<text>.*)"
    r"|(?:^|[;{{,)])\s*{0}\s*=(?!=)(?P<assigned>[^;]*)"
    r"|(?:^|[;{{(,<])\s*(?!return\b|else\b)(?:[\w:]+(?:<[^;()]*>)?[*&]*\s+)+[*&]*{0}\b\s*"
    r"(?:(?P<declared>[=\[({{][^;]*)|[,;)>])"
)


@dataclass(frozen=True, slots=True)
class _Definition:
    name: str
    place: Place
    value: str


def definition_notes(places: Iterable[Place]) -> list[Note]:
    for reader in (_code, _text):  # in Python's own process, a source may have been edited
        reader.cache_clear()
    places = list(places)
    named = {(place.file, place.line) for place in places}
    notes: dict[tuple[str, int], Note] = {}
    for found, message in _suspects(places):
        line = found.place.file, found.place.line
        if line not in named:
            notes.setdefault(line, Note(found.place, message))
    return list(notes.values())[:_MOST_NOTES]


def _suspects(places: list[Place]) -> Iterator[tuple[_Definition, str]]:
    lines = [(p.file, p.line, "".join(_code(p.file)[p.line - 1 : p.line])) for p in places]
    for found in _followed(lines):
        if number := _LANES.search(found.value):
            yield found, f"`{found.name}` is set here, with `{number[0]}` at any warp size"
    shapes = [(file, n, shape) for file, n, text in lines for shape in _LAUNCH_SHAPE.findall(text)]
    for found in _followed(shapes):
        if re.search(r"\b\d", found.value):
            yield found, f"`{found.name}` is set here, and shapes the launch"


def _followed(uses: list[tuple[str, int, str]]) -> Iterator[_Definition]:
    """The definitions of the names in `uses`, then of the names in those, and so on."""
    seen = set[_Definition]()
    for _ in range(_MOST_STEPS):
        fresh = [d for d in dict.fromkeys(_definitions(uses)) if d not in seen]
        seen.update(fresh)
        yield from fresh
        uses = [(found.place.file, found.place.line, found.value) for found in fresh]


def _definitions(uses: Iterable[tuple[str, int, str]]) -> Iterator[_Definition]:
    for file, line, text in uses:
        for name in _NAME.findall(text):
            yield from _defined(name, file, line) or [
                found for header in _headers(file) for found in _defined(name, header, None)
            ]


def _defined(name: str, file: str, line: int | None) -> list[_Definition]:
    """The last definition up to `line`, or all of a macro's, since those depend on `#if`."""
    pattern = re.compile(_DEFINITION.format(name))
    macros: list[_Definition] = []
    for number, text in reversed(list(enumerate(_code(file)[:line], 1))):
        if name in text and (match := pattern.search(text)):
            if match["declared"] and "__global__" in text[match.start() : match.start("declared")]:
                return macros
            value = match["text"] or match["assigned"] or match["declared"] or ""
            column = text.index(name, match.start()) + 1
            source = sources.legible(sources.line_of(file, number))
            found = _Definition(name, Place(file, number, column, source=source), value)
            if match["text"] is None:
                return macros or [found]
            macros.append(found)
    return macros


def _headers(file: str) -> list[str]:
    folder = os.path.dirname(file)
    names = (header.name for header in includes(_text(file)) if header.is_quoted)
    return [os.path.normpath(os.path.join(folder, name)) for name in names]


@cache
def _code(file: str) -> list[str]:
    """The lines, with comments and strings blanked."""
    return code_only(_text(file)).split("\n")


@cache
def _text(file: str) -> str:
    return "\n".join(sources.lines_of(file))
