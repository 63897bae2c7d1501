"""Move whole records, one a lane, and turn them into a vector for each field in registers."""

from __future__ import annotations

from collections.abc import Iterator

from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import I64, PTR, Type, VectorType
from anywarp.compiler.ir.values import Value


def load_records(
    builder: VectorBuilder, record: VectorType, places: Value, mask: Value
) -> list[Value]:
    """The fields of the records at a vector of addresses."""
    loaded = [builder.load(record, place, 1) for place in _each(builder, record, places, mask)]
    rows = [builder.concatenate(loaded[n :: record.count]) for n in range(record.count)]
    return transpose(builder, rows)


def store_records(builder: VectorBuilder, fields: list[Value], places: Value, mask: Value) -> None:
    count, rows = len(fields), transpose(builder, fields)
    record = VectorType(fields[0].type.scalar, count)
    for lane, place in enumerate(_each(builder, record, places, mask)):
        first = lane - lane % count
        builder.store(builder.shuffle(rows[lane % count], range(first, first + count)), place, 1)


def _each(builder: VectorBuilder, record: Type, places: Value, mask: Value) -> Iterator[Value]:
    """Each lane's address. Idle lanes get a spare record."""
    spare = builder.broadcast(builder.alloca(record))
    table = builder.buffer(I64, "records").address
    # Unless volatile, LLVM would pick each from a register, which is slower than through memory.
    builder.store(builder.select(mask, places, spare), table).flags = ("volatile",)
    for lane in range(builder.lanes):
        place = builder.load(PTR, builder.offset(table, lane, I64))
        place.flags = ("volatile",)
        yield place


def transpose(builder: VectorBuilder, rows: list[Value]) -> list[Value]:
    """Transpose each square of `len(rows)` lanes, which is a power of two, by interleaving."""
    count, half = len(rows), len(rows) // 2
    low = [
        lane - lane % count + lane % count // 2 + lane % 2 * builder.lanes
        for lane in range(builder.lanes)
    ]
    orders = low, [lane + half for lane in low]
    for _ in range(count.bit_length() - 1):
        pairs = zip(rows[:half], rows[half:], strict=True)
        rows = [builder.shuffle(one, order, other) for one, other in pairs for order in orders]
    return rows
