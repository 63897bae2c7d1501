"""Accesses whose lanes lie at known offsets in a short run of memory, called a window.

A few wide loads or stores and some shuffles serve them. That covers the fields of a `float4`, a
thread's own `ITEMS` consecutive words, and records that several lanes share, as in
`blocks[lane / 2].words[lane % 2]`. A load may read the bytes between the lanes, but only from pages
that an active lane reads. A store writes nothing but the active lanes' bytes.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import gcd

from anywarp.compiler.analysis.linear_addresses import WideIndex
from anywarp.compiler.cpu.simd.shuffles import Layout, Network, plan_network, resized
from anywarp.compiler.cpu.simd.transfers import PAGE, LaneAddress, LaneTransfer, room_in_page
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import Costs, CpuTarget
from anywarp.compiler.ir.types import I1, I32, PTR, VOID, IntType, VectorType
from anywarp.compiler.ir.values import TRUE, Argument, Int, Value, int_vector


@dataclass(frozen=True, slots=True)
class Window:
    """Memory is cut into chunks of a register or less, and counted in granules."""

    lowest: int  # in bytes from lane 0's address, where the window starts
    span: int  # in bytes
    granule: IntType
    chunk: VectorType
    starts: list[int]  # of the chunks
    owners: list[Layout]  # for each place in each chunk, a lane that has it
    network: Network  # between the chunks and the pieces of the fields' vectors
    cycles: float

    @property
    def is_tiled(self) -> bool:
        """Whether the lanes fill the window, and the chunks do not overlap."""
        has_gaps = any(None in owners for owners in self.owners)
        return not has_gaps and len(self.starts) * self.chunk.size == self.span


def plan_window(transfer: LaneTransfer, offsets: Sequence[int], target: CpuTarget) -> Window | None:
    """`offsets` are in bytes from lane 0's address. None if no window can serve them."""
    size, granule = transfer.element.size, gcd(transfer.element.size, *offsets, 8)
    ordered = sorted(offsets)
    gaps = [high - low - transfer.type.size for low, high in pairwise(ordered)]
    wide_gaps = sum(8 * gap >= target.register_bits for gap in gaps)
    if 2 * wide_gaps > len(gaps) or max(gaps) >= PAGE:
        return None
    # Of two lanes that store to one place, either may be idle.
    if not transfer.loads and (min(gaps) < 0 or (max(gaps) > 0 and not target.free_masks)):
        return None
    width = target.shuffle_bytes(granule) // granule
    shape = size, transfer.fields, granule, width
    return _plan(tuple(offsets), shape, transfer.loads, target.costs)


@lru_cache(maxsize=256)
def _plan(
    offsets: tuple[int, ...], shape: tuple[int, int, int, int], loads: bool, costs: Costs
) -> Window:
    size, fields, granule, width = shape
    lowest, parts = min(offsets), size // granule
    vectors = [
        [(at - lowest + field * size) // granule + part for at in offsets for part in range(parts)]
        for field in range(fields)
    ]
    owner = {place: n // parts for vector in vectors for n, place in enumerate(vector)}
    end = max(owner) + 1
    length = min(width, 1 << end.bit_length() - 1)
    starts: list[int] = []
    for place in sorted(owner):
        if not starts or place >= starts[-1] + length:
            starts.append(min(place, end - length))
    chunks = [[n if n in owner else None for n in range(at, at + length)] for at in starts]
    firsts = range(0, len(vectors[0]), width)
    pieces = [vector[first : first + width] for first in firsts for vector in vectors]
    sources, results = (chunks, pieces) if loads else (pieces, chunks)
    network = plan_network(sources, results, width, costs)
    return Window(
        lowest,
        end * granule,
        IntType(8 * granule),
        VectorType(IntType(8 * granule), length),
        starts,
        [[owner.get(place) for place in range(at, at + length)] for at in starts],
        network,
        network.cycles + len(starts) * (costs.vector_load if loads else costs.vector_store),
    )


def can_read(builder: VectorBuilder, start: Value, span: int, mask: Value) -> Value:
    """Whether a window surely lies in pages that its active lanes read."""
    whole = builder.all(mask)
    if whole == TRUE:
        return whole
    return builder.binary("or", whole, builder.compare("uge", room_in_page(builder, start), span))


def load_window(
    builder: VectorBuilder, transfer: LaneTransfer, window: Window, start: Value
) -> Value:
    chunks = [
        builder.load(window.chunk, builder.offset(start, at, window.granule), align=1)
        for at in window.starts
    ]
    pieces, fields = window.network.emit(builder, chunks), transfer.fields
    count = builder.lanes * transfer.element.size // window.granule.size
    vectors = (
        resized(builder, builder.concatenate(pieces[field::fields]), count)
        for field in range(fields)
    )
    type = builder.wide(transfer.element)
    return transfer.join(builder, [builder.cast("bitcast", vector, type) for vector in vectors])


class WindowStore:
    """Shuffles the fields into chunks when it is made. Its methods are the ways to store them."""

    def __init__(self, lanes: Lanes, transfer: LaneTransfer, window: Window, start: Value) -> None:
        builder = self._builder = lanes.builder
        self._window, width = window, window.network.width
        count = builder.lanes * transfer.element.size // window.granule.size
        type = VectorType(window.granule, count)
        vectors = [builder.cast("bitcast", field, type) for field in transfer.split(lanes)]
        pieces = [
            builder.shuffle(vector, range(first, min(first + width, count)))
            for first in range(0, count, width)
            for vector in vectors
        ]
        chunks = window.network.emit(builder, pieces)
        self.chunks = [resized(builder, chunk, window.chunk.count) for chunk in chunks]
        self._places = [builder.offset(start, at, window.granule) for at in window.starts]

    def whole(self) -> list[Value]:
        """For a full mask."""
        for chunk, place, owners in zip(
            self.chunks, self._places, self._window.owners, strict=True
        ):
            if None in owners:
                self._masked(chunk, place, int_vector(I1, (lane is not None for lane in owners)))
            else:
                self._builder.store(chunk, place, align=1)
        return []

    def under(self, mask: Value) -> list[Value]:
        builder = self._builder
        # As integers, since LLVM shuffles a vector of bits by way of a much longer sequence.
        flags = builder.cast("sext", mask, self._window.granule)
        for chunk, place, owners in zip(
            self.chunks, self._places, self._window.owners, strict=True
        ):
            order = [builder.lanes if lane is None else lane for lane in owners]
            wanted = builder.shuffle(flags, order, Int(flags.type, 0))
            self._masked(chunk, place, builder.compare("slt", wanted, 0))
        return []

    def _masked(self, chunk: Value, place: Value, mask: Value) -> None:
        types = [chunk.type, PTR]
        self._builder.intrinsic(
            "masked.store", VOID, [chunk, place, mask], overloads=types, pure=False
        )


class PatternTests:
    """Tests at run time whether the indices of an address follow their guessed patterns.

    Idle lanes are tested too. They seldom stray, and the test is then often loop-invariant.
    """

    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self._names: dict[WideIndex, tuple[Value, Value]] = {}  # of its results, in `available`

    def first_lane(
        self, address: LaneAddress, patterns: dict[WideIndex, list[int]]
    ) -> tuple[Value, Value]:
        """The address of lane 0, and whether the others lie where the patterns say."""
        builder, leaders = self._lanes.builder, {}
        holds: Value = TRUE
        for index, pattern in patterns.items():
            names = self._names.setdefault(index, (Argument(index.value.type), Argument(I1)))
            if names[0] not in builder.available:
                builder.available.update(zip(names, self._test(index, pattern), strict=True))
            leaders[index] = builder.available[names[0]]
            holds = builder.both(holds, builder.available[names[1]])
        return address.at(self._lanes, leaders), holds

    def _test(self, index: WideIndex, pattern: list[int]) -> tuple[Value, Value]:
        lanes, builder = self._lanes, self._lanes.builder
        if lanes.shapes[index.value].varying:
            actual = builder.freeze(lanes.vector(index.value))
            leader = builder.lane(actual, Int(I32, 0))
            expected = builder.add(builder.broadcast(leader), int_vector(leader.type, pattern))
            holds = builder.all(builder.compare("eq", actual, expected))
        else:
            leader, holds = builder.freeze(lanes.base(index.value)), lanes.holds(index.value)
        for reach in {min(pattern), max(pattern)} - {0} if index.extension else ():
            fits = lanes.fits(leader, reach, signed=index.extension == "sext")
            holds = builder.both(holds, fits)
        return leader, holds
