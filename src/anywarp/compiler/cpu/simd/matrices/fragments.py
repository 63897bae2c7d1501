"""The routine that loads or stores a fragment: rows move whole, and are shuffled in registers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from anywarp.compiler.cpu.simd.matrices.routines import Words, each_warp, routine
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import I32, I64, PTR, IntType, Type, VectorType
from anywarp.compiler.ir.values import TRUE, Function, Int, Value
from anywarp.compiler.matrices.lanewise import OneLane, access
from anywarp.compiler.middle.matrix_forms import FragmentAccess
from anywarp.compiler.middle.packed import as_fields
from anywarp.compiler.ptx.terms import PtxValue

_LANES = 32


def fragment_routine(
    caller: VectorBuilder, form: FragmentAccess, varies: Sequence[bool]
) -> Function:
    """It takes the active lanes, the pointers, the strides or offsets, and the fragment's words.

    The pointers and the distances are in memory: each lane's if that one `varies`, or else one.
    """

    def write(builder: VectorBuilder, arguments: Sequence[Value]) -> None:
        active, *places, start = arguments
        with each_warp(builder, active, _LANES, caller.lanes) as (first, present):
            pointers, distances = (
                _OfLanes(builder, type, builder.offset(place, first, type) if each else place, each)
                for type, place, each in zip((PTR, I32), places, varies, strict=True)
            )
            words = Words(builder, start, caller.lanes).moved(first)
            # A program must give a whole warp, and one pointer and stride, but a GPU runs on.
            is_regular = builder.both(
                builder.compare("eq", present, 2**_LANES - 1), pointers.agree()
            )
            builder.usually(
                builder.both(is_regular, distances.agree() if form.strided else TRUE),
                lambda: _by_rows(form, pointers.of(Int(I32, 0)), distances, words),
                lambda: _by_lanes(form, present, pointers, distances, words),
            )

    name = f"anywarp.fragment.{form.kind:x}.{''.join('v' if each else 'u' for each in varies)}"
    return routine(caller, name, 3, _LANES, write)


@dataclass(frozen=True, slots=True)
class _OfLanes:
    builder: VectorBuilder
    type: Type
    start: Value
    varies: bool

    def of(self, lane: Value) -> Value:
        place = self.builder.offset(self.start, lane, self.type) if self.varies else self.start
        return self.builder.load(self.type, place)

    def agree(self) -> Value:
        if not self.varies:
            return TRUE
        builder = self.builder
        each = builder.load(builder.wide(self.type), self.start, 4)
        return builder.all(builder.compare("eq", each, builder.broadcast(self.of(Int(I32, 0)))))


def _by_rows(
    form: FragmentAccess, pointer: Value, distances: _OfLanes, words: Words
) -> list[Value]:
    builder, size = words.builder, form.bits // 8
    own = form.run * size // 4  # a lane's words of one tile

    @cache
    def distance(number: int) -> Value:
        return builder.resize(distances.of(Int(I32, number)), I64)

    def place(row: int, column: int) -> Value:
        start = builder.mul(distance(0), row * size) if form.strided else distance(row)
        return builder.offset(builder.offset(pointer, start), column * size)

    for number, (line, start) in enumerate(form.tiles):
        if form.transposed:
            places = [place(start + n, line) for n in range(4 * form.run)]
        else:
            places = [place(line + n, start) for n in range(8)]
        held = range(number * own, (number + 1) * own)
        (_store_tile if form.stores else _load_tile)(form, places, words, held)
    return []


def _load_tile(form: FragmentAccess, places: list[Value], words: Words, held: range) -> None:
    builder = words.builder
    if form.transposed:
        rows = [builder.load(VectorType(IntType(form.bits), 8), place, 1) for place in places]
        quarters = (
            builder.concatenate(rows[n : n + form.run]) for n in range(0, len(rows), form.run)
        )
        parts = [as_fields(builder, builder.shuffle(q, _zipped(form.run, 8)), 32) for q in quarters]
    else:
        parts = [builder.load(VectorType(I32, 4 * len(held)), place, 1) for place in places]
    tile = builder.concatenate(parts)
    for word, order in zip(held, _positions(form, len(held)), strict=True):
        words.store(builder.shuffle(tile, order), word)


def _store_tile(form: FragmentAccess, places: list[Value], words: Words, held: range) -> None:
    builder = words.builder
    positions = [position for order in _positions(form, len(held)) for position in order]
    given = builder.concatenate([words.load(word, 0, _LANES) for word in held])
    tile = builder.shuffle(given, sorted(range(len(positions)), key=positions.__getitem__))
    rows = _split(builder, tile, 4 if form.transposed else 8)
    if form.transposed:
        quarters = (as_fields(builder, quarter, form.bits) for quarter in rows)
        unzipped = [builder.shuffle(quarter, _zipped(8, form.run)) for quarter in quarters]
        rows = [row for quarter in unzipped for row in _split(builder, quarter, form.run)]
    for row, place in zip(rows, places, strict=True):
        builder.store(row, place, 1)


def _positions(form: FragmentAccess, own: int) -> list[list[int]]:
    """For each word of a run, where each lane's lies among a tile's runs in the order of memory."""
    runs = _zipped(4, 8) if form.transposed else range(_LANES)
    return [[run * own + word for run in runs] for word in range(own)]


def _zipped(count: int, length: int) -> list[int]:
    """The shuffle that takes one element in turn from each of `count` rows."""
    return [row * length + n for n in range(length) for row in range(count)]


def _split(builder: VectorBuilder, vector: Value, count: int) -> list[Value]:
    length = vector.type.size // vector.type.scalar.size // count
    return [builder.shuffle(vector, range(n * length, (n + 1) * length)) for n in range(count)]


def _by_lanes(
    form: FragmentAccess, present: Value, pointers: _OfLanes, distances: _OfLanes, words: Words
) -> list[Value]:
    builder = words.builder

    def fetch(_: int, source: PtxValue) -> PtxValue:
        is_there = (PtxValue(builder, present) >> source).to(1)
        return is_there.choose(PtxValue(builder, distances.of(source.value)), 0)

    with builder.each_lane(builder.mask(present)) as lane:
        own = words.moved(lane)
        stored = (builder.load(I32, own.address(n)) for n in range(form.words * form.stores))
        given = [PtxValue(builder, word) for word in (distances.of(lane), *stored)]
        loaded = access(form, OneLane(PtxValue(builder, lane), given, fetch), pointers.of(lane))
        for word, value in enumerate(loaded):
            own.store(value.value, word)
    return []
