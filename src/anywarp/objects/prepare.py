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
from anywarp.compiler.ir.outline import Item, Sizes, closure
from anywarp.compiler.ir.text_module import TextModule
from anywarp.compiler.ir.values import Module
from anywarp.objects.relocatable import STATIC_SUFFIX, Code
from anywarp.objects.symbols import Symbol, describe
from anywarp.support import sources
from anywarp.support.cpp_lexer import code_only
from anywarp.support.diagnostics import Location

_INDIRECT_CALL: Final = re.compile(
    r"^  (?:%\S+ = )?(?:\w+ )?call [^@\"\n]* %[\w.]+\(", re.MULTILINE
)
_ADDRESS: Final = re.compile(r"\bptr (?:[a-z]+ )*@([-\w.$]+)")
_VARIABLE: Final = re.compile(r"__(?:device|constant|managed|shared)__[^(;=\[]*?(\w+)\s*[;=\[{]")
_VISIBLE_SPACES: Final = (AddressSpace.GLOBAL, AddressSpace.CONSTANT)


def to_relocatable(
    module: TextModule, width: int, cuda_arch: int, own_files: Sequence[str]
) -> Code:
    """Edit `module` into the form that is stored. `own_files` may define its variables."""
    _link_by_symbol(module)
    statics = _restore_static_names(module)
    text = str(module)
    items = {name: item for name, item in module.items() if not _is_bookkeeping(name)}
    symbols = tuple(_symbols(module, items, statics, own_files))
    functions = {name for name, item in items.items() if item.is_function}
    takes_address = any(functions.intersection(_ADDRESS.findall(i.text)) for i in items.values())
    has_pointers = takes_address or bool(_INDIRECT_CALL.search(text))
    bitcode = zlib.compress(to_bitcode(text), 3)
    return Code(width, cuda_arch, symbols, has_pointers, bitcode)


def _link_by_symbol(module: TextModule) -> None:
    """Drop the COMDAT groups, and make each `available_externally` body a real definition."""
    module.remove_comdats()
    for name, item in module.items():
        if item.linkage == "available_externally":
            module.set_linkage(name, "linkonce_odr")


def _restore_static_names(module: TextModule) -> set[str]:
    """Take clang's suffix off `static` globals, and return their plain names.

    Our linker renames them only if two clash.
    """
    names = {n: found[1] for n in module if (found := re.fullmatch(f"(.*){STATIC_SUFFIX}", n))}
    for plain in module.keys() & names.values():  # a declaration that clang left for earlier uses
        module.remove(plain)
    module.rename(names)
    return set(names.values())


def _is_bookkeeping(name: str) -> bool:
    return name.startswith(("llvm.", "__clang_"))


def _symbols(
    module: TextModule, items: Mapping[str, Item], statics: set[str], own_files: Sequence[str]
) -> Iterator[Symbol]:
    sizes, debug = Sizes(module.structs()), Module(metadata=module.metadata())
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
            node = items[symbol.name].attribute("!dbg")
            yield replace(symbol, location=locate(debug, node) if node else None)
        else:
            yield symbol


def _variable_declarations(files: Sequence[str]) -> dict[str, Location]:
    """Where each device variable is defined, by a search of the source: line tables do not say."""
    found: dict[str, Location] = {}
    for file in files:
        if not _VARIABLE.search(text := sources.text_or_nothing(file)):
            continue
        lines = zip(*map(sources.LINE_END.split, (text, code_only(text))), strict=True)
        for number, (line, code) in enumerate(lines, 1):
            for match in _VARIABLE.finditer(code) if "extern" not in code else ():
                column = len(sources.encode(line[: match.start(1)])) + 1
                found.setdefault(match[1], Location(file, number, column))
    return found
