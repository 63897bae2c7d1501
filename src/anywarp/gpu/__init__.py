"""The GPU back ends."""

from anywarp.gpu.pipeline import compile_image

__all__ = ["compile_image"]
