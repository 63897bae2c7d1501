"""Fetch the next rows while a warp works along its own.

    for (int c = lane; c < n; c += 32) sum += expf(x[row * n + c]);

A row is a short burst of misses, and the passes that follow it touch no new memory. So the
processor's prefetcher stops, and memory and arithmetic take turns. This fetches a fixed distance
ahead, which is in the rows that follow. It does so in the longest loop over each array, where the
arithmetic hides the wait.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Final

from anywarp.compiler.analysis.alias import parameter_behind
from anywarp.compiler.analysis.induction import Induction
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.operations import BARRIER, BLOCK_INDEX, PREFETCH, operation
from anywarp.compiler.ir.ssa import dependents
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Function, Instruction, Int, Module

#: In bytes. Anything from 2 to 16 KiB does as well.
_DISTANCE: Final = 4096
#: In bytes. With a shorter step each thread has a row of its own, and `prefetch.py` takes a longer.
_STEPS: Final = frozenset(range(32, 1025))


def _is_along_a_row(loop: Loop) -> bool:
    """With a barrier it goes through the tiles of many rows, which `prefetch.py` fetches."""
    code = (inst for block in loop.blocks for inst in block.body)
    return not loop.inner and BARRIER not in map(operation, code)


def prefetch_rows(module: Module, function: Function) -> None:
    loops = [loop for loop in loop_nest(function).loops() if _is_along_a_row(loop)]
    by_array: dict[object, Instruction] = {}
    for loop in sorted(loops, key=lambda loop: sum(len(block.body) for block in loop.blocks)):
        induction = Induction(loop)
        for inst in (i for block in loop.blocks for i in block.body if i.op in ("load", "store")):
            array = parameter_behind(inst.address, function)
            step = induction.step(inst.address) if array is not None else None
            if step and replace(step, is_exact=True).constant in _STEPS:
                by_array[array] = inst
    if not by_array:
        return
    # What all blocks read is in the cache already.
    by_block = dependents(function, lambda inst: operation(inst) in BLOCK_INDEX)
    wanted = {inst for inst in by_array.values() if inst.address in by_block}

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in wanted:
            PREFETCH(builder, builder.offset(inst.address, _DISTANCE), Int(I32, 0))

    rewrite(module, function, rule)
