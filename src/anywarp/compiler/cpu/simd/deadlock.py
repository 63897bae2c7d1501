"""Report a collective that names lanes which wait for it somewhere else. A GPU hangs there.

Lockstep goes on without such lanes. So it notes them, and reports a deadlock if they later reach a
barrier, or a collective that needs the first lanes. Lanes that exit are not waited for.
"""

from __future__ import annotations

from itertools import pairwise

from anywarp.compiler.cpu.services import Services
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.ir.operations import COLLECTIVES, operation
from anywarp.compiler.ir.types import I1, I64, PTR, VOID
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Value, zero


class DeadlockWatch:
    """Follows one vector through one region."""

    def __init__(self, region: Function, lanes: Lanes, services: Services) -> None:
        self._lanes, self._services = lanes, services
        builder = self._builder = lanes.builder
        calls = [(i, b) for b in region.blocks for i in b.body if operation(i) in COLLECTIVES]
        self._risky = {inst for inst, block in calls if self._may_miss(inst, block)}
        # The same lanes with the same mask again, as in a ladder of shuffles, tell nothing new.
        self._repeats = {
            inst
            for (earlier, place), (inst, block) in pairwise(calls)
            if place is block and earlier.arguments[1] == inst.arguments[1]
        }
        self._waiting, self._missed, self._stuck = (builder.alloca(I64) for _ in range(3))
        self._waiting_site, self._stuck_site = builder.alloca(PTR), builder.alloca(PTR)
        for lanes_seen in (self._waiting, self._missed, self._stuck):
            builder.store(Int(I64, 0), lanes_seen)
        for site in (self._waiting_site, self._stuck_site):
            builder.store(zero(PTR), site)

    def _may_miss(self, call: Instruction, block: Block) -> bool:
        shapes = self._lanes.shapes
        has_idle_lanes = shapes.barriers_diverge or bool(shapes.divergence.idle_at(block))
        return has_idle_lanes and not shapes.names_active_lanes(call.arguments[1])

    def collective(self, inst: Instruction, mask: Value) -> None:
        members, shapes = inst.arguments[1], self._lanes.shapes
        if not self._risky or inst in self._repeats or shapes.names_active_lanes(members):
            return
        follow = self._follow_one_mask if shapes[members].uniform else self._follow_each_lane
        follow(inst, mask)

    def _follow_one_mask(self, inst: Instruction, mask: Value) -> None:
        """As `_follow_each_lane`, in a few scalar instructions."""
        builder = self._builder
        members = builder.freeze(self._lanes.base(inst.arguments[1]))
        taking = builder.binary("and", self._bits(mask), members)

        def naming(others: Value) -> Value:
            common = builder.binary("and", members, others)
            return builder.select(builder.compare("ne", common, 0), taking, 0)

        missed = builder.load(I64, self._missed)
        stuck = builder.binary("and", naming(builder.load(I64, self._waiting)), missed)
        self._note(stuck, self._stuck, inst, self._stuck_site)
        if inst in self._risky:
            absent = builder.binary("and", self._bits(builder.invert(mask)), members)
            named = builder.select(builder.compare("ne", taking, 0), absent, 0)
            builder.store(builder.binary("or", missed, named), self._missed)
            self._note(naming(absent), self._waiting, inst, self._waiting_site)

    def _follow_each_lane(self, inst: Instruction, mask: Value) -> None:
        builder, members = self._builder, self._lanes.vector(inst.arguments[1])
        # A lane outside its own mask waits for nobody.
        own = builder.resize(builder.binary("lshr", members, builder.series(Int(I64, 0), 1)), I1)
        taking = builder.both(mask, own)

        def naming(others: Value) -> Value:
            """The lanes whose masks name any of `others`."""
            common = builder.binary("and", members, builder.broadcast(others))
            return self._bits(builder.both(taking, builder.compare("ne", common, 0)))

        missed = builder.load(I64, self._missed)
        with builder.when(
            builder.compare("ne", builder.binary("and", missed, self._bits(mask)), 0)
        ):
            stuck = builder.binary("and", naming(builder.load(I64, self._waiting)), missed)
            self._note(stuck, self._stuck, inst, self._stuck_site)
        if inst in self._risky:
            absent = self._bits(builder.invert(mask))
            with builder.when(builder.compare("ne", absent, 0)):
                named = builder.binary("and", builder.reduce("or", members, taking), absent)
                builder.store(builder.binary("or", missed, named), self._missed)
                self._note(naming(absent), self._waiting, inst, self._waiting_site)

    def barrier(self, stop: Instruction, mask: Value) -> None:
        if self._risky:
            self._note(self._bits(mask), self._stuck, stop, self._stuck_site)

    def check(self, block: Value) -> None:
        if not self._risky:
            return
        builder = self._builder
        missed, stuck = builder.load(I64, self._missed), builder.load(I64, self._stuck)
        with builder.when(builder.compare("ne", builder.binary("and", missed, stuck), 0)):
            sites = [builder.load(PTR, site) for site in (self._waiting_site, self._stuck_site)]
            self._services.call(builder, "deadlock", [block, *sites], VOID)

    def _bits(self, mask: Value) -> Value:
        return self._builder.resize(self._builder.bits(mask), I64)

    def _note(self, lanes: Value, total: Value, inst: Instruction, site: Value) -> None:
        """Add to a set of lanes, and remember the first place that did."""
        builder = self._builder
        earlier = builder.load(I64, total)
        here = self._services.site(inst.debug)
        first = builder.select(builder.compare("eq", earlier, 0), here, builder.load(PTR, site))
        builder.store(first, site)
        builder.store(builder.binary("or", earlier, lanes), total)
