"""Accesses that are contiguous within groups of lanes, though not across the vector.

Emulated warps make these, and so does an index like `threadIdx.x % 16`. Shapes for a narrower
vector predict the groups, and a test at run time confirms them.
"""

from __future__ import annotations

from dataclasses import dataclass

from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.types import I1, I32, I64, PTR
from anywarp.compiler.ir.values import TRUE, Instruction, Int, Value, int_vector

_SMALLEST = 8


@dataclass(frozen=True, slots=True)
class Segments:
    size: int
    stride: int
    bases: list[Value]  # the address of each group's first lane
    holds: Value


def find_segments(
    lanes: Lanes, address: Value, strides: tuple[int, ...], mask: Value
) -> Segments | None:
    """The largest groups in which `address` is likely to have one of `strides`."""
    size = lanes.builder.lanes // 2
    while size >= _SMALLEST and address in lanes.shapes.periodic:
        narrow = lanes.shapes.narrowed(size)
        if (stride := narrow[address].stride) is not None and stride in strides:
            return _confirm(lanes, address, narrow, mask)
        size //= 2
    return None


def _confirm(lanes: Lanes, address: Value, narrow: Uniformity, mask: Value) -> Segments | None:
    builder, size = lanes.builder, narrow.lanes
    base, terms = lanes.split_address(address)
    firsts = range(0, builder.lanes, size)
    bases, total = [base] * len(firsts), 0
    holds: Value = TRUE
    for term, scale in terms:
        index, extension = term, "sext"
        if isinstance(term, Instruction) and term.op in ("sext", "zext") and term.type == I64:
            index, extension = term.operands[0], term.op
        if (stride := narrow[index].stride) is None or index.type == I1:
            return None
        total += stride * scale
        actual = builder.freeze(lanes.vector(index))
        leaders = builder.shuffle(actual, [lane - lane % size for lane in range(builder.lanes)])
        steps = [stride * (lane % size) for lane in range(builder.lanes)]
        expected = builder.add(leaders, int_vector(actual.type.scalar, steps))
        strays = builder.both(mask, builder.compare("ne", actual, expected))
        holds = builder.both(holds, builder.invert(builder.any(strays)))
        for group, first in enumerate(firsts):
            leader = builder.lane(actual, Int(I32, first))
            if stride and leader.type != I64:
                fits = lanes.fits(leader, stride * (size - 1), signed=extension == "sext")
                holds = builder.both(holds, fits)
            distance = builder.mul(builder.resize(leader, I64, extension), scale)
            bases[group] = builder.advance(bases[group], distance)
    cast = "inttoptr" if base.type == I64 else "addrspacecast"
    groups = Segments(size, total, [builder.cast(cast, start, PTR) for start in bases], holds)
    return groups if total == narrow[address].stride else None
