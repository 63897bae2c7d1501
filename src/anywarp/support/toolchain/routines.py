"""Compile device functions that the compiler has written over the device library's headers."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.paths import INCLUDE_DIR
from anywarp.support.toolchain.find import find_toolchain
from anywarp.support.toolchain.process import run_tool

_FLAGS: Final = (
    *("-x", "cuda", "-std=c++17", "--cuda-device-only", "--cuda-gpu-arch=sm_80"),
    *("-nocudainc", "-nocudalib", f"--cuda-path={os.devnull}", "--cuda-feature=+ptx80"),
    *("-O2", "-fno-vectorize", "-fno-slp-vectorize", "-w", "-S", "-emit-llvm"),
    *("-isystem", str(INCLUDE_DIR)),
)


class RoutineError(AnywarpError):
    def __init__(self, output: str) -> None:
        super().__init__(f"the routines of the device library did not compile:\n{output}")
        self.output = output


def compile_routines(source: str, flags: Sequence[str]) -> str:
    """LLVM's text for the CUDA in `source`."""
    with tempfile.TemporaryDirectory(prefix="anywarp-") as folder:
        Path(folder, "routines.cu").write_text(source, encoding="utf-8")
        command = [*find_toolchain().compiler, *_FLAGS, *flags, "routines.cu", "-o", "routines.ll"]
        if not (outcome := run_tool(command, cwd=Path(folder))).ok:
            raise RoutineError(outcome.output)
        return Path(folder, "routines.ll").read_text(encoding="utf-8")
