"""Run a block for as long as all of its threads wait at the same barrier.

That is nearly always so. Such a phase keeps no tables, and whole vectors have a constant mask. If
it can be proved of every phase, what all threads have in common stays in registers. Otherwise the
whole vectors that arrive are counted, and any other block goes on in the general phases.
"""

from __future__ import annotations

from functools import partial

from anywarp.compiler.analysis.block_uniformity import BlockUniformity
from anywarp.compiler.analysis.shapes import VARYING
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.simd.barrier_phases import BarrierPhases
from anywarp.compiler.cpu.simd.private_arrays import PRIVATE
from anywarp.compiler.cpu.simd.work_item_loop import WorkItemVector
from anywarp.compiler.ir.cfg import reverse_postorder
from anywarp.compiler.ir.types import I32, VOID
from anywarp.compiler.ir.values import Block, Instruction, Int, Value

_ZERO = Int(I32, 0)


class _AcrossRegions(BlockUniformity):
    of_the_thread = (*BlockUniformity.of_the_thread, PRIVATE)

    def stays_together(self, region: int) -> bool:
        """Whether threads that start a region together all end it at one barrier, or all exit."""
        ends = [block for block in self.nests[region].blocks if not block.successors]
        suspensions = {block for block in ends if block.terminator.indices}
        diverges = suspensions & self.divergence.joins or any(map(self.divergence.idle_at, ends))
        return not (suspensions and diverges)


class UniformPhases:
    def __init__(self, phases: BarrierPhases, variant: Variant) -> None:
        self._phases, work_items = phases, phases.work_items
        self._work_items, self._builder = work_items, work_items.builder
        across = _AcrossRegions(work_items.regions, variant)
        self._sure = [
            across.stays_together(number) and not any(map(phases.parks_at, region.instructions()))
            for number, region in enumerate(work_items.regions)
        ]
        self.is_certain = all(self._sure)
        self._common = {
            slot: (parts[0][0], work_items.builder.alloca(parts[0][0]))
            for slot, parts in work_items.scratch.slots.items()
            if self.is_certain
            and across.slots.get(slot, VARYING).uniform
            and work_items.lanes.shapes.slots[slot].uniform
        }
        self._arrived = work_items.builder.alloca(I32)

    def emit(self) -> None:
        builder, phases = self._builder, self._phases
        starts = {number: Block() for number in sorted(reverse_postorder(0, self._onward))}
        after = Block()
        phases.clear_tables(0 if self.is_certain else 2)
        builder.jump(starts[0])
        for number, start in starts.items():
            builder.start(start)
            self._phase(number, builder.load(I32, phases.votes) if number else _ZERO, after)
            # Each region has its own switch, so that a value is live only where it is needed.
            onward = self._onward(number)
            operands = [builder.load(I32, phases.last), *(Int(I32, n) for n in onward)]
            builder.emit(
                Instruction("switch", VOID, operands, [after, *(starts[n] for n in onward)])
            )
        builder.start(after)
        if not self.is_certain:
            phases.later_phases()

    def _onward(self, region: int) -> list[int]:
        """The regions that may follow without the scheduler."""
        code = self._work_items.regions[region].instructions()
        stops = (inst for inst in code if inst.op == "suspend" and not self._phases.parks_at(inst))
        return sorted({stop.indices[0] for stop in stops})

    def _phase(self, region: int, votes: Value, diverged: Block) -> None:
        builder, phases, work_items = self._builder, self._phases, self._work_items
        sure = self._sure[region]

        def suspend(vector: WorkItemVector, stop: Instruction, mask: Value) -> None:
            if sure:
                builder.store(Int(I32, stop.indices[0]), phases.last)
                return phases.count_votes(stop, mask)
            phases.suspend(vector, stop, mask)
            if not phases.parks_at(stop):
                arrived = builder.load(I32, self._arrived)
                is_whole = builder.resize(builder.all(mask), I32)
                builder.store(builder.add(arrived, is_whole), self._arrived)
            return None

        phases.open()
        builder.store(_ZERO, self._arrived)
        common = {
            n: (builder.load(type, place), place) for n, (type, place) in self._common.items()
        }
        work_items.each_vector(
            region,
            lambda v: work_items.run(
                region, v, work_items.present(v), votes, partial(suspend, v), common
            ),
        )
        if not sure:
            first, last = builder.load(I32, phases.first), builder.load(I32, phases.last)
            all_came = builder.compare("eq", builder.load(I32, self._arrived), work_items.vectors)
            together = Block()
            builder.branch(
                builder.both(all_came, builder.compare("eq", first, last)), together, diverged
            )
            builder.start(together)
            phases.clear_tables(1)
