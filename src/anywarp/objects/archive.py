"""Make static libraries."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.process import ToolError, run_tool

EMPTY: Final = b"!<arch>\n"


def make_archive(members: Sequence[tuple[str, bytes]], toolchain: Toolchain) -> bytes:
    """An archive with an index, of objects with their names. Names may repeat."""
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        paths = [Path(scratch, str(number), name) for number, (name, _) in enumerate(members)]
        for path, (_, code) in zip(paths, members, strict=True):
            path.parent.mkdir()
            path.write_bytes(code)
        archive = Path(scratch, "library.a")
        outcome = run_tool([_archiver(toolchain), "qcsD", archive, *paths])
        if not outcome.ok:
            raise ToolError(outcome.output)
        return archive.read_bytes()


def _archiver(toolchain: Toolchain) -> str | Path:
    beside = Path(os.path.realpath(toolchain.clang)).parent
    if found := shutil.which("ar") or next(beside.glob("*-ar"), None):
        return found
    raise AnywarpError("a static library needs the program `ar`", help="install binutils")
