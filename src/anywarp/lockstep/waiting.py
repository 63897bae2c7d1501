"""Find where a thread may wait for another, which lockstep cannot let it do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from anywarp.ir.addresses import in_different_fields, origins
from anywarp.ir.cfg import Dominators, dominators
from anywarp.ir.loops import Loop, loop_nest
from anywarp.ir.opcodes import ATOMICS
from anywarp.ir.references import address_taken
from anywarp.ir.ssa import homes
from anywarp.ir.values import Block, Function, Instruction, Int, Module, Value
from anywarp.lower.operations import BLOCK_SIZE, CLOCKS, PAUSE, operation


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


def polling_loops(function: Function, calls: CallGraph) -> Iterator[tuple[Loop, Instruction]]:
    """The loops whose end depends on what another thread writes, each with such a read."""
    loops = list(loop_nest(function).loops())
    if not loops:
        return
    tree, home = dominators(function), homes(function)
    for loop in loops:
        body = [inst for block in loop.blocks for inst in block.body]
        fenced = any(inst.op == "fence" or operation(inst) is PAUSE for inst in body)

        def observes(inst: Instruction, fenced: bool = fenced) -> bool:
            if inst.op == "load":
                return fenced or bool(inst.flags)
            return inst.op in ATOMICS or operation(inst) in CLOCKS

        if not any(calls.may_do(inst, observes) for inst in body):
            continue
        deciding = _exit_slice(loop, tree, home)
        if any(
            _retries(inst, loop) and _ends_on_success(inst, loop, deciding) for inst in deciding
        ):
            continue
        reads = (inst for inst in deciding if calls.may_do(inst, observes))
        waits = (r for r in reads if not _draws_ticket(r, body) and not _probes(r, loop, function))
        if read := next(waits, None):
            yield loop, read


def _draws_ticket(read: Instruction, body: list[Instruction]) -> bool:
    """Whether this counts up in every round and is never taken back, as a work queue's head is."""
    if read.op != "atomicrmw" or read.predicate != "add":
        return False
    step = read.operands[1]
    advances = (isinstance(step, Int) and step.signed > 0) or operation(step) in BLOCK_SIZE
    return advances and not any(_writes_beside(read, inst) for inst in body)


def _probes(read: Instruction, loop: Loop, function: Function) -> bool:
    """Whether this claims a new cell in every round of a table whose cells are never given back."""
    if read.op != "cmpxchg":
        return False
    writes = (inst for inst in function.instructions() if _writes_beside(read, inst))
    if any(inst.op != "cmpxchg" or inst.operands[1] != read.operands[1] for inst in writes):
        return False
    cursors = [phi for phi in loop.header.phis if phi in _arithmetic_inputs(read.address)]
    return any(all(_moves(phi, after) for after in _next_values(phi, loop)) for phi in cursors)


def _moves(cursor: Instruction, after: Value) -> bool:
    inputs = _arithmetic_inputs(after) - {after}
    return cursor in inputs and not any(map(_is_read, inputs))


def _next_values(phi: Instruction, loop: Loop) -> list[Value]:
    """What `phi` may be in the next round. clang sends a `return` through the latch too."""
    latch = loop.latches[0]
    after, last = phi.incoming(latch), latch.terminator
    if not isinstance(after, Instruction) or after not in latch.phis or len(last.blocks) != 2:
        return [after]
    out = last.blocks[0] is loop.header
    tests = [block.terminator for block in loop.blocks]
    same = [test for test in tests if test.op == last.op == "br" and test.operands == last.operands]
    entered = Counter(target for test in tests for target in test.blocks)
    leaving = {test.blocks[out] for test in same if entered[test.blocks[out]] == 1}
    return [after.incoming(source) for source in after.blocks if source not in leaving]


def _writes_beside(read: Instruction, inst: Instruction) -> bool:
    """Whether `inst` may write to the array, and the field of it, that `read` goes to."""
    if inst is read or (inst.op != "store" and inst.op not in ATOMICS):
        return False
    if in_different_fields(read, inst):
        return False
    return not origins(read.address).isdisjoint(origins(inst.address))


def _arithmetic_inputs(value: Value) -> set[Value]:
    """What `value` is computed from, without a choice on the way that could leave it unchanged."""
    found, pending = {value}, [value]
    while pending:
        inst = pending.pop()
        if isinstance(inst, Instruction) and inst.is_pure:
            # A guarded division selects, but between results that both depend on its operands.
            passes = inst.op == "select" and any(_is_phi(choice) for choice in inst.operands[1:])
            fresh = set() if passes or inst.op == "icmp" else set(inst.operands) - found
            found |= fresh
            pending += fresh
    return found


def _is_read(value: Value) -> bool:
    return isinstance(value, Instruction) and value.op in ATOMICS


def _is_phi(value: Value) -> bool:
    return isinstance(value, Instruction) and value.op == "phi"


def _exit_slice(loop: Loop, tree: Dominators[Block], home: dict[Value, Block]) -> list[Instruction]:
    """The instructions in the loop that have a say in whether it ends."""

    def branches(block: Block, top: Block) -> Iterator[Value]:
        while True:
            if not tree.dominates(block, loop.latches[0]) or block is top:
                yield from block.terminator.operands
            if block is top or block is loop.header:
                return
            block = tree.parent[block]

    pending: list[Value] = []
    for source, _ in loop.exits:
        top = source
        while not tree.dominates(top, loop.latches[0]):
            top = tree.parent[top]
        pending += branches(source, top)
    found: dict[Instruction, None] = {}
    while pending:
        value = pending.pop()
        if isinstance(value, Instruction) and home[value] in loop and value not in found:
            found[value] = None
            pending += value.operands
            if value.op == "phi" and home[value] is not loop.header:
                for source in value.blocks:
                    pending += branches(source, tree.parent[home[value]])
    return list(found)


def _retries(inst: Instruction, loop: Loop) -> bool:
    """Whether this is a compare-and-swap that next expects whatever it has just found."""
    expected = _bits(inst.operands[1]) if inst.op == "cmpxchg" else None
    if not isinstance(expected, Instruction) or expected not in loop.header.phis:
        return False
    found = _bits(expected.incoming(loop.latches[0]))
    return isinstance(found, Instruction) and found.indices == (0,) and found.operands == [inst]


def _ends_on_success(swap: Instruction, loop: Loop, deciding: list[Instruction]) -> bool:
    """Whether the loop ends as soon as `swap` succeeds, so that some lane always gets out."""
    others = [inst for inst in deciding if inst is not swap and inst.op in ATOMICS]
    for source, _ in loop.exits:
        for condition in source.terminator.operands:
            if _tests_success(condition, swap):
                return not others
    return False


def _tests_success(condition: Value, swap: Instruction) -> bool:
    if not isinstance(condition, Instruction):
        return False
    if condition.op == "extractvalue":
        return condition.operands == [swap]
    if condition.op in ("icmp", "fcmp") and condition.predicate[-2:] in ("eq", "ne"):
        sides = [_bits(operand) for operand in condition.operands]
        return _bits(swap.operands[1]) in sides and any(_tests_success(s, swap) for s in sides)
    return False


def _bits(value: Value) -> Value:
    while isinstance(value, Instruction) and value.op in ("bitcast", "freeze"):
        value = value.operands[0]
    return value
