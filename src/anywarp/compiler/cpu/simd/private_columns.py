"""Access a short private array at an index that differs among the lanes, without a gather.

Such an array is laid out as [element][lane], so each lane has a column. A load blends all the
rows, and a store visits each. The rows belong to this vector alone, so they may be rewritten.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

from anywarp.compiler.analysis.linear_addresses import LinearAddress, linear_address
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.cpu.simd.private_arrays import is_in_private_array, rows_at
from anywarp.compiler.cpu.simd.table_lookups import select_by_bits
from anywarp.compiler.cpu.simd.transfers import LaneTransfer
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.types import PTR, VOID, IntType
from anywarp.compiler.ir.values import Int, Value

_MOST_ROWS = 64


@dataclass(frozen=True, slots=True)
class PrivateColumns:
    address: LinearAddress  # from the first row
    rows: int
    row_bytes: int
    cycles: float


def plan_columns(
    transfer: LaneTransfer, shapes: Uniformity, lanes: int, target: CpuTarget
) -> PrivateColumns | None:
    if not is_in_private_array(transfer.inst.address):
        return None
    address = linear_address(transfer.inst.address, lambda value: bool(rows_at(value)))
    array, shape, costs = rows_at(address.root), shapes[address.root], target.costs
    if not array or array.count > _MOST_ROWS or transfer.fields > 1:
        return None
    steps = (address.constant, *address.scales.values())
    if shape.speculative or shape.stride != transfer.type.size:
        return None
    if any(step % array.element.size for step in steps):
        return None
    each = costs.blend + costs.vector_load / 2
    if not transfer.loads:
        each = costs.vector + costs.vector_store + each * (not target.free_masks)
    registers = max(8 * transfer.type.size * lanes / target.register_bits, 1)
    return PrivateColumns(address, array.count, array.element.size, array.count * registers * each)


def access_columns(
    lanes: Lanes, transfer: LaneTransfer, plan: PrivateColumns, mask: Value, target: CpuTarget
) -> list[Value]:
    builder, address, number = lanes.builder, plan.address, IntType(transfer.element.bits)
    terms = [
        builder.mul(builder.resize(lanes.vector(i.value), number, i.extension), n // plan.row_bytes)
        for i, n in address.scales.items()
    ]
    first: Value = Int(builder.wide(number), address.constant // plan.row_bytes)
    wanted, type = builder.freeze(reduce(builder.add, terms, first)), builder.wide(transfer.element)
    start = lanes.base(address.root)
    places = [builder.offset(start, row * plan.row_bytes) for row in range(plan.rows)]
    if transfer.loads:
        return [
            select_by_bits(
                builder, wanted, 1, plan.rows, lambda n: builder.load(type, places[n], 1)
            )
        ]
    (value,) = transfer.split(lanes)
    wanted = builder.select(mask, wanted, plan.rows)
    for row, place in enumerate(places):
        here = builder.compare("eq", wanted, row)
        if target.free_masks:
            arguments = [value, place, here]
            builder.intrinsic("masked.store", VOID, arguments, overloads=[type, PTR], pure=False)
        else:
            builder.store(builder.select(here, value, builder.load(type, place, 1)), place, 1)
    return []
