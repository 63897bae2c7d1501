"""What a kernel's blocks and loops consist of, summed up once for all vector lengths."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Final

from anywarp.compiler.analysis.alias import is_shared
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.cpu.instruction_costs import lane_bits, price
from anywarp.compiler.cpu.math_library import is_library_call
from anywarp.compiler.cpu.simd.transfers import LaneTransfer
from anywarp.compiler.cpu.simd.widening import is_widenable
from anywarp.compiler.cpu.target import Costs
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.loops import Loop
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.values import Block, Instruction, Int, Value

_TEST: Final = 3  # scalar instructions that confirm a speculative shape


@dataclass(slots=True)
class BlockWork:
    alone: float = 0  # cycles for one thread, as scalar code
    scalar: float = 0  # cycles for a vector, of what stays scalar in it
    serial: float = 0  # cycles for each active lane
    #: Operations on a vector, by the bits of a lane. Those in `by_row` are scalar within one row.
    wide: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    by_row: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    accesses: list[LaneTransfer] = field(default_factory=list)  # that differ among threads
    barriers: int = 0
    library: float = 0  # operations on doubles, in the math library


@dataclass(frozen=True, slots=True)
class Latencies:
    """In cycles, for one iteration of a loop."""

    depth: float  # of its longest chain of instructions
    recurrence: float  # of the longest that the next iteration must wait for


def block_work(block: Block, shapes: Uniformity, by_row: set[Value], costs: Costs) -> BlockWork:
    """`by_row` has the values that depend on `threadIdx.y` or `.z`."""
    work = BlockWork(costs.scalar, costs.scalar)
    if block in shapes.divergence.joins:  # where each phi is a blend
        for phi in block.phis:
            work.wide[lane_bits(phi)] += costs.blend / costs.vector
    pieces = _pieces_of_records(block)
    for inst in (inst for inst in block.body[:-1] if inst not in pieces):
        operation = ops.operation(inst)
        if inst.op in ("load", "store"):
            transfer = LaneTransfer.of(inst)
            cycles = transfer.fields * (costs.scalar_load if transfer.loads else costs.scalar_store)
            work.alone += cycles
            if shapes[inst.address].stride == 0 and inst.address not in by_row:
                work.scalar += cycles
            else:
                work.accesses.append(transfer)
        elif operation is ops.BARRIER:
            work.barriers += 1
        elif operation and operation.fixed:
            continue
        elif is_widenable(inst) or is_library_call(inst):
            scalar, vector, _ = price(inst)
            work.alone += scalar * costs.scalar
            if shapes[inst].varying and is_library_call(inst):
                work.library += vector
            elif shapes[inst].varying:
                work.wide[lane_bits(inst)] += vector
            else:
                is_tested = shapes[inst].speculative and inst.op not in ("add", "getelementptr")
                work.scalar += (scalar + _TEST * is_tested) * costs.scalar
                work.by_row[lane_bits(inst)] += vector * (inst in by_row)
        else:
            is_locked = inst.op in ATOMICS and not is_shared(inst.address)
            cycles = costs.call if is_locked or inst.op == "call" else costs.scalar_store
            is_merged = inst.op in ATOMICS and shapes[inst.address].uniform
            work.alone += cycles
            if is_merged or shapes[inst].uniform:
                work.scalar += cycles
            else:
                work.serial += cycles + costs.scalar_load
    return work


def _pieces_of_records(block: Block) -> set[Value]:
    """What only cuts a joined load's words into fields, or joins those again. LLVM folds most."""
    found: set[Value] = set()
    for inst in block.body:
        moves_bits = inst.op in ("lshr", "trunc", "zext", "shl") or "disjoint" in inst.flags
        is_piece = moves_bits and all(o in found or isinstance(o, Int) for o in inst.operands)
        if is_piece or inst.op == "extractvalue":
            found.add(inst)
    return found


def latencies(loop: Loop, shapes: Uniformity | None, costs: Costs) -> Latencies:
    """As a vector with those `shapes`, or without any as scalar code. Inner loops do not count."""

    def latency(inst: Instruction) -> float:
        if inst.op == "load":
            gathers = shapes and shapes[inst.address].varying
            return costs.gather_latency if gathers else costs.load_latency
        return price(inst).latency if inst.is_pure else 0

    code = [(inst, latency(inst)) for inst in _own_code(loop) if inst not in loop.header.phis]
    ready: dict[Value, float] = {}
    ends: list[float] = []
    for _ in range(3 if loop.latches else 1):
        for inst, cycles in code:
            ready[inst] = cycles + max([0, *(ready.get(value, 0) for value in inst.operands)])
        ends.append(max(ready.values(), default=0))
        carried = {phi: ready.get(phi.incoming(loop.latches[0]), 0) for phi in loop.header.phis}
        growth = max((time - ready.get(phi, 0) for phi, time in carried.items()), default=0)
        ready |= carried.items()
    return Latencies(ends[0], growth)


def live_bits(loop: Loop, shapes: Uniformity) -> int:
    """The most bits of a lane that are live at once, among a loop's vectors.

    Those that it only reads count half, since they can be operands in memory.
    """
    code = _own_code(loop)
    users = ((place, inst) for place, inst in enumerate(code) if inst not in loop.header.phis)
    last = {value: place for place, inst in users for value in inst.operands}
    for phi in loop.header.phis:
        last[phi.incoming(loop.latches[0])] = len(code)
    changes: defaultdict[int, int] = defaultdict(int)
    for place, inst in enumerate(code):
        if inst in last and shapes[inst].varying and (inst.op == "phi" or price(inst).vector):
            bits = 8 * inst.type.size if inst.op == "load" else lane_bits(inst)
            changes[place] += bits
            changes[max(last[inst], place)] -= bits
    inputs = (value for value in last.keys() - set(code) if isinstance(value, Instruction))
    read = sum(lane_bits(value) for value in inputs if shapes[value].varying)
    return max(accumulate(changes[place] for place in sorted(changes)), default=0) + read // 2


def _own_code(loop: Loop) -> list[Instruction]:
    return [inst for node in loop.order if isinstance(node, Block) for inst in node]
