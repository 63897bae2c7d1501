"""The bitcode that a code object may need: ROCm's math, and the C++ files beside this one."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Final

from anywarp.compiler.gpu.amd.code_object import clang_for
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.operations import MATH_PREFIX
from anywarp.compiler.ir.types import F32, Type
from anywarp.compiler.ir.values import Instruction, Value
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.paths import NATIVE_DIR
from anywarp.support.toolchain import gpu_libraries
from anywarp.support.toolchain.process import run_tool
from anywarp.targets.devices import Device

#: The library's switches: IEEE arithmetic, with subnormals.
_CONTROLS: Final = (
    "unsafe_math_off",
    "finite_only_off",
    "daz_opt_off",
    "correctly_rounded_sqrt_on",
)
#: LLVM leaves these to a C library, or to an instruction that only approximates them.
_INTRINSICS: Final = re.compile(
    r"llvm\.(a?(?:sin|cos|tan)|(?:sin|cos|tan)h|atan2|exp(?:2|10)?|log(?:2|10)?|pow)\.(f32|f64)"
)


def math_symbol(name: str, type: Type) -> str:
    if name in ("jn", "yn"):
        return f"anywarp_bessel_{name}"
    return f"__ocml_{name.replace('fast_', 'native_')}_{type.suffix}"


def call_for_intrinsic(builder: Builder, inst: Instruction) -> Value | None:
    if not (found := _INTRINSICS.fullmatch(inst.callee)):
        return None
    name = MATH_PREFIX + found[1] + (".f32" if inst.type == F32 else "")
    types = [argument.type for argument in inst.arguments]
    return builder.call(builder.module.declare(name, inst.type, types), inst.arguments)


def bitcode_for(undefined: set[str], device: Device) -> Iterator[bytes]:
    """Each library comes before those that it needs."""

    def wants(*prefixes: str) -> bool:
        return any(name.startswith(prefixes) for name in undefined)

    if wants("anywarp_heap_"):
        yield _compile("heap", device)
    if wants("anywarp_heap_", "anywarp_services_"):
        yield _compile("services", device)
    if wants("anywarp_bessel_"):
        yield _compile("bessel", device)
    if wants("__ocml_", "anywarp_bessel_"):
        folder = gpu_libraries.install("amd")
        controls = (*_CONTROLS, f"isa_version_{device.name.removeprefix('gfx')}")
        for name in ("ocml", *(f"oclc_{control}" for control in controls)):
            yield (folder / f"{name}.bc").read_bytes()


@cache
def _compile(name: str, device: Device) -> bytes:
    source = NATIVE_DIR / "amd" / f"{name}.cpp"
    flags = ["-std=c++17", "-nostdinc", "-fno-exceptions", "-emit-llvm"]
    with tempfile.TemporaryDirectory(prefix="anywarp-") as folder:
        made = Path(folder, "library.bc")
        outcome = run_tool([*clang_for(device), *flags, source, "-o", made])
        if not outcome.ok:
            raise AnywarpError(
                f"{source.name} did not compile for {device.name}:\n{outcome.output}"
            )
        return made.read_bytes()
