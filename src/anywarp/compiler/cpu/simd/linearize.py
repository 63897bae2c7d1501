"""Linearize control flow: replace divergent branches by masks, and keep the uniform ones.

Blocks run in the lockstep order of `ir.loops`, each nested inside its dominator and skipped when
no lane wants it. So a block always runs with at least one lane, which lets it do uniform work,
loads and stores included, as scalars. Only a few cheap instructions are not worth the test.
A loop runs until its last lane has left.

An edge leaves its lanes and its phi values in stack variables. LLVM turns these back into SSA
form, and the tests that follow a uniform branch back into that branch.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

from anywarp.compiler.cpu.simd.bound_tests import surely_unanimous
from anywarp.compiler.cpu.simd.widening import Lanes, is_widenable
from anywarp.compiler.ir.loops import Loop, Node, edges, entry_block
from anywarp.compiler.ir.opcodes import DIVISIONS
from anywarp.compiler.ir.types import I1
from anywarp.compiler.ir.values import FALSE, TRUE, Block, Instruction, Int, Value, poison

#: Emits the body of a block, all but its phis and terminator, under a mask.
BodyEmitter = Callable[[Block, Value], None]

_MOST_RUN_BLINDLY = 8  # instructions


@dataclass(frozen=True, slots=True)
class _Arrival:
    """How we know which lanes have come to a node: `lanes` came, or those of `model` if `flag`."""

    model: Node | None = None
    flag: Value | None = None  # a variable; without it the model's lanes always come
    lanes: Value | None = None  # a variable


class Linearizer:
    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self._builder = lanes.builder
        self._divergence = lanes.shapes.divergence
        self._emit_body: BodyEmitter
        #: The nodes around the block that is being emitted, each with its children still to come.
        self._open: list[tuple[Node, list[Node]]] = []
        self._masks: dict[Node, Value] = {}
        self._arrivals: dict[Block, _Arrival] = {}
        self._repeats: dict[tuple[Block, Block], _Arrival] = {}  # by back edge
        self._variables: dict[Instruction, list[Value]] = {}

    def emit(self, nest: Loop, mask: Value, emit_body: BodyEmitter) -> None:
        self._emit_body = emit_body
        self._plan(nest)
        self._emit_node(nest, nest.header, mask)

    def idle_lanes(self, active: Value, blocks: list[Block]) -> dict[Block, Value]:
        """For a body that is being emitted: the lanes that wait at each of `blocks`.

        It also gives the phis of those blocks the values that these lanes have brought.
        """
        builder, nobody = self._builder, Int(self._builder.mask_type, 0)
        found: dict[Block, Value] = dict.fromkeys(blocks, nobody)
        accounted = active
        for node, children in reversed(self._open):
            for target in map(entry_block, children):
                arrival = self._arrivals[target]
                if arrival.flag:  # all of its model's lanes would be there, and none here
                    continue
                if arrival.lanes:
                    lanes: Value = builder.load(builder.mask_type, arrival.lanes)
                else:  # all lanes of `node` go there, and it is the last child
                    lanes = builder.binary("and", self._masks[node], builder.invert(accounted))
                accounted = builder.binary("or", accounted, lanes)
                if target in found:
                    found[target] = lanes
        for block in blocks:
            self._load_phis(block)
        return found

    def _plan(self, loop: Loop) -> None:
        """Choose how each node learns its mask. It needs none if it has an earlier node's lanes."""
        builder, unavoidable = self._builder, _postdominators(loop)
        model: dict[Node, Node] = {loop.header: loop.header}
        incoming: defaultdict[Node, set[Node | None]] = defaultdict(set)
        for rank, node in enumerate(loop.order):
            dominator = loop.dominators.parent[node]
            if node is not loop.header:
                shared = next(iter(incoming[node])) if len(incoming[node]) == 1 else None
                if unavoidable[dominator] >> rank & 1:
                    arrival = _Arrival(model[dominator])
                elif shared:
                    arrival = _Arrival(shared, flag=builder.alloca(I1))
                else:
                    arrival = _Arrival(lanes=builder.alloca(builder.mask_type))
                self._arrivals[entry_block(node)] = arrival
                model[node] = arrival.model or node
            diverges = node in self._divergence.splits or node in self._divergence.loops
            for successor in loop.successors(node):
                incoming[successor].add(None if diverges else model[node])

    def _emit_node(self, loop: Loop, node: Node, mask: Value) -> None:
        builder = self._builder
        self._masks[node] = mask
        children = list(loop.dominators.children[node])
        self._open.append((node, children))
        for child in children:
            self._reset(self._arrivals[entry_block(child)])
            self._reset_phis(entry_block(child))
        if isinstance(node, Loop):
            self._emit_loop(node, mask)
        else:
            self._emit_block(node, mask)
        while children:
            child = children.pop(0)
            arrival = self._arrivals[entry_block(child)]
            came, lanes = self._arrived(arrival)
            always = came is TRUE or self._is_harmless(loop, child)
            with nullcontext() if always else builder.when(came):
                self._emit_node(loop, child, lanes)
        self._open.pop()

    def _is_harmless(self, loop: Loop, node: Node) -> bool:
        """Whether a block can run without a lane, and costs less than asking if it has one."""
        if isinstance(node, Loop) or loop.dominators.children[node] or len(node.successors) != 1:
            return False
        target = node.successors[0]
        arrival = self._repeats.get((node, target)) or self._arrivals[target]
        return (
            bool(self._arrivals[node].lanes)
            and not arrival.flag
            and target in self._divergence.joins
            and len(node.body) <= _MOST_RUN_BLINDLY
            and all(map(_is_cheap, node.body[:-1]))
        )

    def _emit_loop(self, loop: Loop, mask: Value) -> None:
        builder, top, after = self._builder, Block(), Block()
        if loop in self._divergence.loops:
            repeat = _Arrival(lanes=builder.alloca(builder.mask_type))
        else:
            repeat = _Arrival(loop, flag=builder.alloca(I1))
        self._repeats[loop.latches[0], loop.header] = repeat
        self._plan(loop)
        before = builder.block
        builder.jump(top)
        builder.start(top)
        current = builder.phi([(mask, before)])
        self._reset(repeat)
        with builder.scope():
            self._emit_node(loop, loop.header, current if repeat.lanes else mask)
        again, lanes = self._arrived(repeat)
        current.operands.append(lanes)
        current.blocks.append(builder.block)
        builder.branch(again, top, after)
        builder.start(after)

    def _load_phis(self, block: Block) -> None:
        for phi in block.phis:
            shape = self._lanes.shapes[phi]
            types = self._lanes.part_types(phi.type, shape)
            parts = list(map(self._builder.load, types, self._places(phi)))
            self._lanes.assemble(phi, shape, parts)

    def _emit_block(self, block: Block, mask: Value) -> None:
        builder, lanes = self._builder, self._lanes
        self._load_phis(block)
        self._emit_body(block, mask)
        if len(block.successors) == 1:
            self._take(block, block.successors[0], mask)
        elif block in self._divergence.splits:
            self._diverge(block, mask)
        elif block.successors:
            condition = lanes.base(block.terminator.operands[0])
            sides, after = [Block(), Block()], Block()
            builder.branch(condition, *sides)
            for side, target in zip(sides, block.successors, strict=True):
                builder.start(side)
                with builder.scope():
                    self._take(block, target, mask)
                builder.jump(after)
            builder.start(after)

    def _diverge(self, block: Block, mask: Value) -> None:
        """Take both edges. At the end of a loop, first see if all lanes simply go round again."""
        builder, lanes, (test,) = self._builder, self._lanes, block.terminator.operands
        header = next((s for s in block.successors if (block, s) in self._repeats), None)

        def repeat() -> list[Value]:
            assert header is not None
            self._take(block, header, mask)
            return []

        def split() -> list[Value]:
            condition = lanes.vector(test)
            for target, wanted in zip(
                block.successors, (condition, builder.invert(condition)), strict=True
            ):
                self._take(block, target, builder.both(mask, wanted))
            return []

        together = surely_unanimous(lanes, test, header is block.successors[0]) if header else FALSE
        builder.usually(together, repeat, split)

    def _take(self, source: Block, target: Block, mask: Value) -> None:
        builder, lanes = self._builder, self._lanes
        arrival = self._repeats.get((source, target)) or self._arrivals[target]
        if arrival.flag:
            builder.store(TRUE, arrival.flag)
        if arrival.lanes:
            earlier = builder.load(builder.mask_type, arrival.lanes)
            builder.store(builder.binary("or", earlier, mask), arrival.lanes)
        # A lane that takes the other edge may be written too. If it comes later, it is again.
        written = self._masks[source]
        for phi in target.phis:
            parts = lanes.parts(phi.incoming(source), lanes.shapes[phi])
            for part, place in zip(parts, self._places(phi), strict=True):
                if target in self._divergence.joins:
                    old = builder.load(part.type, place)
                    builder.store(builder.blend(written, part, old), place)
                else:
                    builder.store(part, place)

    def _arrived(self, arrival: _Arrival) -> tuple[Value, Value]:
        """Whether any lane has come, and which."""
        builder = self._builder
        if arrival.lanes:
            mask = builder.load(builder.mask_type, arrival.lanes)
            return builder.any(mask), mask
        assert arrival.model is not None
        return builder.load(I1, arrival.flag) if arrival.flag else TRUE, self._masks[arrival.model]

    def _reset(self, arrival: _Arrival) -> None:
        if arrival.flag:
            self._builder.store(FALSE, arrival.flag)
        if arrival.lanes:
            self._builder.store(Int(self._builder.mask_type, 0), arrival.lanes)

    def _reset_phis(self, block: Block) -> None:
        """Tell LLVM that the last iteration's values are dead."""
        for phi in block.phis:
            types = self._lanes.part_types(phi.type, self._lanes.shapes[phi])
            for type, place in zip(types, self._places(phi), strict=True):
                self._builder.store(poison(type), place)

    def _places(self, phi: Instruction) -> list[Value]:
        if phi not in self._variables:
            types = self._lanes.part_types(phi.type, self._lanes.shapes[phi])
            self._variables[phi] = [self._builder.alloca(type) for type in types]
        return self._variables[phi]


def _is_cheap(inst: Instruction) -> bool:
    slow = inst.op in (*DIVISIONS, "fdiv", "frem") or inst.callee.startswith("llvm.sqrt.")
    return is_widenable(inst) and not slow


def _postdominators(loop: Loop) -> dict[Node, int]:
    """For each node, as bits by rank, the nodes that every lane goes on to in this iteration."""
    found: dict[Node, int] = {}
    for rank, node in reversed(list(enumerate(loop.order))):
        common = -1 if edges(node) else 0
        for _, target in edges(node):
            successor = loop.node(target)
            common &= 0 if successor is None else found[successor]
        found[node] = common | 1 << rank
    return found
