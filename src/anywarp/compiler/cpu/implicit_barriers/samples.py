"""Follow a few threads through a kernel at compile time, to find two that touch the same cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from anywarp.compiler.analysis.alias import access_size, named_arrays
from anywarp.compiler.analysis.sample_folding import Column, Columns
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.cfg import dominators, postdominators, predecessors
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.ssa import dependents, homes
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Value

_OF_THE_THREAD = (*ops.THREAD_INDEX, ops.LANE, ops.WARP_LANE)


class Sample(Columns):
    """Some threads of a 1-D block. A loop with no barrier is in its first iteration."""

    def __init__(self, kernel: Function, threads: Sequence[int], block_size: int) -> None:
        super().__init__(len(threads))
        self._kernel, self._numbers, self._block_size = kernel, threads, block_size
        self.home = homes(kernel)
        self._footprints: dict[Instruction, dict[int, set[int]]] = {}

    def given(self, inst: Instruction) -> Column:
        operation = ops.operation(inst)
        if operation is ops.THREAD_INDEX[0]:
            return list(self._numbers)
        if operation is ops.WARP_LANE and isinstance(width := inst.arguments[0], Int):
            return [thread % width.value for thread in self._numbers]
        if operation in (*ops.THREAD_INDEX, ops.SHARED_WINDOW, ops.DYNAMIC_SHARED):
            return [0] * len(self._numbers)
        if operation in ops.BLOCK_SIZE:
            return [self._block_size if operation is ops.BLOCK_SIZE[0] else 1] * len(self._numbers)
        return self(self._first_values[inst]) if inst in self._first_values else None

    def collide(self, one: Instruction, other: Instruction, among: Collection[int]) -> bool:
        """Does a thread of `among` surely make `other` where another thread makes `one`?"""
        if named_arrays(one.address) != named_arrays(other.address):
            return False
        first, second = self._footprint(one), self._footprint(other)
        return any(
            first[byte] - {thread}
            for byte in first.keys() & second.keys()
            for thread in second[byte].intersection(among)
        )

    @cached_property
    def surely(self) -> dict[Block, frozenset[int]]:
        """The threads that come to each block, if conditions that all threads share let them."""
        varying = dependents(self._kernel, _may_differ)
        return self._follow(lambda condition: condition not in varying, self.possibly)

    @cached_property
    def possibly(self) -> dict[Block, frozenset[int]]:
        return self._follow(lambda _: True, {})

    def _follow(
        self, lets_through: Callable[[Value], bool], live: Mapping[Block, frozenset[int]]
    ) -> dict[Block, frozenset[int]]:
        """Which threads come to each block.

        `lets_through` decides for a condition whose value is not known. All the threads that are
        `live` at a barrier come to it.
        """
        kernel, everyone = self._kernel, frozenset(self._numbers)
        before, after = dominators(kernel), postdominators(kernel)
        sources, come = predecessors(kernel.blocks), {kernel.blocks[0]: everyone}

        def crossing(source: Block, target: Block) -> frozenset[int]:
            if len(source.successors) == 1:
                return come[source]
            if not (column := self(condition := source.terminator.operands[0])):
                return come[source] if lets_through(condition) else frozenset()
            wanted = source.successors[0] is target
            return come[source] & {
                n for n, c in zip(self._numbers, column, strict=True) if c == wanted
            }

        for block in loop_nest(kernel).blocks[1:]:
            parent = before.parent[block]
            if live and any(ops.operation(inst) is ops.BARRIER for inst in block.body):
                come[block] = live[block]
            elif {block, parent} <= after.parent.keys() and after.dominates(block, parent):
                come[block] = come[parent]
            else:
                edges = (crossing(source, block) for source in sources[block] if source in come)
                come[block] = frozenset().union(*edges)
        return come

    def _footprint(self, access: Instruction) -> dict[int, set[int]]:
        """For each byte, the threads that surely touch it."""
        if access not in self._footprints:
            touched = self._footprints[access] = defaultdict(set)
            for thread, start in zip(self._numbers, self(access.address) or (), strict=False):
                if thread in self.surely[self.home[access]]:
                    for byte in range(start, start + access_size(access)):
                        touched[byte].add(thread)
        return self._footprints[access]

    @cached_property
    def _first_values(self) -> dict[Value, Value]:
        return {
            phi: next(phi.incoming(source) for source in phi.blocks if source not in loop)
            for loop in loop_nest(self._kernel).loops()
            if not any(synchronises_warp(inst) for block in loop.blocks for inst in block.body)
            for phi in loop.header.phis
        }


def synchronises_warp(inst: Instruction) -> bool:
    """Whether the lanes of a warp wait for one another here. Needs logical warp operations."""
    operation = ops.operation(inst)
    return operation in ops.WARP_COLLECTIVES or operation in (ops.WARP_SYNC, ops.BARRIER)


def _may_differ(inst: Instruction) -> bool:
    """Whether this may differ among threads, whatever its operands.

    A phi of nothing but constants stands for the branch that chose among them.
    """
    if operation := ops.operation(inst):
        return operation in _OF_THE_THREAD or not operation.fixed
    is_flag = inst.op == "phi" and any(isinstance(value, Int) for value in inst.operands)
    return inst.op in ATOMICS or inst.op == "alloca" or (is_flag and inst.type.bits == 1)
