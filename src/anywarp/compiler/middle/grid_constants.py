"""Answer `__isGridConstant`. Needs packed parameters, in which only grid constants have an address.

Each function that asks, or calls one that does, gets two more arguments: where the running
kernel's parameters start, and their size.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.references import address_taken, reachable
from anywarp.compiler.ir.types import I32, I64, PTR
from anywarp.compiler.ir.values import Argument, Function, Instruction, Int, Module, Value
from anywarp.compiler.middle.constants import distance
from anywarp.support.diagnostics import AnywarpError

_TEST: Final = "anywarp.is.grid.constant"


def find_grid_constants(module: Module, kernels: Iterable[Kernel]) -> None:
    if not (test := module.functions.get(_TEST)):
        return
    asking = [f for f in module.definitions if not f.is_kernel and test in reachable([f])]
    if set(asking) & set(address_taken(module)):
        raise AnywarpError(
            "`__isGridConstant` is not supported in a function whose address is taken",
            help="ask in the caller, and pass the answer",
        )
    for function in asking:
        function.arguments += [Argument(PTR), Argument(I64)]
        _answer(module, function, asking, *function.arguments[-2:])
    for kernel in kernels:
        function = module.functions[kernel.symbol]
        _answer(module, function, asking, function.arguments[0], Int(I64, kernel.parameter_bytes))
    del module.functions[_TEST]


def _answer(
    module: Module, function: Function, asking: list[Function], start: Value, size: Value
) -> None:
    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if inst.callee == _TEST:
            inside = builder.compare("ult", distance(builder, start, inst.arguments[0]), size)
            return builder.resize(inside, I32)
        if inst.callee and inst.operands[0] in asking:
            inst.operands += [start, size]
        return None

    rewrite(module, function, rule)
