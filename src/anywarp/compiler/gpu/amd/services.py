"""Printing, assertions, traps, the heap and clocks: what a kernel needs the runtime for.

HIP's module API has none of these to offer. `native/runtime/gpu/mailbox.h` says how the two sides
talk, and `native/amd/` is the kernel's side.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.gpu.amd.primitives import position
from anywarp.compiler.gpu.tables import HEAP_SYMBOL, SERVICES_SYMBOL
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, at_entry, c_string
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.types import I8, I32, I64, PTR, VOID, PointerType, StructType, Type
from anywarp.compiler.ir.values import Expression, Instruction, Module, Value, Variable, zero

#: Ends the wave if a thread has trapped.
CHECK: Final = ops.Operation("anywarp.amd.check")
DEADLOCK: Final = ops.Operation("anywarp.amd.deadlock")

#: What each operation that ends the launch says. `free` does only if its pointer is wrong.
FAILURES: Final = {
    ops.TRAP: "trap",
    ops.RELEASE: "free of what is not a live allocation of device malloc",
    DEADLOCK: "deadlock: the lanes of a warp wait for one another at different operations,",
}

_RECORD: Final = StructType((PTR, I32, I32, I32, I32))
_PROCESSORS, _NANOSECONDS_PER_TICK, _CYCLES_PER_TICK = _RECORD.offsets[1:4]
_CALLS: Final = {
    ops.PRINT: "services_print",
    ops.ASSERTION_FAILED: "services_assert",
    CHECK: "services_check",
}
_CLOCKS: Final = {ops.NANOSECONDS: _NANOSECONDS_PER_TICK, ops.CYCLES: _CYCLES_PER_TICK}


def lower(builder: Builder, inst: Instruction) -> Value | None:
    operation = ops.operation(inst)
    if operation in _CALLS:
        return _call(builder, _CALLS[operation], inst.type, *inst.arguments)
    if operation in (ops.ALLOCATE, ops.RELEASE):
        _variable(builder.module, HEAP_SYMBOL, I8)
    if operation is ops.ALLOCATE:
        return _call(builder, "heap_allocate", PTR, *inst.arguments)
    if operation in FAILURES:
        place = locate(builder.module, inst.debug) or locate(builder.module, builder.function.debug)
        message = c_string(builder.module, f"{place or 'anywarp'}: error: {FAILURES[operation]}")
        name = "heap_release" if operation is ops.RELEASE else "services_stop"
        return _call(builder, name, VOID, message, *inst.arguments)
    if operation in _CLOCKS:
        # The cycle counter of some of these GPUs has 20 bits, so both clocks count steady ticks.
        ticks = builder.intrinsic("readsteadycounter", I64, [], overloads=[], pure=False)
        return builder.mul(ticks, builder.resize(_read(builder, _CLOCKS[operation]), I64))
    if operation is ops.PROCESSOR_COUNT:
        return _read(builder, _PROCESSORS)
    if operation is ops.PROCESSOR:
        return builder.binary("urem", _block_number(builder), _read(builder, _PROCESSORS))
    return None


def check_on_entry(module: Module) -> None:
    """Have the kernel start by testing whether a wave has failed.

    After a trap, the blocks and launches that are still to come do nothing.
    """
    if any(operation.name in module.functions for operation in FAILURES):
        for kernel in module.kernels:
            with at_entry(module, kernel) as builder:
                _call(builder, "services_enter", VOID)


def _block_number(builder: Builder) -> Value:
    """The block's linear index, from which its processor's number is made up.

    The hardware's own numbers for its processors have gaps.
    """
    x, y, z, width, height = (
        position(builder, op) for op in (*ops.BLOCK_INDEX, *ops.GRID_SIZE[:2])
    )
    return builder.add(builder.mul(builder.add(builder.mul(z, height), y), width), x)


def _call(builder: Builder, name: str, result: Type, *arguments: Value) -> Value:
    operands = [_variable(builder.module, SERVICES_SYMBOL, _RECORD), *arguments]
    callee = builder.module.declare(f"anywarp_{name}", result, (value.type for value in operands))
    return builder.call(callee, operands)


def _read(builder: Builder, offset: int) -> Value:
    record = _variable(builder.module, SERVICES_SYMBOL, _RECORD)
    return builder.load_invariant(I32, builder.offset(record, offset))


def _variable(module: Module, name: str, content: Type) -> Value:
    if name not in module.variables:
        space = PointerType(AddressSpace.GLOBAL)
        module.variables[name] = Variable(name, content, zero(content), space, align=8)
    return Expression(PTR, "addrspacecast", (module.variables[name],))
