"""Find the kernels that may run with the processor itself flushing subnormals.

That is several times as fast as flushing by arithmetic (`subnormals.py`), but it takes every
operation of the thread. So all that the kernel can reach must either flush or be unable to tell.
Runs before inlining, which would hide where the math library starts.
"""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from typing import Final

from anywarp.compiler.ir.interface import FAST_MATH, FLUSHES, Interface
from anywarp.compiler.ir.locations import source_name
from anywarp.compiler.ir.operations import LOGICAL, MATH_PREFIX, MULTIPLY, operation
from anywarp.compiler.ir.types import F16, F32, F64, FloatType
from anywarp.compiler.ir.values import Function, Instruction, Literal, Module, Value
from anywarp.compiler.middle.matrix_forms import Element, MatrixProduct
from anywarp.compiler.middle.subnormals import is_arithmetic, is_ordinary

#: The half floats are left out: none is a subnormal float, and no arithmetic on them gives one.
_PTX_TYPE: Final = re.compile(r"\.(?:f32|f64|tf32|bf16)")
_ONLY_MMA: Final = re.compile(r'"\s*mma\.[\w.]*\.f32\b[^;"]*;[^;"]*"')
#: These find the direction to round in from a residual, which may be subnormal.
_DIRECTED: Final = re.compile(r"_r[zud]\b")


def find_flushing_kernels(module: Module, interface: Interface) -> Interface:
    @cache
    def needed_of_callees(function: Function) -> list[Function] | None:
        """The callees that must agree too, or None if the function itself rules the mode out."""
        flushes = f'"{FLUSHES}"' in function.attributes and is_ordinary(module, function)
        is_fast, callees = f'"{FAST_MATH}"' in function.attributes, []
        for inst in function.instructions():
            if (flushes and _is_flushed(module, inst)) or (is_fast and _multiplies_floats(inst)):
                continue
            if inst.callee and isinstance(callee := inst.operands[0], Function) and callee.blocks:
                callees.append(callee)
            elif _can_tell(module, inst):
                return None
        return callees

    def qualifies(kernel: Function) -> bool:
        if f'"{FLUSHES}"' not in kernel.attributes:
            return False
        pending, seen = [kernel], {kernel}
        while pending:
            if (callees := needed_of_callees(pending.pop())) is None:
                return False
            pending += set(callees) - seen
            seen.update(callees)
        return True

    kernels = (
        replace(kernel, flushes_by_mode=qualifies(module.functions[kernel.symbol]))
        for kernel in interface.kernels
    )
    return replace(interface, kernels=tuple(kernels))


def _is_flushed(module: Module, inst: Instruction) -> bool:
    """Whether this is single-precision arithmetic that flushes subnormals.

    Widening a flushed float, as for `printf`, gives no subnormal double.
    """
    values = inst.operands if inst.op == "fpext" else [*inst.operands, inst]
    types = {value.type.scalar for value in values}
    callee = inst.operands[0] if inst.callee else None
    is_directed = isinstance(callee, Function) and _DIRECTED.search(source_name(module, callee))
    return is_arithmetic(module, inst) and F32 in types and F64 not in types and not is_directed


def _sums_of(inst: Instruction) -> Element | None:
    return MatrixProduct.of(inst).sums if operation(inst) is LOGICAL[MULTIPLY] else None


def _multiplies_floats(inst: Instruction) -> bool:
    """Whether this is a product of matrices into floats, which under fast math may flush."""
    callee = inst.operands[0] if inst.op == "call" else None
    is_mma = isinstance(callee, Literal) and _ONLY_MMA.search(callee.text)
    return bool(is_mma) or _sums_of(inst) is Element.f32


def _can_tell(module: Module, inst: Instruction) -> bool:
    """Whether the mode could change what this does. It is no call of a function with a body."""
    if inst.op == "call" and not inst.callee:
        callee = inst.operands[0]
        return not isinstance(callee, Literal) or bool(_PTX_TYPE.search(callee.text))
    if _sums_of(inst) in (Element.f32, Element.f64):
        return True
    types = {value.type.scalar for value in [*inst.operands, inst]}
    if F64 in types and inst.op != "store":  # even a load, since `printf` may get it
        return True
    is_half = (inst.op in ("fpext", "fptrunc") and F16 in types) or _is_blind(inst)
    is_wide = F32 in types or FloatType("bfloat", 16) in types
    return (
        is_wide
        and not is_half
        and (is_arithmetic(module, inst) or inst.callee.startswith(MATH_PREFIX))
    )


def _is_blind(inst: Instruction) -> bool:
    """Whether this is a test for a NaN, or a step that the headers take with halves as floats."""
    if inst.op == "fcmp":
        first, second = inst.operands
        if first is second or inst.predicate in ("ord", "uno"):
            return True
        return _is_half(first) and (_is_half(second) or second == Literal(F32, "0.000000e+00"))
    return inst.op in ("fadd", "fsub", "fmul", "fdiv") and all(map(_is_half, inst.operands))


def _is_half(value: Value, depth: int = 4) -> bool:
    """Whether a float is a half that was widened, here or in the function that returned it."""
    if not isinstance(value, Instruction) or not depth:
        return False
    if not value.callee or not isinstance(callee := value.operands[0], Function):
        return value.op == "fpext" and value.operands[0].type == F16
    results = [inst.operands[0] for inst in callee.instructions() if inst.op == "ret"]
    return bool(results) and all(_is_half(result, depth - 1) for result in results)
