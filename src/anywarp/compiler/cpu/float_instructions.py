"""Shorten the inline math with instructions that only some processors have.

`include/anywarp/math/` marks each step that such an instruction can do, as a *shortcut*: a call
that takes the step's result by ordinary arithmetic, and then its operands. Either way the bits are
the same. Only `rsqrtf` differs, where it starts from the processor's estimate.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from functools import partial
from typing import Final

from anywarp.compiler.cpu.halves import odd_fma
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.builder import Builder, rewrite_calls
from anywarp.compiler.ir.operations import MATH_PREFIX
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import F32, I32, IntType, Type, VectorType
from anywarp.compiler.ir.values import FALSE, Instruction, Int, Literal, Module, Value, poison

#: Of intrinsics of our own, which have any number of lanes until `spell_instructions` has run.
_PREFIX: Final = "anywarp.float."
_SHORTCUT: Final = f"{MATH_PREFIX}shortcut."


def choose_instructions(module: Module, target: CpuTarget) -> None:
    """Runs before vectorizing, so that both executors take the same steps."""
    rewrite_calls(module, f"{MATH_PREFIX}rsqrt.f32", partial(_reciprocal_root, target))
    # A shortcut asks whether its result is known. Only an unoptimised build has yet to answer.
    rewrite_calls(module, "llvm.is.constant.", lambda *_: FALSE)
    rewrite_calls(module, _SHORTCUT, partial(_shortcut, target))
    if target.float_instructions and any(name.startswith(_SHORTCUT) for name in module.functions):
        for function in module.definitions:
            remove_dead_code(function)


def spell_instructions(module: Module, target: CpuTarget) -> None:
    rewrite_calls(module, f"llvm.{_PREFIX}", partial(_spell, target))


def _real(type: Type, number: float) -> Value:
    return Literal(type, f"0x{struct.pack('>d', number).hex().upper()}")


def _apply(builder: Builder, name: str, *operands: Value) -> Value:
    return builder.intrinsic(_PREFIX + name, operands[0].type, operands)


def _reciprocal_root(target: CpuTarget, builder: Builder, inst: Instruction) -> Value:
    """One step of Newton's method brings 14 bits within one ulp, and CUDA allows two.

    A coarser estimate needs so much refining that a root and a division are faster.
    """
    (x,), one = inst.arguments, _real(F32, 1)
    if not target.float_instructions:
        return builder.binary("fdiv", one, builder.intrinsic("sqrt", F32, [x]))
    guess = _apply(builder, "rsqrt", x)
    root = builder.emit(Instruction("fneg", F32, [builder.binary("fmul", x, guess)]))
    error = builder.intrinsic("fma", F32, [root, guess, one])
    # At zero and infinity the guess is exact, and its error is not a number. Any other will do.
    bounded = builder.select(builder.compare("olt", error, one), error, one)
    half = builder.binary("fmul", guess, _real(F32, 0.5))
    return builder.intrinsic("fma", F32, [half, bounded, guess])


def _scale(builder: Builder, x: Value, power: Value, vanishing: Value) -> Value:
    """Some processors are slow to underflow, so lanes that would reach zero are masked off."""
    vanishes = builder.compare("olt", power, vanishing)
    return builder.select(vanishes, _real(x.type, 0), _apply(builder, "scale", x, power))


def _mantissa(builder: Builder, x: Value, limit: Value) -> Value:
    mantissa = _apply(builder, "mantissa", x)
    halved = builder.binary("fmul", mantissa, _real(x.type, 0.5))
    return builder.select(builder.compare("oge", mantissa, limit), halved, mantissa)


def _exponent(builder: Builder, x: Value, limit: Value) -> Value:
    exponent = _apply(builder, "exponent", x)
    is_halved = builder.compare("oge", _apply(builder, "mantissa", x), limit)
    return builder.select(is_halved, builder.binary("fadd", exponent, _real(x.type, 1)), exponent)


_STEPS: Final[Mapping[str, Callable[..., Value]]] = {
    "scale": _scale,
    "mantissa": _mantissa,
    "exponent": _exponent,
    "odd_fma": odd_fma,
}


def _shortcut(target: CpuTarget, builder: Builder, inst: Instruction) -> Value:
    ordinary, *operands = inst.arguments
    name = inst.callee.removeprefix(_SHORTCUT).partition(".")[0]
    return _STEPS[name](builder, *operands) if target.float_instructions else ordinary


def _spell(target: CpuTarget, builder: Builder, inst: Instruction) -> Value:
    """Use the narrowest register that holds all lanes, or the widest several times."""
    form = target.float_instructions[inst.callee.split(".")[-2]]
    element, is_vector = inst.type.scalar, isinstance(inst.type, VectorType)
    count = inst.type.size // element.size
    bits = min(max(8 * inst.type.size, 128), target.register_bits)
    register = VectorType(element, bits // (8 * element.size))
    vectors = [x if is_vector else builder.splat(x, 1) for x in inst.arguments]
    name = f"{form.intrinsic}.{'ps' if element == F32 else 'pd'}.{bits}"
    others = [*(Int(I32, n) for n in form.immediates), poison(register)]
    others.append(Int(IntType(max(register.count, 8)), -1))
    others += [Int(I32, n) for n in form.widest_immediates if bits == target.register_bits]

    def part(start: int) -> Value:
        lanes = [(start + lane) % count for lane in range(register.count)]
        operands = [builder.shuffle(vector, lanes) for vector in vectors]
        return builder.intrinsic(name, register, [*operands, *others], overloads=[])

    whole = builder.concatenate([part(start) for start in range(0, count, register.count)])
    return builder.shuffle(whole, range(count)) if is_vector else builder.lane(whole, Int(I32, 0))
