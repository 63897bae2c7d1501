"""AMD's GPUs. The image holds a code object for exactly one of them."""

from anywarp.compiler.gpu.amd.target import Amd

__all__ = ["Amd"]
