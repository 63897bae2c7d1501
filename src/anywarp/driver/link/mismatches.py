"""Find and explain the symbols on which two objects disagree, above all by their widths."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, Literal

from anywarp.compiler.ir.interface import AddressSpace, plain_name
from anywarp.objects.names import demangle
from anywarp.objects.symbols import Symbol, Table
from anywarp.support.diagnostics import AnywarpError, Diagnostic, Location

Side = Literal["device", "host"]

_SPACES: Final[dict[int, str]] = {
    AddressSpace.GLOBAL: "__device__",
    AddressSpace.SHARED: "__shared__",
    AddressSpace.CONSTANT: "__constant__",
}
_WIDTH_DEPENDENT: Final = re.compile(r"unsigned (?:int|long long)|\b\d+[ul]*\b|\btrue\b|\bfalse\b")


class LinkError(AnywarpError):
    """An error with a note on the other object's line."""

    def __init__(self, error: Diagnostic, note: Diagnostic | None = None) -> None:
        super().__init__(error.message, error.location, error.help)
        self._note = note if note and note.location else None

    def __str__(self) -> str:
        error = self.diagnostic
        if not self._note:
            return str(error)
        parts = Diagnostic(error.message, error.location), self._note, f"help: {error.help}"
        return "\n".join(map(str, parts))


@dataclass(frozen=True, slots=True)
class Mention:
    """A symbol in an object."""

    label: str
    width: int | None
    name: str
    location: Location | None = None

    def __str__(self) -> str:
        return f"{self.label} ({f'warp size {self.width}' if self.width else 'no warp size'})"


def mention(table: Table, symbol: Symbol) -> Mention:
    return Mention(table.label, table.width, symbol.name, symbol.location)


def check_duplicates(tables: Sequence[Table]) -> None:
    owners: dict[str, tuple[Table, Symbol]] = {}
    for table in tables:
        for symbol in (symbol for symbol in table.symbols if symbol.binding == "strong"):
            first, earlier = owners.setdefault(symbol.name, (table, symbol))
            if first is not table:
                what = "kernel" if symbol.kind == "kernel" else f"device {symbol.kind}"
                raise LinkError(
                    Diagnostic(
                        f"the {what} `{demangle(symbol.name)}` is defined in both {first.label} "
                        f"and {table.label}",
                        symbol.location,
                        "keep one definition, or declare them `static` or `inline`",
                    ),
                    _note(f"{first.label} defines it here", earlier.location),
                )


def check_agreement(tables: Sequence[Table], side: Side) -> list[Diagnostic]:
    """Raises if a symbol has two sizes. Returns warnings for those with two initial values."""
    mentions = defaultdict(list)
    for table in tables:
        for symbol in table.symbols:
            if symbol.binding != "local":
                mentions[symbol.name].append((table, symbol))
    warnings = {}
    for name, found in mentions.items():
        for (table, symbol), (owner, definition) in _bindings(found):
            if side == "host" and table.width == owner.width:
                continue  # no concern of ours
            one, other = mention(table, symbol), mention(owner, definition)
            if difference := _difference(symbol, definition, one, other):
                raise _disagreement(f"{side} {symbol.kind}", difference, one, other)
            if one.width != other.width and len({symbol.value, definition.value} - {""}) == 2:
                warnings[name] = _one_for_both(side, one, other)
    return list(warnings.values())


def made_for_another_width(use: Mention, definitions: Iterable[Mention]) -> LinkError | None:
    """The error for a missing symbol, if one of `definitions` is what another width made of it."""
    wanted, start = demangle(use.name), plain_name(use.name)
    for found in definitions:
        if found.width == use.width or found.name == use.name or plain_name(found.name) != start:
            continue
        if _without_widths(made := demangle(found.name)) == _without_widths(wanted):
            return LinkError(
                Diagnostic(
                    f"{use} uses `{wanted}`, but {found} defines `{made}`: "
                    "the symbol depends on the warp size",
                    use.location,
                    f"{_one_width(use, found)}, or keep cudaLaneMask_t and the warp size out of "
                    "its parameters and template arguments",
                ),
                _note(f"{found.label} defines it here", found.location),
            )
    return None


def _bindings(
    mentions: Sequence[tuple[Table, Symbol]],
) -> Iterator[tuple[tuple[Table, Symbol], tuple[Table, Symbol]]]:
    """Each mention of a name, with the definition that it will get if that is another's."""
    definitions = sorted(
        (pair for pair in mentions if pair[1].is_visible), key=lambda p: p[1].binding != "strong"
    )
    for table, symbol in mentions if definitions else ():
        chosen = definitions[0]
        if chosen[1].binding == "copy":
            chosen = next((pair for pair in definitions if pair[0].width == table.width), chosen)
        if chosen[0] is not table and not symbol.binding == chosen[1].binding == "copy":
            yield (table, symbol), chosen


def _difference(symbol: Symbol, definition: Symbol, one: Mention, other: Mention) -> str | None:
    def differs(verb: str, first: object, second: object) -> str:
        return f"{verb} {first} in {one} and {second} in {other}"

    if (symbol.kind == "variable") != (definition.kind == "variable"):
        return differs("is", f"a {symbol.kind}", f"a {definition.kind}")
    if symbol.space and symbol.space != definition.space:
        return differs("is", *(_SPACES.get(s.space, "constant") for s in (symbol, definition)))
    if symbol.sizes and definition.sizes and symbol.sizes != definition.sizes:
        if symbol.sizes[0] != definition.sizes[0]:
            verb = "has" if symbol.kind == "variable" else "returns"
            return differs(verb, f"{symbol.sizes[0]} bytes", definition.sizes[0])
        first, second = (" + ".join(map(str, s.sizes[1:])) or 0 for s in (symbol, definition))
        return differs("takes", f"{first} bytes", second)
    for mine, theirs in zip(symbol.referents, definition.referents, strict=False):
        if mine and theirs and mine != theirs and one.width != other.width:
            return differs("refers to an object of", f"{mine} bytes", theirs)
    return None


def _disagreement(what: str, difference: str, one: Mention, other: Mention) -> LinkError:
    advice = "declare it alike in both, in a header that both include"
    if one.width != other.width and "bytes" in difference:
        advice = f"{_one_width(one, other)}, or give it types that do not depend on the warp size"
    error = f"the {what} `{demangle(one.name)}` {difference}"
    if not one.location:
        return LinkError(Diagnostic(error, other.location, advice))
    note = _note(f"{other.label} defines it here", other.location)
    return LinkError(Diagnostic(error, one.location, advice), note)


def _one_for_both(side: Side, one: Mention, other: Mention) -> Diagnostic:
    return Diagnostic(
        f"{one} and {other} share one {side} variable `{demangle(one.name)}`, "
        "whose value may depend on the warp size",
        one.location,
        f"{_one_width(one, other)}, or give each file its own with `static`",
        "warning",
    )


def _one_width(one: Mention, other: Mention) -> str:
    widths = [width for width in (one.width, other.width) if width]
    how = "" if len(widths) == 2 else " by anywarp's compiler"
    return f"compile both{how} with `--warp-size {min(widths)}`"


def _without_widths(signature: str) -> str:
    return _WIDTH_DEPENDENT.sub("?", signature)


def _note(message: str, location: Location | None) -> Diagnostic:
    return Diagnostic(message, location, severity="note")
