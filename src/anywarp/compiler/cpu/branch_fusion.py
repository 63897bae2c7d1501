"""Merge the matching collectives on the two sides of a divergent branch (branch fusion).

Lanes meet in such calls, which lockstep cannot do. So

    if (c) { A; x = shuffle(a); B; } else { C; y = shuffle(b); D; }

becomes

    if (c) A; else C;
    x = y = shuffle(c ? a : b);
    if (c) B; else D;

Each thread does what it did before, and the warp needs no side exit.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import Final

from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.guards import find_hazards
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.cfg import blocks_in_order, reverse_postorder, split_block
from anywarp.compiler.ir.loops import Loop, Node, loop_nest
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.ssa import repair_dominance
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import FALSE, TRUE, Block, Function, Instruction, Module

#: Each takes a pass over the kernel. Any others keep their guards.
_MOST_MERGES: Final = 24
_MERGEABLE: Final = {ops.WARP_SYNC, *map(ops.LOGICAL.get, (ops.BALLOT, ops.PERMUTE, ops.REDUCE))}


def fuse_branches(module: Module, kernel: Function, warp_size: int) -> None:
    """Needs a normalised kernel with logical warp operations, and leaves it so."""
    if not any(_pairs(kernel, set(kernel.instructions()))):
        return
    variant = Variant.of_whole_vectors(warp_size)
    hazards = set(find_hazards(module, kernel, variant, converged=False))
    for _ in range(_MOST_MERGES):
        if not (pair := next(_pairs(kernel, hazards), None)):
            break
        _merge(module, kernel, *pair)


def _pairs(
    kernel: Function, wanted: set[Instruction]
) -> Iterator[tuple[tuple[Instruction, Block], tuple[Instruction, Block]]]:
    """Matching calls of one loop, of which no iteration makes both. One is in `wanted`."""
    if sum(ops.operation(inst) in _MERGEABLE for inst in kernel.instructions()) < 2:
        return
    nest = loop_nest(kernel)
    for loop in (nest, *nest.loops()):
        matching: defaultdict[object, dict[Block, Instruction]] = defaultdict(dict)
        for block in (node for node in loop.order if isinstance(node, Block)):
            for inst in (inst for inst in block.body if ops.operation(inst) in _MERGEABLE):
                # The width, the kind and the mask. Of a ladder, the first call is merged first.
                matching[inst.callee, *inst.arguments[:3]].setdefault(block, inst)
        for calls in matching.values():
            later = {block: _after(loop, block) for block in calls if len(calls) > 1}
            for one, other in permutations(later, 2):
                if calls[one] in wanted and other not in later[one] and one not in later[other]:
                    yield (calls[one], one), (calls[other], other)


def _after(loop: Loop, start: Node) -> set[Node]:
    return set(reverse_postorder(start, loop.successors))


def _merge(
    module: Module,
    kernel: Function,
    first: tuple[Instruction, Block],
    second: tuple[Instruction, Block],
) -> None:
    (call, one), (partner, other) = first, second
    builder, shared, rests = Builder(module, kernel, one), Block(), []
    for inst, block in (first, second):
        rests.append(split_block(kernel, block, block.body.index(inst) + 1))
        block.body[-1] = Instruction("br", VOID, blocks=[shared])
    builder.start(shared)
    call.operands = [
        a if a == b else builder.phi([(a, one), (b, other)])
        for a, b in zip(call.operands, partner.operands, strict=True)
    ]
    is_first = builder.phi([(TRUE, one), (FALSE, other)])
    builder.emit(call)
    builder.branch(is_first, *rests)
    kernel.replace_uses({partner: call})
    kernel.blocks = blocks_in_order(kernel)
    repair_dominance(kernel)
    normalize(kernel)
