"""What decides whether a loop ends: its exit tests, and their backward slice."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.ir.cfg import control_dependences
from anywarp.compiler.ir.loops import Loop
from anywarp.compiler.ir.ssa import homes
from anywarp.compiler.ir.types import I1
from anywarp.compiler.ir.values import FALSE, TRUE, Function, Instruction, Int, Value

_NEGATED: Final = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}


@dataclass(frozen=True, slots=True)
class ExitTest:
    """The loop ends in any iteration in which `left <relation> right`."""

    condition: Value
    relation: str  # eq, ne, gt or ge, whether signed or not
    left: Value
    right: Value


def exit_tests(loop: Loop) -> Iterator[ExitTest]:
    """The comparisons that every iteration makes, and that alone suffice to end the loop."""
    for source, target in loop.exits:
        branch = source.terminator
        if loop.node(source) in (source, None) and loop.dominators.dominates(
            source, loop.latches[0]
        ):
            yield from _sufficient(branch.operands[0], branch.blocks[0] is target)


def _sufficient(condition: Value, holds: bool) -> Iterator[ExitTest]:
    """The tests that each make `condition` equal to `holds`."""
    settled = TRUE if holds else FALSE
    if not isinstance(condition, Instruction):
        return
    if condition.op == ("or" if holds else "and") or (
        condition.op == "select" and condition.operands[1 if holds else 2] == settled
    ):
        for part in condition.operands:
            yield from _sufficient(part, holds)
    elif condition.op not in ("icmp", "fcmp"):
        yield ExitTest(condition, "eq", condition, Int(I1, holds))
    elif (relation := condition.predicate[-2:]) in _NEGATED:
        relation, (left, right) = relation if holds else _NEGATED[relation], condition.operands
        if relation.startswith("l"):
            relation, left, right = relation.replace("l", "g"), right, left
        yield ExitTest(condition, relation, left, right)


class ExitSlicer:
    """Slices the loops of one normalised function."""

    def __init__(self, function: Function) -> None:
        self._deciders, self._home = control_dependences(function), homes(function)

    def slice(
        self,
        loop: Loop,
        writers: Callable[[Instruction], list[Instruction]],
        ignored: Container[Value],
    ) -> set[Instruction]:
        """The instructions in `loop` that have a say in whether it ends, but for `ignored` tests.

        It follows operands, the branches that choose among them, and for an instruction that reads
        memory its `writers`.
        """
        pending: list[Value] = [source.terminator for source, _ in loop.exits]
        found: set[Instruction] = set()
        while pending:
            inst = pending.pop()
            if not isinstance(inst, Instruction) or inst in found or inst in ignored:
                continue
            if (block := self._home[inst]) in loop:
                found.add(inst)
                pending += [*inst.operands, *writers(inst)]
                if inst.op == "phi":
                    pending += [source.terminator for source in inst.blocks]
                elif not inst.is_pure:
                    pending += [source.terminator for source in self._deciders[block]]
        return found
