"""Make the passing of arguments explicit, so that no back end needs a calling convention."""

from __future__ import annotations

from anywarp.ir.builder import at_entry
from anywarp.ir.types import I1, I8, PTR
from anywarp.ir.values import Argument, Function, Module, Value
from anywarp.lower.program import Kernel


def copy_by_value_arguments(module: Module, function: Function) -> None:
    """A function that takes a struct by value copies it for itself."""
    for position, argument in enumerate(function.arguments):
        if argument.by_value:
            source = function.arguments[position] = Argument(argument.type)
            with at_entry(module, function) as builder:
                copy = builder.alloca(argument.by_value, argument.align)
                builder.copy(copy, source, argument.by_value.size, argument.align)
            function.replace_uses({argument: copy})


def packed_attributes(kernel: Kernel) -> str:
    """These let LLVM read a struct among the parameters in place, instead of from a copy."""
    return f"noalias readonly align 256 dereferenceable({max(kernel.parameter_bytes, 1)})"


def pack_parameters(module: Module, kernel: Kernel) -> None:
    """A kernel takes one argument, which points at all of its parameters."""
    function = module.functions[kernel.symbol]
    indirect = [argument.by_value is not None for argument in function.arguments]
    copy_by_value_arguments(module, function)
    packed = Argument(PTR)
    values: dict[Value, Value] = {}
    with at_entry(module, function) as builder:
        for position, argument in enumerate(function.arguments):
            address = builder.offset(packed, kernel.parameters[position][0])
            if indirect[position]:
                values[argument] = address
            elif argument.type == I1:
                values[argument] = builder.compare("ne", builder.load(I8, address), 0)
            else:
                values[argument] = builder.load(argument.type, address)
    function.arguments = [packed]
    function.replace_uses(values)
