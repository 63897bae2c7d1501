"""Checks that a function is well formed:

- each block ends with its only terminator, and every block is reachable;
- a phi has one value for each edge into its block, of its own type;
- both operands of arithmetic and comparisons have one type;
- a call agrees with its callee's signature;
- every definition dominates its uses.
"""

from __future__ import annotations

from collections import Counter

from anywarp.compiler.ir.cfg import blocks_in_order, dominators, predecessors
from anywarp.compiler.ir.opcodes import BINARY, COMPARISONS, TERMINATORS
from anywarp.compiler.ir.ssa import homes, uses
from anywarp.compiler.ir.values import Block, Function, Instruction


class InvalidIRError(Exception):
    """A pass has broken a function. This is never the fault of the user's program."""


def verify(function: Function) -> None:
    if problem := _structure(function) or _dominance(function):
        raise InvalidIRError(f"in {function.name}: {problem}")


def _structure(function: Function) -> str | None:
    for block in function.blocks:
        if [inst for inst in block.body if inst.op in TERMINATORS] != (block.body[-1:] or None):
            return "a block does not end with its only terminator"
    if set(blocks_in_order(function)) != set(function.blocks):
        return "a block is unreachable, or missing from the function"
    sources = predecessors(function.blocks)
    problems = (_instruction(inst, sources[block]) for block in function.blocks for inst in block)
    return next(filter(None, problems), None)


def _instruction(inst: Instruction, sources: list[Block]) -> str | None:
    types = [operand.type for operand in inst.operands]
    if inst.op == "phi":
        if Counter(inst.blocks) != Counter(sources) or types != [inst.type] * len(sources):
            return "a phi does not match the edges into its block"
    elif inst.op in BINARY | COMPARISONS:
        if types[0] != types[1]:
            return f"'{inst.op}' has operands of types {types[0]} and {types[1]}"
    elif inst.op == "call" and isinstance(callee := inst.operands[0], Function):
        expected = [callee.result, *(argument.type for argument in callee.arguments)]
        if [inst.type, *types[1:]] != expected:
            return f"a call does not match the signature of {callee.name}"
    return None


def _dominance(function: Function) -> str | None:
    tree, home = dominators(function), homes(function)
    rank = {inst: position for position, inst in enumerate(function.instructions())}
    for inst, position, block in uses(function):
        value = inst.operands[position]
        assert isinstance(value, Instruction)
        if value not in home or not tree.dominates(home[value], block):
            return f"a '{value.op}' does not dominate its use by a '{inst.op}'"
        if inst.op != "phi" and home[value] is block and rank[value] >= rank[inst]:
            return f"a '{value.op}' comes after its use by a '{inst.op}'"
    return None
