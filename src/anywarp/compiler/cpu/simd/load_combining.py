"""Unroll a loop in which each thread reads a row of its own, and combine its loads.

A loop such as `for (k = 0; k < n; k++) sum += a[row * n + k]` needs a gather in every iteration.
It gets an unrolled copy in front, in which each lane makes one load of 16 bytes. The original
becomes the remainder loop.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.analysis.induction import Induction, TripCount
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.simd.interleaved_groups import plain_size
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.cfg import blocks_in_order
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.normalize import close_loops, normalize
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import ArrayType, IntType
from anywarp.compiler.ir.values import Block, Function, Instruction, Module, Value, copy_blocks

_RECORD_BYTES: Final = 16
_MOST_UNROLLED: Final = 8
_LONGEST_COPY: Final = 300  # instructions


def combine_loads(module: Module, function: Function, variant: Variant) -> None:
    headers = [loop.header for loop in loop_nest(function).loops() if sequential_loads(loop)]
    if not headers or variant.lanes < _MOST_UNROLLED:
        return
    close_loops(function)
    shapes = Uniformity([function], variant)
    for header in headers:
        loop = next(loop for loop in loop_nest(function).loops() if loop.header is header)
        loads = row_loads(loop, shapes)
        factor = min(_RECORD_BYTES // max(map(plain_size, loads), default=1), _MOST_UNROLLED)
        size = factor * sum(len(block.body) for block in loop.blocks)
        if loads and size <= _LONGEST_COPY and (count := Induction(loop).trip_count):
            _add_copy(Builder(module, function, header), loop, count, loads, factor)
            function.blocks = blocks_in_order(function)
            normalize(function)
            close_loops(function)
    remove_dead_code(function)


def row_loads(loop: Loop, shapes: Uniformity) -> list[Instruction]:
    """The sequential loads whose lanes lie too far apart for one access to serve them all."""
    strides = {load: shapes[load.address].stride for load in sequential_loads(loop)}
    return [load for load, step in strides.items() if step is None or abs(step) > _RECORD_BYTES]


def sequential_loads(loop: Loop) -> list[Instruction]:
    """The loads that take the next element in every iteration of a loop that writes nothing."""
    body = [inst for block in loop.blocks for inst in block]
    effects = (inst for inst in body if not inst.is_pure and inst.op not in ("br", "phi"))
    if loop.inner or any(inst.op != "load" or inst.flags for inst in effects):
        return []
    induction, latch = Induction(loop), loop.latches[0]
    if induction.trip_count is None or induction.trip_count.counter.type.bits < 8:
        return []
    always = (block for block in loop.blocks if loop.dominators.dominates(block, latch))
    loads = (inst for block in always for inst in block.body if inst.op == "load")
    small = (load for load in loads if 0 < plain_size(load) < _RECORD_BYTES)
    steps = ((load, induction.step(load.address)) for load in small)
    return [load for load, step in steps if step and step.constant == plain_size(load)]


def _has_left(builder: Builder, count: TripCount, counter: Value, iterations: int) -> Value:
    left = builder.binary("sub", count.end, counter)
    before_end = builder.compare(count.predicate, counter, count.end)
    return builder.both(before_end, builder.compare("uge", left, iterations))


def _add_copy(
    builder: Builder, loop: Loop, count: TripCount, loads: list[Instruction], factor: int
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
    builder.branch(_has_left(builder, count, count.counter.incoming(before), factor), top, header)
    builder.block = top
    records: dict[Instruction, Value] = {}
    for number in range(factor):
        blocks, values = copy_blocks(loop.blocks)
        builder.jump(blocks[header])
        blocks[header].phis = []
        replacements = {values[phi]: value for phi, value in state.items()}
        for load in loads:
            builder.block = next(copy for block, copy in blocks.items() if load in block.body)
            replacements[values[load]] = _element(
                builder, values[load], records, load, number, factor
            )
        Function("", loads[0].type, [], list(blocks.values())).replace_uses(replacements)
        values = {old: replacements.get(new, new) for old, new in values.items()}
        state = {phi: values.get(phi.incoming(latch), phi.incoming(latch)) for phi in header.phis}
        builder.block = blocks[latch]
        ending = builder.block.body.pop()
    builder.jump(bottom)

    builder.block = bottom
    builder.branch(_has_left(builder, count, state[count.counter], factor), top, rest)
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
    factor: int,
) -> Value:
    """Replace the load `copy` by element `number` of the combined load, which the first makes."""
    assert isinstance(copy, Instruction)
    block, position = builder.block, builder.block.body.index(copy)
    block.body, later = block.body[:position], block.body[position + 1 :]
    if number == 0:
        type = ArrayType(IntType(8 * plain_size(load)), factor)
        records[load] = builder.load(type, copy.address, align=1)
    element = builder.cast("bitcast", builder.field(records[load], number), load.type)
    block.body += later
    return element
