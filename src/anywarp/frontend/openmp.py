"""OpenMP in host code, which needs LLVM's OpenMP library.

Where the system has that library, programs are linked with it. Otherwise it comes from conda-forge,
as a shared library only. A program must run without our cache, so an object that calls the library
carries it: `loader.cpp` holds its bytes and loads it, and a thunk stands for each of its functions.
Linkers keep one copy of all that, and need no flag for it.
"""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path
from typing import Final

from anywarp.objects import elf
from anywarp.support.cache import inputs, store
from anywarp.support.paths import INCLUDE_DIR, NATIVE_DIR
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.model import LLVM_VERSION
from anywarp.support.toolchain.packages import Package
from anywarp.support.toolchain.process import ToolError, run_tool

# gcc's version. With a later one, omp.h counts on directives that the device's pass skips.
COMPILE_FLAGS: Final = ("-fopenmp", "-U_OPENMP", "-D_OPENMP=201511")

_PACKAGE: Final = Package(
    "OpenMP's library",
    "llvm-openmp",
    str(LLVM_VERSION),
    ".",
    purpose="OpenMP's library",
    advice="run `anywarp setup` when online, or install it (on Debian or Ubuntu: "
    f"`apt install libomp-{LLVM_VERSION}-dev`)",
)
_LOADER: Final = NATIVE_DIR / "libraries" / "openmp_loader.cpp"
# gcc's entry points are among these, so that a program's files share one team of threads whichever
# compiler made them. Fortran's end in `_`.
_FUNCTION: Final = re.compile(r"(?:__kmpc_(?!atomic)|omp_|kmp_|GOMP_)\w*[^\W_]")
_CALL: Final = re.compile(rb"\b(?:__kmpc|omp)_\w+")
# A call from it passes on all arguments, whatever they are.
_THUNK: Final = """
${name} = comdat any
@{name}.name = private constant [{size} x i8] c"{name}\\00", comdat(${name})
@{name}.address = internal global ptr null, comdat(${name})
define weak_odr {visibility} void @{name}(...) nounwind "thunk" comdat {{
entry:
  %known = load atomic ptr, ptr @{name}.address acquire, align 8
  %is_first = icmp eq ptr %known, null
  br i1 %is_first, label %find, label %forward
find:
  %found = call ptr @__anywarp_openmp_function(ptr @{name}.name)
  store atomic ptr %found, ptr @{name}.address release, align 8
  br label %forward
forward:
  %target = phi ptr [%known, %entry], [%found, %find]
  musttail call void (...) %target(...)
  ret void
}}
"""


def install(toolchain: Toolchain) -> Path | None:
    """Find or install the libomp to embed in objects. None if the system's can be linked."""
    if _has_header(toolchain) and not toolchain.flags:  # which only our own clang has
        return None
    beside = Path(toolchain.clang).parents[1] / "lib" / "libomp.so"
    is_there = _has_header(toolchain) and beside.is_file()
    return beside if is_there else _PACKAGE.install() / "lib" / "libomp.so"


def header_flags(toolchain: Toolchain, is_on: bool) -> list[str]:
    """Flags that supply omp.h if clang has none. As with gcc, it is there even with OpenMP off."""
    if is_on and not _has_header(toolchain):
        return ["-idirafter", str(_PACKAGE.install() / "include")]
    return ["-idirafter", str(INCLUDE_DIR / "anywarp" / "openmp")]


def link_flags(toolchain: Toolchain) -> list[str]:
    """Link the system's libomp, or else gcc's libgomp in case objects from gcc need it."""
    atomics = _if_needed("-latomic") if has_atomics_library(toolchain) else []
    if _has_header(toolchain) and not toolchain.flags:
        return ["-fopenmp", *atomics]
    return [*_if_needed("-lgomp"), *atomics]


def has_atomics_library(toolchain: Toolchain) -> bool:
    """clang calls it to reduce or update a `long double` or a complex number. gcc takes a lock."""
    folders = toolchain.library_dirs
    return any(os.path.exists(f"{f}/libatomic.{kind}") for f in folders for kind in ("so", "a"))


def _if_needed(flag: str) -> list[str]:
    return ["-Wl,--push-state,--as-needed", flag, "-Wl,--pop-state"]


def is_called(code: bytes) -> bool:
    """Whether an object or its assembly may refer to the library."""
    return bool(_CALL.search(code))


def carrier(toolchain: Toolchain) -> str:
    """Assembly that embeds libomp in an object. Empty if the system has the library."""
    if not (library := install(toolchain)):
        return ""
    key = store.key("OpenMP", _THUNK, _LOADER.read_bytes(), inputs.signature(str(library)))
    if not (product := store.load(key)):
        product = store.Product(_assemble(library, toolchain))
        store.save(key, product, inputs.NONE)
    return product.data.decode("ascii")


def _has_header(toolchain: Toolchain) -> bool:
    return any(os.path.isfile(f"{folder}/omp.h") for folder in toolchain.include_dirs)


def _assemble(library: Path, toolchain: Toolchain) -> bytes:
    exported = elf.ElfFile(str(library), elf.map_file(str(library))).functions()
    names = sorted(set(filter(_FUNCTION.fullmatch, exported)))
    flags = ["-std=c++17", "-O1", "-fPIC", "-fno-exceptions", "-fno-addrsig", "-fno-verbose-asm"]
    clang = [*toolchain.compiler, *flags, "-w", "-Qunused-arguments", "-S"]
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        ir, assembly = Path(scratch, "carrier.ll"), Path(scratch, "carrier.s")
        _run([*clang, f"--embed-dir={library.parent}", "-emit-llvm", _LOADER, "-o", ir])
        ir.write_text(ir.read_text() + "".join(map(_thunk, names)))
        _run([*clang, ir, "-o", assembly])
        # Its local labels must differ from those of the file that it joins.
        return re.sub(rb'("(?:\\.|[^"\\])*+")|\.L', _own_label, assembly.read_bytes())


def _thunk(name: str) -> str:
    """Calls bind to the thunk even in a process that has gcc's library too.

    Other modules see all but clang's own entry points, by which the loader knows a real library.
    """
    visibility = "hidden" if name.startswith("__kmpc_") else "protected"
    return _THUNK.format(name=name, size=len(name) + 1, visibility=visibility)


def _own_label(found: re.Match[bytes]) -> bytes:
    return found[1] or b".Lopenmp."


def _run(command: list[str | Path]) -> None:
    if not (outcome := run_tool(command)).ok:
        raise ToolError(outcome.output + "anywarp: error: cannot prepare OpenMP's library")
