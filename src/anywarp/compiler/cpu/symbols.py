"""The symbols by which the objects of one image refer to one another."""

from __future__ import annotations

from collections.abc import Container
from typing import Final

from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.llvm import data_layout
from anywarp.compiler.ir.operations import MATH_PREFIX
from anywarp.compiler.ir.values import Module

#: Of each shared variable. Optimising a unit may have raised what the source asked for, and
#: programs read arrays of words as `float4`, counting on where nvcc happens to put them.
_ALIGNMENT: Final = 64


def name_symbols(
    module: Module, target: CpuTarget, shared: Container[str], defined: Container[str]
) -> None:
    """Export the `shared` variables that are `defined` here, and import the other shared ones.

    The tables keep their names and linkage. All else is hidden, and clear of the C library's names.
    """
    module.triple, module.layout = target.machine.triple, data_layout(target.machine)
    for function in module.functions.values():
        if function.blocks:
            function.name, function.linkage = f"device.{function.name}", "internal"
            function.attributes = target.attributes | {"noinline"}
        else:
            function.name = function.name.removeprefix(MATH_PREFIX)
            function.attributes &= {"memory(none)", "nounwind", "willreturn"}
    for name, variable in module.variables.items():
        if name.startswith(abi.TABLE_PREFIX):
            continue
        variable.name = f"device.{name}"
        if name not in shared:
            variable.linkage = "internal"
        elif name in defined:
            variable.linkage, variable.align = "", max(variable.align, _ALIGNMENT)
            variable.constant = False  # the host may copy to it
        elif variable.constant and not variable.set_by_host:
            variable.linkage = "available_externally"
        else:
            variable.initializer = None
