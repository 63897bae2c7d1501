"""From debug metadata to places in the user's source."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from pathlib import Path

from anywarp.compiler.ir.tokens import unescape
from anywarp.compiler.ir.values import Function, Module
from anywarp.support.diagnostics import Location
from anywarp.support.paths import INCLUDE_DIR

_HEADERS = str(INCLUDE_DIR)
_FIELD = re.compile(r'(\w+): ("[^"]*"|[!\w]+)')


def locate(module: Module, node: str) -> Location | None:
    """The place of an instruction or function: the innermost one outside our own headers."""
    innermost = None
    while node:
        fields = _fields(module, node)
        file, in_headers = _file(module, fields)
        if line := int(fields.get("line", 0)):
            location = Location(file, line, int(fields.get("column", 0)))
            if not in_headers:
                return location
            innermost = innermost or location
        node = fields.get("inlinedAt", "")
    return innermost


def place_of(module: Module, node: str) -> Location:
    """The place that a node itself gives, wherever it was inlined."""
    fields = _fields(module, node)
    file, _ = _file(module, fields)
    return Location(file, int(fields.get("line", 0)), int(fields.get("column", 0)))


def call_chain(module: Module, node: str) -> tuple[list[tuple[Location, str]], str]:
    """The user's lines at `node` with their functions, innermost first.

    With them comes the function of our headers that the first line calls, if it is in one.
    """
    frames: list[tuple[Location, str]] = []
    called = ""
    while node:
        fields, name = _fields(module, node), function_at(module, node)
        file, in_headers = _file(module, fields)
        if in_headers:
            called = called if frames else name
        elif line := int(fields.get("line", 0)):
            frames.append((Location(file, line, int(fields.get("column", 0))), name))
        node = fields.get("inlinedAt", "")
    return frames, called


def is_in_headers(module: Module, node: str) -> bool:
    """Whether the code at `node` is ours. Code without a place is taken to be."""
    return not node or _file(module, _fields(module, node))[1]


def function_at(module: Module, node: str) -> str:
    """The source's name for the innermost function at `node`, with its template arguments."""
    scope = _fields(module, node)
    while scope and "name" not in scope:
        scope = _fields(module, scope.get("scope", ""))
    return os.fsdecode(unescape(scope.get("name", '""')[1:-1]))


def header_of(module: Module, node: str) -> str | None:
    """The name by which the code at `node` is included, if it is in one of our headers."""
    file, in_headers = _file(module, _fields(module, node))
    return os.path.relpath(file, _HEADERS) if in_headers else None


def source_name(module: Module, function: Function) -> str:
    """The name that the function has in the source, with its template arguments."""
    quoted = _fields(module, function.debug).get("name")
    return os.fsdecode(unescape(quoted[1:-1])) if quoted else function.name


def _fields(module: Module, node: str) -> dict[str, str]:
    return _parse_fields(module.metadata.get(node, ""))


@lru_cache(maxsize=4096)
def _parse_fields(text: str) -> dict[str, str]:
    return dict(_FIELD.findall(text))


def _file(module: Module, scope: dict[str, str]) -> tuple[str, bool]:
    while scope and "file" not in scope:
        scope = _fields(module, scope.get("scope", ""))
    fields = _fields(module, scope.get("file", ""))
    name, directory = (
        os.fsdecode(unescape(fields.get(key, '""')[1:-1])) for key in ("filename", "directory")
    )
    path = Path(directory, name)
    return name if Path(directory) == Path.cwd() else str(path), path.is_relative_to(_HEADERS)
