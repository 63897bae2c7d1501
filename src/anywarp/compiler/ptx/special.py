"""PTX's special registers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.types import I32, I64
from anywarp.compiler.ir.values import Int
from anywarp.compiler.ptx.registers import RegisterFile
from anywarp.compiler.ptx.terms import PtxValue

_Reader = Callable[[RegisterFile], PtxValue]

_THREADS_PER_PROCESSOR: Final = 2048


def lane(frame: RegisterFile) -> PtxValue:
    return PtxValue(frame.builder, ops.WARP_LANE(frame.builder, Int(I32, frame.warp_size)))


def _ask(operation: ops.Operation) -> _Reader:
    return lambda frame: PtxValue(frame.builder, operation(frame.builder))


def _constant(number: Callable[[int], int]) -> _Reader:
    return lambda frame: PtxValue(frame.builder, Int(I32, number(frame.warp_size)))


def _lanes(from_own_bit: Callable[[PtxValue], PtxValue]) -> _Reader:
    def read(frame: RegisterFile) -> PtxValue:
        one = PtxValue(frame.builder, Int(I64 if frame.warp_size > 32 else I32, 1))
        return from_own_bit(one << lane(frame)) & (1 << frame.warp_size) - 1

    return read


def _warp_number(frame: RegisterFile) -> PtxValue:
    x, y, z = (_ask(axis)(frame) for axis in ops.THREAD_INDEX)
    width, height = (_ask(axis)(frame) for axis in ops.BLOCK_SIZE[:2])
    return ((z * height + y) * width + x) / frame.warp_size


def _half(clock: ops.Operation, shift: int) -> _Reader:
    return lambda frame: (_ask(clock)(frame) >> shift).to(32)


_AXES: Final = {
    "tid": ops.THREAD_INDEX,
    "ntid": ops.BLOCK_SIZE,
    "ctaid": ops.BLOCK_INDEX,
    "nctaid": ops.GRID_SIZE,
}

SPECIAL_REGISTERS: Final[dict[str, _Reader]] = {
    **{
        f"%{name}.{axis}": _ask(operation)
        for name, operations in _AXES.items()
        for axis, operation in zip("xyz", operations, strict=True)
    },
    "%laneid": lane,
    "%lanemask_eq": _lanes(lambda own: own),
    "%lanemask_lt": _lanes(lambda own: own - 1),
    "%lanemask_le": _lanes(lambda own: own - 1 | own),
    "%lanemask_gt": _lanes(lambda own: -own ^ own),
    "%lanemask_ge": _lanes(lambda own: -own),
    "%warpid": _warp_number,
    "%nwarpid": _constant(lambda warp_size: _THREADS_PER_PROCESSOR // warp_size),
    "%smid": _ask(ops.PROCESSOR),
    "%nsmid": _ask(ops.PROCESSOR_COUNT),
    "%dynamic_smem_size": _ask(ops.DYNAMIC_SHARED_BYTES),
    "%clock64": _ask(ops.CYCLES),
    "%globaltimer": _ask(ops.NANOSECONDS),
    "%clock": _half(ops.CYCLES, 0),
    "%globaltimer_lo": _half(ops.NANOSECONDS, 0),
    "%clock_hi": _half(ops.CYCLES, 32),
    "%globaltimer_hi": _half(ops.NANOSECONDS, 32),
}
