"""The memory in which a block's vectors keep their state.

    for each vector:  its record: private arrays, then slots, then the frame of a side exit
    for each vector:  the lanes that wait at each barrier, for this phase and for the next

A kernel that never stops a vector finishes one before it starts the next, so all share one record.
"""

from __future__ import annotations

from anywarp.compiler.cpu.simd.lane_slots import LaneSlot
from anywarp.compiler.cpu.simd.regions import Regions
from anywarp.compiler.cpu.simd.side_exits import SideExits
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.types import Type, align_up
from anywarp.compiler.ir.values import Value


class Scratch:
    def __init__(
        self, lanes: Lanes, regions: Regions, private_bytes: int, exits: list[SideExits]
    ) -> None:
        """`exits` has an item for each region if lanes may go on as threads, and else none."""
        self.slots: dict[int, list[tuple[Type, int]]] = {}  # the type and offset of each part
        #: In place of those, where threads too save and restore.
        self.lane_slots: dict[int, LaneSlot] = {}
        #: The offset of a value's base if it has a sure shape, and else its lanes.
        self.frame: dict[Value, int | LaneSlot] = {}
        self._lanes, self._end = lanes, private_bytes
        for number, shape in lanes.shapes.slots.items():
            type = regions.slot_types[number]
            if exits:
                self.lane_slots[number] = self._add_lanes(type)
            else:
                self.slots[number] = [(t, self._add(t)) for t in lanes.part_types(type, shape)]
        start = end = self._end
        for region in exits:
            self._end = start
            for value in region.frame:
                shape = lanes.shapes[value]
                add = self._add_lanes if shape.varying or shape.speculative else self._add
                self.frame[value] = add(value.type)
            end = max(end, self._end)
        # An odd number of lines, or the vectors' records would crowd into a few sets of the cache.
        self.record_bytes = align_up(end, 64) | 64 * bool(end)
        barriers = len(regions.functions) - 1
        self.mask_bytes = barriers * lanes.builder.bits_type.size  # of one vector's masks
        #: From one vector's record to the next.
        self.stride = self.record_bytes if barriers or exits else 0

    def _add(self, type: Type) -> int:
        offset = align_up(self._end, min(type.alignment, 64))
        self._end = offset + type.size
        return offset

    def _add_lanes(self, type: Type) -> LaneSlot:
        slot = LaneSlot.after(self._end, type, self._lanes.builder.lanes)
        self._end = slot.end
        return slot

    @property
    def fixed_bytes(self) -> int:
        return self.record_bytes - self.stride

    @property
    def bytes_per_vector(self) -> int:
        return self.stride + 2 * self.mask_bytes
