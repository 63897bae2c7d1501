"""Decide once which multiplications and additions fuse, so that every back end rounds alike."""

from __future__ import annotations

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import FloatType
from anywarp.compiler.ir.values import Instruction, Value
from anywarp.compiler.middle.subnormals import before_flush


def fuse_multiply_add(builder: Builder, inst: Instruction) -> Value | None:
    """Fuse a sum with a product among its operands: the first one, if it has two."""
    if inst.callee.startswith("llvm.fmuladd."):
        return builder.intrinsic("fma", inst.type, inst.arguments)
    if inst.op not in ("fadd", "fsub") or "contract" not in inst.flags:
        return None
    for position, product in enumerate(map(before_flush, inst.operands)):
        if (
            isinstance(product, Instruction)
            and product.op == "fmul"
            and "contract" in product.flags
        ):
            terms = [*product.operands, inst.operands[1 - position]]
            if inst.op == "fsub":
                negated = 0 if position else 2
                terms[negated] = builder.emit(Instruction("fneg", inst.type, [terms[negated]]))
            return builder.intrinsic("fma", inst.type, terms)
    return None


def forbid_fusion(builder: Builder, inst: Instruction) -> Value | None:
    """Take from LLVM every licence to round differently."""
    if inst.callee.startswith("llvm.fmuladd."):
        left, right, addend = inst.arguments
        return builder.binary("fadd", builder.binary("fmul", left, right), addend)
    if inst.op == "fcmp" or (isinstance(inst.type.scalar, FloatType) and inst.is_pure):
        inst.flags = ()
    return None
