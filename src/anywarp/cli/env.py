"""`anywarp env`: shell commands that put the toolkit's folder where builds look for one."""

from __future__ import annotations

import os
import shlex
import sys

from anywarp.cli.parser import Parser
from anywarp.driver.toolkit import folder as toolkit
from anywarp.driver.toolkit import rocm
from anywarp.support.toolchain import find_toolchain
from anywarp.targets.devices import find_targets


def main(arguments: list[str]) -> None:
    parser = Parser(
        "anywarp env",
        "Print the shell commands that make Makefiles and CMake use anywarp as CUDA and as ROCm.",
        epilog='example:\n  eval "$(anywarp env cpu64)" && make',
    )
    parser.add_argument(
        "device", nargs="?", metavar="DEVICE", help="one or a list (default: cpu32,cpu64)"
    )
    names = parser.parse_args(arguments).device
    targets = find_targets(names) if names is not None else ()
    top = toolkit.prepare(find_toolchain())

    values = dict.fromkeys(("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"), str(top))
    values |= dict.fromkeys(("ROCM_PATH", "HIP_PATH"), str(top))
    values |= {"HIP_PLATFORM": "amd", "HIPCXX": str(top / rocm.CLANG)}
    if targets:
        values["ANYWARP_TARGETS"] = ",".join(target.name for target in targets)
    lines = [f"export {name}={shlex.quote(value)}" for name, value in values.items()]
    for name, folder in {"PATH": "bin", "CPATH": "include", "LIBRARY_PATH": "lib64"}.items():
        # An empty entry would put the working folder on the path.
        lines.append(f'export {name}={shlex.quote(str(top / folder))}"${{{name}:+:${name}}}"')
    sys.stdout.buffer.write(os.fsencode("".join(f"{line}\n" for line in lines)))
