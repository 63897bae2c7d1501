"""Static estimates of how often each block runs, for a thread and for a vector of threads."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import log2
from typing import Final

from anywarp.compiler.analysis.induction import Induction
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.ir.loops import Loop, Node, edges
from anywarp.compiler.ir.operations import BLOCK_SIZE, MATH_PREFIX, operation
from anywarp.compiler.ir.values import Block, Instruction, Int, Value

#: Iterations of a loop whose count is not known, and of one that data of the thread's own ends.
_TRIPS: Final = 32
_UNEVEN_TRIPS: Final = 12
_BLOCK_WIDTH: Final = 256
#: How much longer than the mean the slowest lane of such a loop takes, for each doubling of lanes.
_UNEVENNESS: Final = 0.15
#: How often a guard on the thread's place, such as a bounds check, is passed.
_GUARD: Final = 0.85
#: How often a thread takes a branch that is rare, as one to update the best result so far is.
_RARE: Final = 0.002
#: How likely it is that the branches by which a loop filters its data are rare ones.
_SKEWED: Final = 2 / 3
#: The share of the threads up to which a block counts as sparse.
_SPARSE: Final = 1 / 4
_DEEPEST: Final = 6  # logical operations that are looked through in a condition


@dataclass(frozen=True, slots=True)
class Frequency:
    """The chances of reaching a node in one iteration of the loop that holds it."""

    together: float = 1  # of the choices that neighbouring threads make alike
    alone: float = 1  # of those that each makes by itself

    def of_vector(self, active: float) -> tuple[float, float]:
        """The chance that one of `active` lanes comes, and how many then do."""
        some = 1 - (1 - self.alone) ** active
        return self.together * some, active * self.alone / some if some else 1


class Frequencies:
    """Nothing tells how data makes a branch go, so there are two cases: evenly, and rarely."""

    def __init__(self, shapes: Uniformity, nest: Loop) -> None:
        self._shapes, self._nest = shapes, nest
        self._sources = Counter(target for block in nest.blocks for target in block.successors)
        self._trips = {loop: _known_trips(loop) for loop in nest.loops()}
        #: The blocks whose branch goes a way of its own in each thread.
        self.erratic = {
            block
            for block in nest.blocks
            if block in shapes.divergence.splits
            and not self._is_by_place(block.terminator.operands[0])
        }
        self._even = self._propagate(nest, skewed=False)
        #: The frequencies in each case, and how likely it is.
        self.cases = [(self._even, 1.0)]
        filters = (
            (loop, b) for loop in nest.loops() for b in self.erratic.intersection(loop.order)
        )
        if any(self._skipped(loop, block) for loop, block in filters):
            self.cases = [(self._even, 1 - _SKEWED), (self._propagate(nest, skewed=True), _SKEWED)]

    def is_uneven(self, loop: Loop) -> bool:
        return any(source in self.erratic for source, _ in loop.exits)

    def trips(self, loop: Loop, active: float) -> float:
        """The iterations until the last of `active` lanes has left."""
        known = self._trips[loop]
        if not self.is_uneven(loop):
            return known or _TRIPS
        return min(known or _UNEVEN_TRIPS, _UNEVEN_TRIPS) * (1 + _UNEVENNESS * log2(max(active, 1)))

    def sparse_blocks(self) -> set[Block]:
        """Those for which a vector may well have only a few lanes: deep in branches, in a loop."""

        def within(loop: Loop, share: float) -> Iterator[Block]:
            for node in loop.order:
                alone = share * self._even[node].alone
                if isinstance(node, Loop):
                    yield from within(node, alone)
                elif alone <= _SPARSE and loop is not self._nest:
                    yield node

        return set(within(self._nest, 1))

    def _is_by_place(self, condition: Value, depth: int = _DEEPEST) -> bool:
        """Whether a condition compares indices that count along the vector, as `i < n` does."""
        if not isinstance(condition, Instruction) or not self._shapes[condition].varying:
            return True
        if condition.op == "icmp":
            return not any(self._shapes[operand].varying for operand in condition.operands)
        is_logic = condition.op in ("and", "or", "xor", "select", "freeze")
        return (
            is_logic
            and depth > 0
            and all(self._is_by_place(o, depth - 1) for o in condition.operands)
        )

    def _skipped(self, loop: Loop, block: Block) -> Block | None:
        """The side of a branch that the other side goes around, as in an `if` without `else`."""
        sides = [target for target in block.successors if self._sources[target] == 1]
        stays = all(map(loop.node, block.successors))
        return sides[0] if len(sides) == 1 and len(block.successors) == 2 and stays else None

    def _propagate(self, nest: Loop, *, skewed: bool) -> dict[Node, Frequency]:
        found: dict[Node, Frequency] = {}
        for loop in (nest, *nest.loops()):
            incoming: defaultdict[Node | None, list[Frequency]] = defaultdict(list)
            for node in loop.order:
                frequency = found[node] = _merge(incoming[node], found, loop, node)
                onward = [target for _, target in edges(node) if target in loop or loop is nest]
                skipped = self._skipped(loop, node) if isinstance(node, Block) else None
                is_erratic = node in self.erratic and len(onward) > 1
                chance = _RARE if is_erratic and skewed and loop is not nest else 0.5
                chance = chance if is_erratic or loop is not nest else _GUARD
                chance = _RARE if skipped and _is_slow_path(skipped) else chance
                for target in onward:
                    share = chance if target is skipped else 1 - chance
                    share = share if skipped else 1 / len(onward)
                    together, alone = (1.0, share) if is_erratic else (share, 1.0)
                    incoming[loop.node(target)].append(
                        Frequency(frequency.together * together, frequency.alone * alone)
                    )
        return found


def _is_slow_path(block: Block) -> bool:
    """The inline sine and cosine call the C library's only for a huge angle."""
    return any(inst.callee in (f"{MATH_PREFIX}sin", f"{MATH_PREFIX}cos") for inst in block.body)


def _merge(
    incoming: list[Frequency], found: dict[Node, Frequency], loop: Loop, node: Node
) -> Frequency:
    if not incoming:
        return Frequency()
    most = found[loop.dominators.parent[node]].together
    together = min(sum(edge.together for edge in incoming), most)
    threads = sum(edge.together * edge.alone for edge in incoming)
    return Frequency(together, min(threads / together, 1) if together else 1)


def _known_trips(loop: Loop) -> float:
    """The count of a loop that steps up to a constant, as if from zero. Otherwise 0."""
    test = next(iter(loop.latches[0].terminator.operands), None)
    if not isinstance(test, Instruction) or test.op != "icmp":
        return 0
    counter, end = test.operands
    step = Induction(loop).step(counter)
    if not isinstance(end, Int) or not step or len(step.terms) != 1:
        return 0
    ((scale, factors),) = step.terms
    if scale <= 0 or end.signed <= 0 or any(operation(f) is not BLOCK_SIZE[0] for f in factors):
        return 0
    return max(end.signed / (scale * _BLOCK_WIDTH ** len(factors)), 1)
