"""The shape of every value and the divergence of every branch. Each feeds the other."""

from __future__ import annotations

from functools import cached_property
from typing import Final

from anywarp.compiler.analysis.alias import shared_indices
from anywarp.compiler.analysis.divergence import Divergence
from anywarp.compiler.analysis.shapes import (
    UNIFORM,
    VARYING,
    Shape,
    arithmetic_shape,
    constant_shape,
    trailing_zeros,
)
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.ssa import dependents
from anywarp.compiler.ir.types import VOID, IntType, PointerType
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Value, is_undefined

_PERIODIC: Final = ("and", "lshr", "ashr", "udiv", "sdiv", "urem", "srem")


class Uniformity:
    """An optimistic dataflow analysis, so that an induction variable can keep its stride.

    `regions` are the parts of one kernel between its barriers, normalised, with closed loops.
    """

    def __init__(self, regions: list[Function], variant: Variant, group: int = 0) -> None:
        """With `group`, the shapes are those within any aligned run of that many lanes."""
        self.lanes = group or variant.lanes
        self.nests = [loop_nest(region) for region in regions]
        self.divergence = Divergence(self.nests)
        self.slots: dict[int, Shape] = {}
        self.barriers_diverge = False  # the lanes of one vector may wait at different barriers
        self._regions, self._variant = regions, variant
        self._narrowed: dict[int, Uniformity] = {}
        self._shapes: dict[Value, Shape] = {}
        self._addresses = _address_inputs(regions)
        self._small = {index for region in regions for index in shared_indices(region)}
        changed = True
        while changed:
            changed = False
            for nest in self.nests:
                for block in nest.blocks:
                    changed |= self._visit(block)
            changed |= self._find_divergent_barriers()

    def __getitem__(self, value: Value) -> Shape:
        return (
            self._shapes.get(value, VARYING)
            if isinstance(value, Instruction)
            else constant_shape(value)
        )

    def narrowed(self, group: int) -> Uniformity:
        if group not in self._narrowed:
            self._narrowed[group] = Uniformity(self._regions, self._variant, group)
        return self._narrowed[group]

    @cached_property
    def periodic(self) -> set[Value]:
        """The varying values that may have a stride within groups of lanes, as `x % 16` has.

        For no other is it worth asking the `narrowed` analysis.
        """

        def starts_period(inst: Instruction) -> bool:
            cuts = inst.op in _PERIODIC and not self[inst.operands[0]].varying
            return self[inst].varying and (cuts or inst.op == "restore")

        found: set[Value] = set()
        for region in self._regions:
            found |= dependents(region, starts_period, lambda inst: not self[inst].varying)
        return found

    def names_active_lanes(self, members: Value) -> bool:
        """Whether a mask comes straight from ACTIVE, so that it holds every lane that uses it."""
        while isinstance(members, Instruction) and members.op in ("zext", "trunc", "and"):
            if members.type.bits < self.lanes or not all(map(self.names_all, members.operands[1:])):
                return False
            members = members.operands[0]
        return ops.operation(members) is ops.ACTIVE

    def names_all(self, members: Value) -> bool:
        return isinstance(members, Int) and ~members.value & ((1 << self.lanes) - 1) == 0

    def covers_callers(self, members: Value) -> bool:
        return self.names_all(members) or self.names_active_lanes(members)

    def _visit(self, block: Block) -> bool:
        changed = False
        for inst in block:
            old = self._shapes.get(inst)
            if old is VARYING or (inst.type == VOID and inst.op != "save"):
                continue
            new = self._phi(inst, block) if inst.op == "phi" else self._transfer(inst)
            if new is None:
                continue
            new = new.join(old)
            if new.varying or (new.speculative and inst not in self._addresses):
                new = VARYING
            if new != old:
                self._shapes[inst], changed = new, True
                if inst.op == "save":
                    self.slots[inst.indices[0]] = new.join(self.slots.get(inst.indices[0]))
        if len(block.successors) > 1 and block not in self.divergence.splits:
            condition = self._known(block.terminator.operands[0])
            if condition and not condition.uniform:
                self.divergence.split(block)
                changed = True
        return changed

    def _known(self, value: Value) -> Shape | None:
        return self._shapes.get(value) if isinstance(value, Instruction) else constant_shape(value)

    def _phi(self, phi: Instruction, block: Block) -> Shape | None:
        if block in self.divergence.joins:
            return VARYING
        shape = None
        for operand in phi.operands:
            if not is_undefined(operand) and (known := self._known(operand)):
                shape = known.join(shape)
        # A variable that a loop finds uninitialised has to start from some shape.
        return shape or (UNIFORM if any(map(is_undefined, phi.operands)) else None)

    def _transfer(self, inst: Instruction) -> Shape | None:
        if inst.op == "restore":
            return self.slots.get(inst.indices[0])
        operands = [shape for operand in inst.operands if (shape := self._known(operand))]
        if len(operands) < len(inst.operands):
            return None
        if inst.op == "save":
            return VARYING if self.barriers_diverge else operands[0]
        if operation := ops.operation(inst):
            return self._operation(inst, operation, operands[1:])
        if inst.op == "sext" and inst in self._small and _is_short_stride(operands[0]):
            return operands[0]  # no lane wraps, since an active one is near zero
        if inst.is_pure:
            return arithmetic_shape(inst, operands, self.lanes)
        if inst.op == "load" and operands[0].stride == 0:
            return Shape(0, speculative=operands[0].speculative)
        return UNIFORM if inst.op == "votes" else VARYING

    def _operation(self, inst: Instruction, op: ops.Operation, arguments: list[Shape]) -> Shape:
        if op in (ops.LANE, ops.THREAD_INDEX[0]) and self.lanes == 1:
            return UNIFORM
        if op is ops.LANE:
            return Shape(1, 64 if self.lanes == self._variant.lanes else trailing_zeros(self.lanes))
        if op is ops.THREAD_INDEX[0]:
            return Shape(1, trailing_zeros(self.lanes))
        if op is ops.BLOCK_SIZE[0]:
            return Shape(0, trailing_zeros(self._variant.length_multiple))
        if op in (ops.BALLOT, ops.REDUCE, ops.PERMUTE):
            one_source = op is not ops.PERMUTE or arguments[3].uniform
            return UNIFORM if one_source and self.covers_callers(inst.arguments[1]) else VARYING
        return UNIFORM if op.fixed or op in (ops.ACTIVE, ops.BARRIER, *ops.CLOCKS) else VARYING

    def _find_divergent_barriers(self) -> bool:
        """Update `barriers_diverge`, which holds once some region's suspensions end in a join."""
        if self.barriers_diverge:
            return False
        for nest in self.nests:
            ends = [block for block in nest.blocks if block.terminator.op == "ret"]
            self.barriers_diverge |= any(
                b.terminator.indices and b in self.divergence.joins for b in ends
            )
        return self.barriers_diverge


def _is_short_stride(shape: Shape) -> bool:
    return shape.stride is not None and abs(shape.stride) < 1 << 20


def _address_inputs(regions: list[Function]) -> set[Value]:
    """The values that go into an address. Only there is a speculative shape worth its test."""
    saves: dict[int, list[Value]] = {}
    pending: list[Value] = []
    for inst in (inst for region in regions for inst in region.instructions()):
        if inst.op == "save":
            saves.setdefault(inst.indices[0], []).append(inst)
        elif inst.op in ("load", "store") or inst.op in ATOMICS:
            pending.append(inst.address)
        elif ops.operation(inst) is ops.PREFETCH:
            pending += inst.arguments
    found: set[Value] = set()
    while pending:
        value = pending.pop()
        if not isinstance(value, Instruction) or value in found:
            continue
        if value.op == "save" or isinstance(value.type, IntType | PointerType):
            found.add(value)
            pending += saves.get(value.indices[0], []) if value.op == "restore" else value.operands
    return found
