"""Find the loops in which a thread may wait for another.

A loop is taken to wait unless it is shown not to. So whatever runs these loops must yield to other
threads in them, and needs to do so nowhere else.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Final

from anywarp.compiler.analysis.alias import READ_ONLY, Storage, is_access, may_alias, storages
from anywarp.compiler.analysis.induction import Induction
from anywarp.compiler.analysis.loop_exits import ExitSlicer, ExitTest, exit_tests
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.operations import ALLOCATE, BARRIER, BLOCK_SIZE, CLOCKS, PAUSE, operation
from anywarp.compiler.ir.references import address_taken
from anywarp.compiler.ir.types import I1, FloatType
from anywarp.compiler.ir.values import TRUE, Function, Instruction, Int, Module, Value
from anywarp.compiler.middle.matrix_forms import moves_fragment

_DIRECTIONS: Final = {"max": 1, "umax": 1, "or": 1, "min": -1, "umin": -1, "and": -1}


class CallGraph:
    def __init__(self, module: Module) -> None:
        self._indirect = [function for function in address_taken(module) if not function.is_kernel]

    def callees(self, inst: Instruction) -> list[Function]:
        if inst.op != "call":
            return []
        target = inst.operands[0]
        candidates = [target] if isinstance(target, Function) else self._indirect
        return [function for function in candidates if function.blocks]

    def reached_by(self, inst: Instruction) -> Iterator[Function]:
        """Every function that may run during `inst`."""
        pending = self.callees(inst)
        seen = set(pending)
        while pending:
            yield (function := pending.pop())
            for inner in function.instructions():
                fresh = [callee for callee in self.callees(inner) if callee not in seen]
                seen.update(fresh)
                pending += fresh

    def may_do(self, inst: Instruction, test: Callable[[Instruction], bool]) -> bool:
        inner = (found for function in self.reached_by(inst) for found in function.instructions())
        return test(inst) or any(map(test, inner))


@dataclass(frozen=True, slots=True)
class SpinLoop:
    """A loop whose end may depend on what another thread does."""

    loop: Loop
    read: Instruction  # by which it learns of that
    #: A guess, for speed: it tests one cell again and again, and does not work through a table.
    spins: bool
    #: Writes of which one may undo another, as when a thread backs off from a full semaphore.
    attempts: tuple[Instruction, ...]

    @property
    def sleeps(self) -> bool:
        return any(operation(inst) is PAUSE for block in self.loop.blocks for inst in block.body)

    @property
    def is_eager(self) -> bool:
        """Whether a thread should let others run in every iteration, and not only when overdue."""
        return self.spins or bool(self.attempts)


def find_spin_loops(function: Function, calls: CallGraph) -> Iterator[SpinLoop]:
    """Needs a normalised function."""
    if loops := list(loop_nest(function).loops()):
        slicer = ExitSlicer(function)
        used = {operand for inst in function.instructions() for operand in inst.operands}
        for loop in loops:
            if wait := _LoopBody(function, loop, calls, used).wait(slicer):
                yield wait


def recursive_polls(module: Module) -> Iterator[Instruction]:
    """The recursive calls by which a thread may wait, as it would by a loop."""
    calls = CallGraph(module)
    for function in (function for function in module.definitions if not function.is_kernel):
        instructions = list(function.instructions())
        if again := [inst for inst in instructions if function in calls.reached_by(inst)]:
            body = [inst for called in calls.reached_by(again[0]) for inst in called.instructions()]
            used = {operand for inst in body for operand in inst.operands}
            is_fenced = any(map(_is_fence, body))
            reads = (inst for inst in body if inst in used and operation(inst) is not ALLOCATE)
            if any(_reads_afresh(inst, is_fenced) for inst in reads):
                yield from again


def polling_loops(function: Function, calls: CallGraph) -> Iterator[tuple[Loop, Instruction]]:
    return ((wait.loop, wait.read) for wait in find_spin_loops(function, calls))


class _LoopBody:
    def __init__(self, function: Function, loop: Loop, calls: CallGraph, used: set[Value]) -> None:
        self._function, self._loop, self._calls, self._used = function, loop, calls, used
        self._body = [inst for block in loop.blocks for inst in block]
        self._invariant: dict[Value, bool | None] = dict.fromkeys(self._body)
        self._writes = [inst for inst in self._body if _may_write(inst)]
        self._has_barrier = any(operation(inst) is BARRIER for inst in self._body)

    def wait(self, slicer: ExitSlicer) -> SpinLoop | None:
        tests = list(exit_tests(self._loop))
        tickets = {_unextended(test.left) for test in tests if self._draws_tickets(test)}
        observations = [inst for inst in self._body if self._observes(inst) and inst not in tickets]
        if not observations or any(map(self._retries_swap, tests)):
            return None
        counted = {test.condition for test in tests if self._counts_to_a_bound(test)}
        deciding = slicer.slice(self._loop, self._writers, counted)
        reads = [inst for inst in observations if inst in deciding or not self._loop.exits]
        if not reads:
            return None
        direct = slicer.slice(self._loop, lambda _: [], counted)
        spinning = [read for read in reads if read in direct and self._spins_on(read)]
        return SpinLoop(self._loop, (spinning or reads)[0], bool(spinning), self._attempts)

    # What the loop can see of other threads

    def _observes(self, inst: Instruction) -> bool:
        """Whether this may give a later iteration something that another thread has changed."""
        if inst.op == "load":
            kinds = storages(inst.address, self._function) - {*READ_ONLY, Storage.PRIVATE}
            is_fresh = _reads_afresh(inst, self._is_fenced) or self._rereads(inst, kinds)
            return bool(kinds) and is_fresh
        if inst.op in ATOMICS:
            return inst in self._used
        return self._calls.may_do(inst, lambda inner: _reads_afresh(inner, self._is_fenced))

    @cached_property
    def _is_fenced(self) -> bool:
        return any(self._calls.may_do(inst, _is_fence) for inst in self._body)

    def _rereads(self, load: Instruction, kinds: set[Storage]) -> bool:
        """Is this a poll that lacks its `volatile`? It works wherever the load is not hoisted."""
        if self._has_barrier and kinds == {Storage.SHARED}:  # its writers get to run there
            return False
        if load not in self._tested_alone or not self._is_invariant(load.address):
            return False
        return self._written.isdisjoint(origins(load.address))

    @cached_property
    def _tested_alone(self) -> set[Value]:
        """The values that are compared with nothing that the loop changes."""
        tests = (inst for inst in self._body if inst.type == I1)
        changing = ([o for o in test.operands if not self._is_invariant(o)] for test in tests)
        return {_unextended(values[0]) for values in changing if len(values) == 1}

    @cached_property
    def _written(self) -> set[Value]:
        """The arrays that the loop writes by name. Other names for them are not known."""
        return {origin for w in self._writes if is_access(w) for origin in origins(w.address)}

    def _writers(self, reader: Instruction) -> list[Instruction]:
        """The writes whose values `reader` may get. Past a barrier another thread may copy them."""
        if reader.op not in ("load", "call") and reader.op not in ATOMICS:
            return []
        reads_nothing = operation(reader) and not moves_fragment(reader, stores=False)
        if reader.is_pure or reads_nothing or self._is_invariant(reader):
            return []
        if self._has_barrier:
            return self._writes
        return [write for write in self._writes if may_alias(reader, write, self._function)]

    def _is_invariant(self, value: Value) -> bool:
        if self._invariant.get(value, True) is None:
            assert isinstance(value, Instruction)
            is_constant = (
                value.op == "load" and storages(value.address, self._function) <= READ_ONLY
            )
            is_fixed = value.is_pure or is_constant
            self._invariant[value] = is_fixed and all(map(self._is_invariant, value.operands))
        return bool(self._invariant.get(value, True))

    def _spins_on(self, read: Instruction) -> bool:
        if not is_access(read):
            return operation(read) is not ALLOCATE
        is_plain = read.op == "load" and not _reads_afresh(read, self._is_fenced)
        return not is_plain and not _counts_up(read) and self._is_invariant(read.address)

    @cached_property
    def _attempts(self) -> tuple[Instruction, ...]:
        leaving = _on_the_way_out(self._loop)
        writes = [
            write
            for write in self._writes
            if write not in leaving and self._calls.may_do(write, _publishes)
        ]
        pairs = (pair for pair in combinations(writes, 2) if self._may_undo(*pair))
        return tuple(dict.fromkeys(write for pair in pairs for write in pair))

    def _may_undo(self, one: Instruction, other: Instruction) -> bool:
        if is_access(one) and is_access(other) and _is_float(one) != _is_float(other):
            return False
        same_way = _direction(one) != 0 and _direction(one) == _direction(other)
        return not same_way and may_alias(one, other, self._function)

    # Proofs that it ends

    def _retries_swap(self, test: ExitTest) -> bool:
        """Does the loop end once a compare-and-swap succeeds that expects what it last found?

        That fails only if another thread has made progress, so the loop is lock-free.
        """
        if test.relation != "eq":
            return False
        for one, other in ((test.left, test.right), (test.right, test.left)):
            swap, field = _swap_result(one)
            if swap is None or not self._is_invariant(swap.address):
                continue
            expected = _bits(swap.operands[1])
            if _bits(other) != (TRUE if field else expected) or not self._is_header_phi(expected):
                continue
            assert isinstance(expected, Instruction)
            if _swap_result(expected.incoming(self._loop.latches[0])) == (swap, 0):
                return swap not in self._attempts
        return False

    def _draws_tickets(self, test: ExitTest) -> bool:
        """Does the loop end once an atomic counter that it only raises passes a bound?"""
        ticket = _unextended(test.left)
        return (
            test.relation in ("gt", "ge")
            and self._is_invariant(test.right)
            and isinstance(ticket, Instruction)
            and ticket in self._invariant
            and _counts_up(ticket)
            and self._is_invariant(ticket.address)
            and ticket not in self._attempts
        )

    def _counts_to_a_bound(self, test: ExitTest) -> bool:
        """Is this `i < row[1]`, with a bound that is loaded anew only since it may be aliased?

        The count has 32 bits, so it runs out whatever the memory holds.
        """
        counter, bound = _unextended(test.left), _unextended(test.right)
        if test.relation not in ("gt", "ge") or bound.type.bits > 32:
            return False

        def is_bound(value: Value) -> bool:
            if not isinstance(value, Instruction) or self._is_invariant(value):
                return True
            if value.op != "load" or value.flags or not self._is_invariant(value.address):
                return False
            return self._written.isdisjoint(origins(value.address))

        choices = origins(bound)  # LLVM loads it again only on the paths that write
        if not all(map(is_bound, choices)) or (
            len(choices) > 1 and not all(map(_is_load, choices))
        ):
            return False
        variables = Induction(self._loop, self._is_invariant).variables.values()
        return any(counter in (v.phi, v.update) and v.update.op == "add" for v in variables)

    def _is_header_phi(self, value: Value) -> bool:
        return value in self._loop.header.phis


def _on_the_way_out(loop: Loop) -> set[Instruction]:
    """The code that runs only in the last iteration. clang sends a `return` via the latch."""
    last = loop.latches[0].terminator
    if len(last.blocks) != 2:
        return set()
    out = last.blocks[0] is loop.header
    tests = [block.terminator for block in loop.blocks]
    entered = Counter(target for test in tests for target in test.blocks)
    sides = [
        test.blocks[out] for test in tests if test.op == "br" and test.operands == last.operands
    ]
    return {inst for side in sides if entered[side] == 1 for inst in side}


def _may_write(inst: Instruction) -> bool:
    if inst.op == "call":
        return (not inst.is_pure and operation(inst) is None) or moves_fragment(inst, stores=True)
    return inst.op == "store" or inst.op in ATOMICS


def _publishes(inst: Instruction) -> bool:
    """Is this a write that other threads may be reading at the same time?"""
    return inst.op in ATOMICS or (inst.op == "store" and bool(inst.flags))


def _reads_afresh(inst: Instruction, is_fenced: bool) -> bool:
    if inst.op == "load" or moves_fragment(inst, stores=False):
        return is_fenced or bool(inst.flags)
    return inst.op in ATOMICS or operation(inst) in (*CLOCKS, ALLOCATE)


def _is_load(value: Value) -> bool:
    return isinstance(value, Instruction) and value.op == "load"


def _is_fence(inst: Instruction) -> bool:
    return inst.op == "fence" or operation(inst) is PAUSE


def _is_float(write: Instruction) -> bool:
    return write.op == "atomicrmw" and isinstance(write.type, FloatType)


def _counts_up(inst: Instruction) -> bool:
    if inst.op != "atomicrmw" or inst.predicate != "add":
        return False
    step = inst.operands[1]
    return (isinstance(step, Int) and step.signed > 0) or operation(step) in BLOCK_SIZE


def _direction(write: Instruction) -> int:
    """1 if it can only raise its cell, -1 if it can only lower it, and otherwise 0."""
    return 1 if _counts_up(write) else _DIRECTIONS.get(write.predicate, 0)


def _swap_result(value: Value) -> tuple[Instruction | None, int]:
    """The compare-and-swap that gave `value`: as the value found (0), or as its success (1)."""
    value = _bits(value)
    if isinstance(value, Instruction) and value.op == "extractvalue":
        swap = value.operands[0]
        if isinstance(swap, Instruction) and swap.op == "cmpxchg":
            return swap, value.indices[0]
    return None, 0


def _bits(value: Value) -> Value:
    while isinstance(value, Instruction) and value.op in ("bitcast", "freeze"):
        value = value.operands[0]
    return value


def _unextended(value: Value) -> Value:
    while isinstance(value, Instruction) and value.op in ("zext", "sext"):
        value = value.operands[0]
    return value
