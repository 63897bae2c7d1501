"""Taint tracking for undefined values. A value's taint label is the site that it came from.

Label 0 says that it is defined. Programs rightly copy uninitialised bytes, and rightly compute
with garbage in lanes whose result they drop, so a label is only carried along. It is reported
where the value decides something: at a branch, in an address, or on its way into global memory.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Final

from anywarp.compiler.instrument.sanitizer.abi import COMPUTED
from anywarp.compiler.instrument.sanitizer.control_dependence import ControlDependence
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I32, IntType, VectorType
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Value

CLEAN: Final = Int(I32, 0)
_MOST_PARTS: Final = 32

#: These only move bits, as when a small struct is packed into an integer.
_MOVES: Final = frozenset(
    {"phi", "select", "load", "bitcast", "freeze", "zext", "trunc", "ptrtoint", "inttoptr"}
    | {"addrspacecast", "extractvalue", "and", "or", "shl", "lshr"}
)


class Taint:
    def __init__(
        self,
        function: Function,
        control: ControlDependence,
        is_source: Callable[[Instruction], bool],
    ) -> None:
        """The caller gives each instruction that `is_source` its label, with `define`."""
        self._control = control
        self._taint: dict[Value, Value] = {}
        self._parts: dict[Value, frozenset[Value]] = {}  # the labels that one is the join of
        self._phis: list[tuple[Instruction, Instruction, Block]] = []
        self._carriers: set[Value] = set()
        self._computed: set[Value] = set()
        #: The branches that only choose among the values that a block's phis take.
        self._choices: defaultdict[Block, list[Block]] = defaultdict(list)
        self.choosers: set[Instruction] = set()
        self._conditions = {
            block: block.terminator.operands[0]
            for block in function.blocks
            if len(block.successors) > 1
        }
        self._spread(function, is_source)

    def __getitem__(self, value: Value) -> Value:
        return self._taint.get(value, CLEAN)

    def is_computed(self, value: Value) -> bool:
        return value in self._computed

    def define(self, value: Value, label: Value) -> None:
        self._taint[value] = label

    def join(self, builder: Builder, taint: Iterable[Value]) -> Value:
        """Merge labels into one. Emits no code for a label that another already includes."""
        result: Value = CLEAN
        covered: frozenset[Value] = frozenset({CLEAN})
        parts = {label: self._parts.get(label, frozenset({label})) for label in taint}
        for label in sorted(parts, key=lambda label: -len(parts[label])):
            if not parts[label] <= covered:
                covered |= parts[label]
                is_first = result == CLEAN
                result = label if is_first else builder.intrinsic("umax", I32, [result, label])
                if not is_first and len(covered) <= _MOST_PARTS:
                    self._parts[result] = covered - {CLEAN}
        return result

    def open_phis(self, block: Block) -> None:
        for phi in [phi for phi in block.phis if phi in self._carriers]:
            self._taint[phi] = label = Instruction("phi", I32)
            self._phis.append((phi, label, block))
            block.phis.append(label)

    def close_phis(self, builder: Builder, ends: dict[Block, Block]) -> None:
        """`ends` gives the block in which each of the original ones now ends."""
        dominates = self._control.tree.dominates
        for phi, label, block in self._phis:
            for value, source in zip(phi.operands, phi.blocks, strict=True):
                choices = [b for b in self._choices[block] if dominates(b, source)]
                builder.block = ends[source]
                terminator = builder.block.body.pop()
                inputs = [value, *(self._conditions[choice] for choice in choices)]
                label.operands.append(self.join(builder, map(self.__getitem__, inputs)))
                label.blocks.append(source)
                builder.block.body.append(terminator)

    def carry(self, builder: Builder, inst: Instruction) -> None:
        """Give a pure instruction the label of its operands."""
        if inst not in self._carriers:
            return
        operands = _inputs(inst)
        taint = [self[operand] for operand in operands]
        if inst.op == "select" and not isinstance(operands[0].type, VectorType):
            taint = [taint[0], builder.select(operands[0], taint[1], taint[2])]
        elif inst.op == "or" and any(map(_makes_room, operands)):
            self._taint[inst] = self._insertion(builder, *taint)
            return
        elif inst.op in ("and", "or", "mul", "fmul"):
            taint = [
                self._unless_absorbed(builder, inst, label, other)
                for label, other in zip(taint, reversed(operands), strict=True)
            ]
        self._taint[inst] = self.join(builder, taint)

    def _insertion(self, builder: Builder, left: Value, right: Value) -> Value:
        """The label of a word into which a field is inserted. Setting one field initialises it."""
        either = self.join(builder, [left, right])
        both = builder.intrinsic("umin", I32, [left, right])
        return builder.select(builder.compare("uge", either, COMPUTED), either, both)

    def _unless_absorbed(
        self, builder: Builder, inst: Instruction, label: Value, other: Value
    ) -> Value:
        """Masking garbage out with a defined zero gives a defined result."""
        if inst.op == "fmul":
            if not isinstance(other, Instruction) or other.op not in ("uitofp", "sitofp"):
                return label
            other = other.operands[0]
        if label == CLEAN or not isinstance(other.type, IntType):
            return label
        absorbs = builder.compare("eq", other, -1 if inst.op == "or" else 0)
        return builder.select(absorbs, builder.intrinsic("umin", I32, [label, self[other]]), label)

    def _spread(self, function: Function, is_source: Callable[[Instruction], bool]) -> None:
        carriers, computed = self._carriers, self._computed
        carriers.update(inst for inst in function.instructions() if is_source(inst))
        judged: set[Block] = set()
        size = -1
        while size < len(carriers) + len(computed) + len(judged):
            size = len(carriers) + len(computed) + len(judged)
            for block in function.blocks:
                for inst in block:
                    if inst.type.fields or not (inst.is_pure or inst.op in ("phi", "load")):
                        continue
                    inputs = [value for value in _inputs(inst) if value in carriers]
                    chosen = inst.op == "phi" and bool(self._choices[block])
                    if inputs or chosen:
                        carriers.add(inst)
                        chosen |= inst.op == "select" and inst.operands[0] in carriers
                        changes = chosen or inst.op not in _MOVES or not computed.isdisjoint(inputs)
                        if changes and inst.op != "load":
                            computed.add(inst)
                if block not in judged and self._conditions.get(block) in carriers:
                    judged.add(block)
                    if join := self._control.mere_choice(block):
                        self._choices[join].append(block)
                        self.choosers.add(block.terminator)


def _inputs(inst: Instruction) -> list[Value]:
    """The values that taint `inst`. A struct has no label, so a field is traced to its source."""
    if inst.op != "extractvalue":
        return inst.arguments if inst.op == "call" else inst.operands
    whole = inst.operands[0]
    while isinstance(whole, Instruction) and whole.op == "insertvalue":
        if whole.indices == inst.indices:
            return [whole.operands[1]]
        whole = whole.operands[0]
    return []


def _makes_room(value: Value) -> bool:
    return (
        isinstance(value, Instruction) and value.op == "and" and isinstance(value.operands[1], Int)
    )
