"""Report a collective that names a lane which goes to a barrier instead. A GPU hangs there."""

from __future__ import annotations

from anywarp.cpu.services import Services
from anywarp.cpu.simd.lanes import Lanes
from anywarp.ir.types import I1, I64, PTR, VOID
from anywarp.ir.values import Block, Function, Instruction, Int, Value, zero


class DeadlockWatch:
    """Follows one vector through one region. Lanes that exit are not waited for."""

    def __init__(self, region: Function, lanes: Lanes, services: Services) -> None:
        self._lanes, self._services = lanes, services
        builder = self._builder = lanes.builder
        self._has_barrier = any(inst.op == "suspend" for inst in region.instructions())
        self._watching = False
        self._missed, self._suspended = builder.alloca(I64), builder.alloca(I64)
        self._collective, self._barrier = builder.alloca(PTR), builder.alloca(PTR)
        for lanes_seen in (self._missed, self._suspended):
            builder.store(Int(I64, 0), lanes_seen)
        for site in (self._collective, self._barrier):
            builder.store(zero(PTR), site)

    def collective(self, inst: Instruction, block: Block, mask: Value) -> None:
        lanes, builder, members = self._lanes, self._builder, inst.arguments[1]
        shapes = lanes.shapes
        may_miss = shapes.parted or shapes.divergence.idle_at(block)
        if not self._has_barrier or not may_miss or shapes.names_active_lanes(members):
            return
        self._watching = True
        # A lane outside its own mask waits for nobody.
        own = builder.resize(
            builder.binary("lshr", lanes.vector(members), builder.series(Int(I64, 0), 1)), I1
        )
        named = builder.reduce("or", lanes.vector(members), builder.both(mask, own))
        absent = builder.resize(builder.bits(builder.invert(mask)), I64)
        self._note(builder.binary("and", named, absent), self._missed, inst, self._collective)

    def barrier(self, stop: Instruction, mask: Value) -> None:
        lanes = self._builder.resize(self._builder.bits(mask), I64)
        self._note(lanes, self._suspended, stop, self._barrier)

    def check(self, block: Value) -> None:
        if not self._watching:
            return
        builder = self._builder
        missed, suspended = builder.load(I64, self._missed), builder.load(I64, self._suspended)
        with builder.when(builder.compare("ne", builder.binary("and", missed, suspended), 0)):
            sites = [builder.load(PTR, site) for site in (self._collective, self._barrier)]
            self._services.call(builder, "deadlock", [block, *sites], VOID)

    def _note(self, lanes: Value, total: Value, inst: Instruction, site: Value) -> None:
        """Add to a set of lanes, and remember the first place that did."""
        builder = self._builder
        earlier = builder.load(I64, total)
        here = self._services.site(inst.debug)
        first = builder.select(builder.compare("eq", earlier, 0), here, builder.load(PTR, site))
        builder.store(first, site)
        builder.store(builder.binary("or", earlier, lanes), total)
