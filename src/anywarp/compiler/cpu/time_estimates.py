"""Estimate the cycles that a kernel takes for each thread, as a given variant."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, prod
from typing import NamedTuple

from anywarp.compiler.analysis.frequencies import Frequencies, Frequency
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.math_library import GROUP
from anywarp.compiler.cpu.simd.access_plans import AccessPlanner
from anywarp.compiler.cpu.simd.grid_stride_interchange import strides_over_grid
from anywarp.compiler.cpu.simd.load_combining import row_loads
from anywarp.compiler.cpu.simd.transfers import LaneTransfer
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.cpu.workload import BlockWork, block_work, latencies, live_bits
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.loops import Loop, Node
from anywarp.compiler.ir.opcodes import DIVISIONS
from anywarp.compiler.ir.ssa import dependents
from anywarp.compiler.ir.values import Block, Function, Instruction


class Execution(NamedTuple):
    lanes: int
    is_whole: bool = False  # the variant is for blocks of whole vectors
    is_flat: bool = False
    spans_rows: bool = False  # a vector holds parts of several rows


class Estimator:
    """Needs closed loops, and private arrays in their places."""

    def __init__(self, function: Function, target: CpuTarget, most_lanes: int) -> None:
        shapes = self._shapes = Uniformity([function], Variant(most_lanes))
        #: Whether a shorter vector may see strides that this length does not, as in `i % 16`.
        self.depends_on_length = bool(shapes.periodic)
        self._target, costs = target, target.costs
        self._costs, self._nest = costs, shapes.nests[0]
        self._planner = AccessPlanner(shapes, target, most_lanes)
        self._frequencies = Frequencies(shapes, self._nest)
        self._sparse = self._frequencies.sparse_blocks()
        by_row = dependents(function, lambda inst: ops.operation(inst) in ops.THREAD_INDEX[1:])
        self._divided = dependents(function, lambda i: i.op in DIVISIONS and shapes[i].speculative)
        self._work = {b: block_work(b, shapes, by_row, costs) for b in self._nest.blocks}
        loops = [self._nest, *self._nest.loops()]
        self._live_bits = {loop: live_bits(loop, shapes) for loop in loops}
        self._latencies = {
            loop: (latencies(loop, None, costs), latencies(loop, shapes, costs))
            for loop in loops
            if not loop.inner and not any(self._work[block].barriers for block in loop.blocks)
        }
        self._rows = {load: loop for loop in loops[1:] for load in row_loads(loop, shapes)}
        #: The accesses to global memory that come to each address only once.
        self._fresh = {
            transfer.inst
            for loop in (self._nest, *filter(strides_over_grid, self._nest.inner))
            for node in loop.order
            if isinstance(node, Block)
            for transfer in self._work[node].accesses
            if not transfer.has_slack
        }
        self._access_cycles: dict[tuple[Instruction, int], float] = {}

    def cycles(self, execution: Execution) -> float:
        """For each lane of a full vector.

        Over the cases of how branches go, a geometric mean makes the choice of least regret.
        """
        costs, lanes = self._costs, execution.lanes
        setup = costs.vector_setup * (2 - execution.is_whole) + costs.flat_index * execution.is_flat
        setup = setup if lanes > 1 else 2 * costs.scalar
        weighted = (
            (setup + self._iteration(self._nest, execution, lanes, case)) ** weight
            for case, weight in self._frequencies.cases
        )
        return float(prod(weighted)) / lanes

    def _iteration(
        self, loop: Loop, execution: Execution, active: float, case: Mapping[Node, Frequency]
    ) -> float:
        """The cycles of one iteration that starts with `active` lanes."""
        costs, frequencies = self._costs, self._frequencies
        busy = stalled = 0.0
        for node in loop.order:
            chance, lanes = case[node].of_vector(active)
            if isinstance(node, Loop):
                each = self._iteration(node, execution, lanes, case)
                stalled += chance * frequencies.trips(node, lanes) * each
                stalled += chance * costs.misprediction * frequencies.is_uneven(node)
                continue
            busy += chance * self._block(node, loop, execution, lanes)
            stalled += chance * lanes * self._memory(self._work[node], loop, execution)
            if node in frequencies.erratic and all(map(loop.node, node.successors)):
                sides = (case[side].of_vector(active)[0] for side in loop.successors(node))
                stalled += costs.misprediction * max(0, *(min(s, chance - s) for s in sides))
        if loop in self._latencies:
            chain = self._latencies[loop][execution.lanes > 1]
            # Iterations overlap for as long as the processor's window holds them.
            waiting = max(chain.recurrence, chain.depth * min(busy / costs.window, 1))
            busy = (busy**3 + waiting**3) ** (1 / 3)  # a maximum, with its corner rounded
        return busy + stalled

    def _block(self, block: Block, loop: Loop, execution: Execution, active: float) -> float:
        work, costs, lanes = self._work[block], self._costs, execution.lanes
        barriers = work.barriers * (costs.barrier if execution.is_whole else costs.tabled_barrier)
        if lanes == 1:
            return work.alone + barriers / 2  # one lane has no mask to unpack
        counts = [*work.wide.items(), *(work.by_row.items() if execution.spans_rows else ())]
        operations = sum(count * self._registers(bits, lanes) for bits, count in counts)
        if block in self._shapes.divergence.splits:
            # Without mask registers, a mask that is kept has to be packed and unpacked.
            packing = 0 if self._target.free_masks else self._registers(32, lanes)
            operations += 2 + packing if execution.is_whole else 4 + 4 * packing
        needed = self._live_bits[loop] * lanes / self._target.register_bits
        spilled = max(1 - self._target.registers / (needed + 2), 0)
        arithmetic = operations * (costs.vector + spilled * costs.spill)
        arithmetic += work.library * self._registers(64, max(lanes, GROUP)) * costs.vector
        few = costs.serial_loop + active * costs.serial_lane if block in self._sparse else inf
        accesses = sum(min(self._access(transfer, execution), few) for transfer in work.accesses)
        return work.scalar + barriers + arithmetic + accesses + active * work.serial

    def _access(self, transfer: LaneTransfer, execution: Execution) -> float:
        costs, lanes, key = self._costs, execution.lanes, (transfer.inst, execution.lanes)
        scattered = self._planner.scattered_cycles(transfer, lanes)
        if execution.spans_rows:
            return scattered
        if key not in self._access_cycles:
            cycles = self._planner.cycles(transfer, lanes)
            if (loop := self._rows.get(transfer.inst)) and cycles == scattered:
                is_uneven = self._frequencies.is_uneven(loop)
                cycles *= costs.uneven_row_load if is_uneven else costs.combined_load
            elif transfer.inst.address in self._divided:  # whose guess fails at the end of each row
                cycles += scattered * lanes / costs.row_length
            self._access_cycles[key] = cycles
        tests = 0 if execution.is_whole else costs.mask_test
        return self._access_cycles[key] + tests + execution.is_flat * costs.flat_index

    def _memory(self, work: BlockWork, loop: Loop, execution: Execution) -> float:
        """For each active lane, the wait for data that is not in the nearest cache."""
        costs, total = self._costs, 0.0
        for transfer in work.accesses:
            if transfer.inst in self._rows:  # each lane is a stream, and few can be prefetched
                total += costs.fresh_byte * transfer.type.size * execution.lanes / costs.streams
            elif transfer.inst in self._fresh:
                total += costs.fresh_byte * transfer.type.size
                if loop is not self._nest and not execution.is_whole:  # so not interchanged
                    total += costs.leap / execution.lanes
        return total

    def _registers(self, bits: int, lanes: int) -> float:
        return max(bits * lanes / self._target.register_bits, 1)
