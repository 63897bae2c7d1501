"""Read 16 bytes at a time where each thread walks along a row of its own.

A loop such as `for (k = 0; k < n; k++) sum += a[row * n + k]` needs a gather in every round. It
gets a copy in front that does several rounds at once, with one load a lane. The loop itself does
the rest.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.simd.interleaved_groups import plain_size
from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.cfg import blocks_in_order
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.normalize import close_loops, normalize
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import I64, ArrayType, IntType
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value, copy_blocks

_RECORD_BYTES: Final = 16
_MOST_ROUNDS: Final = 8
_LONGEST_COPY: Final = 300  # instructions
_OPPOSITES: Final = {"eq": "ne", "sge": "slt", "uge": "ult"}


@dataclass(frozen=True, slots=True)
class _Count:
    """A loop goes on while `++counter <predicate> end`."""

    counter: Instruction
    predicate: str
    end: Value

    def has_left(self, builder: Builder, counter: Value, rounds: int) -> Value:
        left = builder.binary("sub", self.end, counter)
        before_end = builder.compare(self.predicate, counter, self.end)
        return builder.both(before_end, builder.compare("uge", left, rounds))


def combine_loads(module: Module, function: Function, variant: Variant) -> None:
    headers = [loop.header for loop in loop_nest(function).loops() if _walks(loop)]
    if not headers or variant.lanes < _MOST_ROUNDS:
        return
    close_loops(function)
    shapes = Uniformity([function], variant)
    for header in headers:
        loop = next(loop for loop in loop_nest(function).loops() if loop.header is header)
        loads = row_walks(loop, shapes)
        rounds = min(_RECORD_BYTES // max(map(plain_size, loads), default=1), _MOST_ROUNDS)
        size = rounds * sum(len(block.body) for block in loop.blocks)
        if loads and size <= _LONGEST_COPY and (count := _count(loop)):
            _add_copy(Builder(module, function, header), loop, count, loads, rounds)
            function.blocks = blocks_in_order(function)
            normalize(function)
            close_loops(function)
    remove_dead_code(function)


def row_walks(loop: Loop, shapes: Uniformity) -> list[Instruction]:
    """The loads that walk, in rows that lie too far apart for one access to serve all lanes."""
    strides = {load: shapes[load.address].stride for load in _walks(loop)}
    return [load for load, step in strides.items() if step is None or abs(step) > _RECORD_BYTES]


def _walks(loop: Loop) -> list[Instruction]:
    """The loads that every round makes, each time of the next element, and that nothing changes."""
    body = [inst for block in loop.blocks for inst in block]
    effects = (inst for inst in body if not inst.is_pure and inst.op not in ("br", "phi"))
    if loop.inner or any(inst.op != "load" or inst.flags for inst in effects) or not _count(loop):
        return []
    steps, latch = _Steps(loop), loop.latches[0]
    always = (block for block in loop.blocks if loop.dominators.dominates(block, latch))
    loads = (inst for block in always for inst in block.body if inst.op == "load")
    small = (load for load in loads if 0 < plain_size(load) < _RECORD_BYTES)
    return [load for load in small if steps.of(load.address) == plain_size(load)]


def _count(loop: Loop) -> _Count | None:
    if [source for source, _ in loop.exits] != loop.latches:
        return None
    branch = loop.latches[0].terminator
    test = branch.operands[0]
    if not isinstance(test, Instruction) or test.op != "icmp":
        return None
    repeats = branch.blocks[0] is loop.header
    predicate = test.predicate if repeats else _OPPOSITES.get(test.predicate, "")
    following, end = test.operands
    moves = any(inst is end for block in loop.blocks for inst in block)
    if moves or predicate not in _OPPOSITES.values() or not isinstance(following, Instruction):
        return None
    for phi in loop.header.phis:
        if phi.incoming(loop.latches[0]) is following and following.op == "add":
            is_counter = following.operands == [phi, Int(phi.type, 1)] and phi.type.bits >= 8
            return _Count(phi, predicate, end) if is_counter else None
    return None


class _Steps:
    """By exactly how much a value grows from one round to the next."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._inside: set[Value] = {inst for block in loop.blocks for inst in block}
        self._known: dict[tuple[Value, str], int | None] = {}

    def of(self, value: Value, flag: str = "") -> int | None:
        """A value that will be extended must not wrap, which `flag` promises."""
        if value not in self._inside or not isinstance(value, Instruction):
            return 0
        if (value, flag) not in self._known:
            self._known[value, flag] = self._derive(value, flag)
        return self._known[value, flag]

    def _derive(self, inst: Instruction, flag: str) -> int | None:
        if inst in self._loop.header.phis:
            terms = _terms(inst.incoming(self._loop.latches[0]), flag)
            if terms and terms[1] == [(inst, 1, flag)]:
                return terms[0]
            return None
        if (terms := _terms(inst, flag)) is None:
            return None
        steps = [(self.of(value, needs), scale) for value, scale, needs in terms[1]]
        if any(step is None for step, _ in steps):
            return None
        return sum((step or 0) * scale for step, scale in steps)


def _terms(value: Value, flag: str) -> tuple[int, list[tuple[Value, int, str]]] | None:
    """`value` as a constant, and other values, each with its scale and the flag that it needs."""
    if not isinstance(value, Instruction):
        return None
    if value.op == "getelementptr":
        constant, indices = offset_terms(value)
        terms = [(index, scale, "" if index.type == I64 else "nsw") for index, scale in indices]
        return constant, [(value.operands[0], 1, ""), *terms]
    if value.op == "zext" or (value.op == "sext" and flag != "nuw"):
        is_signed = value.op == "sext" or "nneg" in value.flags
        return 0, [(value.operands[0], 1, "nsw" if is_signed else "nuw")]
    if "disjoint" in value.flags or (value.op == "add" and (not flag or flag in value.flags)):
        left, right = value.operands
        if isinstance(right, Int):
            return right.value if flag == "nuw" else right.signed, [(left, 1, flag)]
        return 0, [(left, 1, flag), (right, 1, flag)]
    return None


def _add_copy(
    builder: Builder, loop: Loop, count: _Count, loads: list[Instruction], rounds: int
) -> None:
    header, ((latch, exit),) = loop.header, loop.exits
    (before,) = (block for block in header.phis[0].blocks if block is not latch)
    top, bottom, rest = Block(), Block(), Block()
    state: dict[Value, Value] = {}
    for phi in header.phis:
        top.phis.append(Instruction("phi", phi.type, [phi.incoming(before)], [before, bottom]))
        state[phi] = top.phis[-1]

    before.body.pop()
    builder.block = before
    builder.branch(count.has_left(builder, count.counter.incoming(before), rounds), top, header)
    builder.block = top
    records: dict[Instruction, Value] = {}
    for number in range(rounds):
        blocks, values = copy_blocks(loop.blocks)
        builder.jump(blocks[header])
        blocks[header].phis = []
        replacements = {values[phi]: value for phi, value in state.items()}
        for load in loads:
            builder.block = next(copy for block, copy in blocks.items() if load in block.body)
            replacements[values[load]] = _element(
                builder, values[load], records, load, number, rounds
            )
        Function("", loads[0].type, [], list(blocks.values())).replace_uses(replacements)
        values = {old: replacements.get(new, new) for old, new in values.items()}
        state = {phi: values.get(phi.incoming(latch), phi.incoming(latch)) for phi in header.phis}
        builder.block = blocks[latch]
        ending = builder.block.body.pop()
    builder.jump(bottom)

    builder.block = bottom
    builder.branch(count.has_left(builder, state[count.counter], rounds), top, rest)
    rest.body.append(ending)
    ending.blocks = list(latch.successors)
    for phi, carried in zip(header.phis, top.phis, strict=True):
        carried.operands.append(state[phi])
    for phi in (*header.phis, *exit.phis):
        phi.operands.append(values.get(phi.incoming(latch), phi.incoming(latch)))
        phi.blocks.append(rest)


def _element(
    builder: Builder,
    copy: Value,
    records: dict[Instruction, Value],
    load: Instruction,
    number: int,
    rounds: int,
) -> Value:
    """Put in the place of `copy` what takes that round's element from the first round's load."""
    assert isinstance(copy, Instruction)
    block, position = builder.block, builder.block.body.index(copy)
    block.body, later = block.body[:position], block.body[position + 1 :]
    if number == 0:
        type = ArrayType(IntType(8 * plain_size(load)), rounds)
        records[load] = builder.load(type, copy.address, align=1)
    element = builder.cast("bitcast", builder.field(records[load], number), load.type)
    block.body += later
    return element
