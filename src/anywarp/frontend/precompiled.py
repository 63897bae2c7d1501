"""Keep `cuda_runtime.h` precompiled, since parsing it is most of a pass over a small file.

A pass must come out the same with the header as without. So a header is built with the pass's own
flags, and with those of the user's macros that its text could notice. It is not used at all when
one of the user's folders could hide a file in it. Whatever goes wrong, the answer is no header.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from anywarp.support.cache import directories, inputs, store
from anywarp.support.cpp_lexer import without_comments
from anywarp.support.paths import INCLUDE_DIR
from anywarp.support.toolchain import Toolchain, depfiles
from anywarp.support.toolchain.environment import significant_variables
from anywarp.support.toolchain.tracing import FileTrace, can_trace

_BUILD: Final = (
    *("-S", "-Xclang", "-emit-pch", "-fpch-instantiate-templates"),
    *("-Xclang", "-fno-pch-timestamp"),  # the store compares contents, which is stricter
)
_WORD: Final = re.compile(rb"\b[A-Za-z]\w*")
# A flag whose macro expands to no other macro.
_PLAIN_MACRO: Final = re.compile(r'-[DU]\w+(?:=(?:-?\d[\w.]*|"[^"]*")?)?')


@dataclass(frozen=True, slots=True)
class Header:
    path: Path
    read: list[str]
    sought: Sequence[str] = ()  # where a pass without it would have looked

    @property
    def flags(self) -> list[str]:
        return ["-Xclang", "-include-pch", "-Xclang", str(self.path)]

    @property
    def own_files(self) -> set[str]:
        """What clang lists as read only because the header was precompiled."""
        return {str(self.path), os.devnull}


def find(
    flags: Sequence[str],
    macros: Sequence[str],
    searched: Sequence[str],
    toolchain: Toolchain,
    place: Path,
) -> Header | None:
    """Write a precompiled header for a pass to `place`, or return None if none can be used.

    The pass has `flags` and `macros`, and looks for headers in `searched` first.
    """
    if not (all(map(os.path.isabs, toolchain.include_dirs)) and can_trace(toolchain)):
        return None
    # Libraries paste reserved names together inside `#if`, where no list of words shows them.
    noticed = {_macro_name(flag) for flag in macros if flag[2:3] == "_"}
    while True:
        chosen = [flag for flag in macros if _macro_name(flag) in noticed]
        if not all(map(_PLAIN_MACRO.fullmatch, chosen)):
            chosen = list(macros)  # one may expand to another
        if not (product := _load_or_build([*flags, *chosen], toolchain)):
            return None
        others = {_macro_name(flag) for flag in macros if flag not in chosen}
        if not (more := others.intersection(product.notes["words"].split())):
            break
        noticed |= more
    if any(_holds_any(folder, product.notes["names"]) for folder in searched):
        return None
    place.write_bytes(product.data)  # the store may evict its own copy at any time
    nearer = (f"{folder}/{name}" for folder in searched for name in product.notes["names"])
    return Header(place, product.notes["read"], [*nearer, *product.notes["sought"]])


def _macro_name(flag: str) -> str:
    return re.split(r"[=(]", flag[2:], maxsplit=1)[0]


def _holds_any(folder: str, names: Sequence[str]) -> bool:
    try:
        present = set(os.listdir(folder))
    except OSError:
        return os.path.isdir(folder)
    candidates = (name for name in names if name.partition("/")[0] in present)
    return any(os.path.isfile(os.path.join(folder, name)) for name in candidates)


def _load_or_build(flags: Sequence[str], toolchain: Toolchain) -> store.Product | None:
    """The header for `flags`. It costs two passes, so it is built only at the second request."""
    flags = [*flags, "-isystem", str(INCLUDE_DIR)]
    key = store.key("traced precompiled header", flags, _BUILD, toolchain, significant_variables())
    if not (product := store.load(key)):
        if not store.load(wish := store.key(key, "wanted")):
            store.save(wish, store.Product(b""), inputs.NONE)
            return None
        with directories.exclusive(f"header-{key[0]}"):
            product = store.load(key) or _build(flags, key, toolchain)
    return product


def _build(flags: Sequence[str], key: str, toolchain: Toolchain) -> store.Product | None:
    trace = FileTrace()
    system_dirs = [str(INCLUDE_DIR), *toolchain.include_dirs]
    command = [*toolchain.compiler, *flags, os.devnull]
    with tempfile.TemporaryDirectory(prefix="anywarp-") as name:
        scratch = Path(name)
        for action in (["-E", "-MD", "-MF", "read", "-o", "text"], [*_BUILD, "-o", "header"]):
            outcome = trace.run([*command, *action, "-fno-crash-diagnostics"], toolchain, scratch)
            if not outcome.ok or outcome.output:  # the pass itself has to say whatever this was
                return None
        read = depfiles.read_dependency_file(scratch / "read")
        read = [file for file in read if file != os.devnull]
        data, expanded = (scratch / "header").read_bytes(), (scratch / "text").read_bytes()
    try:
        texts = [without_comments(Path(file).read_bytes().decode("latin-1")) for file in read]
    except OSError:
        return None
    # The expanded text adds the names that macros paste together.
    words = set(_WORD.findall("\n".join([*texts, ""]).encode("latin-1") + expanded))
    system = tuple(f"{folder}/" for folder in system_dirs)
    sought = {path for path in trace.sought if path.startswith(system) and not os.path.isdir(path)}
    notes = {
        "read": read,
        "words": b" ".join(sorted(words)).decode(),
        "names": sorted(depfiles.names_within({*read, *sought}, set(system_dirs))),
        "sought": sorted(sought),
    }
    used = trace.inputs(scratch)
    product = store.Product(data, notes)
    store.save(key, product, used)
    return product if used else None
