"""Interchange a grid-stride loop with the work-item loop, so a block runs each iteration together.

A vector that runs such a loop alone reads a few bytes from each of many pages. The block reads a
long run from each, which is what the loop was written for. So

    if (c) do { body; i += step; } while (d);

becomes

    on = c;
    do { if (on) { body; on = d; } i += step; } while (__syncthreads_or(on));

in which `i` keeps its stride, since it moves on in every thread.
"""

from __future__ import annotations

from anywarp.compiler.analysis.induction import Induction
from anywarp.compiler.cpu.simd.regions import is_harmless
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.cfg import blocks_in_order, predecessors, reverse_postorder
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import FALSE, Block, Function, Instruction, Int, Module, Value


def interchange_grid_stride_loops(module: Module, function: Function) -> None:
    nest = loop_nest(function)
    for header in [loop.header for loop in nest.inner]:
        loop = next(loop for loop in nest.loops() if loop.header is header)
        if strides_over_grid(loop) and (guard := _guard(function, loop)):
            _rebuild(Builder(module, function, guard), loop)
            function.blocks = blocks_in_order(function)
            remove_dead_code(function)
            normalize(function)
            nest = loop_nest(function)


def strides_over_grid(loop: Loop) -> bool:
    body = [inst for block in loop.blocks for inst in block.body]
    calls = (inst for inst in body if inst.op == "call" and not inst.is_pure)
    if any(ops.operation(call) is not ops.PREFETCH for call in calls):
        return False
    pending = [value for update in _updates(loop).values() for value in update.operands]
    seen: set[Value] = set()
    while pending:
        value = pending.pop()
        if isinstance(value, Instruction) and value.is_pure and value not in seen:
            seen.add(value)
            pending += value.operands
    return any(ops.operation(value) in ops.GRID_SIZE for value in seen)


def _updates(loop: Loop) -> dict[Value, Instruction]:
    """The updates of induction variables that still add when their flags are dropped."""
    variables = Induction(loop).variables.values()
    return {v.phi: v.update for v in variables if v.update.op in ("add", "getelementptr")}


def _guard(function: Function, loop: Loop) -> Block | None:
    """The block that tests `c`, if the code looks as above and the whole block comes to it."""
    sources = predecessors(function.blocks)
    if loop.inner or [source for source, _ in loop.exits] != loop.latches:
        return None
    (before,) = (block for block in sources[loop.header] if block not in loop)
    ((latch, join),) = loop.exits
    if (
        len(sources[before]) != 1
        or before.phis
        or not all(is_harmless(inst, function) for inst in before.body[:-1])
    ):
        return None
    (guard,) = sources[before]
    if set(sources[join]) != {guard, latch} or not _everyone_comes(function, guard):
        return None
    return guard


def _everyone_comes(function: Function, goal: Block) -> bool:
    """Whether every path leads to `goal` once, through the same barriers and no collective.

    A collective may be waiting for lanes to exit, which a barrier at `goal` would not let them do.
    """

    def reached(start: list[Block], avoided: Block | None) -> set[Block]:
        def onward(block: Block | None) -> list[Block]:
            return [b for b in (block.successors if block else start) if b is not avoided]

        return set(filter(None, reverse_postorder(None, onward)))

    entry = function.blocks[:1]
    earlier = reached(entry, goal)
    if goal in reached(goal.successors, None) or not all(block.successors for block in earlier):
        return False
    if any(ops.operation(inst) in ops.COLLECTIVES for block in (*earlier, goal) for inst in block):
        return False
    waiting = (b for b in earlier if any(ops.operation(inst) is ops.BARRIER for inst in b.body))
    return all(
        goal not in reached(entry, block) and block not in reached(block.successors, None)
        for block in waiting
    )


def _rebuild(builder: Builder, loop: Loop) -> None:
    guard, ((latch, join),) = builder.block, loop.exits
    (before,) = (block for block in guard.successors if block is not join)
    top, bottom, updates = Block(), Block(), _updates(loop)

    def leave(block: Block, onward: Block, target: Block) -> Value:
        """Make `block` go to `target`. Returns whether it would have gone `onward`."""
        branch, builder.block = block.body.pop(), block
        condition = branch.operands[0]
        condition = condition if branch.blocks[0] is onward else builder.invert(condition)
        builder.jump(target)
        return condition

    def carry(first: Value, then: Value, idle: Value | None = None) -> Instruction:
        """A variable that is `first`, and becomes `then` in an iteration that its thread runs."""
        variable = Instruction("phi", first.type, [first], [guard, bottom])
        top.phis.append(variable)
        bottom.phis.append(Instruction("phi", first.type, [idle or variable, then], [top, latch]))
        variable.operands.append(bottom.phis[-1])
        return variable

    guard.body[-1:-1] = before.body[:-1]
    on = carry(leave(guard, before, top), leave(latch, loop.header, bottom), FALSE)
    variables: dict[tuple[Value, Value], Instruction] = {}
    replacements: dict[Value, Value] = {}
    builder.block = bottom
    for phi in loop.header.phis:
        history = phi.incoming(before), phi.incoming(latch)
        replacements[phi] = variable = carry(*history)
        if update := updates.get(phi):
            variable.operands[1] = moved = builder.emit(update.copy())
            moved.flags = ()
        else:
            variables[history] = variable
    loop.header.phis = []
    for phi in join.phis:
        history = phi.incoming(guard), phi.incoming(latch)
        replacements[phi] = (variables.get(history) or carry(*history)).operands[1]
    join.phis = []

    vote = builder.resize(on.operands[1], I32)
    still_on = ops.BARRIER(builder, Int(I32, 0), Int(I32, 0), vote, Int(I32, 1))
    builder.branch(builder.compare("ne", still_on, 0), top, join)
    builder.block = top
    builder.branch(on, loop.header, bottom)
    builder.function.blocks += [top, bottom]
    builder.function.replace_uses(replacements)
