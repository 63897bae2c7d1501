"""Work out what it takes for a vector to leave a region halfway.

The whole vector leaves at once. Its active lanes land at the exit, and its idle ones at the blocks
where they wait. Vector code spills what they need to a frame, for `scalar_regions.py`. Since no
lane goes on without the others, the region's vector code keeps all its masks and shapes.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.cpu.abi import Stop
from anywarp.compiler.cpu.guards import GUARD
from anywarp.compiler.cpu.simd.regions import Regions, is_harmless
from anywarp.compiler.cpu.yields import SIDE_EXIT
from anywarp.compiler.ir.addresses import constant_offset
from anywarp.compiler.ir.cfg import predecessors
from anywarp.compiler.ir.operations import operation
from anywarp.compiler.ir.ssa import homes
from anywarp.compiler.ir.values import Block, Function, Instruction, Value


@dataclass(frozen=True, slots=True)
class Landing:
    point: int  # its number among the kernel's resume points
    live: list[Value]  # what it takes from the frame


class SideExits:
    """Those of one region."""

    def __init__(self, region: Function, shapes: Uniformity, first_point: int) -> None:
        #: For each exit, the blocks at which idle lanes may wait with work still to do.
        self.idle: dict[Instruction, list[Block]] = {}
        for block in region.blocks:
            for inst in block.body:
                if operation(inst) in (GUARD, SIDE_EXIT):
                    waiting = shapes.divergence.idle_at(block)
                    idle = [b for b in region.blocks if b in waiting and b.body[0].op != "ret"]
                    if idle or operation(inst) is SIDE_EXIT:
                        self.idle[inst] = idle
        derivable = _derivable(region) if self.idle else set()
        #: Where the lanes that wait at each of those blocks land.
        self.heads = {
            block: next(inst for inst in block.body if inst not in derivable)
            for idle in self.idle.values()
            for block in idle
        }
        places = list(dict.fromkeys([*self.idle, *self.heads.values()]))
        live = _live_before(region, places) if places else {}
        #: By the instruction with which a thread goes on.
        self.landings = {
            place: Landing(point, [value for value in live[place] if value not in derivable])
            for point, place in enumerate(places, first_point)
        }
        #: What a thread works out for itself before it lands.
        self.derived = _with_operands(derivable.intersection(chain(*live.values())))

    @property
    def frame(self) -> list[Value]:
        return list(dict.fromkeys(v for landing in self.landings.values() for v in landing.live))


def find_side_exits(regions: Regions, shapes: Uniformity) -> list[SideExits]:
    """An item for each region, or none if no lane can become a thread.

    The resume points of the landings follow those of the regions.
    """
    found, point = [], len(regions.functions)
    for region in regions.functions:
        found.append(SideExits(region, shapes, point))
        point += len(found[-1].landings)
    # A named barrier may open for part of a vector.
    is_named = any(cause.stop is Stop.NAMED_BARRIER for cause in regions.causes.values())
    return found if is_named or point > len(found) else []


def _derivable(region: Function) -> set[Value]:
    """The values that depend only on the thread's place, its slots and the kernel's parameters."""
    found: set[Value] = set()
    for inst in region.instructions():
        may_fault = inst.op == "load" and constant_offset(inst.address)[0] not in region.arguments
        if inst.op == "restore" or (
            all(o in found or not isinstance(o, Instruction) for o in inst.operands)
            and is_harmless(inst, region)
            and not may_fault
        ):
            found.add(inst)
    return found


def _with_operands(values: set[Value]) -> set[Value]:
    pending = list(values)
    while pending:
        inst = pending.pop()
        assert isinstance(inst, Instruction)
        fresh = {o for o in inst.operands if isinstance(o, Instruction)} - values
        values |= fresh
        pending += fresh
    return values


def _live_before(region: Function, places: list[Instruction]) -> dict[Instruction, list[Value]]:
    home, sources = homes(region), predecessors(region.blocks)
    readers: defaultdict[Value, list[Block]] = defaultdict(list)  # at whose end it is live
    for block in region.blocks:
        for inst in block:
            for position, operand in enumerate(inst.operands):
                if isinstance(operand, Instruction):
                    if inst.op == "phi":
                        readers[operand].append(inst.blocks[position])
                    elif home[operand] is not block:
                        readers[operand] += sources[block]
    live_out: defaultdict[Block, dict[Value, None]] = defaultdict(dict)
    for value, pending in readers.items():
        while pending:
            if value not in live_out[block := pending.pop()]:
                live_out[block][value] = None
                pending.extend(sources[block] if block is not home[value] else ())

    found = {}
    for place in places:
        live = dict(live_out[home[place]])
        for inst in reversed(home[place].body):
            live.pop(inst, None)
            live |= {o: None for o in inst.operands if isinstance(o, Instruction)}
            if inst is place:
                break
        found[place] = list(live)
    return found
