"""Spare the compiler the hundreds of kernels that a library stamps out of one template.

A program runs few of them, and vector code for all would take hours to build. So they are kept
small: no loop is unrolled, and large helpers are shared. The CPU back end runs them as threads.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Final

from anywarp.compiler.ir.interface import AddressSpace, Interface, plain_name
from anywarp.compiler.ir.opcodes import BINARY
from anywarp.compiler.ir.references import Global, reachable, references
from anywarp.compiler.ir.values import Function, Instruction, Module, Variable
from anywarp.compiler.ptx.calls import source_of

#: A template with this many instances in one file is a table to dispatch on.
MANY_INSTANCES: Final = 16
#: Weights count arithmetic, since the rest of clang's code mostly folds away. Vector code of this
#: weight takes about two minutes to build.
TEMPLATE_LIMIT: Final = 10_000
#: A file of many small tables, such as each variant of a reduction, builds faster than it weighs.
FILE_LIMIT: Final = 30_000
_KERNEL_WEIGHT: Final = 50
_MMA_WEIGHT: Final = 400
_WORTH_SHARING: Final = 40


def choose_spared(module: Module, interface: Interface) -> Interface:
    instances = Counter(plain_name(kernel.symbol) for kernel in interface.kernels)
    tabled = [k for k in interface.kernels if instances[plain_name(k.symbol)] >= MANY_INSTANCES]
    functions = [module.functions[kernel.symbol] for kernel in tabled]
    weights: dict[Function, int] = defaultdict(int)
    for function in _callees_first(functions):
        weights[function] = _weight(function, weights)
    tables = Counter[str]()
    for function in functions:
        tables[plain_name(function.name)] += _KERNEL_WEIGHT + weights[function]
    if tables.total() <= FILE_LIMIT and max(tables.values(), default=0) <= TEMPLATE_LIMIT:
        return interface
    kernels = (replace(kernel, spared=kernel in tabled) for kernel in interface.kernels)
    return replace(interface, kernels=tuple(kernels))


def keep_small(module: Module, interface: Interface) -> set[Function]:
    """Forbid unrolling in what only spared kernels reach. Returns the helpers not to inline."""
    if not (spared := [module.functions[k.symbol] for k in interface.kernels if k.spared]):
        return set()
    wanted = set(reachable(module.functions[k.symbol] for k in interface.kernels if not k.spared))
    rolled, apart = _rolled_loop(module), set()
    weights: dict[Function, int] = defaultdict(int)
    sharing: set[Global] = {v for v in module.variables.values() if _is_static_shared(v)}
    for function in _callees_first(spared):
        # Every kernel would have to find room for the shared variables of all helpers.
        if not sharing.isdisjoint(references(function)):
            sharing.add(function)
        weights[function] = _weight(function, weights)
        if function in wanted:
            continue
        for block in function.blocks:
            if block.terminator.op == "br":
                block.terminator.metadata = rolled
        if weights[function] >= _WORTH_SHARING and function not in sharing:
            apart.add(function)
            weights[function] = 0
    return apart


def _callees_first(kernels: list[Function]) -> list[Function]:
    return [found for found in reversed(reachable(kernels)) if isinstance(found, Function)]


def _weight(function: Function, known: dict[Function, int]) -> int:
    def of(inst: Instruction) -> int:
        if source := source_of(inst):
            return _MMA_WEIGHT * source[0].count("mma.sync")
        callee = inst.operands[0] if inst.op == "call" else None
        return known[callee] if isinstance(callee, Function) else inst.op in BINARY

    return sum(map(of, function.instructions()))


def _is_static_shared(variable: Variable) -> bool:
    return variable.type.space == AddressSpace.SHARED and variable.initializer is not None


def _rolled_loop(module: Module) -> str:
    loop, hint = f"!{len(module.metadata)}", f"!{len(module.metadata) + 1}"
    module.metadata[loop] = f"distinct !{{{loop}, {hint}}}"
    module.metadata[hint] = '!{!"llvm.loop.unroll.disable"}'
    return f"!llvm.loop {loop}"
