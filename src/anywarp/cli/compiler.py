"""`anywarp-nvcc`, `anywarp-clang` and the toolkit's `hipcc`, for other people's builds."""

from __future__ import annotations

import os
import sys
from functools import partial
from typing import Final, NoReturn

from anywarp import __version__
from anywarp.cli import restore_signals, run_command
from anywarp.driver import actions
from anywarp.driver.flags.invocation import Compiler, Goal, Invocation, parse_invocation
from anywarp.driver.toolkit import folder as toolkit
from anywarp.frontend import hip
from anywarp.support.toolchain import find_toolchain
from anywarp.support.toolchain.process import run_tool

_HELP: Final = """\
usage: {name} [flags] FILE...

Compile and link CUDA, HIP, C++ and C files for anywarp's devices, taking {compiler}'s flags.

  --offload-arch=D,...    the devices to build for (default: ANYWARP_TARGETS, else cpu32,cpu64)
  --warp-size N|native    the width that the program sees (default: {width})
  --executor auto|simd|threads
  --jit                   compile each kernel at its first launch; the program needs anywarp
  --processor P           build CPU images for x86-64, or x86-64-v2 to -v4 (default: native)
  -rdc=true, -dc, -dlink  link device code across files
  -arch=sm_NN, -gencode   set __CUDA_ARCH__ (default: 800)
  -o FILE, -c, -shared, -lib, -E, -M, -MD
                          what to make (default: the program a.out)
  -I, -D, -U, -include, -std, -x, -G, -O, -g, -L, -l, -Xcompiler, -Xlinker, @FILE

ANYWARP_DEVICE picks the device when the program runs."""
_ARCHITECTURES: Final = (75, 80, 86, 87, 89, 90)
# Builds send these through -Xcompiler to learn which warnings it takes. Each with clang's spelling.
_HOST_QUESTIONS: Final = {
    **{flag: flag for flag in ("--version", "-dumpversion", "-dumpmachine")},
    "-dumpfullversion": "-dumpversion",
}
_COMPILE_ERROR: Final = 1


def nvcc() -> NoReturn:
    run_command(partial(_drive, compiler="nvcc"), _COMPILE_ERROR)


def clang() -> NoReturn:
    run_command(partial(_drive, compiler="clang"), _COMPILE_ERROR)


def amdclang() -> NoReturn:
    run_command(partial(_drive, compiler="amdclang"), _COMPILE_ERROR)


def hipcc() -> NoReturn:
    run_command(partial(_drive, compiler="hipcc"), _COMPILE_ERROR)


def _drive(arguments: list[str], compiler: Compiler) -> None:
    invocation = parse_invocation(arguments, compiler)
    if invocation.verbose:
        print(_settings(invocation), file=sys.stderr, flush=True)
    if questions := list(filter(None, map(_HOST_QUESTIONS.get, invocation.compile.host_flags))):
        print(run_tool([*find_toolchain().compiler, *questions]).output, end="")
        return
    match invocation.goal:
        case Goal.HELP:
            width = "32" if compiler == "nvcc" else "native"
            print(_HELP.format(name=f"anywarp-{compiler}", compiler=compiler, width=width))
        case Goal.VERSION:
            print(_version(compiler))
        case Goal.ARCHITECTURES:
            kind = "sm" if {"-code-ls", "--list-gpu-code"} & set(arguments) else "compute"
            print("\n".join(f"{kind}_{number}" for number in _ARCHITECTURES))
        case Goal.NOTHING:
            pass
        case Goal.RUN:
            actions.make(invocation)
            program = os.path.join(".", actions.output_path(invocation, "a.out"))
            restore_signals()
            os.execv(program, [program, *invocation.run_arguments])
        case _ if invocation.files or not invocation.verbose:
            actions.make(invocation)


def _version(compiler: Compiler) -> str:
    """Build tools know a compiler by these words, and read the release from the second line."""
    if compiler != "nvcc":
        clang = f"anywarp-clang {__version__}, on clang version {find_toolchain().version}"
        return f"HIP version: {hip.VERSION}\n{clang}" if compiler == "hipcc" else clang
    release = toolkit.CUDA_VERSION.rpartition(".")[0]
    return (
        f"anywarp-nvcc {__version__}, a stand-in for nvcc: NVIDIA (R) Cuda compiler driver\n"
        f"Cuda compilation tools, release {release}, V{toolkit.CUDA_VERSION}"
    )


def _settings(invocation: Invocation) -> str:
    """What `-v` prints. CMake reads from it where the toolkit is and how to link without us."""
    options, top = invocation.compile, toolkit.prepare(find_toolchain())
    libraries = f'"-L{top}/lib64"'
    arch = options.cuda_arch // 10
    host_linker = os.environ.get("CUDAHOSTCXX") or "c++"
    lines = [
        f"TOP={top}",
        f'INCLUDES="-I{top}/include"',
        f"LIBRARIES={libraries}",
        f"TARGETS={','.join(target.name for target in options.targets)}",
        f"WARP_SIZE={options.warp_size}",
        f"device code as for {'-arch compute' if options.as_nvcc else '-target-cpu sm'}_{arch}",
        f"{host_linker} {libraries} {' '.join(toolkit.LIBRARIES)}",
    ]
    return "\n".join(f"#$ {line}" for line in lines)
