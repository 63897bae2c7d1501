"""The globals of a module, read from its text without parsing a function's body.

This serves host code too, which is large and uses parts of LLVM that the parser lacks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.ir.operand_parser import OperandParser
from anywarp.compiler.ir.tokens import ParseError, Tokens, quote, unquote
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Module

_NAME: Final = r'(?:"[^"\n]*"|[-\w.$]+)'
_GLOBAL: Final = re.compile(
    rf"^(?:(@{_NAME}) = |de(?:fine|clare) [^@\n]*(@{_NAME})\().*", re.MULTILINE
)
_REFERENCE: Final = re.compile(f"@{_NAME}")
_STRING_OR_NAME: Final = re.compile(rf'"[^"\n]*"|(?<![\w.$])[@$]{_NAME}')
_STRUCT: Final = re.compile(rf"^(%{_NAME}) = type (.*)", re.MULTILINE)
_LINKAGE: Final = re.compile(
    r"\b(private|internal|available_externally|linkonce|weak|common|appending|extern_weak|external)"
    r"(?:_odr)? "
)
_VARIABLE: Final = re.compile(r" = (.*?)\b(global|constant|alias|ifunc) (.*)")


@dataclass(frozen=True, slots=True)
class Item:
    name: str
    is_function: bool
    words: str  # all between the name or `define` and the type: linkage, address space and so on
    header: str
    text: str  # with a function's body

    @property
    def linkage(self) -> str:
        """LLVM's word less `_odr`. It is `external` for a declaration, and empty by default."""
        if found := _LINKAGE.search(self.words):
            return found[1]
        return "external" if self.header.startswith("declare") else ""

    @property
    def is_constant(self) -> bool:
        return self.words.endswith("constant") and "externally_initialized" not in self.words

    @property
    def is_alias(self) -> bool:
        return self.words.endswith(("alias", "ifunc"))

    @property
    def space(self) -> int:
        found = None if self.is_function else re.search(r"addrspace\((\d+)\)", self.words)
        return int(found[1]) if found else 0

    def references(self) -> list[str]:
        return [unquote(name) for name in dict.fromkeys(_REFERENCE.findall(self.text)[1:])]


def outline(text: str) -> dict[str, Item]:
    items = {}
    for found in _GLOBAL.finditer(text):
        header, name = found[0], unquote(found[1] or found[2])
        if found[2]:
            end = text.index("\n}", found.end()) if header.startswith("define") else found.end()
            words = text[found.start() : found.start(2)]
            items[name] = Item(name, True, words, header, text[found.start() : end])
        elif parts := _VARIABLE.match(header, len(found[1])):
            items[name] = Item(name, False, parts[1] + parts[2], header, header)
    return items


def closure(starts: Iterable[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    seen, pending = set[str](), list(starts)
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            pending += edges.get(name, ())
    return seen


def rename(text: str, names: Mapping[str, str]) -> str:
    """Rename globals, and the COMDAT groups that have their names."""
    spelled = {
        sigil + quote(old): sigil + quote(new) for old, new in names.items() for sigil in "@$"
    }
    return _STRING_OR_NAME.sub(lambda m: spelled.get(m[0], m[0]), text) if names else text


class Sizes:
    """What a global's declaration says about sizes in bytes. Empty if it says nothing."""

    def __init__(self, text: str) -> None:
        bodies = {name: "{}" if body == "opaque" else body for name, body in _STRUCT.findall(text)}
        self._parser = OperandParser(Module(), bodies)

    def of_variable(self, item: Item) -> tuple[int, ...]:
        parts = _VARIABLE.search(item.header)
        try:
            size = (
                self._parser.type(Tokens(parts[3][:4096])).size
                if parts and not item.is_alias
                else 0
            )
        except (ParseError, TypeError):  # a type that only the host has, or one without a size
            return ()
        return (size,) if size else ()

    def of_function(self, item: Item) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The result and each parameter; then what each reference parameter refers to."""
        tokens = Tokens(item.header)
        try:
            while not self._parser.starts_type(tokens.peek()):
                tokens.word()
            result = self._parser.type(tokens)
            sizes, referents = [0 if result == VOID else result.size], []
            tokens.take()
            tokens.expect("(")
            while tokens.peek() not in (")", "..."):
                size, referent = self._parameter(tokens)
                sizes.append(size)
                referents.append(referent)
        except (ParseError, TypeError):
            return (), ()
        # clang declares a function as `void ()` where it has no use for its type.
        is_vague = sizes == [0] and item.header.startswith("declare")
        return ((), ()) if is_vague else (tuple(sizes), tuple(referents))

    def _parameter(self, tokens: Tokens) -> tuple[int, int]:
        size, referent = self._parser.type(tokens).size, 0
        while tokens.peek() != ")" and not tokens.accept(","):
            if tokens.accept("byval") or tokens.accept("sret"):
                tokens.expect("(")
                size = self._parser.type(tokens).size
                tokens.expect(")")
            elif found := re.fullmatch(r"dereferenceable\((\d+)\)", tokens.word()):
                referent = int(found[1])
        return size, referent
