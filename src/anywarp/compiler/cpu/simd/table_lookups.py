"""Loads from a small table: the whole table is read, and permutes pick each lane's entry.

The indices' range gives the table's length, or else the size of its array does, which is tested.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from anywarp.compiler.analysis.linear_addresses import WideIndex, array_bytes
from anywarp.compiler.analysis.ranges import is_non_negative, upper_bound
from anywarp.compiler.cpu.simd.shuffles import resized
from anywarp.compiler.cpu.simd.transfers import PAGE, LaneAddress, LaneTransfer, room_in_page
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import CpuTarget, Permute
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import IntType, VectorType
from anywarp.compiler.ir.values import TRUE, Value

_ENTRY_NUMBER = IntType(16)


@dataclass(frozen=True, slots=True)
class LookupTable:
    address: LaneAddress
    guesses: dict[WideIndex, int]  # the upper bounds that are not proved
    permute: Permute
    parts: int  # of the table, each of which is one permute's
    cycles: float

    @property
    def span(self) -> int:
        return self.parts * self.permute.reach * self.permute.bits // 8


def plan_table(
    transfer: LaneTransfer, address: LaneAddress, lanes: int, target: CpuTarget
) -> LookupTable | None:
    size = transfer.element.size
    if not transfer.loads or transfer.fields > 1 or not address.has_base:
        return None
    span, guesses, array = size, {}, array_bytes(transfer.inst.address)
    for index, scale in address.scales.items():
        if scale < 0 or scale % size:
            return None
        is_bounded = index.extension == "zext" or is_non_negative(index.value)
        bound = upper_bound(index.value) if is_bounded else PAGE
        if 0 < array <= bound * scale:
            bound = guesses[index] = min((array - 1) // scale, (1 << index.value.type.bits - 1) - 1)
        elif not is_bounded:
            return None
        span += bound * scale
    if span > PAGE:
        return None

    def plan(permute: Permute) -> LookupTable:
        costs, parts = target.costs, -(-8 * span // (permute.reach * permute.bits))
        steps = (
            parts * (permute.cycles + costs.blend) + 2 * (permute.bits > 8 * size) * costs.vector
        )
        cycles = -(-lanes // permute.lanes) * steps + parts * permute.tables * costs.vector_load / 2
        return LookupTable(address, guesses, permute, parts, cycles)

    fitting = (permute for permute in target.lookups if permute.bits >= 8 * size)
    return min(map(plan, fitting), key=lambda table: table.cycles, default=None)


def select_by_bits(
    builder: Builder, numbers: Value, unit: int, count: int, choice: Callable[[int], Value]
) -> Value:
    """In each lane `choice(numbers / unit)`, by a tree of blends. `unit` is a power of two."""
    tests = [
        builder.compare("ne", builder.binary("and", numbers, unit << level), 0)
        for level in range((count - 1).bit_length())
    ]

    def among(choices: range) -> Value:
        if len(choices) == 1:
            return choice(choices[0])
        level = (len(choices) - 1).bit_length() - 1
        low, high = among(choices[: 1 << level]), among(choices[1 << level :])
        return builder.select(tests[level], high, low)

    return among(range(count))


class Lookup:
    """Emits the tests when it is made. `load` is right where `holds` is true."""

    def __init__(
        self, lanes: Lanes, transfer: LaneTransfer, table: LookupTable, mask: Value
    ) -> None:
        builder = self._builder = lanes.builder
        self._transfer, self._table = transfer, table
        self._start, size = table.address.at(lanes, {}), transfer.element.size
        type = IntType(max(table.permute.bits, _ENTRY_NUMBER.bits))
        terms = [
            builder.mul(builder.resize(lanes.vector(index.value), type), scale // size)
            for index, scale in table.address.scales.items()
        ]
        self._entries = builder.freeze(reduce(builder.add, terms))
        self.holds: Value = TRUE
        for index, bound in table.guesses.items():
            beyond = builder.both(mask, builder.compare("ugt", lanes.vector(index.value), bound))
            self.holds = builder.both(self.holds, builder.invert(builder.any(beyond)))
        if not transfer.has_slack:
            self.holds = builder.both(self.holds, self._is_readable(mask))

    def _is_readable(self, mask: Value) -> Value:
        """Whether the table lies in one page, or active lanes read both of its pages."""
        builder, room = self._builder, room_in_page(self._builder, self._start)

        def reads_both() -> list[Value]:
            edge = builder.broadcast(builder.resize(room, self._entries.type.scalar))
            offsets = builder.mul(self._entries, self._transfer.element.size)
            low, high = (builder.compare(side, offsets, edge) for side in ("ult", "uge"))
            return [builder.both(*(builder.any(builder.both(mask, half)) for half in (low, high)))]

        fits = builder.compare("uge", room, self._table.span)
        return builder.usually(fits, lambda: [TRUE], reads_both)[0]

    def load(self) -> Value:
        builder, permute, element = self._builder, self._table.permute, self._transfer.element
        packed, word = permute.bits // element.bits, IntType(permute.bits)
        numbers = builder.binary("lshr", self._entries, packed.bit_length() - 1)
        indices = builder.resize(numbers, word)
        if permute.entries < permute.lanes:  # which gives zero for an index with its top bit set
            indices = builder.binary("and", indices, permute.entries - 1)
        indices = resized(builder, indices, max(builder.lanes, permute.lanes))
        firsts = range(0, builder.lanes, permute.lanes)
        pieces = [builder.shuffle(indices, range(n, n + permute.lanes)) for n in firsts]
        found = select_by_bits(
            builder, numbers, permute.reach, self._table.parts, lambda n: self._permuted(n, pieces)
        )
        if packed > 1:
            within = builder.resize(builder.binary("and", self._entries, packed - 1), word)
            found = builder.binary("lshr", found, builder.mul(within, element.bits))
        bits = builder.resize(found, IntType(element.bits))
        return builder.cast("bitcast", bits, builder.wide(element))

    def _permuted(self, part: int, pieces: list[Value]) -> Value:
        builder, permute = self._builder, self._table.permute
        type = VectorType(IntType(permute.bits), permute.entries)
        numbers = range(part * permute.tables, (part + 1) * permute.tables)
        loaded = (builder.load(type, builder.offset(self._start, n, type), 1) for n in numbers)
        order = [lane % permute.entries for lane in range(permute.lanes)]
        first, *others = (builder.shuffle(table, order) for table in loaded)
        results = [
            builder.intrinsic(permute.intrinsic, first.type, [first, piece, *others], overloads=[])
            for piece in pieces
        ]
        return resized(builder, builder.concatenate(results), builder.lanes)
