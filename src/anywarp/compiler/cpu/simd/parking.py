"""Hand lanes to the runtime's scheduler: at a poll, at a named barrier, or by a side exit.

`native/runtime/cpu/parked_lanes.h` says what becomes of them.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from anywarp.compiler.cpu.guards import GUARD
from anywarp.compiler.cpu.services import Services
from anywarp.compiler.cpu.simd.lane_slots import LaneSlot
from anywarp.compiler.cpu.simd.scratch import Scratch
from anywarp.compiler.cpu.simd.side_exits import SideExits
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.operations import operation
from anywarp.compiler.ir.types import I1, I32, I64
from anywarp.compiler.ir.values import FALSE, TRUE, Block, Instruction, Int, Value


@dataclass(frozen=True, slots=True)
class VectorRun:
    """One vector's way through a region."""

    number: Value
    record: Value  # the vector's scratch memory
    end: Block  # where the work-item loop goes on


class Parking:
    def __init__(
        self, lanes: Lanes, scratch: Scratch, exits: list[SideExits], services: Services
    ) -> None:
        self._lanes, self._builder, self._scratch = lanes, lanes.builder, scratch
        self._services = services
        self._exits = {inst: region for region in exits for inst in region.idle}
        #: A variable: whether the scheduler has lanes, so that this phase is the last.
        self.is_held = self._builder.alloca(I1)
        self._builder.store(FALSE, self.is_held)

    def idle_at(self, inst: Instruction) -> list[Block] | None:
        """Where idle lanes may be waiting, if a vector may take a side exit at `inst`."""
        return self._exits[inst].idle[inst] if inst in self._exits else None

    def suspend(self, vector: Value, stop: Instruction, mask: Value) -> None:
        """For a poll or a named barrier."""
        builder, lanes, (region,) = self._builder, self._lanes, stop.indices
        vote, *operands = stop.operands
        if not operands:
            return self._park("park", vector, mask, region)
        voting = builder.compare("ne", lanes.vector(vote), 0)

        def arrive(group: Value, barrier: Value, count: Value, wait: Value) -> None:
            votes = builder.count_lanes(builder.both(group, voting))
            self._park("park_at_barrier", vector, group, region, barrier, count, votes, wait)

        if all(lanes.shapes[operand].uniform for operand in operands):
            return arrive(mask, *map(lanes.base, operands))
        vectors = [builder.freeze(lanes.vector(operand)) for operand in operands]
        with builder.each_group(mask, vectors) as (group, values):
            return arrive(group, *values)

    def side_exit(
        self, inst: Instruction, mask: Value, idle: Mapping[Block, Value], run: VectorRun
    ) -> None:
        """Park all lanes, if `inst` calls for that. `idle` has those that wait at each block."""
        builder, region = self._builder, self._exits[inst]
        groups = [(inst, mask), *((region.heads[block], lanes) for block, lanes in idle.items())]
        fails = self._fails(inst, groups) if operation(inst) is GUARD else TRUE
        with builder.leaving(fails, run.end):
            live = (value for place, _ in groups for value in region.landings[place].live)
            for value in dict.fromkeys(live):
                self._spill(value, run.record)
            for place, lanes in groups:
                self._park("park", run.number, lanes, region.landings[place].point)

    def _fails(self, guard: Instruction, groups: list[tuple[Instruction, Value]]) -> Value:
        builder, lanes, members = self._builder, self._lanes, guard.arguments[1]
        active, absent = groups[0][1], groups[1][1]
        for _, others in groups[2:]:
            absent = builder.binary("or", absent, others)
        bits = builder.resize(builder.bits(absent), I64)
        if lanes.shapes[members].uniform:
            return builder.compare("ne", builder.binary("and", bits, lanes.base(members)), 0)

        def named() -> list[Value]:
            common = builder.binary("and", lanes.vector(members), builder.broadcast(bits))
            return [builder.any(builder.both(active, builder.compare("ne", common, 0)))]

        return builder.usually(builder.compare("eq", bits, 0), lambda: [FALSE], named)[0]

    def _spill(self, value: Value, record: Value) -> None:
        builder, place = self._builder, self._scratch.frame[value]
        if isinstance(place, LaneSlot):
            place.write(builder, record, self._lanes.vector(value), Int(builder.mask_type, 1))
        else:
            builder.store(self._lanes.base(value), builder.offset(record, place))

    def _park(self, service: str, vector: Value, mask: Value, point: int, *rest: Value) -> None:
        builder = self._builder
        lanes = builder.resize(builder.bits(mask), I64)
        self._services.call(builder, service, [vector, lanes, Int(I32, point), *rest])
        builder.store(TRUE, self.is_held)
