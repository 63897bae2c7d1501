"""Try a clang before trusting it. One without a C++ library, or of another version, is common."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.support.cache.inputs import signature
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain.model import LLVM_VERSION, Toolchain
from anywarp.support.toolchain.process import run_tool

_PROGRAM: Final = """
#include <cstdio>
#include <optional>
int main() { try { return std::optional<int>().value(); } catch (...) { return 0; } }
"""


class UnusableError(Exception):
    """Says why a clang will not do."""


def probe(
    clang: str, lld: str | None, flags: Sequence[str] = (), link_flags: Sequence[str] = ()
) -> Toolchain:
    """Build a small C++ program, and learn the search paths from how that went."""
    version = _version(clang)
    if lld is None:
        raise UnusableError(f"{clang} has no ld.lld to go with it")
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        source = Path(scratch, "probe.cpp")
        source.write_text(_PROGRAM)
        linking = ["-fuse-ld=lld", f"--ld-path={lld}", *link_flags, "-o", f"{scratch}/probe"]
        built = run_tool([clang, *flags, "-v", "-std=c++17", source, *linking])
    if not built.ok:
        cause = re.search(r"error: (.*)", built.output)
        raise UnusableError(f"{clang} cannot build C++" + (f": {cause[1]}" if cause else ""))
    searched = built.output.partition("#include <...> search starts here:\n")[2]
    link_command = shlex.split(built.output.splitlines()[-1])
    llvm = _llvm_library(clang)
    return Toolchain(
        clang,
        lld,
        llvm,
        list(flags),
        list(link_flags),
        version,
        include_dirs=[line[1:] for line in searched.partition("End of")[0].splitlines()],
        library_dirs=[os.path.realpath(word[2:]) for word in link_command if word[:2] == "-L"],
        stamps=[signature(clang), signature(lld), signature(llvm)],
    )


def _llvm_library(clang: str) -> str:
    """Ask the dynamic loader, since `clang` may be a script, and distributions differ in layout."""
    log = run_tool([clang, "--version"], variables={"LD_DEBUG": "libs"}).output
    if not (found := re.search(r"(?m)calling init: (.*/libLLVM[-.][^/\n]*)$", log)):
        raise UnusableError(f"{clang} has no shared libLLVM, which compiles the kernels")
    return os.path.realpath(found[1])


def _version(clang: str) -> str:
    try:
        found = re.search(r"clang version ((\d+)[\d.]*)", run_tool([clang, "--version"]).output)
    except AnywarpError as error:
        raise UnusableError(error.diagnostic.message) from error
    if not found:
        raise UnusableError(f"{clang} does not give a version")
    if int(found[2]) != LLVM_VERSION:
        raise UnusableError(f"{clang} is version {found[1]}")
    return found[1]
