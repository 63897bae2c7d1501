"""Let threads trade a matrix product's operands through memory.

One `mma` is up to 64 permutes, and as threads each costs a switch for every lane. Instead the lanes
post their words once, in a table on the first lane's stack, and read from it what they need.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, at_entry, rewrite
from anywarp.compiler.ir.opcodes import PURE
from anywarp.compiler.ir.types import I1, I32, I64, PTR, ArrayType
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value, zero

_LANES: Final = 32
_ROW: Final = ArrayType(I32, 32)  # one lane's words
#: Posting takes five meetings itself.
_FEWEST_PERMUTES: Final = 8
_WIDTH, _KIND = Int(I32, _LANES), Int(I32, ops.FRAGMENT_KIND)
_EVERYONE: Final = Int(I64, 2**_LANES - 1)


def post_fragments(module: Module, function: Function) -> None:
    """Needs the logical warp operations. Only for a function that will never be vectorized."""
    runs = [run for block in function.blocks for run in _runs(block)]
    if not (runs := [run for run in runs if len(run) >= _FEWEST_PERMUTES]):
        return
    with at_entry(module, function) as builder:
        table = builder.alloca(ArrayType(_ROW, _LANES))
    zeros = module.constant(zero(_ROW))
    exchanges: dict[Instruction, _Exchange] = {}
    for run in runs:
        exchanges |= dict.fromkeys(run, _Exchange(run, table, zeros))

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        return exchanges[inst].replace(builder, inst) if inst in exchanges else None

    rewrite(module, function, rule)


def _runs(block: Block) -> Iterator[list[Instruction]]:
    """Permutes whose words are all known at the first, with only arithmetic between them."""
    run: list[Instruction] = []
    words: set[Value] = set()
    later: set[Value] = set()
    for inst in block.body:
        fetches = _fetches(inst)
        if fetches:
            fits = _word(inst) not in later and len(words) < _ROW.count
        else:
            fits = inst.op in PURE or _is_pure_call(inst)
        if run and not fits:
            yield run
            run, words, later = [], set(), set()
        if fetches:
            run.append(inst)
            words.add(_word(inst))
        if run:
            later.add(inst)


def _fetches(inst: Instruction) -> bool:
    is_permute = ops.operation(inst) is ops.LOGICAL[ops.PERMUTE]
    return is_permute and inst.arguments[:3] == [_WIDTH, _KIND, _EVERYONE]


def _is_pure_call(inst: Instruction) -> bool:
    operation = ops.operation(inst)
    return operation.fixed if operation else inst.callee.startswith(("llvm.fma.", "llvm.fmuladd."))


def _word(permute: Instruction) -> Value:
    value = permute.arguments[3]
    return value.operands[0] if isinstance(value, Instruction) and value.op == "bitcast" else value


class _Exchange:
    """One run of permutes. A lane that is absent gives zeros, as it does to a permute."""

    def __init__(self, run: list[Instruction], table: Value, zeros: Value) -> None:
        self._run, self._table, self._zeros = run, table, zeros
        self._rows: dict[Value, Value] = {}
        self._present: Value = _EVERYONE
        self._words = list(dict.fromkeys(map(_word, run)))
        self._columns = {permute: self._words.index(_word(permute)) for permute in run}

    def replace(self, builder: Builder, permute: Instruction) -> Value:
        if permute is self._run[0]:
            self._post(builder)
        row = self._row_of(builder, permute.arguments[4])
        word = builder.load(I32, builder.offset(row, self._columns[permute], I32))
        if permute is self._run[-1]:
            ops.WARP_SYNC(builder, _WIDTH, _EVERYONE)  # the table's owner may now return
        return word

    def _post(self, builder: Builder) -> None:
        permute = partial(ops.LOGICAL[ops.PERMUTE], builder, _WIDTH, _KIND, _EVERYONE)
        self._present = ops.LOGICAL[ops.BALLOT](builder, _WIDTH, _KIND, _EVERYONE, Int(I32, 1))
        first = builder.intrinsic("cttz", I64, [self._present, Int(I1, 0)])
        owner, own = builder.resize(first, I32), builder.cast("ptrtoint", self._table, I64)
        address: Value = Int(I64, 0)
        for shift in (0, 32):
            half = permute(builder.resize(builder.binary("lshr", own, shift), I32), owner)
            address = builder.add(builder.binary("shl", builder.resize(half, I64), shift), address)
        self._table = builder.cast("inttoptr", address, PTR)
        row = builder.offset(self._table, ops.WARP_LANE(builder, _WIDTH), _ROW)
        for column, word in enumerate(self._words):
            builder.store(word, builder.offset(row, column, I32))
        ops.WARP_SYNC(builder, _WIDTH, _EVERYONE)

    def _row_of(self, builder: Builder, source: Value) -> Value:
        if source not in self._rows:
            bit = builder.binary("lshr", self._present, builder.resize(source, I64))
            row = builder.offset(self._table, source, _ROW)
            self._rows[source] = builder.select(builder.resize(bit, I1), row, self._zeros)
        return self._rows[source]
