"""Choose the variants of a kernel that cannot observe its warp. Only speed depends on them.

The shape of the block is not known until the launch. So each list of variants is priced over the
shapes that programs use, by `time_estimates.py`, and the cheapest list is taken.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from math import exp, log
from typing import Final

from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.simd.copies import expand_copy
from anywarp.compiler.cpu.simd.interleaved_groups import group_interleaved_accesses
from anywarp.compiler.cpu.simd.private_arrays import place_private_arrays
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.cpu.time_estimates import Estimator, Execution
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import rewrite
from anywarp.compiler.ir.normalize import close_loops
from anywarp.compiler.ir.values import Function, Instruction, Int, Module

_LENGTHS: Final = (8, 16, 32, 64)
_MOST_REGISTERS: Final = 4  # for a vector of words. More are seldom faster, and slow to compile.
#: How often `blockDim.x` is each of these, in kernels that read only `threadIdx.x` and in others.
_LINE_WIDTHS: Final = {256: 0.85, 32: 0.1, 100: 0.05}
_ROW_WIDTHS: Final = {16: 0.5, 32: 0.3, 8: 0.1, 128: 0.1}


def choose_variants(
    module: Module, kernel: Function, has_rows: bool, size: int, target: CpuTarget
) -> tuple[Variant, ...]:
    lengths = [n for n in _LENGTHS if 1 <= 32 * n / target.register_bits <= _MOST_REGISTERS]
    function, widths = _prepared(module, kernel), _likely_widths(kernel, has_rows)

    @cache
    def estimator(lanes: int) -> Estimator:
        longer = estimator(2 * lanes) if lanes < lengths[-1] else None
        if longer and not (longer.depends_on_length and lanes in lengths):
            return longer
        return Estimator(function, target, lanes)

    @cache
    def estimate(execution: Execution) -> float:
        return estimator(execution.lanes).cycles(execution)

    def cycles(variant: Variant, width: int) -> float:
        lanes = variant.lanes
        if variant.flat:
            return estimate(Execution(lanes, is_flat=True, spans_rows=width % lanes > 0))
        is_whole = variant.has_whole_vectors and lanes > 1
        return estimate(Execution(lanes, is_whole)) * (width + -width % lanes) / width

    def price(variants: tuple[Variant, ...]) -> float:
        """The geometric mean of the cycles, with a charge for the time to compile."""
        total = sum(
            share * log(cycles(next(v for v in variants if width % v.row_multiple == 0), width))
            for width, share in widths.items()
        )
        return exp(total) * target.tuning.variant_gain ** len(variants)

    general = [Variant(n) for n in (1, *lengths)] + [
        Variant(n, flat=True) for n in lengths * has_rows
    ]
    choices: list[tuple[Variant, ...]] = [(variant,) for variant in general]
    if size <= target.tuning.small_kernel:
        choices += [(Variant.of_whole_vectors(n), other) for n in lengths for other in general]
    return min(choices, key=price)


def has_barrier(function: Function) -> bool:
    return any(ops.operation(inst) is ops.BARRIER for inst in function.instructions())


def _prepared(module: Module, kernel: Function) -> Function:
    """A copy of `kernel` whose accesses are those that would be widened."""
    function = kernel.copy()
    rewrite(module, function, expand_copy)
    if any(inst.op == "alloca" for inst in function.blocks[0].body):
        place_private_arrays(module, function, _LENGTHS[-1])
    group_interleaved_accesses(module, function)
    close_loops(function)
    return function


def _likely_widths(kernel: Function, has_rows: bool) -> Mapping[int, float]:
    """A kernel that computes `blockIdx.x * 16 + threadIdx.x` has rows of at most 16 threads."""
    widths = _ROW_WIDTHS if has_rows else _LINE_WIDTHS
    tile = next(filter(None, map(_tile_width, kernel.instructions())), 0)
    if not min(widths) <= tile <= _LENGTHS[-1]:
        return widths
    return {width: share / 10 for width, share in widths.items()} | {tile: 0.9}


def _tile_width(inst: Instruction) -> int:
    if inst.op not in ("add", "or") or ops.THREAD_INDEX[0] not in map(ops.operation, inst.operands):
        return 0
    for start in inst.operands:
        if isinstance(start, Instruction) and start.op in ("mul", "shl"):
            block, factor = start.operands
            if ops.operation(block) is ops.BLOCK_INDEX[0] and isinstance(factor, Int):
                return factor.value if start.op == "mul" else 1 << factor.value % 64
    return 0
