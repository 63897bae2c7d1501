"""The limits on a kernel's block and registers, from its source and from ptxas's options."""

from __future__ import annotations

from dataclasses import replace

from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.options import PtxasOptions


def with_bounds(kernel: Kernel, options: PtxasOptions) -> Kernel:
    """As in ptxas, a kernel's own bounds come first, and then the option that limits registers."""
    if not options.overrides and (kernel.max_threads or kernel.max_registers):
        return replace(kernel, min_blocks=kernel.min_blocks or options.min_blocks)
    if options.max_registers:
        return replace(kernel, max_registers=options.max_registers)
    return replace(
        kernel,
        max_threads=options.max_threads or kernel.max_threads,
        min_blocks=options.min_blocks or kernel.min_blocks,
    )
