"""Finish the host's side of a CUDA file, and put the device images into it.

clang wants the images before it starts on the host code. It gets a placeholder instead, so that
the two sides can be compiled at once; only the assembler has to wait for the real container.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.objects import container
from anywarp.objects.host_symbols import Separation, separate
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.process import ToolError, run_tool
from anywarp.support.toolchain.tracing import FileTrace

PLACEHOLDER: Final = b"anywarp: the device images go here"

CONTAINER_SYMBOL: Final = "__anywarp_container"
_DEFINITION: Final = re.compile(
    rb'^(@[\w.]+) = private constant \S+ x i8\] c"%s.*' % PLACEHOLDER, re.MULTILINE
)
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
    ir.write_bytes(_require_our_runtime(_register_early(_refer_to_container(ir.read_bytes()))))
    unwanted = ("pass-failed", "ignored-optimization-argument", "unknown-warning-option")
    quiet = ["-Qunused-arguments", *(f"-Wno-{name}" for name in unwanted)]
    command = [*toolchain.compiler, *flags, *quiet, "-S", str(ir), "-o", f"{ir.parent}/host.s"]
    outcome = trace.run(command, toolchain)  # inline assembly reads its files here
    if not outcome.ok:
        raise ToolError(outcome.output)
    return outcome.output


def add_checks(ir: Path, is_hip: bool) -> None:
    from anywarp.driver.host.call_sites import instrument_host

    ir.write_bytes(os.fsencode(instrument_host(os.fsdecode(ir.read_bytes()), is_hip)))


def separate_widths(ir: Path, width: int, is_spelled: bool) -> Separation:
    text, separation = separate(os.fsdecode(ir.read_bytes()), width, is_spelled)
    ir.write_bytes(os.fsencode(text))
    return separation


def append_assembly(scratch: Path, text: str) -> None:
    with open(scratch / "host.s", "a", encoding="ascii") as assembly:
        assembly.write(text)


def registers_device_code(ir: Path) -> bool:
    return PLACEHOLDER in ir.read_bytes()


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
    """What `assemble` takes, as C++ of one `asm` declaration, which needs no other file."""
    rows = (images[start : start + _BYTES_A_LINE] for start in range(0, len(images), _BYTES_A_LINE))
    lines = [
        *((scratch / "host.s").read_bytes() + _CONTAINER_ASSEMBLY.encode()).splitlines(),
        *(f".byte {','.join(map(str, row))}".encode() for row in rows),
        b".text",
    ]
    literals = (b'"%s\\n"\n' % re.sub(rb'["\\?]', rb"\\\g<0>", line) for line in lines)
    return b"__asm__(\n%s);\n" % b"".join(literals)


def _require_our_runtime(ir: bytes) -> bytes:
    """NVIDIA's runtime has the same functions, and would fail only when the program runs."""
    return ir.replace(b"@__cudaRegisterFatBinaryEnd(", b"@needs_anywarps_libcudart_not_nvidias(")


def _register_early(ir: bytes) -> bytes:
    """The program's static constructors may launch kernels, so registration goes before them."""
    return ir.replace(b"i32 65535, ptr @__cuda_module_ctor,", b"i32 101, ptr @__cuda_module_ctor,")


def _refer_to_container(ir: bytes) -> bytes:
    """Make the placeholder's global an outside symbol, which the wrapper then points at."""
    found = _DEFINITION.search(ir)
    if found is None:  # the file has neither kernels nor device variables
        return ir
    symbol = f"@{CONTAINER_SYMBOL}".encode()
    # The old global stays, unused, because unnamed ones must be numbered without a gap.
    wrapper = rb"(?m)^(@__cuda_fatbin_wrapper = .*? ptr )%s\b" % re.escape(found[1])
    declaration = b"\n%s = external hidden constant i8\n" % symbol
    return re.sub(wrapper, rb"\1" + symbol, ir) + declaration
