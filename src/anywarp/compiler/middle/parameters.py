"""Make the passing of arguments explicit, so that no back end needs a calling convention."""

from __future__ import annotations

from anywarp.compiler.ir.builder import at_entry
from anywarp.compiler.ir.interface import Kernel, text_of
from anywarp.compiler.ir.references import globals_in
from anywarp.compiler.ir.types import I1, I8, PTR
from anywarp.compiler.ir.values import Argument, Function, Instruction, Module, Value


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
    in_place = _grid_constants(function)
    for position in in_place:
        function.arguments[position].by_value = None
    copy_by_value_arguments(module, function)
    packed = Argument(PTR)
    values: dict[Value, Value] = {}
    with at_entry(module, function) as builder:
        for position, argument in enumerate(function.arguments):
            address = builder.offset(packed, kernel.parameters[position][0])
            if position in in_place:
                values[in_place[position]] = address
            if indirect[position]:
                values[argument] = address
            elif argument.type == I1:
                values[argument] = builder.compare("ne", builder.load(I8, address), 0)
            else:
                values[argument] = builder.load(argument.type, address)
    function.arguments = [packed]
    function.replace_uses(values)


def _grid_constants(function: Function) -> dict[int, Value]:
    """The address of each `__grid_constant__` parameter, by position. Takes their marks away.

    All threads share one copy of such a parameter, so a scalar's store to its slot goes too.
    """
    entry = function.blocks[0]
    marks = [inst for inst in entry.body if _annotation(inst) == "anywarp.grid_constant"]
    places = [mark.arguments[0] for mark in marks]
    stores = {inst.address: inst for inst in entry.body if inst.op == "store"}
    unwanted = {*marks, *(stores[place] for place in places if place in stores)}
    entry.body = [inst for inst in entry.body if inst not in unwanted]

    def parameter(place: Value) -> Value:
        value = stores[place].operands[0] if place in stores else place
        return value.operands[0] if isinstance(value, Instruction) else value  # a bool is widened

    held = {parameter(place): place for place in places}
    return {n: held[argument] for n, argument in enumerate(function.arguments) if argument in held}


def _annotation(inst: Instruction) -> str | None:
    is_annotation = inst.callee.startswith("llvm.var.annotation.")
    return text_of(next(globals_in(inst.arguments[1]))) if is_annotation else None
