"""The CPU back end."""

from anywarp.compiler.cpu.pipeline import compile_image

__all__ = ["compile_image"]
