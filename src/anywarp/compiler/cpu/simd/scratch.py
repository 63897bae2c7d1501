"""The memory in which a block's vectors keep their state.

    for each vector:  its private arrays, then its slots
    for each vector:  the lanes that wait at each barrier, for this phase and for the next

A kernel without barriers finishes one vector before it starts the next, so all share one record.
"""

from __future__ import annotations

from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.types import Type, align_up


class Scratch:
    def __init__(
        self, lanes: Lanes, slot_types: list[Type], private_bytes: int, barriers: int
    ) -> None:
        self.slots: dict[int, list[tuple[Type, int]]] = {}  # the type and offset of each part
        end = private_bytes
        for number, shape in lanes.shapes.slots.items():
            self.slots[number] = []
            for type in lanes.part_types(slot_types[number], shape):
                offset = align_up(end, min(type.alignment, 64))
                self.slots[number].append((type, offset))
                end = offset + type.size
        # An odd number of lines, or the vectors' records would crowd into a few sets of the cache.
        self.record_bytes = align_up(end, 64) | 64 * bool(end)
        self.mask_bytes = barriers * lanes.builder.bits_type.size  # of one vector's masks

    @property
    def fixed_bytes(self) -> int:
        return 0 if self.mask_bytes else self.record_bytes

    @property
    def bytes_per_vector(self) -> int:
        return self.record_bytes + 2 * self.mask_bytes if self.mask_bytes else 0
