"""Widen a call of the math library to one call for the whole vector.

The lanes go through memory, so one function serves every vector length.
"""

from __future__ import annotations

from anywarp.compiler.cpu.math_library import GROUP, VECTOR_SUFFIX
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.types import F64, I64, PTR, VOID, VectorType
from anywarp.compiler.ir.values import Instruction, Value


class MathCalls:
    def __init__(self, lanes: Lanes) -> None:
        self._lanes, self._builder = lanes, lanes.builder
        self._arrays: list[Value] = []  # the result's, then each argument's; all calls share them

    def emit(self, inst: Instruction, mask: Value) -> None:
        builder, count = self._builder, 1 + len(inst.arguments)
        length = max(builder.lanes, GROUP)
        while len(self._arrays) < count:
            self._arrays.append(builder.alloca(VectorType(F64, length)))
        results, *arrays = self._arrays[:count]
        for argument, array in zip(inst.arguments, arrays, strict=True):
            vector = builder.freeze(self._lanes.vector(argument))
            builder.store(
                builder.shuffle(vector, [n % builder.lanes for n in range(length)]), array
            )
        callee = builder.module.declare(inst.callee + VECTOR_SUFFIX, VOID, [I64, *[PTR] * count])
        builder.call(callee, [builder.resize(builder.bits(mask), I64), results, *arrays])
        self._lanes.define(inst, builder.load(builder.wide(F64), results))
