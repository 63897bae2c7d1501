"""Keep the host's linker from merging code that was compiled for two widths.

An inline function or template whose meaning may depend on the width gets it in its name, as in
`_Z6launchv.warp32`. The plain name stays as an alias, for files that only declare it. A record of
the width, and of the sizes that it may have changed, lets a link find what does not fit.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Final

from anywarp.compiler.ir.outline import Item, Sizes, closure
from anywarp.compiler.ir.text_module import TextModule
from anywarp.compiler.ir.tokens import unquote
from anywarp.objects import symbols
from anywarp.objects.names import demangle
from anywarp.objects.symbols import Symbol, Table
from anywarp.support import sources
from anywarp.support.cpp_lexer import mentions
from anywarp.support.diagnostics import AnywarpError

SECTION: Final = ".anywarp_modes"
#: The runtime's functions that answer with the width of the unit that calls them.
QUERY: Final = re.compile(r"\bcu(?:da|Device)\w+_warp\d+\b")

_FORMAT: Final = 1
_SPELLED_WIDTH: Final = re.compile(
    r"ANYWARP_WARP_SIZE|SCALE_WARP_SIZE|WAVEFRONT_SIZE|cudaLaneMask_t"
)


@dataclass(frozen=True, slots=True)
class Separation:
    width: int
    aliases: frozenset[str]  # the plain names to keep
    symbols: tuple[Symbol, ...]

    def assembly(self, compiled: str) -> str:
        """The aliases and the record, to append to the module's `compiled` assembly.

        Only the assembly shows which functions are left after inlining, and so need an alias.
        """
        lines = []
        pattern = rf"(?m)^\s\.(weak|hidden|protected)\s([\w.$]+)\.warp{self.width}\b"
        for directive, name in re.findall(pattern, compiled):
            if name in self.aliases:
                lines.append(f".{directive} {name}")
                lines += [f".set {name}, {name}.warp{self.width}"] * (directive == "weak")
        record = {"format": _FORMAT, "width": self.width, "symbols": symbols.to_json(self.symbols)}
        text = json.dumps(json.dumps(record, separators=(",", ":")) + "\n")
        return "\n".join(["", *lines, f'.section {SECTION},"",%progbits', f".ascii {text}", ""])


def spells_width(files: Iterable[str], macros: Iterable[str]) -> bool:
    """Whether a file or a `-D` flag names a macro or a type that depends on the warp size."""
    texts = chain(macros, map(sources.text_or_nothing, files))
    return any(mentions(_SPELLED_WIDTH, text) for text in texts)


def separate(module: TextModule, width: int, is_spelled: bool) -> Separation:
    """Add the width to the names of the inline functions that may depend on it.

    A macro leaves no trace in the IR. So if the source names one that holds the width, which
    `is_spelled` says, all inline functions are renamed.
    """
    mergeable = {name for name, item in module.items() if _is_mergeable_code(item)}
    queries = list(filter(QUERY.fullmatch, module))
    stubs = [name for name in mergeable if "__device_stub__" in name]
    if not (is_spelled or queries or stubs):
        return Separation(width, frozenset(), ())
    users = _users(module, mergeable)
    asking, launching = closure(queries, users), closure(stubs, users)
    tagged = mergeable if is_spelled else mergeable & (asking | launching)
    groups = {group for name in tagged if (group := _group(module[name]))}
    tagged = tagged | {name for name in mergeable if _group(module[name]) in groups}
    # A file without a mode has its own copy of a plain inline function, with another answer.
    unshared = {
        n for n in asking & tagged if module[n].linkage == "linkonce" and not _is_template(n)
    }

    keepers = (asking | launching) & mergeable
    held = {name for keeper in keepers for name in module[keeper].references() if name[:3] == "_ZZ"}
    listed = tuple(_symbols(module, held, is_spelled, width))
    module.rename({name: f"{name}.warp{width}" for name in tagged | groups})
    return Separation(width, frozenset(tagged - unshared), listed)


def read_tables(label: str, section: bytes) -> Iterator[Table]:
    try:
        for record in map(json.loads, section.splitlines()):
            if record["format"] == _FORMAT:  # a later one costs only the checks
                yield Table(label, record["width"], symbols.from_json(record["symbols"]))
    except (ValueError, KeyError, TypeError) as error:
        raise AnywarpError("the record of its warp size is damaged") from error


def _is_mergeable_code(item: Item) -> bool:
    is_code = item.is_function or item.is_alias
    is_table = item.name.startswith(("_ZTV", "_ZTT", "_ZTC"))  # of virtual functions
    return "_odr " in item.words and (is_code or is_table)


def _users(items: Mapping[str, Item], mergeable: set[str]) -> dict[str, list[str]]:
    """For each global, the inline and local definitions that use it.

    An ordinary function is left out: it has one definition, so its callers are the same at any
    width.
    """
    users = defaultdict(list)
    for name, item in items.items():
        if name in mergeable or item.linkage in ("internal", "private", "available_externally"):
            for used in item.references():
                users[used].append(name)
    return users


def _group(item: Item) -> str | None:
    """The COMDAT group that it shares with others, as the variants of a constructor do."""
    group = item.attribute("comdat") if " comdat(" in item.header else None
    return unquote(group[1:-1]) if group else None


def _is_template(name: str) -> bool:
    return "<" in demangle(name) or not demangle(name).endswith((")", "const"))


def _symbols(module: TextModule, held: set[str], is_spelled: bool, width: int) -> Iterator[Symbol]:
    """The symbols that a link must compare across widths.

    `held` are the static variables of the inline functions that depend on the width.
    """
    sizes = Sizes(module.structs())
    for name, item in module.items():
        if item.linkage in ("internal", "private") or item.is_alias or name.startswith("llvm."):
            continue
        if name in held and not item.is_function and not item.is_constant:
            yield replace(symbols.describe(item, sizes), value=f"warp{width}")
        elif is_spelled and not (item.linkage == "linkonce" and _is_mergeable_code(item)):
            symbol = symbols.describe(item, sizes)
            is_one = symbol.binding == "copy" and not _is_mergeable_code(item)
            yield replace(symbol, binding="weak") if is_one else symbol
