"""Tell the profiler's counter what a whole warp does at a site."""

from __future__ import annotations

from collections.abc import Mapping

from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.instrument.profiler import abi
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I64, PTR
from anywarp.compiler.ir.values import Instruction, Int, Value


def load_hook(builder: Builder, hook: abi.CounterHook) -> Value:
    offset = abi.COUNTERS.offsets[abi.COUNTERS_HOOKS] + hook * PTR.size
    return builder.load_invariant(PTR, builder.offset(builder.module.variables[abi.SYMBOL], offset))


def count_warp(
    lanes: Lanes, inst: Instruction, mask: Value, answers: Mapping[ops.Operation, Value]
) -> None:
    builder, (site, value) = lanes.builder, inst.arguments
    x, y, z = (answers[axis] for axis in ops.THREAD_INDEX)
    width, height, _ = (answers[axis] for axis in ops.BLOCK_SIZE)
    first_thread = builder.add(x, builder.mul(width, builder.add(y, builder.mul(height, z))))
    if ops.operation(inst) is abi.ACCESS:
        addresses = builder.buffer(I64, "addresses")
        addresses.write(lanes.vector(value))
        hook, payload = abi.CounterHook.WARP_ACCESSED, addresses.address
    elif isinstance(value, Int):
        hook, payload = abi.CounterHook.WARP_PASSED, value
    else:
        taken = builder.both(mask, builder.compare("ne", lanes.vector(value), 0))
        hook, payload = abi.CounterHook.WARP_PASSED, builder.resize(builder.bits(taken), I64)
    active = builder.resize(builder.bits(mask), I64)
    builder.call(load_hook(builder, hook), [site, first_thread, active, payload])
