"""Bring what LLVM makes of a program nearer to what nvcc makes of it. No defined result changes."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.instrument.profiler.copies import expand_long_copies, expand_short_copy
from anywarp.compiler.instrument.profiler.noalias import separate_accesses
from anywarp.compiler.instrument.profiler.sinking import place_stores
from anywarp.compiler.instrument.profiler.vectors import bind_fields, release_field
from anywarp.compiler.ir.builder import rewrite
from anywarp.compiler.ir.interface import AddressSpace, Interface
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.values import Module

#: Of the body of a loop that has no `#pragma unroll`, and that nvcc does not unroll whole.
UNROLLED_COPIES: Final = 4

_VARIABLE_ALIGNMENT: Final = 256


def prepare_for_counting(module: Module, interface: Interface) -> None:
    """Runs between inlining and the optimiser."""
    for function in module.definitions:
        rewrite(module, function, expand_short_copy)
        bind_fields(module, function)
    separate_accesses(module, interface)


def finish_for_counting(module: Module) -> None:
    """Runs after the optimiser, which would take the variables' alignment for a promise."""
    for function in module.definitions:
        rewrite(module, function, release_field)
        remove_dead_code(function)
        expand_long_copies(module, function)
        place_stores(module, function)
    for variable in module.variables.values():
        if variable.type.space == AddressSpace.GLOBAL:
            variable.align = max(variable.align, _VARIABLE_ALIGNMENT)
