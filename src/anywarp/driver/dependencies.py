"""Turn the dependency files of clang and lld into the inputs of a cache entry."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Final

from anywarp import sources
from anywarp.cache import inputs

_HAS_INCLUDE: Final = re.compile(r'__has_include(?:_next)?\s*\(\s*[<"]([^>"\n]+)')
_CLOCK_MACRO: Final = re.compile(r"\b__(?:DATE|TIME|TIMESTAMP)__\b")


def read_dependency_file(path: Path) -> list[str]:
    """The prerequisites of the first rule in a Makefile fragment."""
    rule = os.fsdecode(path.read_bytes()).replace("\\\n", " ").partition("\n")[0]
    words = re.findall(r"(?:\\[ #]|[^ ])+", rule.partition(": ")[2])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def compile_inputs(
    read: Iterable[str],
    include_dirs: Sequence[str],
    system_dirs: Sequence[str],
    since_ns: int,
    missing: Iterable[str] = (),
) -> inputs.Inputs | None:
    """The files that clang read, and each place where a new header could hide one of them.

    `missing` headers were done without. None means that the result must not be kept.
    """
    files = set(read)
    system = tuple(f"{folder}/" for folder in system_dirs)
    own = {file for file in files if not file.startswith(system)}
    # A quoted include is first sought beside the file that has it.
    folders = {*include_dirs, *system_dirs, *(os.path.dirname(file) or "." for file in own)}
    names = names_within(files, folders).union(missing)
    for file in own:
        text = sources.text_or_nothing(file)
        if _CLOCK_MACRO.search(text):
            return None
        names.update(headers_asked_about(text))
    return inputs.record(files, product(folders, names), since_ns)


def link_inputs(
    read: Iterable[str], library_dirs: Sequence[str], since_ns: int
) -> inputs.Inputs | None:
    """The files that lld read, and each place where a new library could hide one of them."""
    files = set(read)
    stems = {os.path.splitext(os.path.basename(file))[0] for file in files}
    names = [stem + suffix for stem in stems if stem.startswith("lib") for suffix in (".so", ".a")]
    return inputs.record(files, product(library_dirs, names), since_ns)


def headers_asked_about(text: str) -> list[str]:
    return _HAS_INCLUDE.findall(text)


def names_within(files: set[str], folders: set[str]) -> set[str]:
    """Every name by which an include could have reached one of `files` from one of `folders`."""
    absolute = [os.path.abspath(file) for file in files]
    names = {file for file in files if not os.path.isabs(file)}
    for folder in folders:
        # clang leaves the ".." of `#include "../x.h"` in the path, so the plain text counts too.
        for prefix, paths in ((folder, files), (os.path.abspath(folder), absolute)):
            start = prefix.removeprefix("./").rstrip("/") + "/"
            names.update(path[len(start) :] for path in paths if path.startswith(start))
    return names
