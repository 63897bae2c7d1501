"""Flush single-precision subnormals to zero, in the functions that were compiled with `-ftz=true`.

Doubles, inline PTX and code from other files in the same kernel must keep their subnormals. So
each operation says it:

    fmul %a, %b    becomes    flush(fmul(flush(%a), flush(%b)))

`mark_flushes` does that before inlining mixes the functions. A back end calls `expand_flushes`,
which leaves as many as it can to the hardware.
"""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from functools import partial
from typing import Final

from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.interface import DIVIDES_APPROXIMATELY, FLUSHES
from anywarp.compiler.ir.locations import header_of, source_name
from anywarp.compiler.ir.operations import MATH_PREFIX, operation
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import F32, I32, VectorType, like
from anywarp.compiler.ir.values import Constant, Function, Instruction, Int, Literal, Module, Value

#: LLVM's own `canonicalize` would not do, since it takes a comparison to flush its operands too.
FLUSH: Final = f"{MATH_PREFIX}flush.f32"
_PURE: Final = ("memory(none)", "nounwind", "speculatable", "willreturn")
_ARITHMETIC: Final = {"fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "fcmp", "fpext", "fptrunc"}
# Our headers stand for a GPU's instructions, which flush at most what goes in and comes out.
# These are the exceptions, which are ordinary code in CUDA too.
_ORDINARY_HEADERS: Final = ("cuComplex.h", "anywarp/complex_builtins.h", "anywarp/groups/")
_MATH_HEADERS: Final = "anywarp/math/"
_KEEPS_SUBNORMALS: Final = re.compile(r"copysignf?|__\w+_as_\w+|__fmaf_ieee_.+")
#: What obeys a processor's flush-to-zero mode, however LLVM goes on to select its instructions.
_OBEY_MODE: Final = {"fadd", "fmul", "fdiv", "llvm.fma.f32", "llvm.sqrt.f32"}
_SIGN, _EXPONENT, _TWO_TO_126 = 0x80000000, 0x7F800000, 0x7E800000


def mark_flushes(module: Module, function: Function) -> None:
    """Give the function's arithmetic the meaning that its file's flags ask for."""
    approximates, flushes = (
        f'"{name}"' in function.attributes for name in (DIVIDES_APPROXIMATELY, FLUSHES)
    )
    if (approximates or flushes) and is_ordinary(module, function):
        if approximates:
            rewrite(module, function, _limit_divisor)
        if flushes:
            rewrite(module, function, _mark)


def before_flush(value: Value) -> Value:
    """What the value is before any flushes."""
    while isinstance(value, Instruction) and value.callee == FLUSH:
        value = value.arguments[0]
    return value


def expand_flushes(
    module: Module, intrinsics: Mapping[str, str] | None = None, in_mode: Container[str] = ()
) -> None:
    """Replace each flush that is needed by integer arithmetic.

    `intrinsics` are the target's, by opcode or callee, that flush their own operands and result.
    The kernels `in_mode` will run with the processor flushing (`flush_mode.py`).
    """
    for function in module.definitions if FLUSH in module.functions else ():
        by_mode: set[Value] = set()
        if function.name in in_mode:
            rewrite(module, function, partial(_leave_to_mode, by_mode, set()))
        flushed = _never_subnormal(function, by_mode)
        rewrite(module, function, partial(_expand, intrinsics or {}, flushed, {}))
        remove_dead_code(function)


def is_ordinary(module: Module, function: Function) -> bool:
    """Whether its instructions are those that the flags speak of."""
    header = header_of(module, function.debug)
    return header is None or header.startswith(_ORDINARY_HEADERS)


def is_arithmetic(module: Module, inst: Instruction) -> bool:
    """Whether it computes with floats, as against moving them."""
    callee = inst.operands[0] if inst.op == "call" else None
    if not isinstance(callee, Function):
        return inst.op in _ARITHMETIC
    if callee.name.startswith("llvm."):
        return callee.is_pure and not callee.name.startswith(("llvm.copysign.", "llvm.nvvm."))
    is_math = (header_of(module, callee.debug) or "").startswith(_MATH_HEADERS)
    return is_math and not _KEEPS_SUBNORMALS.fullmatch(source_name(module, callee))


def _mark(builder: Builder, inst: Instruction) -> Value | None:
    if not is_arithmetic(builder.module, inst):
        return None
    inner = inst.copy()
    inner.operands = [_flush(builder, operand) for operand in inst.operands]
    return _flush(builder, builder.emit(inner))


def _flush(builder: Builder, value: Value) -> Value:
    if value.type.scalar != F32 or _is_safe(value, set()) or before_flush(value) is not value:
        return value
    if isinstance(value.type, VectorType):
        return _clear_fraction(builder, value)
    return builder.call(builder.module.declare(FLUSH, F32, [F32], _PURE), [value])


def _limit_divisor(builder: Builder, inst: Instruction) -> None:
    """Give an approximate division a GPU's result for a huge divisor.

    The approximation multiplies by the reciprocal, which is zero for a divisor above 2^126.
    """
    if inst.op == "fdiv" and inst.type == F32:
        bits = builder.cast("bitcast", inst.operands[1], I32)
        size = builder.binary("and", bits, ~_SIGN)
        is_huge = builder.compare("ult", builder.add(size, ~_TWO_TO_126), _EXPONENT + ~_TWO_TO_126)
        infinite = builder.binary("or", builder.binary("and", bits, _SIGN), _EXPONENT)
        inst.operands[1] = builder.cast("bitcast", builder.select(is_huge, infinite, bits), F32)


def _leave_to_mode(
    by_mode: set[Value], foldable: set[Value], builder: Builder, inst: Instruction
) -> None:
    """Take the flushes off the operands of what obeys the mode, and collect it in `by_mode`.

    What LLVM may yet fold to a constant keeps its flushes, and is collected in `foldable`.
    """

    def plain(value: Value) -> Value:
        if isinstance(value, Instruction) and value.op == "fneg":
            return builder.emit(Instruction("fneg", F32, [plain(value.operands[0])]))
        return value if (inner := before_flush(value)) is value else plain(inner)

    is_known = all(isinstance(v, Constant) or v in foldable for v in inst.operands)
    if is_known and inst.is_pure and not operation(inst):
        foldable.add(inst)
    elif inst.type == F32 and _operation(inst)[0] in _OBEY_MODE:
        inst.operands = list(map(plain, inst.operands))
        by_mode.add(inst)


def _never_subnormal(function: Function, by_mode: set[Value]) -> set[Value]:
    """The results of flushes, and of what only passes those on, around loops too."""
    passing: dict[Value, list[Value]] = {}
    for inst in function.instructions():
        if inst.callee == FLUSH or inst in by_mode or inst.op in ("sitofp", "uitofp"):
            passing[inst] = []
        elif inst.op in ("phi", "fneg"):
            passing[inst] = inst.operands
        elif inst.op == "select" or inst.callee.startswith(("llvm.fabs.", "llvm.sqrt.")):
            passing[inst] = inst.operands[1:]
    found = set(passing)
    while doubtful := [v for v in found if not all(_is_safe(u, found) for u in passing[v])]:
        found.difference_update(doubtful)
    return found


def _is_safe(value: Value, flushed: set[Value]) -> bool:
    if isinstance(value, Literal) and value.type == F32:
        # LLVM prints a float in decimal only if six digits give it exactly, and else as a double.
        return not value.text.startswith("0x") or int(value.text, 16) >> 52 & 0x7FF > 1023 - 127
    return value in flushed


def _expand(
    intrinsics: Mapping[str, str],
    flushed: set[Value],
    unflushed: dict[Value, Value],
    builder: Builder,
    inst: Instruction,
) -> Value | None:
    """`unflushed` collects the operand that each expansion stands for."""
    if (value := before_flush(inst)) is inst:
        return None
    if _is_safe(value, flushed):
        return value
    result: Value
    name, operands = _operation(value)
    if name in intrinsics and all(_is_safe(operand, flushed) for operand in operands):
        plain = [unflushed.get(operand, operand) for operand in operands]
        if isinstance(value, Instruction) and value.op == "fsub":
            plain[1] = builder.emit(Instruction("fneg", F32, [plain[1]]))
        result = builder.intrinsic(intrinsics[name], F32, plain, overloads=[])
    else:
        result = _clear_fraction(builder, value)
        unflushed[result] = value
    flushed.add(result)
    return result


def _operation(value: Value) -> tuple[str, list[Value]]:
    """The opcode or callee that gives a value, with its operands. A difference counts as a sum."""
    if not isinstance(value, Instruction):
        return "", []
    if value.callee:
        return value.callee, value.arguments
    return value.op.replace("fsub", "fadd"), value.operands


def _clear_fraction(builder: Builder, value: Value) -> Value:
    """Keep only the sign of a value whose exponent is zero."""
    bits = builder.cast("bitcast", value, like(value.type, I32))
    is_tiny = builder.compare("eq", builder.binary("and", bits, _EXPONENT), Int(bits.type, 0))
    kept = builder.select(is_tiny, builder.binary("and", bits, _SIGN), bits)
    return builder.cast("bitcast", kept, value.type)
