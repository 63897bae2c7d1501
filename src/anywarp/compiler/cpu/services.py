"""Calls from device code into the runtime, and into scalar device functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from anywarp.compiler.cpu import abi
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, c_string
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.types import PTR, VOID, Type
from anywarp.compiler.ir.values import Function, Instruction, Module, Value, Variable, zero
from anywarp.support.diagnostics import Location

#: The operations that are answered by a field of the block.
BLOCK_FIELDS: Final = {
    **{op: f"index_{axis}" for op, axis in zip(ops.BLOCK_INDEX, "xyz", strict=True)},
    **{op: f"size_{axis}" for op, axis in zip(ops.BLOCK_SIZE, "xyz", strict=True)},
    **{op: f"grid_{axis}" for op, axis in zip(ops.GRID_SIZE, "xyz", strict=True)},
    ops.SHARED_WINDOW: "shared",
    ops.GRID_ARRIVALS: "grid_arrivals",
    ops.DYNAMIC_SHARED: "dynamic_shared",
    ops.DYNAMIC_SHARED_BYTES: "dynamic_shared_bytes",
}

_PLAIN: Final = {
    ops.PRINT: "print",
    ops.ALLOCATE: "allocate",
    ops.RELEASE: "release",
    **dict.fromkeys(ops.CLOCKS, "nanoseconds"),
    ops.IS_PRIVATE: "is_private",
    ops.PROCESSOR: "processor",
    ops.PROCESSOR_COUNT: "processor_count",
}


class Services:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._files: dict[str, Variable] = {}
        type = abi.SERVICES.type
        self.table = Variable("anywarp.services", type, zero(type), set_by_host=True)
        module.variables[self.table.name] = self.table

    def call(
        self, builder: Builder, name: str, arguments: Sequence[Value], result: Type = VOID
    ) -> Value:
        service = builder.load_invariant(PTR, abi.SERVICES.address(builder, self.table, name))
        return builder.call(service, arguments, result)

    def site(self, debug: str, order: int = 0) -> Variable:
        place = locate(self._module, debug) or Location("<unknown>", 0)
        if place.file not in self._files:
            self._files[place.file] = c_string(self._module, place.file)
        file = self._files[place.file]
        return self._module.constant(
            abi.SITE.constant(file=file, line=place.line, column=place.column, order=order)
        )

    def scalar_call(
        self, builder: Builder, inst: Instruction, operands: list[Value], thread: Value
    ) -> Value:
        """Make a call that involves no other thread. `thread` is read only if `needs_thread`."""
        operation = ops.operation(inst)
        callee, *arguments = operands
        if operation in _PLAIN:
            return self.call(builder, _PLAIN[operation], arguments, inst.type)
        if operation is ops.TRAP:
            return self.call(builder, "trap", [self.site(inst.debug)])
        if operation is ops.ASSERTION_FAILED:
            return self.call(builder, "assertion_failed", [thread, *arguments])
        return builder.call(callee, [thread] * needs_thread(inst) + arguments, inst.type)


def needs_thread(inst: Instruction) -> bool:
    if inst.op != "call":
        return False
    callee = inst.operands[0]
    is_ours = not isinstance(callee, Function) or bool(callee.blocks)
    return is_ours or ops.operation(inst) is ops.ASSERTION_FAILED
