"""Turn an atomic that changes nothing, such as `atomicAdd(flag, 0)`, into an atomic load.

That is how CUDA code polls. A load takes no lock, and one serves all lanes that share its address.
"""

from __future__ import annotations

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.values import Instruction, Int, Value

_NEUTRAL = {"add": 0, "sub": 0, "or": 0, "xor": 0, "umax": 0, "and": -1, "umin": -1}


def load_if_unchanged(builder: Builder, inst: Instruction) -> Value | None:
    is_swap = inst.op == "cmpxchg"
    if not is_swap and inst.op != "atomicrmw":
        return None
    operand = inst.operands[-1]
    if is_swap:
        is_idle = operand == inst.operands[1]
    else:
        is_idle = isinstance(operand, Int) and operand.signed == _NEUTRAL.get(inst.predicate)
    orderings = [word for word in inst.ordering.split() if not word.startswith("syncscope")]
    if not is_idle or set(orderings) != {"monotonic"}:
        return None
    found = builder.load(operand.type, inst.address, inst.align)
    found.flags = ("atomic", *(flag for flag in inst.flags if flag == "volatile"))
    found.ordering = "monotonic"
    if not is_swap:
        return found
    return builder.aggregate(inst.type, [found, builder.compare("eq", found, operand)])
