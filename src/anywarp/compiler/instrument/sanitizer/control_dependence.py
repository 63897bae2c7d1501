"""What each branch decides. Needs a normalised function."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from anywarp.compiler.analysis.alias import is_private
from anywarp.compiler.ir.cfg import Dominators, cycles, dominators, leading_to, predecessors
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.operations import PRINT, operation
from anywarp.compiler.ir.ssa import homes
from anywarp.compiler.ir.values import Block, Function, Instruction, Value

#: A branch around more blocks than this is more than a way to choose a value.
_LARGEST_CHOICE = 64


class ControlDependence:
    def __init__(self, function: Function) -> None:
        self._function = function
        self.tree = dominators(function)
        self.home = homes(function)
        sources = predecessors(function.blocks)
        ends = [block for block in function.blocks if not block.successors]
        returns = [block for block in ends if block.terminator.op == "ret"] or ends
        #: Paths that end in a trap do not count, so a failed assertion decides nothing else.
        end = Block()
        joins = Dominators(end, lambda block: sources.get(block, returns)).parent
        self._join = {block: join for block, join in joins.items() if join is not end}

        #: The branches that decide whether a block runs.
        self.deciders: defaultdict[Block, list[Block]] = defaultdict(list)
        for block in function.blocks:
            for runner in block.successors if len(block.successors) > 1 else ():
                for decided in self._joins_from(runner):
                    if decided is self._join.get(block):
                        break
                    self.deciders[decided].append(block)

    def mere_choice(self, branch: Block) -> Block | None:
        """Where the paths from `branch` reconverge, if all that they do is compute values."""
        join = self._join.get(branch)
        if join is None:
            return None
        seen: set[Block] = set()
        pending = list(branch.successors)
        while pending:
            block = pending.pop()
            if block is join or block in seen:
                continue
            seen.add(block)
            if block is branch or len(seen) > _LARGEST_CHOICE or not _only_computes(block):
                return None
            pending += block.successors
        return join

    def bypass(self, barrier: Block) -> Block | None:
        """Where threads that skip `barrier` go on to do more, together with those that took it.

        There is none for a barrier that threads avoid only by leaving the kernel.
        """
        for block in self._joins_from(barrier):
            repeats = block in self._cycle and self._cycle[block] == self._cycle.get(barrier)
            if not (repeats or self.tree.dominates(barrier, block)):
                return block if block in self._before_effects else None
        return None

    @cached_property
    def _cycle(self) -> dict[Block, int]:
        found = cycles(self._function.blocks, lambda block: block.successors)
        return {block: number for number, cycle in enumerate(found) for block in cycle}

    @cached_property
    def _before_effects(self) -> set[Block]:
        blocks = self._function.blocks
        return leading_to(self._function, [b for b in blocks if any(map(_has_effect, b.body))])

    def polled(self) -> set[Value]:
        """The values in each loop that go into deciding whether it ends."""
        found: set[Value] = set()
        for loop in loop_nest(self._function).loops():
            seen: set[Value] = set()
            pending = [value for block, _ in loop.exits for value in block.terminator.operands]
            while pending:
                value = pending.pop()
                if isinstance(value, Instruction) and value not in seen:
                    seen.add(value)
                    if self.home[value] in loop or value.op == "load":
                        pending += value.operands
            found |= seen
        return found

    def _joins_from(self, start: Block) -> Iterator[Block]:
        """`start`, and then each block that every path from it to a return goes through."""
        block: Block | None = start
        while block is not None:
            yield block
            block = self._join.get(block)


def _has_effect(inst: Instruction) -> bool:
    if inst.op == "store" or inst.op in ATOMICS:
        return not is_private(inst.address)
    if inst.callee.startswith("llvm.mem"):
        return not is_private(inst.arguments[0])
    return operation(inst) is PRINT


def _only_computes(block: Block) -> bool:
    def is_opaque(inst: Instruction) -> bool:
        return inst.op == "call" and not inst.is_pure and not inst.callee.startswith("llvm.")

    return bool(block.successors) and not any(_has_effect(i) or is_opaque(i) for i in block.body)
