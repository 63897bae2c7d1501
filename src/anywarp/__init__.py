"""An open CUDA toolchain in which the warp size is a parameter.

`Module` compiles kernels and launches them on NumPy arrays. It is loaded on first use, since the
commands start here too and must not wait for NumPy.

PYTEST_DONT_REWRITE: it would, as the package of a plugin.
"""

from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [  # noqa: F405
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
    from anywarp.api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'anywarp' has no attribute '{name}'")
        from anywarp.api import public

        return globals().setdefault(name, getattr(public, name))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
