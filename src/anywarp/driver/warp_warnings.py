"""Have a native-mode build warn of what `anywarp check` would find."""

from __future__ import annotations

import re
from typing import Final, NamedTuple

from anywarp.frontend.includes import read_with_includes
from anywarp.frontend.options import CompileOptions, Source
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.processes import ChildFaultError, ChildPython
from anywarp.support.toolchain import Toolchain

# No rule can fire on code that has none of these.
WARP_WORDS: Final = re.compile(
    r"[wW]arpSize|WARP_SI?ZE?|warp_size|WAVEFRONT_SIZE|__builtin_amdgcn_"
    r"|__(?:shfl|ballot|any|all|uni|match|reduce|activemask|syncwarp|lane_id|lanemask)"
    r"|shfl\.|vote\.|match\.|redux\.|activemask|%lane|bar\.warp|\bvolatile\b|sub_group"
)
_PATIENCE_SECONDS: Final = 120


class Warnings(NamedTuple):
    text: str = ""
    fatal: bool = False  # only if a flag names the rule: `-Werror` alone never makes it so


def warp_warnings(source: Source, options: CompileOptions, toolchain: Toolchain) -> Warnings:
    """Runs in another process, so that it neither holds up the back end nor can crash the build."""
    native = options.mode == "native" or not (options.mode or options.as_nvcc)
    if not native or options.checks or options.counters or "-w" in options.common_flags:
        return Warnings()
    folders = [folder for _, folder in options.include_dirs]
    texts = read_with_includes([source.name, *options.included_files], folders)
    if not any(map(WARP_WORDS.search, texts.values())):
        return Warnings()
    try:
        with ChildPython("anywarp.tools.check.compiling") as checker:
            arguments = source, options, toolchain
            return Warnings(*checker.call("as_warnings", *arguments, timeout=_PATIENCE_SECONDS))
    except (OSError, AnywarpError, ChildFaultError):
        return Warnings(f"anywarp: warning: {source.name} was not checked for warp-size bugs\n")
