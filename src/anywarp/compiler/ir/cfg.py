"""Orders and dominators of a control-flow graph. Recompute them after changing the graph."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from anywarp.compiler.ir.values import Block, Function

Node = TypeVar("Node", bound=Hashable)


def reverse_postorder(entry: Node, successors: Callable[[Node], Sequence[Node]]) -> list[Node]:
    """Every node reachable from `entry`. Where there is a choice, first successors come first."""
    order, seen = [], {entry}
    stack = [(entry, reversed(successors(entry)))]
    while stack:
        node, pending = stack[-1]
        for successor in pending:
            if successor not in seen:
                seen.add(successor)
                stack.append((successor, reversed(successors(successor))))
                break
        else:
            order.append(node)
            stack.pop()
    return order[::-1]


def blocks_in_order(function: Function) -> list[Block]:
    return reverse_postorder(function.blocks[0], lambda block: block.successors)


def predecessors(blocks: Iterable[Block]) -> dict[Block, list[Block]]:
    """One entry for each edge, so a block appears twice if it has two edges to one target."""
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in list(found):
        for successor in block.successors:
            found[successor].append(block)
    return found


def leading_to(
    function: Function, goals: list[Block], avoided: Container[Block] = ()
) -> set[Block]:
    """`goals`, and each block with a path to one of them that has none of `avoided` before it."""
    sources, found, pending = predecessors(function.blocks), set(goals), list(goals)
    while pending:
        fresh = {b for b in sources[pending.pop()] if b not in found and b not in avoided}
        found |= fresh
        pending += fresh
    return found


def split_block(function: Function, block: Block, position: int) -> Block:
    """Move the instructions from `position` on to a new block. `block` is left without an end."""
    after = Block(body=block.body[position:])
    del block.body[position:]
    for phi in (phi for successor in after.successors for phi in successor.phis):
        phi.blocks = [after if source is block else source for source in phi.blocks]
    function.blocks.append(after)
    return after


def cycles(nodes: Sequence[Node], successors: Callable[[Node], Sequence[Node]]) -> list[list[Node]]:
    """The strongly connected parts of the graph on `nodes` that hold a cycle (Kosaraju)."""
    rank = {node: position for position, node in enumerate(nodes)}
    forward = {node: [s for s in successors(node) if s in rank] for node in nodes}
    backward: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node, targets in forward.items():
        for target in targets:
            backward[target].append(node)

    def from_root(node: Node | None) -> Sequence[Node | None]:
        return nodes if node is None else forward[node]

    found: list[list[Node]] = []
    done: set[Node] = set()
    for start in reverse_postorder(None, from_root):
        if start is not None and start not in done:
            part = reverse_postorder(start, lambda n: [p for p in backward[n] if p not in done])
            done.update(part)
            if len(part) > 1 or start in forward[start]:
                found.append(sorted(part, key=rank.__getitem__))
    return found


class Dominators(Generic[Node]):
    """The dominator tree, after Cooper, Harvey and Kennedy."""

    def __init__(self, entry: Node, successors: Callable[[Node], Sequence[Node]]) -> None:
        order = reverse_postorder(entry, successors)
        self._rank = {node: position for position, node in enumerate(order)}
        self.parent: dict[Node, Node] = {entry: entry}
        changed = True
        while changed:
            changed = False
            for node in order:
                for target in successors(node):
                    old = self.parent.get(target)
                    new = node if old is None else self._common(old, node)
                    if new != old:
                        self.parent[target], changed = new, True

        self.children: dict[Node, list[Node]] = {node: [] for node in order}
        for node in order[1:]:
            self.children[self.parent[node]].append(node)
        #: Each node before those it dominates, and these in one unbroken run.
        self.preorder = reverse_postorder(entry, self.children.__getitem__)
        self._first = {node: position for position, node in enumerate(self.preorder)}
        self._last = dict(self._first)
        for node in reversed(self.preorder):
            self._last[self.parent[node]] = max(self._last[self.parent[node]], self._last[node])

    def _common(self, a: Node, b: Node) -> Node:
        while a != b:
            if self._rank[a] > self._rank[b]:
                a = self.parent[a]
            else:
                b = self.parent[b]
        return a

    def dominates(self, a: Node, b: Node) -> bool:
        return self._first[a] <= self._first[b] <= self._last[a]


def dominators(function: Function) -> Dominators[Block]:
    return Dominators(function.blocks[0], lambda block: block.successors)


def postdominators(function: Function, ends: Container[str] = ("ret",)) -> Dominators[Block]:
    """Dominators on the way back from such terminators. Blocks that reach none are left out."""
    end, sources = Block(), predecessors(function.blocks)
    sources[end] = [block for block in function.blocks if block.terminator.op in ends]
    return Dominators(end, sources.__getitem__)


def control_dependences(function: Function) -> dict[Block, list[Block]]:
    """For each block, those whose branches decide directly whether it runs (Ferrante et al.).

    In a loop that never ends every branch is taken to decide about every block.
    """
    after = postdominators(function, ("ret", "unreachable")).parent
    endless = [block for block in function.blocks if block not in after]
    found = {block: [] if block in after else list(endless) for block in function.blocks}
    for source in function.blocks:
        for successor in source.successors:
            block = successor
            while block in after and block is not after[source]:
                found[block].append(source)
                block = after[block]
    return found
