"""The CPU back end."""

from anywarp.cpu.pipeline import compile_image

__all__ = ["compile_image"]
