"""Decide a comparison for a whole vector from its first and last lanes.

In `for (c = lane; c < n; c += 32)` all lanes go on together, but for the last iteration. A scalar
test of that saves working out a mask, and merging the values of lanes that have left.
"""

from __future__ import annotations

from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.types import IntType
from anywarp.compiler.ir.values import FALSE, Instruction, Value


def surely_unanimous(lanes: Lanes, condition: Value, outcome: bool) -> Value:
    """A scalar that is true only if the condition has that outcome in every lane."""
    if not isinstance(condition, Instruction) or condition.op != "icmp":
        return FALSE
    builder, sides = lanes.builder, condition.operands
    strides = [lanes.shapes[side].stride for side in sides]
    is_ordered = condition.predicate[0] in "su" and isinstance(sides[0].type, IntType)
    if not is_ordered or None in strides or strides.count(0) != 1:
        return FALSE
    moving = 1 - strides.index(0)
    span = (strides[moving] or 0) * (builder.lanes - 1)
    if abs(span) >> (sides[0].type.bits - 1):
        return FALSE
    first = [lanes.base(side) for side in sides]
    last = [builder.add(base, span * (number == moving)) for number, base in enumerate(first)]
    sure = builder.both(lanes.holds(sides[0]), lanes.holds(sides[1]))
    sure = builder.both(sure, lanes.fits(first[moving], span, signed=condition.predicate[0] == "s"))
    for end in (first, last):
        found = builder.compare(condition.predicate, *end)
        sure = builder.both(sure, found if outcome else builder.invert(found))
    return builder.freeze(sure)
