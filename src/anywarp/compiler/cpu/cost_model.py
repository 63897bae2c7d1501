"""Choose the vector length of a kernel that cannot observe its warp. Only speed depends on it."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.simd.load_combining import row_loads
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.normalize import close_loops
from anywarp.compiler.ir.types import F64, FloatType
from anywarp.compiler.ir.values import Function, Instruction

_MUCH_ARITHMETIC: Final = 40


def choose_variants(
    kernel: Function, has_rows: bool, size: int, target: CpuTarget
) -> tuple[Variant, ...]:
    # Two registers hide some latency, but the rows of a 2-D block are seldom over 16 threads long.
    lanes = max(target.register_bits // 16, 8)
    loops = list(loop_nest(kernel).loops())
    shapes = _analyse(kernel, lanes) if loops else None
    if shapes and _mostly_gathers(shapes):
        return (Variant(1),)
    if has_rows and _mostly_computes(loops):
        return (Variant(lanes, flat=True),)
    general = Variant(min(lanes, 16) if has_rows else lanes)
    if shapes and not has_rows and _walks_rows(shapes):
        return (Variant(max(lanes // 2, 8)),)
    arithmetic = [inst.type for inst in kernel.instructions() if isinstance(inst.type, FloatType)]
    busy = not has_rows and (bool(loops) or len(arithmetic) >= _MUCH_ARITHMETIC)
    if size > target.tuning.small_kernel or not (busy or has_barrier(kernel)):
        return (general,)
    # Doubles take twice the registers, and in an uneven loop more lanes wait for the slowest.
    is_uneven = shapes and shapes.divergence.loops and _mostly_computes(loops)
    stays_short = has_rows or is_uneven or 2 * arithmetic.count(F64) > len(arithmetic)
    return Variant.of_whole_vectors(general.lanes if stays_short else 2 * lanes), general


def has_barrier(function: Function) -> bool:
    return any(ops.operation(inst) is ops.BARRIER for inst in function.instructions())


def _body(loop: Loop) -> list[Instruction]:
    return [inst for block in loop.blocks for inst in block.body]


def _mostly_computes(loops: list[Loop]) -> bool:
    """Whether the time goes into loops in which it does not matter where a lane's row lies."""
    inside = (inst for loop in loops for inst in _body(loop))
    return bool(loops) and all(inst.is_pure or inst.op == "br" for inst in inside)


def _analyse(kernel: Function, lanes: int) -> Uniformity:
    function = kernel.copy()
    close_loops(function)
    return Uniformity([function], Variant(lanes))


def _walks_rows(shapes: Uniformity) -> bool:
    """Each lane is then a stream of its own, and a processor follows only so many."""
    nest = shapes.nests[0]
    return any(row_loads(loop, shapes) for loop in nest.loops())


def _mostly_gathers(shapes: Uniformity) -> bool:
    """Whether each thread walks data of its own, as far as it likes, and does little with it.

    A vector then loads lane by lane anyway, from many streams at once, and waits for the longest.
    """
    innermost = [loop for loop in shapes.nests[0].loops() if not loop.inner]
    if not shapes.divergence.loops.issuperset(innermost):
        return False
    body = [inst for loop in innermost for inst in _body(loop)]
    gathers = sum(inst.op in ("load", "store") and shapes[inst.address].varying for inst in body)
    work = sum(inst.op not in ("getelementptr", "sext", "zext", "br") for inst in body)
    return 3 * gathers >= work
