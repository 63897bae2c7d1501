"""Choose the toolchain. The choice is cached, since trying a clang takes a third of a second."""

from __future__ import annotations

import glob
import os
from dataclasses import asdict, fields

from anywarp import __version__
from anywarp.support.cache import inputs, store
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain.environment import significant_variables
from anywarp.support.toolchain.model import LLVM_VERSION, Toolchain


def find_toolchain() -> Toolchain:
    """The first system clang that works, else our own, which is installed if need be."""
    choice = os.environ.get("ANYWARP_TOOLCHAIN", "")
    candidates = _candidates(choice)
    key = store.key(
        "toolchain",
        __version__,
        [field.name for field in fields(Toolchain)],
        choice,
        [(path, inputs.signature(path)) for pair in candidates for path in pair if path],
        sorted(glob.glob("/usr/lib/gcc/*/*/libstdc++.*")),  # clang takes the newest
        significant_variables(),
    )
    if known := store.load(key):
        toolchain = Toolchain(**known.notes)
        files = toolchain.clang, toolchain.lld, toolchain.llvm
        if toolchain.stamps == list(map(inputs.signature, files)):
            return toolchain
    toolchain = _choose(choice, candidates)
    store.save(key, store.Product(b"", asdict(toolchain)), inputs.NONE)
    return toolchain


def _choose(choice: str, candidates: list[tuple[str, str | None]]) -> Toolchain:
    from anywarp.support.toolchain.probe import UnusableError, probe

    objections = []
    for clang, lld in candidates:
        try:
            return probe(clang, lld)
        except UnusableError as objection:
            objections.append(str(objection))
    if choice not in {"", "managed"}:
        raise AnywarpError(
            f"ANYWARP_TOOLCHAIN is '{choice}', but "
            + ("; ".join(objections) or "there is no bin/clang++ in that folder"),
            help=f"name a folder with clang and lld {LLVM_VERSION}, or unset the variable",
        )

    from anywarp.support.toolchain.managed import managed_toolchain

    return managed_toolchain(objections)


def _candidates(choice: str) -> list[tuple[str, str | None]]:
    """Each clang++ that might do, with the lld that goes with it."""
    if choice == "managed":
        return []
    folders = [os.path.abspath(f"{choice}/bin")] if choice else os.get_exec_path()
    found = []
    for clang in _programs("clang++", folders):
        beside = os.path.dirname(os.path.realpath(clang))
        found.append((clang, next(iter(_programs("ld.lld", [beside, *folders])), None)))
    return found


def _programs(name: str, folders: list[str]) -> list[str]:
    paths = (
        os.path.abspath(os.path.join(folder, spelling))
        for spelling in (f"{name}-{LLVM_VERSION}", name)
        for folder in folders
    )
    return [path for path in dict.fromkeys(paths) if os.access(path, os.X_OK)]
