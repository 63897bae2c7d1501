"""Compute `rsqrtf` from the processor's estimate, where one step of Newton's method is enough.

The result is within one unit in the last place, and CUDA allows two. A coarser estimate needs so
much refining that a root and a division are faster.
"""

from __future__ import annotations

from functools import partial
from typing import Final

from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.builder import Builder, rewrite_calls
from anywarp.compiler.ir.operations import MATH_PREFIX
from anywarp.compiler.ir.types import F32, I32, IntType, VectorType
from anywarp.compiler.ir.values import Instruction, Int, Module, Value, poison

#: An intrinsic of our own, which has any number of lanes until `spell_estimates` has run.
ESTIMATE: Final = "anywarp.rsqrt"
_ONE, _HALF = Int(I32, 0x3F800000), Int(I32, 0x3F000000)


def expand_roots(module: Module, target: CpuTarget) -> None:
    """Expand each `rsqrt` before vectorizing, so that both executors take the same steps."""
    rewrite_calls(module, f"{MATH_PREFIX}rsqrt.f32", partial(_expand, target))


def spell_estimates(module: Module, target: CpuTarget) -> None:
    rewrite_calls(module, f"llvm.{ESTIMATE}.", partial(_spell, target))


def _expand(target: CpuTarget, builder: Builder, inst: Instruction) -> Value:
    (x,) = inst.arguments
    one, half = (builder.cast("bitcast", bits, F32) for bits in (_ONE, _HALF))
    if not target.root_estimates:
        return builder.binary("fdiv", one, builder.intrinsic("sqrt", F32, [x]))
    guess = builder.intrinsic(ESTIMATE, F32, [x])
    root = builder.emit(Instruction("fneg", F32, [builder.binary("fmul", x, guess)]))
    error = builder.intrinsic("fma", F32, [root, guess, one])
    refined = builder.intrinsic("fma", F32, [builder.binary("fmul", guess, half), error, guess])
    # At zero and infinity the guess is exact, and its error is not a number.
    return builder.select(builder.compare("uno", error, error), guess, refined)


def _spell(target: CpuTarget, builder: Builder, inst: Instruction) -> Value:
    """Use the narrowest instruction that holds all lanes, or the widest several times."""
    (x,), first = inst.arguments, Int(I32, 0)
    count = inst.type.count if isinstance(inst.type, VectorType) else 1
    fitting = [lanes for lanes in target.root_estimates if lanes >= count]
    lanes = min(fitting, default=max(target.root_estimates))
    vector, register = builder.splat(x, 1) if x.type == F32 else x, VectorType(F32, lanes)

    def estimate(start: int) -> Value:
        part = builder.shuffle(vector, [(start + lane) % count for lane in range(lanes)])
        arguments = [part, poison(register), Int(IntType(max(lanes, 8)), -1)]
        return builder.intrinsic(target.root_estimates[lanes], register, arguments, overloads=[])

    whole = builder.concatenate([estimate(start) for start in range(0, count, lanes)])
    return builder.lane(whole, first) if x.type == F32 else builder.shuffle(whole, range(count))
