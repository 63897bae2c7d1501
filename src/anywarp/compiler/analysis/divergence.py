"""Divergence analysis: where a warp's lanes take different paths, and where they reconverge."""

from __future__ import annotations

import heapq
from collections import defaultdict

from anywarp.compiler.ir.loops import Loop, Node, edges, entry_block
from anywarp.compiler.ir.values import Block


class Divergence:
    """Grows as branches are found to be divergent. Needs normalised functions."""

    def __init__(self, nests: list[Loop]) -> None:
        self.splits: set[Node] = set()  # lanes may leave these nodes by different edges
        self.loops: set[Loop] = set()  # lanes may leave these loops in different iterations
        self.joins: set[Block] = set()  # lanes may reach these blocks along different edges
        self._idle: defaultdict[Node, set[Block]] = defaultdict(set)
        self._parent: dict[Node, Loop] = {}
        self._rank: dict[Node, int] = {}
        for loop in (loop for nest in nests for loop in (nest, *nest.loops())):
            for rank, node in enumerate(loop.order):
                self._parent[node], self._rank[node] = loop, rank

    def idle_at(self, block: Block) -> set[Block]:
        """The blocks at which inactive lanes may be waiting while the others run `block`."""
        found: set[Block] = set()
        node: Node | None = block
        while node is not None:
            found |= self._idle[node]
            node = self._parent.get(node)
        return found

    def split(self, start: Node) -> None:
        """Mark `start` as divergent, and follow its lanes in lockstep order until they reconverge.

        A group is named by the block at which it began. Two groups at one node make a join.
        """
        if start in self.splits:
            return
        self.splits.add(start)
        loop = self._parent[start]
        waiting: defaultdict[Block, set[object]] = defaultdict(set)
        queue: list[int] = []

        def send(target: Block, group: object) -> None:
            node = loop.node(target)
            if node is not None and target not in waiting:
                heapq.heappush(queue, self._rank[node])
            waiting[target].add(group)

        for edge in edges(start):
            send(edge[1], edge)
        while queue and len(set().union(*waiting.values())) > 1:
            node = loop.order[heapq.heappop(queue)]
            block = entry_block(node)
            groups = waiting.pop(block)
            if len(groups) > 1:
                self.joins.add(block)
                groups = {block}
            self._idle[node].update(
                target for target, others in waiting.items() if others != groups
            )
            for _, target in edges(node):
                send(target, *groups)
        if len(set().union(*waiting.values())) > 1:
            self._diverge(loop)

    def _diverge(self, loop: Loop) -> None:
        targets = {target for _, target in loop.exits}
        self.loops.add(loop)
        self.joins |= targets
        self._idle[loop] |= targets
        if len(targets) > 1:
            self.split(loop)
