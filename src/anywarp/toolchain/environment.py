"""The environment that clang and lld run in."""

from __future__ import annotations

import os
from typing import Final

_INCLUDE_PATHS: Final = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_OTHERS: Final = (
    "LIBRARY_PATH",
    "LD_RUN_PATH",
    "COMPILER_PATH",
    "CCC_OVERRIDE_OPTIONS",
    "SOURCE_DATE_EPOCH",
)


def significant_variables() -> list[str | None]:
    """The values that can change what the tools make, for cache keys."""
    return [os.environ.get(name) for name in (*_INCLUDE_PATHS, *_OTHERS)]


def tool_environment() -> dict[str, str]:
    """Ours, less the CUDA toolkit that a cluster's `module load cuda` puts on the include path."""
    variables = dict(os.environ)
    for name in _INCLUDE_PATHS:
        folders = variables.pop(name, "").split(os.pathsep)
        if kept := os.pathsep.join(f for f in folders if not holds_toolkit_headers(f)):
            variables[name] = kept
    return variables


def holds_toolkit_headers(folder: str) -> bool:
    """NVIDIA's headers fix the mask width at 32, and cannot be mixed with ours."""
    return os.path.isfile(os.path.join(folder, "crt", "host_config.h"))
