"""Keep the promise of `__restrict__`: a GPU has a faster path for data that cannot change."""

from __future__ import annotations

from anywarp.compiler.analysis.alias import parameter_offset
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.builder import INVARIANT
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.types import PointerType
from anywarp.compiler.ir.values import Function, Instruction, Value

_DERIVING = ("getelementptr", "addrspacecast", "select", "phi", "icmp")


def mark_invariant_loads(function: Function, kernel: Kernel) -> None:
    """Mark as invariant the loads through each restricted parameter that is only read."""
    if not kernel.restricted:
        return
    offsets: dict[Value, int | None] = {
        inst: offset
        for inst in function.instructions()
        if (offset := parameter_offset(inst, function)) in kernel.restricted
    }
    loads: list[tuple[Instruction, set[Value]]] = []
    spoiled = set()
    for inst in function.instructions():
        if inst.op == "load" and not inst.flags:
            loads.append((inst, origins(inst.address)))
        elif inst.op not in _DERIVING:
            pointers = (value for value in inst.operands if isinstance(value.type, PointerType))
            spoiled |= {offsets.get(origin) for value in pointers for origin in origins(value)}
    spoiled |= {
        offset for inst, offset in offsets.items() if not isinstance(inst.type, PointerType)
    }
    unchanging = {inst for inst, offset in offsets.items() if offset not in spoiled}
    for load, sources in loads:
        if sources <= unchanging:
            load.metadata = INVARIANT
