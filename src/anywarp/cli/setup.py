"""`anywarp setup`: do now what the first run would, for a container image or before a flight."""

from __future__ import annotations

from anywarp.cli.parser import Parser
from anywarp.compiler.cpu.target import find_target
from anywarp.compiler.image.math_object import math_object
from anywarp.driver.toolkit import cublas
from anywarp.driver.toolkit.runtime import runtime_objects
from anywarp.frontend import openmp
from anywarp.support.cache import directories
from anywarp.support.toolchain import cccl, find_toolchain, gpu_libraries, openblas
from anywarp.targets.devices import find_device


def main(arguments: list[str]) -> None:
    parser = Parser(
        "anywarp setup",
        "Find or install clang and lld, fetch the libraries and compile the runtime.",
    )
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help="devices to prepare for (default: the CPU's)"
    )
    kinds = {find_device(name).kind for name in parser.parse_args(arguments).targets}
    toolchain = find_toolchain()
    runtime_objects(toolchain)
    cublas.objects(toolchain)
    math_object(find_target(None), toolchain)
    print(f"clang  {toolchain.clang} ({toolchain.version})")
    print(f"lld    {toolchain.lld}")
    print(f"cccl   {cccl.install()}")
    print(f"blas   {openblas.install(toolchain)}")
    print(f"omp    {openmp.install(toolchain) or 'the library of the system'}")
    for kind in sorted(kinds - {"cpu"}):
        print(f"{kind:7}{gpu_libraries.install(kind)}")
    print(f"cache  {directories.writable_root() or 'none that can be written'}")
