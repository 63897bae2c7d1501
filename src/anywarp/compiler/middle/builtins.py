"""Turn reads of `threadIdx` and its kin, which are declared as variables, into operations."""

from __future__ import annotations

from anywarp.compiler.ir.addresses import constant_offset
from anywarp.compiler.ir.builder import Builder, at_entry
from anywarp.compiler.ir.operations import BLOCK_INDEX, BLOCK_SIZE, GRID_SIZE, THREAD_INDEX
from anywarp.compiler.ir.origins import is_width_variable, width_held
from anywarp.compiler.ir.references import references
from anywarp.compiler.ir.types import I32, I64, ArrayType
from anywarp.compiler.ir.values import Function, Instruction, Int, Module, Value, Variable

_VARIABLES = {
    "threadIdx": THREAD_INDEX,
    "blockIdx": BLOCK_INDEX,
    "blockDim": BLOCK_SIZE,
    "gridDim": GRID_SIZE,
}


def is_builtin(name: str) -> bool:
    return name in _VARIABLES or name == "warpSize"


def define_builtins(module: Module, warp_size: int) -> None:
    for name in module.variables.keys() & _VARIABLES.keys():
        module.variables[name].constant = True
    for width in filter(is_width_variable, module.variables.values()):
        width.initializer, width.linkage = Int(I32, width_held(width, warp_size)), "internal"
        width.constant, width.set_by_host = True, False


def read_builtin(builder: Builder, inst: Instruction) -> Value | None:
    if inst.op != "load" or inst.type not in (I32, I64):
        return None
    base, offset = constant_offset(inst.address)
    if not isinstance(base, Variable):
        return None
    if is_width_variable(base) and inst.type == I32:
        return base.initializer
    if base.name not in _VARIABLES or offset % 4 or not 0 <= offset <= 12 - inst.type.size:
        return None
    axes = _VARIABLES[base.name][offset // 4 :]
    if inst.type == I32:
        return axes[0](builder)
    low, high = (builder.resize(axis(builder), I64) for axis in axes[:2])
    return builder.binary("or", builder.binary("shl", high, 32), low)


def copy_builtins(module: Module, function: Function) -> None:
    """Give a function that still needs the address of one a copy. Needs exposed globals."""
    for variable in references(function):
        if isinstance(variable, Variable) and variable.name in _VARIABLES:
            with at_entry(module, function) as builder:
                copy = builder.alloca(ArrayType(I32, 3))
                for position, axis in enumerate(_VARIABLES[variable.name]):
                    builder.store(axis(builder), builder.offset(copy, position, I32))
                address = builder.cast("addrspacecast", copy, variable.type)
            function.replace_uses({variable: address})
