"""Keep the optimiser from undoing an exchange through shared memory that lacks its `__syncwarp()`.

    cells[lane] = v;  v += cells[lane ^ 1];  cells[lane] = v;

To one thread the first store is dead. A fence that only the optimiser sees keeps it, until
`cpu/implicit_barriers/` has found the race. Needs inlined code, and goes with the other hints.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.analysis.alias import is_shared, may_alias
from anywarp.compiler.analysis.reaching import Reaching
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.addresses import constant_offset
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.ssa import homes
from anywarp.compiler.ir.types import PTR
from anywarp.compiler.ir.values import Function, Instruction, Literal, Module, Variable

_FENCE: Final = Literal(PTR, 'asm sideeffect "" , "~{memory}"')


def fence_exchanges(module: Module, function: Function) -> None:
    """Fence each load of shared memory that may read what another lane has just stored."""
    plain = (i for i in function.instructions() if i.op in ("load", "store") and not i.flags)
    shared = dict.fromkeys(inst for inst in plain if is_shared(inst.address))
    stores, home = [inst for inst in shared if inst.op == "store"], homes(function)
    pending, fenced = Reaching(function, stores, _is_opaque), set[Instruction]()

    def may_exchange(store: Instruction, load: Instruction) -> bool:
        if store.address == load.address:  # then it is the thread's own cell, or everyone's
            is_common = isinstance(constant_offset(load.address)[0], Variable)
            return is_common and home[store] is not home[load]
        return may_alias(store, load, function)

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in fenced:
            builder.call(_FENCE, [])

    for block in function.blocks:
        is_fenced = False  # one fence serves the loads up to the next store
        for inst in filter(shared.__contains__, block.body):
            if inst.op == "store":
                is_fenced = False
            elif not is_fenced and any(may_exchange(store, inst) for store in pending.at(inst)):
                fenced.add(inst)
                is_fenced = True
    if fenced:
        rewrite(module, function, rule)


def _is_opaque(inst: Instruction) -> bool:
    """Whether the optimiser already takes this to read and write all memory."""
    operation = ops.operation(inst)
    return operation is not None and not operation.fixed
