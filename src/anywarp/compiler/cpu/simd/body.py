"""Widen the instructions of a region, for one vector of threads."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.guards import GUARD
from anywarp.compiler.cpu.math_library import is_library_call
from anywarp.compiler.cpu.services import Services, needs_thread
from anywarp.compiler.cpu.simd.access import WideAccess
from anywarp.compiler.cpu.simd.atomics import emit_atomic
from anywarp.compiler.cpu.simd.collectives import Collectives
from anywarp.compiler.cpu.simd.deadlock import DeadlockWatch
from anywarp.compiler.cpu.simd.linearize import Linearizer
from anywarp.compiler.cpu.simd.math_calls import MathCalls
from anywarp.compiler.cpu.simd.nontemporal_stores import NontemporalStores
from anywarp.compiler.cpu.simd.parking import Parking, VectorRun
from anywarp.compiler.cpu.simd.private_arrays import is_in_private_array
from anywarp.compiler.cpu.simd.profiling import count_warp
from anywarp.compiler.cpu.simd.scratch import Scratch
from anywarp.compiler.cpu.simd.widening import Lanes, is_widenable
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.cpu.yields import SIDE_EXIT, YIELD
from anywarp.compiler.instrument.profiler.abi import ACCESS, PASS
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.loops import Loop
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.types import I64, PTR, Type
from anywarp.compiler.ir.values import Block, Function, Instruction, Value, poison


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What the loop over a block's vectors gives to the code of one."""

    block: Value
    run: VectorRun
    answers: dict[ops.Operation, Value]  # the bases of the operations that stay fixed
    nontemporal: NontemporalStores
    parking: Parking
    votes: Value
    suspend: Callable[[Instruction, Value], None]
    #: For each slot that all vectors share, its value and the variable for its next one.
    common: Mapping[int, tuple[Value, Value]]


def pass_thread_index(builder: Builder, inst: Instruction) -> None:
    """Append the thread's index to each call that needs it, so that it is widened as an operand."""
    if needs_thread(inst):
        inst.operands += [axis(builder) for axis in ops.THREAD_INDEX]


class Body:
    def __init__(
        self,
        region: Function,
        lanes: Lanes,
        scratch: Scratch,
        around: Surroundings,
        target: CpuTarget,
        services: Services,
    ) -> None:
        self._lanes, self._builder = lanes, lanes.builder
        self._scratch, self._around, self._services = scratch, around, services
        self._access = WideAccess(region, lanes, target, around.nontemporal)
        self._collectives = Collectives(region, lanes, target)
        self._math = MathCalls(lanes)
        self._watch, self._linearizer = DeadlockWatch(region, lanes, services), Linearizer(lanes)
        self._has_side_exit = False
        self._used = {operand for inst in region.instructions() for operand in inst.operands}

    def emit(self, nest: Loop, mask: Value) -> None:
        self._linearizer.emit(nest, mask, self._block)
        if self._has_side_exit:
            self._builder.jump(self._around.run.end)
            self._builder.start(self._around.run.end)
        self._watch.check(self._around.block)

    def _block(self, block: Block, mask: Value) -> None:
        prints = _stores_before_prints(block)
        deferred = {store for stores in prints.values() for store in stores}
        for inst in block.body[:-1]:
            if inst in prints:
                self._print(inst, prints[inst], mask)
            elif inst.op == "suspend":
                self._save([save for save in block.body if save.op == "save"], mask)
                self._around.suspend(inst, mask)
                if "soft" not in inst.flags:
                    self._watch.barrier(inst, mask)
            elif ops.operation(inst) in ops.COLLECTIVES:
                self._watch.collective(inst, mask)
                self._collectives.emit(inst, mask)
            elif inst.op != "save" and inst not in deferred:
                self._instruction(inst, mask)

    def _instruction(self, inst: Instruction, mask: Value) -> None:
        lanes = self._lanes
        if is_widenable(inst):
            lanes.compute(inst, mask)
        elif inst.op in ("load", "store"):
            self._access.emit(inst, mask)
        elif inst.op in ATOMICS:
            emit_atomic(lanes, inst, mask, used=inst in self._used)
        elif inst.op == "restore":
            lanes.assemble(inst, lanes.shapes.slots[inst.indices[0]], self._restore(inst, mask))
        elif inst.op == "votes":
            lanes.define(inst, self._around.votes)
        elif inst.op == "fence":
            self._builder.emit(inst.copy())
        else:
            self._call(inst, mask)

    def _call(self, inst: Instruction, mask: Value) -> None:
        lanes, builder, operation = self._lanes, self._builder, ops.operation(inst)
        if operation in self._around.answers:
            lanes.define(inst, self._around.answers[operation])
        elif operation in (GUARD, SIDE_EXIT):
            self._side_exit(inst, mask)
        elif operation is ops.PREFETCH:
            self._access.prefetch(*inst.arguments)
        elif operation in (PASS, ACCESS):
            count_warp(lanes, inst, mask, self._around.answers)
        elif operation is ops.ACTIVE:
            lanes.define(inst, builder.resize(builder.bits(mask), I64))
        elif lanes.shapes[inst].uniform or operation is ops.TRAP:
            operands = [lanes.base(operand) for operand in inst.operands]
            lanes.define(inst, self._services.scalar_call(builder, inst, operands, poison(PTR)))
        elif is_library_call(inst):
            self._math.emit(inst, mask)
        elif operation not in (ops.PAUSE, YIELD):

            def call(operands: list[Value], lane: Value) -> Value:
                if not needs_thread(inst):
                    return self._services.scalar_call(builder, inst, operands, poison(PTR))
                thread = builder.alloca(abi.THREAD.type)
                fields = [self._around.block, *operands[-3:], lane]
                builder.store(builder.aggregate(abi.THREAD.type, fields), thread)
                return self._services.scalar_call(builder, inst, operands[:-3], thread)

            lanes.define(inst, lanes.serially(mask, inst.operands, inst.type, call))

    def _side_exit(self, inst: Instruction, mask: Value) -> None:
        parking = self._around.parking
        if (blocks := parking.idle_at(inst)) is not None:
            self._has_side_exit = True
            with self._builder.scope():
                idle = self._linearizer.idle_lanes(mask, blocks)
                parking.side_exit(inst, mask, idle, self._around.run)

    def _print(self, call: Instruction, stores: list[Instruction], mask: Value) -> None:
        """Each lane stores its arguments and prints. Wide stores would be slow to compile."""
        lanes = self._lanes

        def build(values: list[Value], _: Value) -> Value:
            for number, store in enumerate(stores):
                lanes.scalar(store, values[2 * number : 2 * number + 2])
            operands = values[2 * len(stores) :]
            return self._services.scalar_call(self._builder, call, operands, poison(PTR))

        operands = [operand for inst in (*stores, call) for operand in inst.operands]
        lanes.define(call, lanes.serially(mask, operands, call.type, build))

    def _slot(self, inst: Instruction) -> list[tuple[Type, Value]]:
        if kept := self._around.common.get(inst.indices[0]):
            return [(kept[0].type, kept[1])]
        parts = self._scratch.slots[inst.indices[0]]
        return [(type, self._builder.offset(self._around.run.record, at)) for type, at in parts]

    def _restore(self, inst: Instruction, mask: Value) -> list[Value]:
        (number,) = inst.indices
        if kept := self._around.common.get(number):
            return [kept[0]]
        if slot := self._scratch.lane_slots.get(number):
            shape = self._lanes.shapes.slots[number]
            return slot.read_as(shape, self._builder, self._around.run.record, mask)
        return [self._builder.load(*part) for part in self._slot(inst)]

    def _save(self, saves: list[Instruction], mask: Value) -> None:
        lanes, builder = self._lanes, self._builder
        for save in saves:
            if slot := self._scratch.lane_slots.get(save.indices[0]):
                slot.write(builder, self._around.run.record, lanes.vector(save.operands[0]), mask)
                continue
            parts = lanes.parts(save.operands[0], lanes.shapes.slots[save.indices[0]])
            for part, (type, place) in zip(parts, self._slot(save), strict=True):
                keeps_others = lanes.shapes.barriers_diverge
                new = builder.blend(mask, part, builder.load(type, place)) if keeps_others else part
                builder.store(new, place)


def _stores_before_prints(block: Block) -> dict[Instruction, list[Instruction]]:
    """For each `printf`, the stores to private memory from which only arithmetic separates it."""
    found: dict[Instruction, list[Instruction]] = {}
    stores: list[Instruction] = []
    for inst in block.body:
        if inst.op == "store" and not inst.flags and is_in_private_array(inst.address):
            stores.append(inst)
        elif not inst.is_pure:
            if ops.operation(inst) is ops.PRINT:
                found[inst] = stores
            stores = []
    return found
