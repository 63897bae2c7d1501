"""Fetch ahead for loads that leap through memory from one round of a loop to the next.

A GPU hides such misses behind other warps. A CPU's own prefetcher follows only short steps, and
loses grid-stride loops and the columns of a matrix.
"""

from __future__ import annotations

from anywarp.compiler.cpu.shared_memory import is_shared
from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.operations import BARRIER, PREFETCH, operation
from anywarp.compiler.ir.types import I64, PTR
from anywarp.compiler.ir.values import Function, Instruction, Int, Module, Value

_SHORT_STEP = 1024  # bytes
_ROUNDS_AHEAD = 4  # unless the loop has a barrier: then one round is the whole block's work
_MOST_LOADS = 8  # in a loop; beyond that they keep the memory system busy themselves

#: A change per round: a constant times values that the loop leaves alone. Zero has no terms.
_Term = tuple[int, tuple[Value, ...]]


def add_prefetches(module: Module, function: Function) -> None:
    wanted: dict[Instruction, list[_Term]] = {}
    for loop in loop_nest(function).loops():
        own = [inst for b in loop.blocks if loop.node(b) in (b, None) for inst in b.body]
        phases = 1 if any(operation(inst) is BARRIER for inst in own) else _ROUNDS_AHEAD
        short = _SHORT_STEP if phases > 1 else 0  # with a barrier, each row is a stream of its own
        steps, found = _Steps(loop), {}
        for inst in own:
            if inst.op == "load" and inst.address.type == PTR and not is_shared(inst.address):
                terms = steps.of(inst.address) or []
                if any(factors or abs(scale) > short for scale, factors in terms):
                    found[inst] = _times(terms, phases)
        wanted |= found if len(found) <= _MOST_LOADS else {}

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in wanted:
            ahead = inst.address
            for scale, factors in wanted[inst]:
                distance: Value = Int(I64, scale)
                for factor in factors:
                    distance = builder.mul(builder.resize(factor, I64, "sext"), distance)
                ahead = builder.offset(ahead, distance)
            PREFETCH(builder, ahead)

    rewrite(module, function, rule)


class _Steps:
    """How values change from one round to the next. Wrapping is ignored: this is only a guess."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._inside: set[Value] = {inst for block in loop.blocks for inst in block}
        self._known: dict[Value, list[_Term] | None] = {}

    def of(self, value: Value) -> list[_Term] | None:
        if value not in self._inside or not isinstance(value, Instruction):
            return []
        if value not in self._known:
            terms = self._counter(value) if value.op == "phi" else self._derived(value)
            self._known[value] = terms if terms is None or len(terms) <= 4 else None
        return self._known[value]

    def _counter(self, phi: Instruction) -> list[_Term] | None:
        after = phi.incoming(self._loop.latches[0]) if phi in self._loop.header.phis else None
        if not isinstance(after, Instruction) or (parts := _summands(after)) is None:
            return None
        steps = [(value, scale) for value, scale in parts if value is not phi]
        if len(steps) != len(parts) - 1 or any(value in self._inside for value, _ in steps):
            return None
        return [term for value, scale in steps for term in _times([(scale, ())], value)]

    def _derived(self, inst: Instruction) -> list[_Term] | None:
        if inst.op in ("zext", "sext", "trunc"):
            return self.of(inst.operands[0])
        if inst.op in ("mul", "shl"):
            moving, factor = inst.operands
            if inst.op == "mul" and factor in self._inside:
                moving, factor = factor, moving
            terms = self.of(moving)
            if terms is None or factor in self._inside:
                return None
            if inst.op == "mul":
                return _times(terms, factor)
            return _times(terms, 1 << factor.value % 64) if isinstance(factor, Int) else None
        total: list[_Term] = []
        for value, scale in (parts := _summands(inst)) or ():
            if (terms := self.of(value)) is None:
                return None
            total += _times(terms, scale)
        return total if parts else None


def _summands(inst: Instruction) -> list[tuple[Value, int]] | None:
    if inst.op == "getelementptr":
        constant, terms = offset_terms(inst)
        return [(inst.operands[0], 1), (Int(I64, constant), 1), *terms]
    if inst.op in ("add", "sub") or "disjoint" in inst.flags:
        return [(inst.operands[0], 1), (inst.operands[1], -1 if inst.op == "sub" else 1)]
    return None


def _times(terms: list[_Term], factor: Value | int) -> list[_Term]:
    number = factor.signed if isinstance(factor, Int) else factor
    if isinstance(number, int):
        return [(scale * number, factors) for scale, factors in terms if number]
    return [(scale, (*factors, number)) for scale, factors in terms]
