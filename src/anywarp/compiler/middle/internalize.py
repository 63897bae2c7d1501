"""Keep what the host can reach, and let the optimiser treat the rest as its own."""

from __future__ import annotations

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.interface import Interface
from anywarp.compiler.ir.operations import OPERATIONS, TRAP
from anywarp.compiler.ir.references import remove_unreachable
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Block, Instruction, Module
from anywarp.compiler.middle.unsupported import ABSTRACT_METHODS


def internalize(module: Module, interface: Interface) -> None:
    roots = interface.roots(module)
    remove_unreachable(module, roots)
    for name in module.functions.keys() & ABSTRACT_METHODS:
        module.functions[name].blocks = []
        builder = Builder(module, module.functions[name], Block())
        builder.start(builder.block)
        TRAP(builder)
        builder.emit(Instruction("unreachable", VOID))
    for function in module.functions.values():
        function.linkage = "" if function.is_kernel or not function.blocks else "internal"
        if not function.blocks and (operation := OPERATIONS.get(function.name)):
            function.attributes = operation.attributes
            function.result_attributes = operation.promise
    for variable in module.variables.values():
        variable.linkage = "" if variable in roots else "internal"
