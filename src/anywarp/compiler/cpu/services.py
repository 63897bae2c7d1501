"""Calls from device code into the runtime, and into scalar device functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from anywarp.compiler.cpu import abi
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.types import I64, PTR, VOID, Type
from anywarp.compiler.ir.values import (
    Expression,
    Function,
    Instruction,
    Int,
    Module,
    Value,
    Variable,
    zero,
)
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


def sites_symbol(unit_symbol: str) -> str:
    return f"{unit_symbol}_sites"


def services_table() -> Variable:
    return Variable(abi.SERVICES_SYMBOL, abi.SERVICES.type, zero(abi.SERVICES.type))


class Services:
    """The image defines the table of `sites`, so that a unit's code holds no line numbers."""

    def __init__(self, module: Module, unit_symbol: str) -> None:
        self._module = module
        self.sites: dict[tuple[Location | None, int], int] = {}
        self._site_table = Variable(sites_symbol(unit_symbol), abi.SITE.type, constant=True)
        self.table = services_table()
        module.variables |= {table.name: table for table in (self.table, self._site_table)}

    def call(
        self, builder: Builder, name: str, arguments: Sequence[Value], result: Type = VOID
    ) -> Value:
        service = builder.load_invariant(PTR, abi.SERVICES.address(builder, self.table, name))
        return builder.call(service, arguments, result)

    def site(self, debug: str, order: int = 0) -> Value:
        number = self.sites.setdefault((locate(self._module, debug), order), len(self.sites))
        return Expression(PTR, "getelementptr", (self._site_table, Int(I64, number)), abi.SITE.type)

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
