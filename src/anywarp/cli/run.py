"""`anywarp run`: build a program, then become it."""

from __future__ import annotations

import os
import sys
from typing import Final, NoReturn, get_args

from anywarp.cli import restore_signals
from anywarp.cli.parser import Parser
from anywarp.compiler.options import ExecutorChoice, KernelReport
from anywarp.driver.build import BuiltProgram, build_program
from anywarp.driver.flags.table import parse_flags
from anywarp.driver.options import BuildOptions
from anywarp.frontend.files import is_input_name
from anywarp.frontend.options import CompileOptions
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.memory_files import memory_file
from anywarp.support.outputs import check_output, protect, write_output
from anywarp.targets.devices import DEFAULT_DEVICE, find_device

_COMPILER_FLAGS: Final = """\
compiler flags, as for nvcc or clang:
  -I DIR, -D NAME[=VALUE], -U NAME, -include FILE, -std=c++NN, -x cu|hip
  -arch=sm_NN           set __CUDA_ARCH__ (default: 800)
  -G                    do not optimise device code
  --jit                 compile each kernel at its first launch, even in a small file
  -rdc=true             link device code across files
  --processor P         build for x86-64, or x86-64-v2 to -v4 (default: native)
  --fmad=false          do not fuse a*b+c in device code
  -O0 to -O3, -g, -Xcompiler FLAGS
                        for host code (default: -O2)
  -L DIR, -l NAME, -Xlinker FLAGS

examples:
  anywarp run reduce.cu --device cpu64                  with 64-lane warps
  anywarp run reduce.cu --device cpu64 --warp-size 32   emulating 32 lanes on them
  anywarp run main.cpp kernels.cu -Iinclude -- input.txt
"""


def main(arguments: list[str]) -> NoReturn:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    # A file's name may start with a dash. Behind a NUL, which no argument holds, it is no flag.
    ours = [f"\0{word}" if _is_dashed_file(word) else word for word in arguments[:split]]
    options, parser = BuildOptions(), _parser()
    chosen, others = parser.parse_known_args(parse_flags(ours, options))
    if unknown := [word for word in others if word.startswith("-")]:
        parser.error(f"unknown flag '{unknown[0]}'")
    if not (files := [word.removeprefix("\0") for word in others]):
        parser.error("no file to run")
    device = find_device(chosen.device)
    options.compile.targets = (device,)
    options.link.runs_at_once = True
    options.compile.executor = chosen.executor
    if options.compile.jit == "never" and not (chosen.output or chosen.verbose):
        options.compile.jit = "if large"
    options.compile.exits_on_error = options.compile.jit != "never"
    if chosen.output:
        protect(files)
        check_output(chosen.output)

    program = build_program(files, options, warn=sys.stderr.write)
    if chosen.verbose:
        _describe(program, options.compile)
    if chosen.output:
        write_output(chosen.output, program.executable, executable=True)
    if "ANYWARP_DEVICE" in os.environ:  # it may name another device, which --device overrode
        os.environ["ANYWARP_DEVICE"] = device.name
    # Programs look for their data beside argv[0], so it is where a Makefile would put them.
    name = chosen.output or os.path.join(".", os.path.splitext(files[0])[0])
    _become(program, [name, *arguments[split + 1 :]], chosen.output)


def _parser() -> Parser:
    parser = Parser(
        "anywarp run",
        "Build CUDA, HIP, C++ and C files into a program, and run it.",
        usage="%(prog)s FILE... [options] [compiler flags] [-- ARGS]",
        epilog=_COMPILER_FLAGS,
    )
    parser.add_argument(
        "--device",
        metavar="D",
        default=os.environ.get("ANYWARP_DEVICE") or DEFAULT_DEVICE.name,
        help="cpu8, cpu16, cpu32, cpu64, cpu64:gfx906, or a GPU like sm_90 (default: %(default)s)",
    )
    parser.add_argument(  # only for the help: `parse_flags` has taken it by now
        "--warp-size",
        metavar="N|native",
        help="the width that the program sees (default: native, the device's own)",
    )
    parser.add_argument(
        "--executor",
        choices=get_args(ExecutorChoice),
        default="auto",
        help="run warps as vectors or threads one by one (default: auto, by kernel)",
    )
    parser.add_argument("-o", dest="output", metavar="FILE", help="also keep the program as FILE")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="say how each kernel runs, and why"
    )
    return parser


def _is_dashed_file(word: str) -> bool:
    return word.startswith("-") and is_input_name(word) and os.path.isfile(word)


def _describe(program: BuiltProgram, options: CompileOptions) -> None:
    (device,), size = options.targets, options.warp_size
    mode = "native" if size == device.width else "emulated"
    origin = "cached" if program.cached else "built"
    lines = [f"{origin} for {device.name}, warp size {size} ({mode})"]
    lines += (f"kernel {kernel.name}: {_executor(kernel)}" for kernel in program.kernels)
    sys.stderr.writelines(f"anywarp: {line}\n" for line in lines)


def _executor(kernel: KernelReport) -> str:
    if kernel.executor == "simd":
        return f"simd, {kernel.lanes} lanes"
    if kernel.executor == "jit":
        return "compiled at its first launch"
    why = ": ".join(str(part) for part in (kernel.location, kernel.reason) if part)
    if kernel.executor == "hardware":
        return "the GPU's own warps" + (f", whose lanes take turns ({why})" if why else "")
    return f"threads ({why})" if why else "threads"


def _become(program: BuiltProgram, argv: list[str], path: str | None) -> NoReturn:
    """Replace this process, so that stdio, signals and the exit status are the program's own.

    Unless it was kept at `path`, it runs from memory: there is then no file to clean up, and
    none for another process to evict from the cache first.
    """
    sys.stderr.flush()
    restore_signals()
    try:
        if path and os.path.isfile(path):
            os.execv(path, argv)
        with open(memory_file(os.path.basename(argv[0])[:32]), "wb") as memory:
            memory.write(program.executable)
            memory.flush()
            os.execve(memory.fileno(), argv, os.environ)
    except OSError as error:
        raise AnywarpError(f"cannot start the program: {error.strerror}") from error
