"""Let a whole block read a shared value after a barrier, before any warp overwrites it.

A block reduction that ends in `return cells[0]` races with its next use. A GPU's warps leave a
barrier together and never lose that race, so real code has it. Here a warp runs on to the next
barrier alone, and would always lose it.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import pairwise, takewhile

from anywarp.cpu.memory import DYNAMIC_SHARED, is_shared
from anywarp.ir.addresses import in_different_fields, origins
from anywarp.ir.builder import Builder, rewrite
from anywarp.ir.cfg import blocks_in_order, predecessors
from anywarp.ir.opcodes import ATOMICS
from anywarp.ir.types import I32
from anywarp.ir.values import Block, Function, Instruction, Int, Module, Value
from anywarp.lockstep.blocks import split_barrier
from anywarp.lower import operations as ops

#: How many instructions deep an address may be, and how many blocks from its barrier a read.
_DEPTH = 8
_REACH = 12
_WIDEST_WARP = 64
_WHOLE_BLOCK = tuple(Int(I32, operand) for operand in (0, 0, 0, 1))
#: The predecessors of each block, with the blocks in reverse postorder.
_Sources = dict[Block, list[Block]]


def guard_broadcasts(module: Module, kernel: Function, width: int) -> None:
    """Adds at most one barrier for each that there is. Needs a kernel that can run in lockstep."""
    starts = [(b, n + 1) for b in kernel.blocks for n, i in enumerate(b.body) if _is_barrier(i)]
    if not starts:
        return
    sources = predecessors(blocks_in_order(kernel))
    places = {_after_exposed_reads(block, start, sources) for block, start in starts} - {None}
    if not places or split_barrier(kernel, width):
        return

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in places:
            ops.BARRIER(builder, *_WHOLE_BLOCK)

    rewrite(module, kernel, rule)


def _after_exposed_reads(block: Block, start: int, sources: _Sources) -> Instruction | None:
    writes = list(filter(_writes, _until_barriers(block, start)))
    steps = _next_steps(block, start, sources) if writes else ()
    run = dict(takewhile(lambda step: not _is_barrier(step[0]) and not _writes(step[0]), steps))
    for read, place in reversed(run.items()):
        is_broadcast = _reads(read) and _is_common(read.address, run, _DEPTH)
        if is_broadcast and any(_may_overwrite(write, read) for write in writes):
            return place
    return None


def _next_steps(
    block: Block, start: int, sources: _Sources
) -> Iterator[tuple[Instruction, Instruction]]:
    """What follows a barrier, each with a later place that threads pass once for that barrier."""
    yield from pairwise(block.body[start:])
    inside: list[Block] = []
    done = 0
    while len(inside) < _REACH:
        ahead = {target for one in (block, *inside) for target in one.successors} - {*inside}
        if not ahead or block in ahead:
            return
        inside.append(following := next(one for one in sources if one in ahead))
        if len(ahead) == 1 and _is_closed(block, inside, sources):
            yield from ((inst, following.body[0]) for one in inside[done:-1] for inst in one)
            yield from pairwise(following.body)
            done = len(inside)


def _is_closed(entry: Block, blocks: list[Block], sources: _Sources) -> bool:
    """Whether `entry` is the only way into `blocks`, and the last of them heads no loop."""
    return {entry, *blocks[:-1]}.issuperset(source for one in blocks for source in sources[one])


def _until_barriers(block: Block, start: int) -> Iterator[Instruction]:
    seen: set[Block] = set()
    pending = [block.body[start:]]
    while pending:
        for inst in takewhile(lambda inst: not _is_barrier(inst), pending.pop()):
            yield inst
            pending += [target.body for target in inst.blocks if target not in seen]
            seen.update(inst.blocks)


def _is_barrier(inst: Instruction) -> bool:
    return ops.operation(inst) is ops.BARRIER


def _writes(inst: Instruction) -> bool:
    return (inst.op == "store" or inst.op in ATOMICS) and is_shared(inst.address)


def _reads(inst: Instruction) -> bool:
    return inst.op == "load" and is_shared(inst.address)


def _is_common(value: Value, run: Container[Instruction], depth: int) -> bool:
    """Whether this depends on a thread's lane at most, so that all warps have the same values."""
    if not isinstance(value, Instruction):
        return True
    if operation := ops.operation(value):
        return operation.fixed and operation not in ops.THREAD_INDEX
    if value.op == "and" and isinstance(mask := value.operands[1], Int):
        return mask.value < _WIDEST_WARP
    inputs = value.operands
    if value.op == "phi":  # the counter of a loop over the cells is judged by where it starts
        inputs = [one for one in inputs if not _follows(one, value)]
    is_plain = (value in run if value.op == "phi" else value.is_pure) and depth > 0
    return is_plain and all(_is_common(one, run, depth - 1) for one in inputs)


def _follows(value: Value, phi: Instruction) -> bool:
    return isinstance(value, Instruction) and phi in value.operands


def _may_overwrite(write: Instruction, read: Instruction) -> bool:
    if in_different_fields(read, write):
        return False
    return not _arrays(read).isdisjoint(_arrays(write))


def _arrays(access: Instruction) -> set[object]:
    """Each static variable has an origin of its own, and the dynamic ones are all one."""
    found = origins(access.address)
    return {DYNAMIC_SHARED if ops.operation(one) is DYNAMIC_SHARED else one for one in found}
