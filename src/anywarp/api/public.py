"""All that `anywarp` exports."""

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
from anywarp.diagnostics import AnywarpError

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
