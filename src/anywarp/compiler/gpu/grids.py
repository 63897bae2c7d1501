"""Bring a cooperative launch's counter to the code that synchronises the grid.

The runtime puts its address behind the kernel's parameters. Functions that were not inlined find
it in shared memory, where each thread has stored it on entering the kernel.
"""

from __future__ import annotations

from anywarp.compiler.gpu.memory import shared_variable
from anywarp.compiler.ir.builder import Builder, at_entry, rewrite
from anywarp.compiler.ir.interface import Interface, Kernel
from anywarp.compiler.ir.operations import GRID_ARRIVALS, operation
from anywarp.compiler.ir.types import PTR, align_up
from anywarp.compiler.ir.values import Function, Instruction, Module, Value
from anywarp.compiler.middle.footprint import functions_of

_SLOT = "anywarp.grid.counter"


def pass_grid_counter(module: Module, interface: Interface) -> dict[Kernel, int]:
    """The offset of the address, for each kernel that needs it."""
    if GRID_ARRIVALS.name not in module.functions:
        return {}
    askers = {function for function in module.definitions if _asks(function)}
    offsets = {}
    for kernel in interface.kernels:
        function = module.functions[kernel.symbol]
        if reached := askers.intersection(functions_of(module, function)):
            offsets[kernel] = align_up(kernel.parameter_bytes, PTR.size)
            with at_entry(module, function) as builder:
                place = builder.offset(function.arguments[0], offsets[kernel])
                if reached != {function}:
                    builder.store(builder.load(PTR, place), shared_variable(module, _SLOT, PTR))
            _answer(module, function, place)
    for function in askers.difference(module.kernels):
        _answer(module, function, shared_variable(module, _SLOT, PTR))
    return offsets


def _asks(function: Function) -> bool:
    return any(operation(inst) is GRID_ARRIVALS for inst in function.instructions())


def _answer(module: Module, function: Function, place: Value) -> None:
    def rule(builder: Builder, inst: Instruction) -> Value | None:
        return builder.load(PTR, place) if operation(inst) is GRID_ARRIVALS else None

    rewrite(module, function, rule)
