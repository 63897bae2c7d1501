"""Compile regions for single threads, and describe the points at which parked lanes go on.

A region's function runs one lane, from the region's start or from a landing of a side exit. The
lane waits at the region's end as a thread does, and only then saves its values and returns.
"""

from __future__ import annotations

from collections import defaultdict

from anywarp.compiler.analysis.reconvergence import needs_whole_warp
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.guards import GUARD
from anywarp.compiler.cpu.services import Services, needs_thread
from anywarp.compiler.cpu.simd.lane_slots import LaneSlot, along
from anywarp.compiler.cpu.simd.private_arrays import PRIVATE
from anywarp.compiler.cpu.simd.regions import Regions
from anywarp.compiler.cpu.simd.scratch import Scratch
from anywarp.compiler.cpu.simd.side_exits import SideExits
from anywarp.compiler.cpu.threads.lowering import lower_to_thread
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER, SIDE_EXIT, YIELD
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import DELETED, Builder, at_entry, rewrite
from anywarp.compiler.ir.cfg import predecessors, split_block
from anywarp.compiler.ir.normalize import remove_unreachable_blocks
from anywarp.compiler.ir.ssa import Definitions, Use, homes, remove_dead_code, uses
from anywarp.compiler.ir.types import I32, PTR, VOID
from anywarp.compiler.ir.values import (
    Aggregate,
    Argument,
    Block,
    Function,
    Instruction,
    Int,
    Module,
    Value,
    copy_blocks,
    zero,
)

_ZERO, _ONE = Int(I32, 0), Int(I32, 1)


class ResumePoints:
    def __init__(
        self,
        module: Module,
        regions: Regions,
        shapes: Uniformity,
        scratch: Scratch,
        variant: Variant,
        services: Services,
    ) -> None:
        self._module, self._regions, self._shapes = module, regions, shapes
        self._scratch, self._variant, self._services = scratch, variant, services

    def describe(self, name: str, exits: list[SideExits]) -> Value:
        """The table of `abi::ResumePoint`. Without `exits`, no lane ever runs as a thread."""
        code: list[Value] = [zero(PTR)] * len(self._regions.functions)
        for number, region in enumerate(exits):
            if number or region.landings:  # all lanes start the first region as vectors
                code[number] = self._compile(f"{name}.{number}", number, region)
        rows = [self._start(number, run) for number, run in enumerate(code)]
        for run, region in zip(code, exits, strict=False):
            rows += [_point(run, abi.Stop.SIDE_EXIT)] * len(region.landings)
        return self._module.constant(abi.RESUME_POINT.array(rows))

    def _start(self, number: int, run: Value) -> Aggregate:
        if not number:
            return _point(run, abi.Stop.SIDE_EXIT)
        cause, code = self._regions.causes[number], self._regions.functions[number].instructions
        slots = [
            abi.AFFINE_SLOT.constant(stride=stride, offset=array.offset, bytes=array.element.size)
            for slot in cause.live
            if slot in self._scratch.lane_slots and not self._shapes.slots[slot].speculative
            if (stride := self._shapes.slots[slot].stride) is not None
            for array in self._scratch.lane_slots[slot].arrays()
        ]
        return _point(
            run,
            cause.stop,
            site=self._services.site(cause.debug),
            slots=self._module.constant(abi.AFFINE_SLOT.array(slots)) if slots else zero(PTR),
            slot_count=len(slots),
            needs_whole_warp=any(needs_whole_warp(i) or ops.operation(i) is GUARD for i in code()),
            takes_votes=any(inst.op == "votes" for inst in code()),
        )

    def _compile(self, name: str, number: int, exits: SideExits) -> Function:
        region, module = self._regions.functions[number], self._module
        blocks, copies = copy_blocks(region.blocks)
        arguments = [*region.arguments, Argument(PTR), Argument(I32), Argument(I32)]
        function = Function(name, I32, arguments, [Block(), *blocks.values()], is_kernel=True)
        module.functions[name] = function
        builder = Builder(module, function, function.blocks[0])
        builder.block.body = _take(function, [copies[inst] for inst in exits.derived])
        landed = self._add_landings(builder, exits, copies, from_start=number > 0)
        _repair(function, landed)
        self._lower(function)
        return function

    def _add_landings(
        self, builder: Builder, exits: SideExits, copies: dict[Value, Value], *, from_start: bool
    ) -> dict[Value, dict[Block, Value]]:
        """End the builder's block with a switch on the point. Returns what each landing defines."""
        function, dispatch = builder.function, builder.block
        _, record, point, _ = function.arguments
        lane = ops.LANE(builder)
        targets, points = [function.blocks[1]], []
        landed: defaultdict[Value, dict[Block, Value]] = defaultdict(dict)
        for place, landing in exits.landings.items():
            rest = _split_before(function, copies[place])
            builder.start(Block())
            for value in landing.live:
                landed[copies[value]][builder.block] = self._unspill(builder, value, record, lane)
            builder.jump(rest)
            targets.append(builder.block)
            points.append(Int(I32, landing.point))
        if not from_start:
            del targets[0], points[0]
        dispatch.body.append(Instruction("switch", VOID, [point, *points], targets))
        remove_unreachable_blocks(function)
        return landed

    def _unspill(self, builder: Builder, value: Value, record: Value, lane: Value) -> Value:
        place = self._scratch.frame[value]
        if isinstance(place, LaneSlot):
            return place.read_lane(builder, record, lane)
        base = builder.load(value.type, builder.offset(record, place))
        return along(builder, base, self._shapes[value].stride or 0, lane)

    def _lower(self, function: Function) -> None:
        """Spell out what only regions and vector code know."""
        _, record, _, votes = function.arguments
        with at_entry(self._module, function) as builder:
            following = builder.alloca(I32)
            builder.store(_ZERO, following)
            lane = ops.LANE(builder)

        def rule(builder: Builder, inst: Instruction) -> Value | None:
            if inst.op in ("save", "restore"):
                slot = self._scratch.lane_slots[inst.indices[0]]
                if inst.op == "restore":
                    return slot.read_lane(builder, record, lane)
                slot.write_lane(builder, record, lane, inst.operands[0])
                return DELETED
            if inst.op == "suspend":
                _wait(builder, inst, self._regions.causes[inst.indices[0]].stop)
                builder.store(Int(I32, inst.indices[0]), following)
                return DELETED
            if inst.op == "ret":
                inst.operands, inst.indices = [builder.load(I32, following)], ()
            if needs_thread(inst):
                del inst.operands[-len(ops.THREAD_INDEX) :]
            operation = ops.operation(inst)
            if operation is ops.THREAD_INDEX[0] and self._variant.flat:
                return _linear_index(builder)
            if operation in (GUARD, SIDE_EXIT, ops.PREFETCH):
                return DELETED
            return record if operation is PRIVATE else votes if inst.op == "votes" else None

        rewrite(self._module, function, rule)
        remove_dead_code(function)
        lower_to_thread(self._module, function, self._services)


def _point(run: Value, stop: abi.Stop, **fields: Value | int) -> Aggregate:
    others = abi.RESUME_POINT.fields.keys() - {"run_thread", "stop", *fields}
    zeros = {name: zero(abi.RESUME_POINT.fields[name]) for name in others}
    return abi.RESUME_POINT.constant(run_thread=run, stop=stop, **fields, **zeros)


def _take(function: Function, wanted: list[Value]) -> list[Instruction]:
    """Remove these instructions from their blocks, and return them in the function's order."""
    chosen = set(wanted)
    taken = [inst for inst in function.instructions() if inst in chosen]
    for block in function.blocks:
        block.body = [inst for inst in block.body if inst not in chosen]
    return taken


def _split_before(function: Function, place: Value) -> Block:
    block = next(block for block in function.blocks if place in block.body)
    rest = split_block(function, block, next(n for n, i in enumerate(block.body) if i is place))
    block.body.append(Instruction("br", VOID, blocks=[rest]))
    return rest


def _repair(function: Function, landed: dict[Value, dict[Block, Value]]) -> None:
    """Restore SSA form, now that landings too define these values."""
    home, sources = homes(function), predecessors(function.blocks)
    readers: defaultdict[Value, list[Use]] = defaultdict(list)
    for use in uses(function):
        readers[use[0].operands[use[1]]].append(use)
    for value, defined in landed.items():
        original = {home[value]: value} if value in home else {}
        Definitions(sources, defined | original).bind(readers[value])


def _wait(builder: Builder, suspension: Instruction, stop: abi.Stop) -> None:
    if stop is abi.Stop.POLL:
        YIELD(builder, _ONE)
    elif stop is abi.Stop.IMPLICIT_BARRIER:
        IMPLICIT_BARRIER(builder)
    else:
        vote, *operands = suspension.operands
        number, count, waits = operands or (_ZERO, _ZERO, _ONE)
        ops.BARRIER(builder, number, count, vote, waits)


def _linear_index(builder: Builder) -> Value:
    x, y, z = (axis(builder) for axis in ops.THREAD_INDEX)
    width, height = (size(builder) for size in ops.BLOCK_SIZE[:2])
    return builder.add(builder.mul(builder.add(builder.mul(z, height), y), width), x)
