"""The GPU back ends."""

from anywarp.compiler.gpu.pipeline import compile_image

__all__ = ["compile_image"]
