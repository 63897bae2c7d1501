"""Induction analysis: how values change from one iteration of a loop to the next.

Needs a normalised function. Where the change is not the same in every iteration, or cannot be
worked out, the answer is None.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Final, Literal

from anywarp.compiler.analysis.shapes import CLAMPS
from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.loops import Loop
from anywarp.compiler.ir.operations import BLOCK_INDEX, operation
from anywarp.compiler.ir.ssa import dependents
from anywarp.compiler.ir.types import I64, IntType
from anywarp.compiler.ir.values import Function, Instruction, Int, Value

_MOST_TERMS: Final = 4
_NEGATED: Final = {"eq": "ne", "sge": "slt", "uge": "ult"}

#: The flag by which arithmetic must promise not to wrap, because its result will be extended.
_NoWrap = Literal["", "nsw", "nuw"]
#: A constant, times some loop-invariant values.
StepTerm = tuple[int, tuple[Value, ...]]


@dataclass(frozen=True, slots=True)
class InductionStep:
    """What each iteration adds to a value: the sum of `terms`, in bytes for a pointer."""

    terms: tuple[StepTerm, ...] = ()
    #: If not, it holds only while no narrower integer on the way wraps, and is just a guess.
    is_exact: bool = True

    @property
    def constant(self) -> int | None:
        """The step, if it is surely one known number."""
        if not self.is_exact or any(factors for _, factors in self.terms):
            return None
        return sum(scale for scale, _ in self.terms)

    def times(self, factor: Value | int) -> InductionStep:
        if isinstance(factor, int):
            terms = tuple((scale * factor, factors) for scale, factors in self.terms if factor)
        else:
            terms = tuple((scale, (*factors, factor)) for scale, factors in self.terms)
        return InductionStep(terms, self.is_exact)


@dataclass(frozen=True, slots=True)
class InductionVariable:
    """A phi in the header, to which `update` adds a loop-invariant amount in each iteration."""

    phi: Instruction
    update: Instruction


@dataclass(frozen=True, slots=True)
class TripCount:
    """The loop goes on while `++counter <predicate> end`, and has no other exit."""

    counter: Instruction
    predicate: str  # ne, slt or ult
    end: Value


@dataclass(frozen=True, slots=True)
class _Linear:
    """An instruction as a sum of other values, each with its scale and the flag it needs."""

    parts: list[tuple[Value, int, _NoWrap]]
    is_exact: bool


class Induction:
    def __init__(self, loop: Loop, is_invariant: Callable[[Value], bool] | None = None) -> None:
        """Without `is_invariant`, only the values that are defined outside the loop are."""
        self._loop = loop
        inside: set[Value] = {inst for block in loop.blocks for inst in block}
        self._is_invariant = is_invariant or (lambda value: value not in inside)
        self._steps: dict[tuple[Value, _NoWrap], InductionStep | None] = {}

    @cached_property
    def variables(self) -> dict[Value, InductionVariable]:
        """The basic induction variables, by their phis."""
        found: dict[Value, InductionVariable] = {}
        for phi in self._loop.header.phis:
            update = phi.incoming(self._loop.latches[0])
            if isinstance(update, Instruction) and (linear := _linear(update, "")):
                moving = [part[:2] for part in linear.parts if not self._is_invariant(part[0])]
                if moving == [(phi, 1)]:
                    found[phi] = InductionVariable(phi, update)
        return found

    @cached_property
    def trip_count(self) -> TripCount | None:
        loop = self._loop
        if [source for source, _ in loop.exits] != loop.latches:
            return None
        branch = loop.latches[0].terminator
        test = branch.operands[0]
        if not isinstance(test, Instruction) or test.op != "icmp":
            return None
        repeats = branch.blocks[0] is loop.header
        predicate = test.predicate if repeats else _NEGATED.get(test.predicate, "")
        tested, end = test.operands
        if predicate in _NEGATED.values() and self._is_invariant(end):
            for variable in self.variables.values():
                is_integer = isinstance(variable.phi.type, IntType)
                if variable.update is tested and is_integer and self.step(variable.phi) == _ONE:
                    return TripCount(variable.phi, predicate, end)
        return None

    def step(self, value: Value) -> InductionStep | None:
        """The step of an integer or a pointer, modulo the size of its type."""
        return self._step(value, "")

    def _step(self, value: Value, flag: _NoWrap) -> InductionStep | None:
        if not isinstance(value, Instruction) or self._is_invariant(value):
            return InductionStep()
        if (value, flag) not in self._steps:
            self._steps[value, flag] = self._derive(value, flag)
        return self._steps[value, flag]

    def _derive(self, inst: Instruction, flag: _NoWrap) -> InductionStep | None:
        if variable := self.variables.get(inst):
            linear = _linear(variable.update, flag)
            assert linear is not None
            amounts = (
                _ONE.times(scale).times(_number(value, needs))
                for value, scale, needs in linear.parts
                if value is not inst
            )
            return _total(amounts, linear.is_exact)
        if inst.op == "mul" and not isinstance(inst.operands[1], Int):
            moving, factor = inst.operands
            if not self._is_invariant(factor):
                moving, factor = factor, moving
            step = self._step(moving, flag) if self._is_invariant(factor) else None
            return step and _total([step.times(_number(factor, flag))], _keeps(inst, flag))
        if (linear := _linear(inst, flag)) is None:
            return None
        steps = []
        for value, scale, needs in linear.parts:
            if (step := self._step(value, needs)) is None:
                return None
            steps.append(step.times(scale))
        return _total(steps, linear.is_exact)


class BlockInduction(Induction):
    """Steps from one block of the grid to the next along `x`. A clamp is taken to do nothing."""

    def __init__(self, kernel: Function, nest: Loop) -> None:
        moving = dependents(kernel, lambda inst: operation(inst) is BLOCK_INDEX[0])
        super().__init__(nest, lambda value: value not in moving)

    def _derive(self, inst: Instruction, flag: _NoWrap) -> InductionStep | None:
        if operation(inst) is BLOCK_INDEX[0]:
            return _ONE
        if inst.callee.startswith(CLAMPS):
            clamped = next(value for value in inst.arguments if not self._is_invariant(value))
            step = self._step(clamped, flag)
            return step and InductionStep(step.terms, is_exact=False)
        return super()._derive(inst, flag)


_ONE: Final = InductionStep(((1, ()),))


def _linear(inst: Instruction, flag: _NoWrap) -> _Linear | None:
    if inst.op == "getelementptr":
        constant, indices = offset_terms(inst)
        parts: list[tuple[Value, int, _NoWrap]] = [(inst.operands[0], 1, "")]
        parts += [(index, scale, "" if index.type == I64 else "nsw") for index, scale in indices]
        return _Linear([*parts, (Int(I64, constant), 1, "")], True)
    if inst.op in ("zext", "sext"):
        is_signed = inst.op == "sext" or "nneg" in inst.flags
        is_exact = inst.op == "zext" or flag != "nuw"
        return _Linear([(inst.operands[0], 1, "nsw" if is_signed else "nuw")], is_exact)
    if inst.op == "trunc":
        return _Linear([(inst.operands[0], 1, "")], not flag)
    if inst.op in ("add", "sub") or "disjoint" in inst.flags:
        (left, right), sign = inst.operands, -1 if inst.op == "sub" else 1
        return _Linear([(left, 1, flag), (right, sign, flag)], _keeps(inst, flag))
    if inst.op in ("mul", "shl") and isinstance(factor := inst.operands[1], Int):
        scale = _constant(factor, flag) if inst.op == "mul" else 1 << factor.value % 64
        return _Linear([(inst.operands[0], scale, flag)], _keeps(inst, flag))
    return None


def _keeps(inst: Instruction, flag: _NoWrap) -> bool:
    return not flag or flag in inst.flags or "disjoint" in inst.flags


def _constant(value: Int, flag: _NoWrap) -> int:
    return value.value if flag == "nuw" else value.signed


def _number(value: Value, flag: _NoWrap) -> Value | int:
    return _constant(value, flag) if isinstance(value, Int) else value


def _total(steps: Iterable[InductionStep], is_exact: bool) -> InductionStep | None:
    scales = Counter[tuple[Value, ...]]()
    for step in steps:
        is_exact &= step.is_exact
        for scale, factors in step.terms:
            scales[factors] += scale
    terms = tuple((scale, factors) for factors, scale in scales.items() if scale)
    return InductionStep(terms, is_exact) if len(terms) <= _MOST_TERMS else None
