"""Finish the host's side of a CUDA file, and put the device images into it.

clang wants the images before it starts on the host code. It gets a placeholder instead, so that
the two sides can be compiled at once; only the assembler has to wait for the real container.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.objects import container
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.process import ToolError, run_tool
from anywarp.support.toolchain.tracing import FileTrace

PLACEHOLDER: Final = b"anywarp: the device images go here"

CONTAINER_SYMBOL: Final = "__anywarp_container"
# The label is local, so that every object can use the same one.
_CONTAINER_ASSEMBLY: Final = f"""
    .section {container.SECTION},"a",%progbits
    .balign {container.ALIGNMENT}
{CONTAINER_SYMBOL}:
"""
_BYTES_A_LINE: Final = 64


def generate_assembly(
    ir: Path, flags: Sequence[str], toolchain: Toolchain, trace: FileTrace
) -> str:
    """Optimise the host IR into `host.s` beside it. Returns the warnings."""
    unwanted = ("pass-failed", "ignored-optimization-argument", "unknown-warning-option")
    quiet = ["-Qunused-arguments", *(f"-Wno-{name}" for name in unwanted)]
    command = [*toolchain.compiler, *flags, *quiet, "-S", str(ir), "-o", f"{ir.parent}/host.s"]
    outcome = trace.run(command, toolchain)  # inline assembly reads its files here
    if not outcome.ok:
        raise ToolError(outcome.output)
    return outcome.output


def append_assembly(scratch: Path, text: str) -> None:
    with open(scratch / "host.s", "a", encoding="ascii") as assembly:
        assembly.write(text)


def assemble(scratch: Path, images: bytes, toolchain: Toolchain) -> bytes:
    """The object file of `host.s` in `scratch`, holding the container `images`."""
    (scratch / "container.bin").write_bytes(images)
    append_assembly(scratch, _CONTAINER_ASSEMBLY + '    .incbin "container.bin"\n')
    return object_of_assembly(scratch, toolchain)


def object_of_assembly(scratch: Path, toolchain: Toolchain) -> bytes:
    command = [*toolchain.compiler, "-Qunused-arguments", "-c", "host.s", "-o", "unit.o"]
    outcome = run_tool(command, cwd=scratch)
    if not outcome.ok:
        raise ToolError(outcome.output)
    return (scratch / "unit.o").read_bytes()


def as_source(scratch: Path, images: bytes) -> bytes:
    """`host.s` and the container `images` as self-contained C++: one `asm` declaration."""
    rows = (images[start : start + _BYTES_A_LINE] for start in range(0, len(images), _BYTES_A_LINE))
    lines = [
        *((scratch / "host.s").read_bytes() + _CONTAINER_ASSEMBLY.encode()).splitlines(),
        *(f".byte {','.join(map(str, row))}".encode() for row in rows),
        b".text",
    ]
    literals = (b'"%s\\n"\n' % re.sub(rb'["\\?]', rb"\\\g<0>", line) for line in lines)
    return b"__asm__(\n%s);\n" % b"".join(literals)
