"""Work out at compile time the integers that depend on nothing but the lane."""

from __future__ import annotations

from anywarp.compiler.analysis.sample_folding import Column, Columns
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.ir.values import Instruction


class Patterns(Columns):
    def __init__(self, shapes: Uniformity) -> None:
        super().__init__(shapes.lanes)
        self._shapes = shapes

    def given(self, inst: Instruction) -> Column:
        shape, bits = self._shapes[inst], inst.type.bits
        if shape.stride is None or shape.speculative or shape.zeros < bits:
            return None
        return [shape.stride * lane % (1 << bits) for lane in range(self._shapes.lanes)]
