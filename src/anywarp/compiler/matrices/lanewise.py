"""Do a matrix operation in each lane, which fetches from the others what its own part needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, rewrite_calls
from anywarp.compiler.ir.types import I32, IntType
from anywarp.compiler.ir.values import Instruction, Int, Module, Value
from anywarp.compiler.matrices.dot_products import MatrixLine, add_dot_product, elements, read_line
from anywarp.compiler.middle.matrix_forms import FragmentAccess, MatrixProduct, Spread, cell_words
from anywarp.compiler.ptx.terms import PtxValue, join


@dataclass(frozen=True, slots=True)
class OneLane:
    number: PtxValue
    words: Sequence[PtxValue]  # that it brings to the operation
    #: Another lane's word, by the word's number and the lane's. An absent lane gives zero.
    fetch: Callable[[int, PtxValue], PtxValue]


def multiply(form: MatrixProduct, lane: OneLane) -> list[PtxValue]:
    """The words of the lane's new sums."""
    left_words, right_words, sum_words = form.words
    size, nvidia = cell_words(form.left), form.spread is Spread.NVIDIA

    def line(first_word: int, lines: int, eighth: int, number: PtxValue) -> list[PtxValue]:
        """NVIDIA's lines are numbered within their `eighth`, and AMD's among all."""
        own = form.cells * lines // form.lanes
        places = (
            (k // 4 * (lines // 8) + eighth, number * 4 + k % 4)
            if nvidia
            else (k % own, number + lines * (k // own))
            for k in range(form.cells)
        )
        return [
            join([lane.fetch(first_word + cell * size + n, source) for n in range(size)])
            for cell, source in places
        ]

    @cache
    def left(eighth: int) -> MatrixLine:
        number = lane.number >> 2 if nvidia else lane.number & form.left_lines - 1
        return read_line(form, line(0, form.left_lines, eighth, number), form.left)

    @cache
    def right(turn: int, step: int) -> MatrixLine:
        if nvidia:
            eighth, number = turn, (lane.number & 3) * 2 + step
        else:
            sharing = form.lanes // form.left_lines
            place = (lane.number >> form.left_lines.bit_length() - 1) + turn * sharing
            eighth, number = 0, place * form.neighbours + step
        return read_line(form, line(left_words, form.right_lines, eighth, number), form.right)

    given = lane.words[left_words + right_words :][:sum_words]
    cells = _regroup(given, 32 * cell_words(form.sums))
    eighths, results = form.left_lines // 8 if nvidia else 1, []
    for item, total in enumerate(total for cell in cells for total in elements(cell, form.sums)):
        run, step = divmod(item, form.neighbours)
        turn, eighth = divmod(run, eighths)
        results.append(add_dot_product(form, left(eighth), right(turn, step), total))
    return _regroup(results, 32)


def access(form: FragmentAccess, lane: OneLane, pointer: Value) -> list[PtxValue]:
    """Load the lane's words, or store them. Its first word is the stride or its row's offset."""
    builder, size = lane.number.builder, form.bits // 8
    group, first = lane.number >> 2, (lane.number & 3) * form.run
    # Neighbours in memory move together, up to a word.
    bits = form.bits if form.transposed else max(form.bits, 32)
    stored, loaded = iter(_regroup(lane.words[1:][: form.words], bits) if form.stores else ()), []
    for line, start in form.tiles:
        for step in range(start, start + form.run, bits // form.bits):
            row, column = (group + line, first + step)[:: -1 if form.transposed else 1]
            if form.strided:
                distance = (row.to(64) * lane.words[0].to(64) + column.to(64)) * size
            else:
                distance = lane.fetch(0, row).to(64) + (column * size).to(64)
            place = builder.offset(pointer, distance.value)
            if form.stores:
                builder.store(next(stored).value, place)
            else:
                loaded.append(PtxValue(builder, builder.load(IntType(bits), place)))
    return _regroup(loaded, 32) if loaded else []


def expand_matrices(module: Module) -> None:
    """Replace each logical matrix operation with permutes, for a GPU or a tool."""
    for operation in (ops.MULTIPLY, ops.FRAGMENT):
        rewrite_calls(module, ops.LOGICAL[operation].name, _expand)


def mentions_matrices(text: str) -> bool:
    return any(ops.LOGICAL[operation].name in text for operation in ops.MATRICES)


def _expand(builder: Builder, call: Instruction) -> Value:
    width, _, members, *given = call.arguments
    words = [PtxValue(builder, word) for word in given if word.type == I32]

    def fetch(word: int, source: PtxValue) -> PtxValue:
        arguments = width, Int(I32, ops.FRAGMENT_KIND), members, words[word].value, source.value
        return PtxValue(builder, ops.LOGICAL[ops.PERMUTE](builder, *arguments))

    lane = OneLane(PtxValue(builder, ops.WARP_LANE(builder, width)), words, fetch)
    if ops.operation(call) is ops.LOGICAL[ops.MULTIPLY]:
        results = multiply(MatrixProduct.of(call), lane)
    else:
        form = FragmentAccess.of(call)
        if form.strided:  # otherwise the lanes meet to fetch their rows
            ops.WARP_SYNC(builder, width, members)
        results = access(form, lane, given[0])
        ops.WARP_SYNC(builder, width, members)
    return builder.aggregate(call.type, [word.value for word in results])


def _regroup(parts: Sequence[PtxValue], bits: int) -> list[PtxValue]:
    """The same bits, in integers of another width."""
    if (together := bits // parts[0].width) > 1:
        return [join(parts[n : n + together]) for n in range(0, len(parts), together)]
    return [piece for part in parts for piece in part.split(bits)]
