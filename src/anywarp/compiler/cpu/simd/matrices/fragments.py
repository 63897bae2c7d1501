"""The routine that loads or stores a fragment: rows move whole, and are shuffled in registers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from anywarp.compiler.cpu.simd.matrices.routines import Words, each_warp, routine
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.ir.types import I32, I64, PTR, IntType, VectorType
from anywarp.compiler.ir.values import Function, Int, Value
from anywarp.compiler.matrices.lanewise import OneLane, access
from anywarp.compiler.middle.matrix_forms import FragmentAccess
from anywarp.compiler.middle.packed import as_fields
from anywarp.compiler.ptx.terms import PtxValue

_LANES = 32


def fragment_routine(caller: VectorBuilder, form: FragmentAccess, *, one_pointer: bool) -> Function:
    """It takes the active lanes, the pointer, the strides or offsets, and the fragment's words.

    Unless all lanes have `one_pointer`, it takes a table of theirs.
    """

    def write(builder: VectorBuilder, arguments: Sequence[Value]) -> None:
        active, pointer, *others = arguments
        with each_warp(builder, active, _LANES, caller.lanes) as (first, present):
            distances, words = (Words(builder, p, caller.lanes).moved(first) for p in others)
            table = None if one_pointer else builder.offset(pointer, first, I64)

            def pointer_of(lane: Value) -> Value:
                return builder.load(PTR, builder.offset(table, lane, I64)) if table else pointer

            # A program must give a whole warp, and one pointer and stride, but a GPU runs on.
            is_regular = builder.compare("eq", present, 2**_LANES - 1)
            for type, start in ((I64, table), (I32, distances.start if form.strided else None)):
                if start:
                    each = builder.load(builder.wide(type), start, 4)
                    same = builder.compare("eq", each, builder.broadcast(builder.load(type, start)))
                    is_regular = builder.both(is_regular, builder.all(same))
            builder.usually(
                is_regular,
                lambda: _by_rows(form, pointer_of(Int(I64, 0)), distances, words),
                lambda: _by_lanes(form, present, pointer_of, distances, words),
            )

    name = f"anywarp.fragment.{form.kind:x}.{'one' if one_pointer else 'each'}"
    return routine(caller, name, 3, _LANES, write)


def _by_rows(form: FragmentAccess, pointer: Value, distances: Words, words: Words) -> list[Value]:
    builder, size = words.builder, form.bits // 8
    own = form.run * size // 4  # a lane's words of one tile

    @cache
    def distance(number: int) -> Value:
        return builder.resize(builder.load(I32, distances.address(0, number)), I64)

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
    form: FragmentAccess,
    present: Value,
    pointer_of: Callable[[Value], Value],
    distances: Words,
    words: Words,
) -> list[Value]:
    builder = words.builder

    def fetch(_: int, source: PtxValue) -> PtxValue:
        is_there = (PtxValue(builder, present) >> source).to(1)
        return is_there.choose(read(distances.moved(source.value), 0), 0)

    def read(place: Words, word: int) -> PtxValue:
        return PtxValue(builder, builder.load(I32, place.address(word)))

    with builder.each_lane(builder.mask(present)) as lane:
        own = words.moved(lane)
        given = [read(distances.moved(lane), 0)]
        given += [read(own, word) for word in range(form.words)] if form.stores else []
        loaded = access(form, OneLane(PtxValue(builder, lane), given, fetch), pointer_of(lane))
        for word, value in enumerate(loaded):
            own.store(value.value, word)
    return []
