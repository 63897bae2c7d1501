"""Tell HIP from CUDA and C++. HIP's own compiler takes any suffix, so projects use them all."""

from __future__ import annotations

import os
import re
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Final

from anywarp.frontend import hip
from anywarp.frontend.clang import Frontend
from anywarp.frontend.files import as_operand
from anywarp.frontend.includes import read_text, read_with_includes
from anywarp.frontend.options import CompileOptions, Source
from anywarp.support.cpp_lexer import includes
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.process import run_tool

_HIP_FOLDER: Final = re.compile(r"(?:hip[a-z]*|rocblas)/")
# The header that makes HIP of each language. C++ may take the host's API and stay C++.
_TELLING: Final = {"cuda": "hip/hip_common.h", "c++": hip.RUNTIME_HEADER}


def settle_language(
    source: Source, options: CompileOptions, toolchain: Toolchain
) -> tuple[Source, CompileOptions]:
    """Return the source marked as HIP if it includes HIP's headers, with options to match."""
    if source.language in _TELLING and _includes_hip(source, options, toolchain):
        source = replace(source, language="hip")
    return source, replace(options, as_nvcc=False) if source.language == "hip" else options


def is_likely_cuda(source: Source, options: CompileOptions) -> bool:
    """Whether to try it as CUDA first. If it is HIP, that fails at the first of HIP's headers.

    Many a project has one header for both vendors. Settling each file would cost a run of clang.
    """
    if source.language != "cuda" or not options.as_nvcc:
        return False
    with suppress(AnywarpError):  # clang reports it
        return not _HIP_FOLDER.search(read_text(source.name))
    return False


def _includes_hip(source: Source, options: CompileOptions, toolchain: Toolchain) -> bool:
    folders = [folder for _, folder in options.include_dirs]
    texts = read_with_includes([source.name, *options.included_files], folders)
    headers = (each for t in texts.values() if _HIP_FOLDER.search(t) for each in includes(t))
    if not any(_HIP_FOLDER.match(header.name) for header in headers):
        return False
    # A file that serves both vendors asks which compiler it meets. On AMD's targets that is HIP's.
    poses = not options.as_nvcc and all(target.poses_as for target in options.targets)
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        frontend = Frontend(source, options, toolchain, Path(scratch))
        command = [*frontend.syntax_command(for_device=False), *(hip.IDENTITY if poses else ())]
        listing = run_tool([*command, "-E", "-H", "-o", os.devnull, as_operand(source.name)])
    return f"/{_TELLING[source.language]}\n" in listing.output
