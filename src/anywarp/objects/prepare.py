"""From clang's IR of a file under `-fgpu-rdc` to relocatable code."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Final

from anywarp.compiler.ir.interface import AddressSpace, plain_name
from anywarp.compiler.ir.llvm import to_bitcode
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.outline import Item, Sizes, closure, outline, rename
from anywarp.compiler.ir.values import Module
from anywarp.objects.relocatable import STATIC_SUFFIX, Code
from anywarp.objects.symbols import Symbol, describe
from anywarp.support import sources
from anywarp.support.diagnostics import Location

_METADATA: Final = re.compile(r"^(!\d+) = (.*)$", re.MULTILINE)
_INDIRECT_CALL: Final = re.compile(
    r"^  (?:%\S+ = )?(?:\w+ )?call [^@\"\n]* %[\w.]+\(", re.MULTILINE
)
_ADDRESS: Final = re.compile(r"\bptr (?:[a-z]+ )*@([-\w.$]+)")
_VISIBLE_SPACES: Final = (AddressSpace.GLOBAL, AddressSpace.CONSTANT)


def to_relocatable(
    text: str, width: int, cuda_arch: int, own_files: Sequence[str]
) -> tuple[str, Code]:
    """The IR as it is stored, and its stored form. `own_files` may define its variables."""
    text, statics = _restore_static_names(_without_groups(text))
    items = {name: item for name, item in outline(text).items() if not _is_bookkeeping(name)}
    symbols = tuple(_symbols(text, items, statics, own_files))
    functions = {name for name, item in items.items() if item.is_function}
    takes_address = any(functions.intersection(_ADDRESS.findall(i.text)) for i in items.values())
    has_pointers = takes_address or bool(_INDIRECT_CALL.search(text))
    bitcode = zlib.compress(to_bitcode(text), 3)
    return text, Code(width, cuda_arch, symbols, has_pointers, bitcode)


def _without_groups(text: str) -> str:
    """The linker decides symbol by symbol. A body that is only lent becomes this file's own."""
    text = re.sub(r"(?m)^\$.* = comdat \w+\n", "", text)
    text = re.sub(r'(?m),? comdat(?:\(\$\S+\))?(?=[^"\n]*$)', "", text)
    return re.sub(r"(?m)^(define |@\S+ = )available_externally ", r"\1linkonce_odr ", text)


def _restore_static_names(text: str) -> tuple[str, set[str]]:
    """We rename statics only where two meet. clang may have left uses under the plain name."""
    items = outline(text)
    names = {n: found[1] for n in items if (found := re.fullmatch(f"(.*){STATIC_SUFFIX}", n))}
    for plain in items.keys() & names.values():
        text = text.replace(f"\n{items[plain].text}\n", "\n", 1)
    return rename(text, names), set(names.values())


def _is_bookkeeping(name: str) -> bool:
    return name.startswith(("llvm.", "__clang_"))


def _symbols(
    text: str, items: Mapping[str, Item], statics: set[str], own_files: Sequence[str]
) -> Iterator[Symbol]:
    sizes, debug = Sizes(text), Module(metadata=dict(_METADATA.findall(text)))
    listed = [
        replace(describe(item, sizes), binding="local")
        if name in statics
        else describe(item, sizes)
        for name, item in items.items()
        if item.linkage not in ("internal", "private") or item.space in _VISIBLE_SPACES
    ]
    roots = (s.name for s in listed if s.kind == "kernel" or s.space in _VISIBLE_SPACES)
    defined = {symbol.name for symbol in listed if symbol.binding != "undefined"}
    references = {name: item.references() for name, item in items.items()}
    needed = closure(defined.intersection(roots), references)
    declarations = _variable_declarations(own_files)
    for symbol in listed:
        if symbol.binding == "undefined":
            yield replace(symbol, needed=symbol.name in needed)
        elif symbol.kind == "variable":
            name = plain_name(symbol.name).rpartition(":")[2]
            yield replace(symbol, location=declarations.get(name))
        elif symbol.binding != "copy" or symbol.kind == "kernel":
            node = re.search(r"!dbg (!\d+)", items[symbol.name].header)
            yield replace(symbol, location=locate(debug, node[1]) if node else None)
        else:
            yield symbol


def _variable_declarations(files: Sequence[str]) -> dict[str, Location]:
    """Line tables say nothing of variables, so messages make do with a search of the source."""
    pattern = re.compile(r"__(?:device|constant|managed|shared)__[^(;=\[]*?(\w+)\s*[;=\[{]")
    found: dict[str, Location] = {}
    for file in files:
        for number, line in enumerate(sources.lines_of(file), 1):
            for match in pattern.finditer(line) if "extern" not in line else ():
                column = len(sources.encode(line[: match.start(1)])) + 1
                found.setdefault(match[1], Location(file, number, column))
    return found
