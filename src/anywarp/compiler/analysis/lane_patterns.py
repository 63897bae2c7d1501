"""Guess how far each lane of a value is from lane 0, where no one stride says so.

`threadIdx.x / 2` and `threadIdx.x % 4 * 8` have such patterns. The value is folded for two sample
vectors, and a pattern that both show is the guess. Code that uses it must test it at run time.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.analysis.sample_folding import Column, Columns
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.ir.values import Instruction, Value, to_signed

#: For the unknown scalars of each sample. They differ modulo every number up to 60.
_SAMPLES: Final = (37, 159)
#: An index that counts up along a vector is taken to start at a multiple of the vector's length.
_ALIGNED_BITS: Final = 6


class LanePatterns:
    def __init__(self, shapes: Uniformity, lanes: int) -> None:
        self._shapes, self._lanes = shapes, lanes
        self._samples: list[_Sample] = []

    def __call__(self, value: Value, lanes: int) -> list[int] | None:
        """For the first `lanes` lanes."""
        if (stride := self._shapes[value].stride) is not None:
            return [stride * lane for lane in range(lanes)]
        if not self._samples:
            origins = _origins(self._shapes)
            self._samples = [_Sample(self._shapes, self._lanes, origins, n) for n in _SAMPLES]
        first, second = self._samples
        pattern = first.pattern(value, lanes)
        return pattern if pattern and pattern == second.pattern(value, lanes) else None


class _Sample(Columns):
    def __init__(
        self, shapes: Uniformity, lanes: int, origins: dict[Value, Value], scalar: int
    ) -> None:
        super().__init__(lanes)
        self._shapes, self._lanes, self._origins, self._scalar = shapes, lanes, origins, scalar

    def pattern(self, value: Value, lanes: int) -> list[int] | None:
        column = self(value)
        return column and [to_signed(n - column[0], value.type.bits) for n in column[:lanes]]

    def given(self, inst: Instruction) -> Column:
        shape, size = self._shapes[inst], 1 << inst.type.bits
        if shape.stride is None:
            return self(self._origins[inst]) if inst in self._origins else None
        zeros = shape.zeros
        if shape.stride:
            zeros = max(zeros, _ALIGNED_BITS + (shape.stride & -shape.stride).bit_length() - 1)
        start = self._scalar << zeros
        return [(start + shape.stride * lane) % size for lane in range(self._lanes)]


def _origins(shapes: Uniformity) -> dict[Value, Value]:
    """For the phis and restores that keep a pattern, the value from which they have it."""
    found: dict[Value, Value] = {}
    saved: dict[int, Value] = {}
    for inst in (inst for nest in shapes.nests for block in nest.blocks for inst in block):
        if inst.op == "save":
            saved.setdefault(inst.indices[0], inst.operands[0])
        elif inst.op == "restore" and inst.indices[0] in saved:
            found[inst] = saved[inst.indices[0]]
        elif inst.op == "phi":
            starts = [value for value in inst.operands if not _advances(value, inst, shapes)]
            if len(starts) == 1:
                found[inst] = starts[0]
    return found


def _advances(value: Value, phi: Instruction, shapes: Uniformity) -> bool:
    """Whether `value` is `phi` moved by the same amount in all lanes."""
    if not isinstance(value, Instruction) or value.op not in ("add", "sub", "getelementptr"):
        return False
    return [operand for operand in value.operands if not shapes[operand].uniform] == [phi]
