"""Put the stores that end the arms of a branch where nvcc has them.

It joins them into one after the branch if little else is left of the arms, even if they go to
different elements. LLVM joins them if they go to the same element, however long the arms are.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.instrument.profiler.abi import MemorySpace
from anywarp.compiler.instrument.profiler.costs import cost_of
from anywarp.compiler.instrument.profiler.spaces import Spaces
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.cfg import predecessors
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Block, Function, Instruction, Module, Value

_SHORT_ARM: Final = 6


def place_stores(module: Module, function: Function) -> None:
    spaces, sources = Spaces(function), predecessors(function.blocks)
    for join, arms in sources.items():
        if len(arms) < 2:
            continue
        if not _are_slight(arms, sources):
            _raise_store(module, function, join, arms)
        elif len(arms) == 2 and all(len(arm.successors) == 1 for arm in arms):
            _sink_stores(join, arms, spaces)
    normalize(function)


def _are_slight(arms: list[Block], sources: dict[Block, list[Block]]) -> bool:
    bodies = [arm.body[:-1] for arm in arms if len(arm.successors) == 1]
    costs = (sum(len(cost_of(inst)) for inst in body if inst.is_pure) for body in bodies)
    loads = sum(inst.op == "load" for body in bodies for inst in body)
    is_plain = all(len(sources[arm]) < 2 for arm in arms)
    return is_plain and loads < 2 and all(cost <= _SHORT_ARM for cost in costs)


def _sink_stores(join: Block, arms: list[Block], spaces: Spaces) -> None:
    stores = [[inst for inst in arm.body if inst.op == "store"] for arm in arms]
    if any(found != arm.body[-2:-1] or not found for found, arm in zip(stores, arms, strict=True)):
        return
    (one,), (other,) = stores
    pairs = list(zip(one.operands, other.operands, strict=True))
    is_one_array = origins(one.address) == origins(other.address)
    are_alike = not one.flags and not other.flags and all(a.type == b.type for a, b in pairs)
    if is_one_array and are_alike and spaces.of(one.address) == MemorySpace.GLOBAL:
        del arms[0].body[-2], arms[1].body[-2]
        phis = [Instruction("phi", a.type, [a, b], list(arms)) for a, b in pairs]
        one.operands, one.align = list(phis), min(one.align, other.align)
        join.phis += phis
        join.body.insert(0, one)


def _raise_store(module: Module, function: Function, join: Block, arms: list[Block]) -> None:
    """Copy back into `arms` a store that LLVM has sunk to `join`.

    A store that the optimiser has made of several has no column.
    """
    position, store = next((n, inst) for n, inst in enumerate(join.body) if not inst.is_pure)
    if store.op != "store" or not join.phis:
        return
    if (place := locate(module, store.debug)) and place.column:
        return
    for arm in arms:
        copies: dict[Value, Value] = {phi: phi.incoming(arm) for phi in join.phis}
        edge = Block()
        for inst in join.body[: position + 1]:
            copy = copies[inst] = inst.copy()
            copy.operands = [copies.get(operand, operand) for operand in inst.operands]
            edge.body.append(copy)
        value = edge.body[-1].operands[0]
        edge.body[-1].debug = value.debug if isinstance(value, Instruction) else ""
        if len(arm.successors) == 1:
            arm.body[-1:-1] = edge.body
            continue
        edge.body.append(Instruction("br", VOID, blocks=[join]))
        arm.successors[arm.successors.index(join)] = edge
        for phi in join.phis:
            phi.blocks[phi.blocks.index(arm)] = edge
        function.blocks.append(edge)
    del join.body[position]
