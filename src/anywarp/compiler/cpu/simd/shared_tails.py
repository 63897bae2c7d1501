"""Keep the regions between barriers from each holding a copy of the same code.

A region runs on to the next barriers that its threads cannot avoid. So after

    if (a) __syncthreads();
    if (b) __syncthreads();
    if (c) __syncthreads();
    tail;

four regions hold the tail, and code grows with the square of the number of such barriers. An
implicit barrier in front of the tail makes it one region, to which all four lead.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import takewhile

from anywarp.compiler.analysis.reaching import Reaching
from anywarp.compiler.analysis.reconvergence import needs_whole_warp, waits_for_warp
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.guards import GUARD
from anywarp.compiler.cpu.simd.regions import ends_region
from anywarp.compiler.cpu.tuning import Tuning
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER
from anywarp.compiler.instrument.profiler.abi import ACCESS, PASS
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.cfg import blocks_in_order, leading_to
from anywarp.compiler.ir.normalize import close_loops
from anywarp.compiler.ir.values import Block, Function, Instruction, Module


def share_tails(module: Module, function: Function, variant: Variant, tuning: Tuning) -> None:
    """Needs a normalised function with hardware primitives, and keeps its control flow."""
    for block in find_tails(function, tuning, lambda: analyse_copy(function, variant)):
        rest, block.body = block.body, []
        IMPLICIT_BARRIER(Builder(module, function, block)).debug = rest[0].debug
        block.body += rest


def find_tails(
    function: Function, tuning: Tuning, analyse: Callable[[], tuple[Function, Uniformity]]
) -> list[Block]:
    """The blocks that should start a region. Few kernels have any, so `analyse` is seldom called.

    It gives a copy of `function` with the same blocks, and that copy's analysis.
    """
    allowed = cache(lambda: may_start_regions(function, *analyse()))
    starts: defaultdict[Block, set[Block | None]] = defaultdict(set)  # of the regions with a block
    starts[function.blocks[0]].add(None)
    found = []
    for block in blocks_in_order(function):
        copies = len(starts[block]) - 1
        if (
            copies > tuning.most_tail_copies
            and is_longer(block, tuning.most_copied // copies)
            and block in allowed()
        ):
            found.append(block)
            starts[block] = {block}
        leaving = {block} if any(map(ends_region, block.body)) else starts[block]
        for successor in block.successors:
            starts[successor] |= leaving
    return found


def is_longer(start: Block, limit: int) -> bool:
    """Whether a region that began at `start` would have more than `limit` instructions."""
    seen, pending = {start}, [start]
    while pending and limit >= 0:
        for inst in pending.pop().body:
            if ends_region(inst):
                break
            limit -= 1
            pending += [target for target in inst.blocks if target not in seen]
            seen.update(inst.blocks)
    return limit < 0


def analyse_copy(function: Function, variant: Variant) -> tuple[Function, Uniformity]:
    copy = function.copy()
    close_loops(copy)
    return copy, Uniformity([copy], variant)


def may_start_regions(function: Function, copy: Function, shapes: Uniformity) -> set[Block]:
    """The blocks at which a vector can be suspended, and no program can tell.

    Idle lanes go on without the others, so nothing ahead of them may need the whole warp. And the
    test for deadlock follows a collective that lacks some lanes only to the end of its region.
    """
    idle = {block: shapes.divergence.idle_at(block) for block in copy.blocks}
    heads = {block: list(takewhile(_is_no_barrier, block.body)) for block in copy.blocks}
    needs_others = leading_to(
        copy,
        [block for block, head in heads.items() if any(map(_shows_divergence, head))],
        avoided={block for block, head in heads.items() if len(head) < len(block.body)},
    )
    partial = [
        inst
        for block in copy.blocks
        if any(place.body[0].op != "ret" for place in idle[block])
        for inst in block.body
        if ops.operation(inst) in ops.COLLECTIVES
        and not shapes.names_active_lanes(inst.arguments[1])
    ]
    watched = Reaching(copy, partial, ends_region)
    return {
        original
        for original, block in zip(function.blocks, copy.blocks, strict=True)
        if needs_others.isdisjoint(idle[block]) and not any(watched.at(block.body[0]))
    }


def _is_no_barrier(inst: Instruction) -> bool:
    return not waits_for_warp(inst)


def _shows_divergence(inst: Instruction) -> bool:
    return needs_whole_warp(inst) or ops.operation(inst) in (GUARD, PASS, ACCESS)
