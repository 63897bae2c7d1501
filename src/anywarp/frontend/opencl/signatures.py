"""Read a built-in's name and parameters from its symbol. The IR's types have no signs."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Final

_SCALARS: Final = {
    "c": "schar",
    "a": "schar",
    "h": "uchar",
    "s": "short",
    "t": "ushort",
    "i": "int",
    "j": "uint",
    "l": "long",
    "m": "ulong",
    "Dh": "half",
    "f": "float",
    "d": "double",
    "v": "void",
    "b": "bool",
}


@dataclass(frozen=True, slots=True)
class CType:
    """A scalar, a vector or a pointer to one, without qualifiers. `_Atomic` counts as one."""

    element: str
    lanes: int = 0  # none in a scalar
    pointer: bool = False
    space: int = 0  # that a pointer points into

    def __str__(self) -> str:
        value = f"Vector<{self.element}, {self.lanes}>" if self.lanes else self.element
        return f"{value}*" if self.pointer else value


@dataclass(frozen=True, slots=True)
class BuiltinSignature:
    name: str
    parameters: tuple[CType, ...]


def demangle(symbol: str) -> BuiltinSignature | None:
    """The name and parameters in a mangled symbol, or None if it cannot be a built-in's."""
    reader = _Reader(symbol)
    try:
        reader.take("_Z")
        name, parameters = reader.name(), []
        while reader.rest:
            parameters.append(reader.type())
    except (ValueError, IndexError):
        return None
    return BuiltinSignature(name, () if parameters == [CType("void")] else tuple(parameters))


class _Reader:
    """The part of the Itanium C++ ABI's grammar that OpenCL C needs."""

    def __init__(self, text: str) -> None:
        self.rest = text
        self._seen: list[CType] = []  # what a substitution can stand for

    def accept(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self.rest):
            self.rest = self.rest[found.end() :]
        return found

    def take(self, pattern: str) -> str:
        if not (found := self.accept(pattern)):
            raise ValueError(self.rest)
        return found[0]

    def name(self) -> str:
        length = int(self.take(r"\d+"))
        return self.take(f".{{{length}}}")

    def type(self) -> CType:
        if found := self.accept("|".join(_SCALARS)):
            return CType(_SCALARS[found[0]])
        if found := self.accept(r"S([0-9A-Z]*)_"):
            return self._seen[int(found[1], 36) + 1 if found[1] else 0]
        if found := self.accept(r"P(?:U3AS(\d))?r?V?K?"):
            # A target always has an address space, though the name may leave it out.
            self._seen.append(self.type())
            type = replace(self._seen[-1], pointer=True, space=int(found[1] or 0))
        elif found := self.accept(r"Dv(\d+)_"):
            type = replace(self.type(), lanes=int(found[1]))
        elif self.accept("U7_Atomic"):
            type = self.type()
        else:
            type = CType(self.name())
        self._seen.append(type)
        return type
