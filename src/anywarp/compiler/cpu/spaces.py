"""Say at run time which space a generic pointer points into."""

from __future__ import annotations

from anywarp.compiler.analysis.alias import is_shared
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.references import reachable
from anywarp.compiler.ir.types import I32, I64
from anywarp.compiler.ir.values import TRUE, Function, Instruction, Int, Module, Value
from anywarp.compiler.middle.constants import distance, in_constant_memory


def classify_pointers(module: Module) -> None:
    """Needs shared variables in their places. Only the runtime knows where private arrays are."""
    if not any(test.name in module.functions for test in ops.SPACE_TESTS):
        return
    for function in module.definitions:
        _classify(module, function)


def _classify(module: Module, function: Function) -> None:
    may_be_private = not function.is_kernel or any(
        inst.op == "alloca"
        for called in reachable([function])
        if isinstance(called, Function)
        for inst in called.instructions()
    )

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        test = ops.operation(inst)
        if test is ops.IS_SHARED:
            return builder.resize(_in_window(builder, inst.arguments[0]), I32)
        if test is ops.IS_CONSTANT:
            return builder.resize(in_constant_memory(builder, inst.arguments[0]), I32)
        return Int(I32, 0) if test is ops.IS_PRIVATE and not may_be_private else None

    rewrite(module, function, rule)


def _in_window(builder: Builder, pointer: Value) -> Value:
    if is_shared(pointer):
        return TRUE
    start = ops.SHARED_WINDOW(builder)
    dynamic_bytes = builder.resize(ops.DYNAMIC_SHARED_BYTES(builder), I64)
    size = builder.add(distance(builder, start, ops.DYNAMIC_SHARED(builder)), dynamic_bytes)
    return builder.compare("ule", distance(builder, start, pointer), size)
