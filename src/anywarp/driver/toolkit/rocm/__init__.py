"""The part of the toolkit's folder that is laid out like ROCm, from the templates beside this."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Final

from anywarp.frontend import hip

#: Where builds look for AMD's clang.
CLANG: Final = "llvm/bin/clang++"

# Each package's CMake target, and the file in lib64 that it links.
_LIBRARIES: Final = {
    "hipblas": ("roc::hipblas", "libhipblas.so"),
    "rocblas": ("roc::rocblas", "librocblas.so"),
    "hipcub": ("hip::hipcub", "libamdhip64.so"),
}


def contents() -> Iterator[tuple[str, bytes | Path]]:
    """Each file with its bytes, and each link with its target. The compilers are not among them."""
    for script in ("hipconfig", "rocm_agent_enumerator"):
        yield f"bin/{script}", _fill(script)
    yield "bin/amdgpu-arch", Path("rocm_agent_enumerator")
    yield "bin/amdclang++", Path("..", CLANG)
    yield "llvm/bin/clang", Path("clang++")
    yield "lib64/libamdhip64.so", Path("libcudart.so")
    yield ".info/version", f"{hip.VERSION}\n".encode()

    packages = {name: _fill(f"{name}-config.cmake") for name in ("hip", "hip-lang")}
    for name, (target, file) in _LIBRARIES.items():
        packages[name] = _fill("library-config.cmake", NAME=name, TARGET=target, FILE=file)
    for name, text in packages.items():
        yield f"lib64/cmake/{name}/{name}-config.cmake", text
        yield f"lib64/cmake/{name}/{name}-config-version.cmake", _fill("config-version.cmake")


def _fill(template: str, **values: str) -> bytes:
    text = Path(__file__).with_name(template).read_text(encoding="utf-8")
    for name, value in {**values, "VERSION": hip.VERSION}.items():
        text = text.replace(f"@{name}@", value)
    return text.encode()
