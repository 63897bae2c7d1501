"""An open CUDA toolchain in which the warp size is a parameter.

`Module` compiles kernels and launches them on NumPy arrays. It is loaded on first use, since the
commands start here too and must not wait for NumPy.

PYTEST_DONT_REWRITE: it would, as the package of a plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "AnywarpError",
    "ArgumentError",
    "CompileError",
    "CompileWarning",
    "Findings",
    "FindingsError",
    "Kernel",
    "KernelError",
    "Launch",
    "Module",
    "NotFoundError",
    "Profile",
]

if TYPE_CHECKING:
    from anywarp.api.errors import (
        ArgumentError,
        CompileError,
        CompileWarning,
        FindingsError,
        KernelError,
        NotFoundError,
    )
    from anywarp.api.kernels import Kernel, Launch
    from anywarp.api.module import Module
    from anywarp.api.results import Findings, Profile
    from anywarp.support.diagnostics import AnywarpError
else:

    def __getattr__(name: str) -> object:
        for home in ("errors", "module", "kernels", "results") if name in __all__ else ():
            if found := getattr(import_module(f"anywarp.api.{home}"), name, None):
                return globals().setdefault(name, found)
        raise AttributeError(f"module 'anywarp' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
