"""The globals of a module, read from its text without parsing a function's body.

This serves host code too, which is large and uses parts of LLVM that the parser lacks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.ir.operand_parser import OperandParser
from anywarp.compiler.ir.tokens import ParseError, Tokens, unquote
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Module

NAME: Final = r'(?:"[^"\n]*"|[-\w.$]+)'
STRING: Final = r'"[^"\n]*"'

_HEADER: Final = re.compile(rf"(?:(@{NAME}) = |de(?:fine|clare) [^@\n]*(@{NAME})\().*")
_MAY_START_GLOBAL: Final = re.compile(r"\n(?=[@d])")
_REFERENCE: Final = re.compile(f"{STRING}|@{NAME}")
_STRUCT: Final = re.compile(rf"^(%{NAME}) = type (.*)", re.MULTILINE)
_LINKAGE: Final = re.compile(
    r"\b(private|internal|available_externally|linkonce|weak|common|appending|extern_weak|external)"
    r"(?:_odr)? "
)
_VARIABLE: Final = re.compile(r" = (.*?)\b(global|constant|alias|ifunc) (.*)")
_GROUP: Final = re.compile(rf'(?:{STRING}|[^"#])*+(#\d+)')
_PUNCTUATION: Final = re.compile(rf"{STRING}|[][(){{}}<>,]| (?!addrspace\()")


@dataclass(frozen=True, slots=True)
class Item:
    """One global as text: a function, a variable or an alias."""

    name: str
    is_function: bool
    #: A variable's keywords, up to its type. For a function, all that comes before its name.
    words: str
    header: str  # the first line
    text: str  # with a function's body, but not its closing brace

    @property
    def linkage(self) -> str:
        """LLVM's word less `_odr`. It is `external` for a declaration, and empty by default."""
        if found := _LINKAGE.search(self.words):
            return found[1]
        return "external" if self.header.startswith("declare") else ""

    @property
    def has_body(self) -> bool:
        return self.header.startswith("define")

    @property
    def is_kernel(self) -> bool:
        return " ptx_kernel " in self.words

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

    @property
    def attribute_group(self) -> slice:
        """Where the header names one, such as `#3`. The range is empty if it does not."""
        found = _GROUP.match(self.header)
        return slice(*found.span(1)) if found else slice(0, 0)

    @property
    def initializer(self) -> str:
        """A variable's initial value, without its type. Empty if it has none."""
        return self.header[self.initializer_range()]

    def initializer_range(self) -> slice:
        found = _HEADER.match(self.header)
        if not found or self.is_function or self.is_alias:
            return slice(0, 0)
        type_end = end_of_operand(self.header, found.end(1) + len(f" = {self.words} "), " ,")
        if not self.header.startswith(" ", type_end):
            return slice(0, 0)
        return slice(type_end + 1, end_of_operand(self.header, type_end + 1))

    def attribute(self, keyword: str) -> str | None:
        """The argument of a keyword in the header, or None if the keyword is not there.

        That is `"text"` for `section`, `!7` for `!dbg`, and `($group)` or nothing for `comdat`.
        """
        return next((found[1].lstrip() for found in self.find_attribute(keyword)), None)

    def find_attribute(self, keyword: str) -> list[re.Match[str]]:
        if keyword not in self.header:
            return []
        argument = rf"\((?:{STRING}|[^)])*\)| {STRING}| !\d+|"
        found = re.finditer(rf"{STRING}|,? {keyword}({argument})(?=[ ,]|$)", self.header)
        return [each for each in found if each[1] is not None]

    def references(self) -> list[str]:
        """The names of the other globals that it uses."""
        tokens = dict.fromkeys(_REFERENCE.findall(self.text))
        return [unquote(token) for token in tokens if token[0] == "@"][1:]


def outline(text: str) -> dict[str, Item]:
    """The module's globals by name. To change them, use a `TextModule`."""
    return {item.name: item for _, item in scan(text)}


def scan(text: str) -> Iterator[tuple[int, Item]]:
    """Yield each global with its offset in `text`."""
    start = 0
    while True:
        if item := item_at(text, start):
            yield start, item
            start += len(item.text)
        if not (line := _MAY_START_GLOBAL.search(text, start)):
            return
        start = line.end()


def item_at(text: str, start: int = 0) -> Item | None:
    """The global that starts at this offset, if one does. A body may lack its closing brace."""
    if not (found := _HEADER.match(text, start)):
        return None
    header, name = found[0], unquote(found[1] or found[2])
    if found[2]:
        end = text.find("\n}", found.end()) if header.startswith("define") else found.end()
        body = text[start:end] if end >= 0 else text[start:]
        return Item(name, True, text[start : found.start(2)], header, body)
    parts = _VARIABLE.match(header, len(found[1]))
    return Item(name, False, parts[1] + parts[2], header, header) if parts else None


def end_of_operand(text: str, start: int, separators: str = ",") -> int:
    """The offset of the next separator outside brackets and strings, or of the list's end."""
    depth = 0
    for found in _PUNCTUATION.finditer(text, start):
        depth += (found[0] in "([{<") - (found[0] in ")]}>")
        if depth < 0 or (depth == 0 and found[0] in separators):
            return found.start()
    return len(text)


def struct_bodies(text: str) -> dict[str, str]:
    """The definition of each named type, by its name with the `%`."""
    return dict(_STRUCT.findall(text))


def closure(starts: Iterable[str], edges: Mapping[str, Iterable[str]]) -> set[str]:
    """`starts`, and all that can be reached from them."""
    seen, pending = set[str](), list(starts)
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            pending += edges.get(name, ())
    return seen


class Sizes:
    """Sizes in bytes, from a global's declaration. A result is empty if they are unknown."""

    def __init__(self, structs: Mapping[str, str]) -> None:
        bodies = {name: "{}" if body == "opaque" else body for name, body in structs.items()}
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
        """The sizes of the result and the parameters, and of each reference's referent."""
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
