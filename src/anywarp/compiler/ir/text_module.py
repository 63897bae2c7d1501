"""Edit a module of LLVM IR without parsing its instructions.

Host code is large, uses parts of LLVM that our parser lacks, and needs only a few changes. So the
text is cut into its globals and what lies between them, and an edit replaces one piece. Whatever
is not edited prints exactly as it was read. The text must be laid out as LLVM prints it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from anywarp.compiler.ir.outline import (
    NAME,
    STRING,
    Item,
    end_of_operand,
    item_at,
    scan,
    struct_bodies,
)
from anywarp.compiler.ir.tokens import quote, unquote

_STRING_OR_NAME: Final = re.compile(rf"{STRING}|@{NAME}|\$(?<![\w.$].){NAME}")
_MAY_BE_CALLEE: Final = re.compile(rf"(@{NAME})\(")
_CALL_HEAD: Final = re.compile(rf'  (?:%{NAME} = )?(?:\w+ )?(?:call|invoke) (?:%{STRING}|[^@"])*')
_CALL_TAIL: Final = re.compile(r".*(?:\n +to label .*)?")
_METADATA: Final = re.compile(r"(\n(!\d+) = )(.*)")
_COMDAT: Final = re.compile(rf"\n\${NAME} = comdat \w+")
_ATTRIBUTE_GROUP: Final = re.compile(r"\nattributes #\d+ = \{")
_GROUP_BODY: Final = re.compile(r"\nattributes (#\d+) = \{ ?(.*?) ?\}(?=\n|$)")
_DEBUG_RECORD: Final = re.compile(r"\n +#dbg_\w+\(.*")
_ADDRESS_SPACE: Final = re.compile(rf"({STRING})| addrspace\(\d+\)")
_LOCAL_ONLY: Final = ("private", "internal")
#: What LLVM forbids a global with local linkage, or implies for it.
_OF_PUBLIC_GLOBALS: Final = ("dso_local", "hidden", "protected")
#: For up to this many names, a substring search for each is faster than one regular expression.
_FEW_NAMES: Final = 8


@dataclass(frozen=True, slots=True)
class CallSite:
    """A direct `call` or `invoke`. `dataclasses.replace` makes a changed one."""

    head: str  # the line up to the callee
    callee: str
    arguments: tuple[str, ...]  # each with its type
    tail: str  # attributes, an `invoke`'s labels, and metadata
    caller: Item
    end: int  # its offset in the caller's text

    def __str__(self) -> str:
        return f"{self.head}@{quote(self.callee)}({', '.join(self.arguments)}){self.tail}"

    @property
    def debug(self) -> str:
        """The metadata node of its source location, such as `!7`. Empty if it has none."""
        found = re.search(r", !dbg (!\d+)", self.tail)
        return found[1] if found else ""

    @property
    def is_result_used(self) -> bool:
        """Whether the text of the caller uses the result after the call."""
        result, is_named, _ = self.head.lstrip().partition(" = ")
        use = re.compile(rf"{re.escape(result)}(?![-\w.$])")
        return bool(is_named and use.search(self.caller.text, self.end))


def global_in(operand: str) -> str | None:
    """The name of the first global in the text of an operand or a constant."""
    names = (token for token in _STRING_OR_NAME.findall(operand) if token[0] == "@")
    return next(map(unquote, names), None)


class TextModule(Mapping[str, Item]):
    """The globals by name. An `Item` is a snapshot: look it up again after an edit."""

    def __init__(self, text: str = "") -> None:
        self._pieces: list[Item | str] = []  # each item is followed by a string
        self._positions: dict[str, int] = {}
        self._append(text)

    @classmethod
    def read(cls, path: Path) -> TextModule:
        return cls(os.fsdecode(path.read_bytes()))

    def write(self, path: Path) -> None:
        path.write_bytes(os.fsencode(str(self)))

    def __str__(self) -> str:
        return "".join(piece if isinstance(piece, str) else piece.text for piece in self._pieces)

    def __getitem__(self, name: str) -> Item:
        item = self._pieces[self._positions[name]]
        assert isinstance(item, Item)
        return item

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def structs(self) -> dict[str, str]:
        """The definition of each named type, by its name with the `%`."""
        return struct_bodies("".join(text for text in self._between() if " = type " in text))

    def metadata(self) -> dict[str, str]:
        """The text of each numbered node, by its name with the `!`."""
        return {node: body for text in self._between() for _, node, body in _METADATA.findall(text)}

    def attribute_groups(self) -> dict[str, str]:
        """The attributes in each group, by its name with the `#`."""
        return dict(pair for text in self._between() for pair in _GROUP_BODY.findall(text))

    # Globals

    def add(self, text: str) -> None:
        """Append declarations or definitions."""
        self._append(f"\n{text}\n")

    def remove(self, name: str) -> None:
        """Delete a global, but not its uses. Numbered ones must stay: LLVM allows no gap."""
        has_body, at = self[name].has_body, self._positions.pop(name)
        rest = str(self._pieces[at + 1])
        self._pieces[at : at + 2] = "", rest.removeprefix("\n}") if has_body else rest

    def rename(self, names: Mapping[str, str]) -> None:
        """Rename globals everywhere, and the COMDAT groups that have their names."""
        renamed = _renamer(names)
        for at in self._mentioning(names):
            piece = self._pieces[at]
            if isinstance(piece, str):
                self._pieces[at] = renamed(piece)
            elif (text := renamed(piece.text)) != piece.text:
                self._pieces[at] = _item(text)
        if not names.keys().isdisjoint(self._positions):
            self._positions = {names.get(name, name): at for name, at in self._positions.items()}

    def replace_uses(self, user: str, old: str, new: str) -> None:
        """Make one global refer to `new` wherever it refers to `old`."""
        self._set(user, _renamer({old: new})(self[user].text))

    def set_initializer(self, name: str, value: str) -> None:
        item = self[name]
        if not item.initializer:
            raise ValueError(f"@{name} has no initializer")
        span = item.initializer_range()
        self._set(name, item.text[: span.start] + value + item.text[span.stop :])

    def set_linkage(self, name: str, linkage: str) -> None:
        """For a definition. An empty `linkage` is LLVM's default, which is external."""
        if old := self[name].linkage:
            self.remove_attributes(name, old, f"{old}_odr")
        if linkage in _LOCAL_ONLY:
            self.remove_attributes(name, *_OF_PUBLIC_GLOBALS)
        if linkage:
            item = self[name]
            self._insert(name, len("define " if item.is_function else _lead(item)), f"{linkage} ")

    def set_externally_initialized(self, name: str, is_so: bool) -> None:
        """Say whether a variable may be written before the module's code runs."""
        self.remove_attributes(name, "externally_initialized")
        if is_so:
            item = self[name]
            before_kind = _lead(item) + item.words[: item.words.rfind(" ") + 1]
            self._insert(name, len(before_kind), "externally_initialized ")

    def add_function_attributes(self, name: str, attributes: str) -> None:
        """For a function that has a group of them, as all that clang defines does."""
        self._insert(name, self[name].attribute_group.stop, f" {attributes}")

    def remove_attributes(self, name: str, *keywords: str) -> None:
        """Delete keywords with their arguments from a global's header: see `Item.attribute`."""
        item = self[name]
        spans = [found.span() for keyword in keywords for found in item.find_attribute(keyword)]
        text = item.text
        for start, end in sorted(spans, reverse=True):
            text = text[:start] + text[end:]
        if spans:
            self._set(name, text)

    # Calls

    def replace_calls(
        self, callees: Collection[str], rule: Callable[[CallSite], CallSite | None]
    ) -> None:
        """Replace each direct call of one of `callees` by what `rule` returns, unless None."""
        self._edit_calls(callees, lambda call: str(rule(call) or call))

    def insert_before_calls(
        self, callees: Collection[str], rule: Callable[[CallSite], str | None]
    ) -> None:
        """Put the instruction that `rule` returns, unless None, before each direct call."""

        def edit(call: CallSite) -> str:
            instruction = rule(call)
            return f"  {instruction}\n{call}" if instruction else str(call)

        self._edit_calls(callees, edit)

    # The whole module

    def remove_comdats(self) -> None:
        for name in self:
            self.remove_attributes(name, "comdat")
        self._edit_between(lambda text: _COMDAT.sub("", text))

    def remove_debug_records(self) -> None:
        """Delete the `#dbg_declare` and like lines, which describe local variables."""
        for item in self.values():
            if "#dbg_" in item.text:
                self._set(item.name, _DEBUG_RECORD.sub("", item.text))

    def remove_address_spaces(self) -> None:
        """Make every pointer and variable generic."""
        text = _ADDRESS_SPACE.sub(lambda found: found[1] or "", str(self))
        self._pieces, self._positions = [], {}
        self._append(text)

    def add_to_attribute_groups(self, attribute: str) -> None:
        """Give a function attribute to all that has any, which is all that clang defines."""
        self._edit_between(lambda text: _ATTRIBUTE_GROUP.sub(lambda m: f"{m[0]} {attribute}", text))

    def edit_metadata(self, rule: Callable[[str], str]) -> None:
        """Replace the text of each numbered node by what `rule` makes of it."""
        self._edit_between(lambda text: _METADATA.sub(lambda node: node[1] + rule(node[3]), text))

    def _append(self, text: str) -> None:
        done = 0
        for start, item in scan(text):
            self._pieces += text[done:start], item
            self._positions[item.name] = len(self._pieces) - 1
            done = start + len(item.text)
        self._pieces.append(text[done:])

    def _set(self, name: str, text: str) -> None:
        self._pieces[self._positions[name]] = _item(text)

    def _insert(self, name: str, offset: int, words: str) -> None:
        text = self[name].text
        self._set(name, text[:offset] + words + text[offset:])

    def _between(self) -> Iterator[str]:
        """The text outside the globals: types, COMDATs, attribute groups and metadata."""
        return (piece for piece in self._pieces if isinstance(piece, str))

    def _edit_between(self, edit: Callable[[str], str]) -> None:
        self._pieces = [edit(piece) if isinstance(piece, str) else piece for piece in self._pieces]

    def _mentioning(self, names: Collection[str]) -> Iterable[int]:
        """The positions of the pieces that may hold one of the names."""
        if len(names) > _FEW_NAMES:
            return range(len(self._pieces))
        texts = [piece if isinstance(piece, str) else piece.text for piece in self._pieces]
        spellings = (quote(name).strip('"') for name in names)
        return sorted({at for name in spellings for at, text in enumerate(texts) if name in text})

    def _edit_calls(self, callees: Collection[str], edit: Callable[[CallSite], str]) -> None:
        spelled = {f"@{spelling}" for name in callees for spelling in _spellings(name)}
        for at in self._mentioning(callees):
            if isinstance(caller := self._pieces[at], str):
                continue
            parts, done = list[str](), 0
            for start, call in _calls_in(caller, spelled):
                parts += caller.text[done:start], edit(call)
                done = call.end
            if parts:
                self._set(caller.name, "".join(parts) + caller.text[done:])


def _item(text: str) -> Item:
    if not (item := item_at(text)):
        raise ValueError(f"an edit left no global: {text[:200]}")
    return item


def _lead(variable: Item) -> str:
    """`@name = `, as its header spells it."""
    return variable.header[: end_of_operand(variable.header, 0, " ") + len(" = ")]


def _spellings(name: str) -> set[str]:
    """A name with `$` or `-` is valid both with quotes and without."""
    is_either = ("$" in name or "-" in name) and re.fullmatch(r"[-\w.$]+", name, re.ASCII)
    return {name, f'"{name}"'} if is_either else {quote(name)}


def _renamer(names: Mapping[str, str]) -> Callable[[str], str]:
    spelled: dict[str, str] = {}
    for old, new in ((old, quote(new)) for old, new in names.items()):
        for spelling in _spellings(old):
            spelled |= {f"@{spelling}": f"@{new}", f"${spelling}": f"${new}"}
    return lambda text: _STRING_OR_NAME.sub(lambda found: spelled.get(found[0], found[0]), text)


def _calls_in(caller: Item, spelled: Collection[str]) -> Iterator[tuple[int, CallSite]]:
    """Yield each call of one of the `@names`, with the offset of its line."""
    text = caller.text
    for found in _MAY_BE_CALLEE.finditer(text, len(caller.header)):
        if found[1] not in spelled:
            continue
        start = text.rfind("\n", 0, found.start()) + 1
        if not (head := _CALL_HEAD.fullmatch(text, start, found.start())):
            continue  # it is in a string
        arguments, at = [], found.end()
        while text[at] != ")":
            end = end_of_operand(text, at)
            arguments.append(text[at:end].lstrip())
            at = end + (text[end] == ",")
        tail = _CALL_TAIL.match(text, at + 1)
        assert tail
        callee = unquote(found[1])
        yield start, CallSite(head[0], callee, tuple(arguments), tail[0], caller, tail.end())
