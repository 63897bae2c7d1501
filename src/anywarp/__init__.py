"""An open CUDA toolchain in which the warp size is a parameter."""

__version__ = "0.1.0"
