"""Keeping a function in SSA form when a value gains definitions or its paths change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from anywarp.compiler.ir.cfg import dominators, predecessors
from anywarp.compiler.ir.values import Block, Function, Instruction, Value, poison

#: An instruction, which of its operands, and the block in which that operand is read.
Use = tuple[Instruction, int, Block]


def uses(function: Function) -> Iterator[Use]:
    """Every use of an instruction's result. A phi reads at the end of the predecessor."""
    for block in function.blocks:
        for inst in block:
            for position, operand in enumerate(inst.operands):
                if isinstance(operand, Instruction):
                    yield inst, position, inst.blocks[position] if inst.op == "phi" else block


def homes(function: Function) -> dict[Value, Block]:
    return {inst: block for block in function.blocks for inst in block}


def dependents(
    function: Function,
    is_source: Callable[[Instruction], bool],
    is_sink: Callable[[Instruction], bool] = lambda _: False,
) -> set[Value]:
    """The values that are computed from a source, other than by way of a sink."""
    users: defaultdict[Value, list[Instruction]] = defaultdict(list)
    for inst in function.instructions():
        for operand in inst.operands:
            users[operand].append(inst)
    pending = list(filter(is_source, function.instructions()))
    found: set[Value] = set(pending)
    while pending:
        fresh = {user for user in users[pending.pop()] if user not in found and not is_sink(user)}
        found |= fresh
        pending += fresh
    return found


class Definitions:
    """One variable, defined in several blocks. Places the phis that its uses need."""

    def __init__(self, sources: Mapping[Block, list[Block]], defined: dict[Block, Value]) -> None:
        self._sources = sources
        self._at_end = defined
        self._type = next(iter(defined.values())).type
        self._phis: dict[Instruction, Block] = {}
        self._merged: dict[Value, Value] = {}

    def at_end(self, block: Block) -> Value:
        unfilled: list[Instruction] = []
        value = self._look_up(block, unfilled)
        while unfilled:
            phi = unfilled.pop()
            phi.operands = [self._look_up(source, unfilled) for source in phi.blocks]
        return value

    def _look_up(self, block: Block, unfilled: list[Instruction]) -> Value:
        path = []
        while block not in self._at_end and len(self._sources[block]) == 1:
            path.append(block)
            block = self._sources[block][0]
        if block not in self._at_end:
            if self._sources[block]:
                phi = Instruction("phi", self._type, blocks=list(self._sources[block]))
                self._phis[phi], self._at_end[block] = block, phi
                unfilled.append(phi)
            else:
                self._at_end[block] = poison(self._type)
        self._at_end.update(dict.fromkeys(path, self._at_end[block]))
        return self._at_end[block]

    def bind(self, readers: list[Use]) -> dict[Instruction, Block]:
        """Point each use at the definition that reaches it. Returns the phis that this took."""
        values = [self.at_end(block) for _, _, block in readers]
        self._drop_trivial_phis()
        for (inst, position, _), value in zip(readers, values, strict=True):
            inst.operands[position] = self._resolve(value)
        for phi, block in self._phis.items():
            phi.operands = [self._resolve(operand) for operand in phi.operands]
            block.phis.append(phi)
        return self._phis

    def _drop_trivial_phis(self) -> None:
        changed = True
        while changed:
            changed = False
            for phi in reversed(list(self._phis)):
                inputs = {self._resolve(operand) for operand in phi.operands} - {phi}
                if len(inputs) == 1:
                    self._merged[phi], changed = inputs.pop(), True
                    del self._phis[phi]

    def _resolve(self, value: Value) -> Value:
        while value in self._merged:
            value = self._merged[value]
        return value


def repair_dominance(function: Function) -> None:
    """Add phis where a definition no longer dominates a use, though it still runs before it."""
    tree, home = dominators(function), homes(function)
    broken: defaultdict[Value, list[Use]] = defaultdict(list)
    for use in uses(function):
        inst, position, block = use
        if not tree.dominates(home[inst.operands[position]], block):
            broken[inst.operands[position]].append(use)
    sources = predecessors(function.blocks)
    for value, readers in broken.items():
        Definitions(sources, {home[value]: value}).bind(readers)


def remove_dead_code(function: Function) -> None:
    def removable(inst: Instruction) -> bool:
        plain_load = inst.op == "load" and not inst.flags
        return inst.is_pure or plain_load or inst.op in ("phi", "alloca", "restore", "votes")

    pending = [inst for inst in function.instructions() if not removable(inst)]
    live = set(pending)
    while pending:
        for operand in pending.pop().operands:
            if isinstance(operand, Instruction) and operand not in live:
                live.add(operand)
                pending.append(operand)
    for block in function.blocks:
        block.phis = [phi for phi in block.phis if phi in live]
        block.body = [inst for inst in block.body if inst in live]
