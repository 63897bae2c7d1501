"""All that `anywarp` exports."""

from anywarp.api.errors import (
    ArgumentError,
    CompileError,
    CompileWarning,
    KernelError,
    NotFoundError,
)
from anywarp.api.kernels import Kernel, Launch
from anywarp.api.module import Module
from anywarp.diagnostics import AnywarpError

__all__ = [
    "AnywarpError",
    "ArgumentError",
    "CompileError",
    "CompileWarning",
    "Kernel",
    "KernelError",
    "Launch",
    "Module",
    "NotFoundError",
]
