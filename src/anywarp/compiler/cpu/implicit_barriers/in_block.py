"""Let a whole block read a shared value after a barrier, before any warp overwrites it.

A block reduction that ends in `return cells[0]` races with its next use. A GPU's warps leave a
barrier together and never lose that race. Here a warp runs on to the next barrier alone, and would
always lose it. So

    __syncthreads(); total = cells[0]; cells[threadIdx.x] = next;

becomes

    __syncthreads(); total = cells[0]; implicit barrier; cells[threadIdx.x] = next;
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Final

from anywarp.compiler.analysis.alias import in_different_fields, is_access, is_shared, named_arrays
from anywarp.compiler.analysis.reaching import Reaching
from anywarp.compiler.cpu.implicit_barriers.samples import Sample
from anywarp.compiler.cpu.implicit_barriers.warnings import is_never_separated, race_warning
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.cfg import dominators
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.ssa import dependents
from anywarp.compiler.ir.values import Function, Instruction, Int, Module
from anywarp.support.diagnostics import Diagnostic

_WIDEST_WARP: Final = 64
_BLOCK_SIZE: Final = 1024
#: These write in any block, where a thread between them may not exist.
_WRITERS: Final = (0, 1, _BLOCK_SIZE - 1)
_OF_ANOTHER_WARP: Final = _WIDEST_WARP
_THREADS: Final = (*_WRITERS, _OF_ANOTHER_WARP)
_MOST_READS: Final = 64  # that are compared with one write


def add_block_barriers(module: Module, kernel: Function) -> list[Diagnostic]:
    """Adds at most one implicit barrier on any path between two barriers."""
    barriers = list(filter(_is_barrier, kernel.instructions()))
    if not barriers:
        return []
    sample = Sample(kernel, _THREADS, _BLOCK_SIZE)
    exposures = list(_exposures(kernel, barriers, sample))
    if not exposures:
        return []
    places = {place for _, place, _ in exposures}
    unguarded = Reaching(kernel, barriers, places)
    warnings = {
        write: race_warning(module, read, write, "__syncthreads()")
        for reads, place, write in exposures
        if write.op != "cmpxchg"  # which is preceded by a read that may safely be stale
        for read in islice((r for r in reads if sample.collide(r, write, _WRITERS)), 1)
        if is_never_separated(kernel, read, place, _synchronises)
    }

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in places and any(unguarded.at(inst)):
            IMPLICIT_BARRIER(builder)

    rewrite(module, kernel, rule)
    return list(warnings.values())


def _exposures(
    kernel: Function, barriers: list[Instruction], sample: Sample
) -> Iterator[tuple[list[Instruction], Instruction, Instruction]]:
    """Yield each possible race: reads by all warps, a place for a barrier, and a later write."""
    accesses = [inst for inst in kernel.instructions() if _is_shared_access(inst)]
    unsynchronised = Reaching(kernel, _broadcast_reads(kernel, accesses, barriers), _is_barrier)
    tree, loops = dominators(kernel), list(loop_nest(kernel).loops())
    for write in (access for access in accesses if access.op != "load"):
        earlier = islice(unsynchronised.at(write), _MOST_READS)
        reads = [
            read
            for read in earlier
            if _may_overwrite(write, read)
            and _OF_ANOTHER_WARP in sample.possibly[sample.home[read]]
        ]
        if not reads:
            continue
        block, place = sample.home[write], write
        inner = [loop for loop in loops if not any(sample.home[b] in loop for b in barriers)]
        while block is not tree.parent[block] and (
            len(sample.surely[block]) < len(_THREADS) or any(block in loop for loop in inner)
        ):
            block = tree.parent[block]
            place = block.terminator
        if passed := [read for read in unsynchronised.at(place) if read in reads]:
            yield passed, place, write


def _broadcast_reads(
    kernel: Function, accesses: list[Instruction], barriers: list[Instruction]
) -> list[Instruction]:
    """The loads after a barrier whose addresses depend on a thread's lane at most."""
    instructions = kernel.instructions()
    has_rows = any(ops.operation(inst) is ops.THREAD_INDEX[1] for inst in instructions)
    axes = ops.THREAD_INDEX[has_rows:]
    of_the_warp = dependents(
        kernel, lambda inst: ops.operation(inst) in axes or inst.op in ATOMICS, _takes_lane
    )
    opened = Reaching(kernel, barriers, ())
    loads = (inst for inst in accesses if inst.op == "load" and any(opened.at(inst)))
    return [load for load in loads if load.address not in of_the_warp]


def _takes_lane(inst: Instruction) -> bool:
    """Is this `x & 31`, or `x % n`? A divisor that is not a constant may be `warpSize`."""
    if inst.op not in ("and", "urem", "srem"):
        return False
    operand = inst.operands[1]
    return operand.value <= _WIDEST_WARP if isinstance(operand, Int) else inst.op != "and"


def _is_barrier(inst: Instruction) -> bool:
    return ops.operation(inst) is ops.BARRIER


def _synchronises(inst: Instruction) -> bool:
    """Whether this may order the whole block. `__syncwarp()` does if the block is one warp."""
    return ops.operation(inst) in (ops.BARRIER, ops.WARP_SYNC)


def _is_shared_access(inst: Instruction) -> bool:
    return is_access(inst) and is_shared(inst.address)


def _may_overwrite(write: Instruction, read: Instruction) -> bool:
    if named_arrays(read.address).isdisjoint(named_arrays(write.address)):
        return False
    return not in_different_fields(read, write)
