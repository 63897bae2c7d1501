"""Let a whole block read a shared value after a barrier, before any warp overwrites it.

A block reduction that ends in `return cells[0]` races with its next use. A GPU's warps leave a
barrier together and never lose that race, so real code has it. Here a warp runs on to the next
barrier alone, and would always lose it.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, permutations, takewhile

from anywarp.cpu.memory import DYNAMIC_SHARED, is_shared
from anywarp.ir.addresses import in_different_fields, origins
from anywarp.ir.builder import Builder, rewrite
from anywarp.ir.cfg import predecessors
from anywarp.ir.opcodes import ATOMICS
from anywarp.ir.types import I32
from anywarp.ir.values import Block, Function, Instruction, Int, Module, Value
from anywarp.lockstep.blocks import split_barrier
from anywarp.lower import operations as ops

_Sources = dict[Block, list[Block]]

#: How many instructions deep an address may be.
_DEPTH = 8
_WIDEST_WARP = 64
_WHOLE_BLOCK = tuple(Int(I32, operand) for operand in (0, 0, 0, 1))


def guard_broadcasts(module: Module, kernel: Function, width: int) -> None:
    """Adds at most one barrier for each that there is. Needs a kernel that can run in lockstep."""
    sources = predecessors(kernel.blocks)
    places = {place for block in kernel.blocks for place in _after_exposed_reads(block, sources)}
    if not places or split_barrier(kernel, width):
        return

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in places:
            ops.BARRIER(builder, *_WHOLE_BLOCK)

    rewrite(module, kernel, rule)


def _after_exposed_reads(block: Block, sources: _Sources) -> Iterator[Instruction]:
    for start in (n + 1 for n, inst in enumerate(block.body) if _is_barrier(inst)):
        run = takewhile(
            lambda step: not _is_barrier(step[0]) and not _writes(step[0]),
            _next_steps(block, start, sources),
        )
        reads = [(inst, place) for inst, place in run if _is_broadcast(inst)]
        writes = list(filter(_writes, _until_barriers(block, start))) if reads else []
        exposed = [place for read, place in reads if any(_may_overwrite(w, read) for w in writes)]
        yield from exposed[-1:]


def _next_steps(
    block: Block, start: int, sources: _Sources
) -> Iterator[tuple[Instruction, Instruction]]:
    """The rest of `block` and a plain `if` after it, each with a place that all threads pass."""
    yield from pairwise(block.body[start:])
    for then, join in permutations(block.successors) if len(block.successors) == 2 else ():
        is_plain = then.successors == [join] and sources[then] == [block]
        if is_plain and len(sources[join]) == 2 and not any(map(_is_barrier, then.body)):
            yield from ((inst, join.body[0]) for inst in then.body)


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


def _is_broadcast(inst: Instruction) -> bool:
    return inst.op == "load" and is_shared(inst.address) and _is_common(inst.address, _DEPTH)


def _is_common(value: Value, depth: int) -> bool:
    """Whether this depends on a thread's lane at most, so that all warps have the same values."""
    if not isinstance(value, Instruction):
        return True
    if operation := ops.operation(value):
        return operation.fixed and operation not in ops.THREAD_INDEX
    if value.op == "and" and isinstance(mask := value.operands[1], Int):
        return mask.value < _WIDEST_WARP
    is_plain = value.is_pure and value.op != "phi" and depth > 0
    return is_plain and all(_is_common(operand, depth - 1) for operand in value.operands)


def _may_overwrite(write: Instruction, read: Instruction) -> bool:
    size = write.operands[write.op != "store"].type.size
    if in_different_fields(read.address, read.type.size, write.address, size):
        return False
    return not _arrays(read).isdisjoint(_arrays(write))


def _arrays(access: Instruction) -> set[object]:
    """Each static variable has an origin of its own, and the dynamic ones are all one."""
    found = origins(access.address)
    return {DYNAMIC_SHARED if ops.operation(one) is DYNAMIC_SHARED else one for one in found}
