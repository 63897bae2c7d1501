"""The loop nest of a reducible function, as one acyclic graph for each loop.

In a loop's graph each inner loop is a single node. The function is the outermost "loop".
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from anywarp.compiler.ir.cfg import Dominators, blocks_in_order, cycles
from anywarp.compiler.ir.values import Block, Function

Edge = tuple[Block, Block]


class Loop:
    def __init__(self, blocks: list[Block], parent: Loop | None = None) -> None:
        """`blocks` are in reverse postorder, so the header comes first."""
        self.blocks = blocks
        self.header = blocks[0]
        self.parent = parent
        self.inner = [Loop(part, self) for part in cycles(blocks[1:], lambda b: b.successors)]
        self._node: dict[Block, Node] = {block: block for block in blocks}
        self._node.update((block, loop) for loop in self.inner for block in loop.blocks)

    def __contains__(self, block: Block) -> bool:
        return block in self._node

    def node(self, block: Block) -> Node | None:
        """The node that an edge to `block` leads to. None if it leaves or restarts the loop."""
        return None if block is self.header else self._node.get(block)

    @cached_property
    def exits(self) -> list[Edge]:
        return [(b, target) for b in self.blocks for target in b.successors if target not in self]

    @cached_property
    def latches(self) -> list[Block]:
        return [block for block in self.blocks if self.header in block.successors]

    def successors(self, node: Node) -> list[Node]:
        return [found for _, target in edges(node) if (found := self.node(target)) is not None]

    @cached_property
    def dominators(self) -> Dominators[Node]:
        return Dominators(self.header, self.successors)

    @property
    def order(self) -> list[Node]:
        """The order in which a warp in lockstep visits the nodes: every edge leads forward."""
        return self.dominators.preorder

    def loops(self) -> Iterator[Loop]:
        """All the loops inside this one, each before those that hold it."""
        for loop in self.inner:
            yield from loop.loops()
            yield loop

    def blocks_in_lockstep_order(self) -> Iterator[Block]:
        for node in self.order:
            if isinstance(node, Loop):
                yield from node.blocks_in_lockstep_order()
            else:
                yield node


Node = Block | Loop


def edges(node: Node) -> list[Edge]:
    return node.exits if isinstance(node, Loop) else [(node, s) for s in node.successors]


def entry_block(node: Node) -> Block:
    return node.header if isinstance(node, Loop) else node


def loop_nest(function: Function) -> Loop:
    return Loop(blocks_in_order(function))
