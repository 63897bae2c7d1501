"""AMD's GPUs. The image holds a code object for exactly one of them."""

from anywarp.gpu.amd.target import Amd

__all__ = ["Amd"]
