"""Have each loop that may wait for another thread stop spinning, once it is overdue.

A vector that polls as a whole is parked, and resumed later. One whose idle lanes may be what it
waits for, or may need it, takes a side exit. A loop that is on time only has to count.
"""

from __future__ import annotations

from anywarp.compiler.analysis.reconvergence import separates_warp
from anywarp.compiler.analysis.spin_loops import SpinLoop
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.simd.shared_tails import analyse_copy, is_longer, may_start_regions
from anywarp.compiler.cpu.threads.lowering import yield_between_attempts
from anywarp.compiler.cpu.tuning import Tuning
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER, POLL, SIDE_EXIT, YIELD, when_overdue
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.cfg import postdominators
from anywarp.compiler.ir.loops import Loop
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Block, Function, Int, Module


def bound_waits(
    module: Module, function: Function, waits: list[SpinLoop], variant: Variant, tuning: Tuning
) -> None:
    """Needs a normalised function with hardware primitives, and leaves it so."""
    copy, shapes = analyse_copy(function, variant)
    copies = dict(zip(function.blocks, copy.blocks, strict=True))
    idle = {
        block: {place for place in shapes.divergence.idle_at(twin) if place.body[0].op != "ret"}
        for block, twin in copies.items()
    }

    def leaves(wait: SpinLoop) -> bool:
        header = wait.loop.header
        if wait.attempts or not idle[header]:  # lanes that back off together all try again
            return bool(wait.attempts)
        return wait.spins or separates_warp(copies[header], idle[header])

    leaving = list(filter(leaves, waits))
    whole = {block for block in may_start_regions(function, copy, shapes) if not idle[block]}
    whole.difference_update(*(wait.loop.blocks for wait in leaving))
    rejoins = {_reconvergence(function, wait.loop, whole) for wait in leaving}
    for block in function.blocks:
        if block in rejoins and is_longer(block, tuning.longest_as_threads):
            _rejoin(Builder(module, function, block))
    yield_between_attempts(module, function, leaving)
    for wait in waits:
        patience = tuning.spin_patience if wait.spins else tuning.patience
        if wait not in leaving:
            with when_overdue(module, function, wait, patience, period=patience) as builder:
                POLL(builder)
            continue
        if wait.attempts or wait.sleeps or (wait.spins and wait.read.op != "load"):
            patience = min(patience, tuning.lock_patience)
        with when_overdue(module, function, wait, patience, period=1) as builder:
            SIDE_EXIT(builder)
            # Past a barrier in the loop the lanes are a vector again, which skips the other yields.
            YIELD(builder, Int(I32, len(wait.attempts) + 1))


def _reconvergence(function: Function, loop: Loop, whole: set[Block]) -> Block | None:
    """The first of the blocks in `whole` that each thread comes to after `loop`."""
    after, block = postdominators(function).parent, loop.header
    while block in after and after[block] is not block:
        block = after[block]
        if block in whole:
            return block
    return None


def _rejoin(builder: Builder) -> None:
    """Start a region in the builder's block, at which threads become a vector again.

    That is after the block's first collective, if it has one, since lanes wait for others there.
    """
    body = builder.block.body
    meetings = (n + 1 for n, inst in enumerate(body) if ops.operation(inst) in ops.COLLECTIVES)
    position = next(meetings, 0)
    builder.block.body, builder.debug = body[:position], body[position].debug
    IMPLICIT_BARRIER(builder)
    builder.block.body += body[position:]
