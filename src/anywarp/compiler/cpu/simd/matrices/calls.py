"""Call the routines of matrix operations from a region's vector code.

Operands and results pass through the stack, which costs little since a call keeps no vector
register. Within a block, one operation reads another's result where that left it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from anywarp.compiler.cpu.simd.matrices.fragments import fragment_routine
from anywarp.compiler.cpu.simd.matrices.products import product_routine
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.types import I32, I64, ArrayType
from anywarp.compiler.ir.values import Function, Instruction, Module, Value
from anywarp.compiler.middle.matrix_forms import FragmentAccess, MatrixProduct


def take_results_at_once(module: Module) -> None:
    """Move each word's `extractvalue` up to its call, or a barrier between would save all words."""
    if not any(ops.LOGICAL[operation].name in module.functions for operation in ops.MATRICES):
        return
    for function in module.definitions:
        words: defaultdict[Value, list[Instruction]] = defaultdict(list)
        for inst in function.instructions():
            if call := _giver(inst):
                words[call].append(inst)
        for block in function.blocks:
            kept = (inst for inst in block.body if not _giver(inst))
            block.body = [each for inst in kept for each in (inst, *words.get(inst, ()))]


class MatrixCalls:
    def __init__(self, region: Function, lanes: Lanes, target: CpuTarget) -> None:
        self._region, self._target = region, target
        self._lanes, self._builder = lanes, lanes.builder
        self._word = lanes.builder.wide(I32)
        self._results: dict[Instruction, Value] = {}
        self._busy: set[Value] = set()

    def emit(self, call: Instruction, mask: Value) -> None:
        builder, groups = self._builder, _operands(call)
        operands = [self._place(group) for group in groups]
        if ops.operation(call) is ops.MULTIPLY:
            product = MatrixProduct.of(call)
            count, routine = product.words[2], product_routine(builder, self._target, product)
        else:
            access, places = FragmentAccess.of(call), call.arguments[2:4]
            varies = [not self._lanes.shapes[value].uniform for value in places]
            count = 0 if access.stores else access.words
            routine = fragment_routine(builder, access, varies)
            operands[:0] = map(self._table, places)
        results = [self._buffer(count)] if count else []
        builder.call(routine, [builder.resize(builder.bits(mask), I64), *operands, *results])
        words = [builder.load(self._word, self._at(results[0], n)) for n in range(count)]
        self._lanes.define(call, builder.aggregate(builder.wide(call.type), words))
        if call in self._last_readers:
            self._results[call] = results[0]
        self._results = {
            giver: place
            for giver, place in self._results.items()
            if self._last_readers[giver] is not call
        }
        self._busy = set(self._results.values())

    @cached_property
    def _last_readers(self) -> dict[Instruction, Instruction]:
        """For each operation, the last one in its block that takes its words as they lie."""
        found: dict[Instruction, Instruction] = {}
        for block in self._region.blocks:
            calls = dict.fromkeys(
                inst for inst in block.body if ops.operation(inst) in ops.MATRICES
            )
            for call in calls:
                givers = (_source(group)[0] for group in _operands(call))
                found |= {giver: call for giver in givers if giver and giver in calls}
        return found

    def _place(self, words: Sequence[Value]) -> Value:
        giver, first = _source(words)
        if giver and giver in self._results:
            return self._at(self._results[giver], first)
        place = self._buffer(len(words))
        for number, word in enumerate(words):
            self._builder.store(self._lanes.vector(word), self._at(place, number))
        return place

    def _table(self, value: Value) -> Value:
        """Put each lane's value in memory, or one for all."""
        lanes = self._lanes
        stored = lanes.base(value) if lanes.shapes[value].uniform else lanes.vector(value)
        table = self._builder.slot(stored.type, "fragment")
        self._builder.store(stored, table)
        return table

    def _buffer(self, words: int) -> Value:
        """Stack that no operand or pending result is using."""
        type = ArrayType(self._word, words)
        slots = (self._builder.slot(type, ("matrix", n)) for n in range(len(self._busy) + 1))
        free = next(slot for slot in slots if slot not in self._busy)
        self._busy.add(free)
        return free

    def _at(self, buffer: Value, word: int) -> Value:
        return self._builder.offset(buffer, word, self._word)


def _operands(call: Instruction) -> list[list[Value]]:
    """The words of each matrix that an operation takes."""
    if ops.operation(call) is ops.MULTIPLY:
        sizes, rest = MatrixProduct.of(call).words, iter(call.arguments[2:])
        return [[next(rest) for _ in range(size)] for size in sizes]
    access = FragmentAccess.of(call)
    return [call.arguments[4 : 4 + access.words]] if access.stores else []


def _giver(word: Value) -> Instruction | None:
    """The matrix operation of whose result this is a word."""
    if not isinstance(word, Instruction) or word.op != "extractvalue":
        return None
    call, operation = word.operands[0], ops.operation(word.operands[0])
    is_matrix = operation and ops.WARP_COLLECTIVES.get(operation, operation) in ops.MATRICES
    return call if is_matrix and isinstance(call, Instruction) else None


def _source(words: Sequence[Value]) -> tuple[Instruction | None, int]:
    """The operation that gave all these words in this order, and the number of the first."""
    starts = {
        (_giver(word), word.indices[0] - number)
        if isinstance(word, Instruction) and word.op == "extractvalue"
        else (None, 0)
        for number, word in enumerate(words)
    }
    return starts.pop() if len(starts) == 1 else (None, 0)
