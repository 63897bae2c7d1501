"""The points at which a thread lets others run. Unlike a barrier, they wait for nobody."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from anywarp.compiler.analysis.spin_loops import SpinLoop, recursive_polls
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.cfg import blocks_in_order, predecessors, split_block
from anywarp.compiler.ir.operations import PAUSE, Operation
from anywarp.compiler.ir.types import I32, VOID
from anywarp.compiler.ir.values import Function, Instruction, Int, Module

#: Lets all other threads run, those of other blocks too. The operand is the number of yields in
#: this loop, of which the scheduler takes some and passes over the others.
YIELD: Final = Operation("anywarp.yield", VOID, (I32,))
#: Lets each other thread of the block come this far, or as far as it can.
IMPLICIT_BARRIER: Final = Operation("anywarp.barrier.implicit")
#: What YIELD is for a thread: the active lanes of a vector are parked. Vector code ignores YIELD.
POLL: Final = Operation("anywarp.poll")
#: All lanes of a vector go on as threads, to the end of the region.
SIDE_EXIT: Final = Operation("anywarp.side.exit")


@contextmanager
def when_overdue(
    module: Module, function: Function, wait: SpinLoop, patience: int, period: int
) -> Iterator[Builder]:
    """What is built inside runs after `patience` iterations of a loop, then after every `period`.

    It stays normalised, but has more blocks than `wait.loop` knows.
    """
    header = wait.loop.header
    entry = next(block for block in predecessors(function.blocks)[header] if block not in wait.loop)
    rest = split_block(function, header, 0)
    builder = Builder(module, function, header)
    builder.debug = wait.read.debug
    count = builder.phi([(Int(I32, 0), entry)])
    is_overdue = builder.compare("sge", count, patience)
    following = builder.add(builder.select(is_overdue, Int(I32, patience - period), count), 1)
    with builder.when(is_overdue):
        yield builder
    builder.jump(rest)
    (latch,) = (block for block in predecessors(function.blocks)[header] if block is not entry)
    count.operands.append(following)
    count.blocks.append(latch)
    function.blocks = blocks_in_order(function)


def pause_in_recursion(module: Module) -> None:
    """Let other threads run before each recursive call that may be another try at a lock."""
    calls = set(recursive_polls(module))

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in calls:
            PAUSE(builder)

    for function in module.definitions if calls else ():
        rewrite(module, function, rule)
