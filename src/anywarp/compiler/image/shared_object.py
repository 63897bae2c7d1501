"""Link objects into the libraries that the runtime loads."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.compiler.cpu.abi import SONAME
from anywarp.support.cache import inputs, store
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.environment import significant_variables
from anywarp.support.toolchain.process import ToolError, run_tool

_FLAGS: Final = (
    *("-shared", "-nostartfiles", "-nostdlib++", "-static-libgcc", "-Qunused-arguments"),
    # A program may load thousands of these, and RELRO would cost each a mapping.
    "-Wl,-z,noexecstack,-z,norelro,-Bsymbolic,--as-needed,--gc-sections,--threads=1",
    *("-Wl,@arguments,--as-needed", "-lm", "-lc", "-o", "image.so"),
)
_QUOTED: Final = re.compile(r'"((?:[^"\\]|\\.)*)"')  # an argument, as `clang -###` prints it
_UNDEFINED: Final = re.compile(r"error: undefined (?:hidden |protected )?symbol: (.*)")


def link_image(objects: Sequence[bytes], toolchain: Toolchain) -> bytes:
    return _link(objects, ["-z", "defs", f"-soname={SONAME}"], toolchain)


def link_against_image(objects: Sequence[bytes], image: bytes, toolchain: Toolchain) -> bytes:
    """A library that the loader gives the variables of an image. Any `image` will do here."""
    return _link([image, *objects], ["--no-as-needed"], toolchain)


def _link(files: Sequence[bytes], flags: Sequence[str], toolchain: Toolchain) -> bytes:
    with tempfile.TemporaryDirectory(prefix="anywarp-") as folder:
        scratch, names = Path(folder), [f"{number}.o" for number in range(len(files))]
        for name, data in zip(names, files, strict=True):
            (scratch / name).write_bytes(data)
        (scratch / "arguments").write_text("\n".join([*flags, *names]))
        outcome = run_tool(_linker_command(toolchain), cwd=scratch)
        if outcome.ok:
            return (scratch / "image.so").read_bytes()
    if undefined := _UNDEFINED.findall(outcome.output):
        raise AnywarpError(
            f"device code uses {', '.join(f'`{name}`' for name in undefined)}, "
            "which this file does not define",
            help="include the definition, or compile both files with -rdc=true",
        )
    raise ToolError(outcome.output)


def _linker_command(toolchain: Toolchain) -> list[str]:
    """How clang would call lld. That is kept, since starting clang takes as long as the link."""
    key = store.key("linker command", _FLAGS, toolchain, significant_variables())
    if known := store.load(key):
        return list(known.notes["command"])
    if not (outcome := run_tool([*toolchain.linker, *_FLAGS, "-###"])).ok:
        raise ToolError(outcome.output)
    words = _QUOTED.findall(outcome.output.splitlines()[-1])
    command = [re.sub(r"\\(.)", r"\1", word) for word in words]
    store.save(key, store.Product(b"", {"command": command}), inputs.NONE)
    return command
