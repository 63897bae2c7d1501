"""What an object defines and uses, with all that another width could change about it."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Final, Literal

from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.outline import Item, Sizes
from anywarp.support.diagnostics import Location

#: Of `weak` definitions the program keeps one, and of each `copy` one for each width. A `local`
#: is static, and listed because the host asks for it by name.
Binding = Literal["strong", "weak", "copy", "local", "undefined"]

_BINDINGS: Final[dict[str, Binding]] = {
    "": "strong",
    "external": "undefined",
    "extern_weak": "undefined",
    "available_externally": "undefined",
    "internal": "local",
    "private": "local",
}
# The names of types, which each file numbers in its own way, and what follows an initial value.
_INCIDENTAL: Final = re.compile(r'%(?:"[^"]*"|[\w.$]+)|, (?:comdat|align)\b[^"]*$')


@dataclass(frozen=True, slots=True)
class Symbol:
    """Objects store these fields by name, so a new one needs a default."""

    name: str
    kind: Literal["function", "kernel", "variable"]
    binding: Binding
    space: int = 0
    sizes: tuple[int, ...] = ()  # of a variable, or of a function's result and parameters
    referents: tuple[int, ...] = ()  # the size that each reference parameter refers to, else 0
    value: str = ""  # differs between two weak variables if what they hold at first does
    needed: bool = False  # undefined, and the object's own kernels or variables lead to it
    location: Location | None = None

    @property
    def is_visible(self) -> bool:
        """Whether it is a definition that other objects can use."""
        return self.binding not in ("local", "undefined")


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """The symbols of one side of an object."""

    label: str
    width: int | None  # None: compiled without a mode
    symbols: tuple[Symbol, ...]


def describe(item: Item, sizes: Sizes) -> Symbol:
    binding = _BINDINGS.get(item.linkage, "weak")
    if binding == "weak" and _follows_code(item):
        binding = "copy"
    if item.is_function:
        passed, referents = sizes.of_function(item)
        if item.is_kernel:
            return Symbol(item.name, "kernel", binding, 0, passed, referents)
        return Symbol(item.name, "function", binding, 0, passed, referents)
    value = ""
    if binding in ("weak", "copy") and not item.references():
        initializer = _INCIDENTAL.sub("", item.header.partition(item.words)[2])
        value = f"{zlib.crc32(initializer.encode()):x}"
    # Only the file that sees a `const` variable's value knows that clang makes it __constant__.
    is_unsure = binding == "undefined" and item.is_constant and item.space == AddressSpace.GLOBAL
    space = 0 if is_unsure else item.space
    return Symbol(item.name, "variable", binding, space, sizes.of_variable(item), value=value)


def _follows_code(item: Item) -> bool:
    """Code, tables such as those of virtual functions, and a function's own shared memory."""
    if item.is_function:
        return "_odr " in item.words  # `__attribute__((weak))` asks for one definition
    return item.is_constant or (item.space == AddressSpace.SHARED and item.name.startswith("_ZZ"))


def to_json(symbols: Iterable[Symbol]) -> list[dict[str, Any]]:
    names = [field.name for field in fields(Symbol)]
    rows = [{name: value for name in names if (value := getattr(s, name))} for s in symbols]
    for row in rows:
        if at := row.get("location"):
            row["location"] = [at.file, at.line, at.column]
    return rows


def from_json(rows: Iterable[dict[str, Any]]) -> tuple[Symbol, ...]:
    return tuple(
        Symbol(
            row["name"],
            row["kind"],
            row["binding"],
            row.get("space", 0),
            tuple(row.get("sizes", ())),
            tuple(row.get("referents", ())),
            row.get("value", ""),
            row.get("needed", False),
            Location(*row["location"]) if "location" in row else None,
        )
        for row in rows
    )
