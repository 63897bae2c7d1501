"""Cut a kernel at its barriers into regions, each of which a vector runs without stopping.

A region is all the code from the kernel's start, or from one barrier, up to the next barriers.
Polls and implicit barriers cut it too. Four instructions exist only in regions:

    save N, value     keep a value in the vector's slot N
    restore N         fetch it again, at the start of a later region
    suspend N, vote   the active lanes go on in region N. A named barrier adds its id, its count
                      and whether it waits. The flag `soft` says that it may not wait for the warp.
    votes             how many threads voted at the barrier that has just opened
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

from anywarp.compiler.analysis.reconvergence import waits_for_warp
from anywarp.compiler.cpu.abi import Stop
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER, POLL
from anywarp.compiler.ir.addresses import constant_offset
from anywarp.compiler.ir.builder import INVARIANT
from anywarp.compiler.ir.cfg import blocks_in_order, predecessors, reverse_postorder
from anywarp.compiler.ir.normalize import close_loops, normalize, remove_unreachable_blocks
from anywarp.compiler.ir.opcodes import DIVISIONS
from anywarp.compiler.ir.operations import BARRIER, BLOCK_SIZE, is_named_barrier, operation
from anywarp.compiler.ir.ssa import Definitions, Use, homes, remove_dead_code, uses
from anywarp.compiler.ir.types import I32, VOID, Type
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Value, copy_blocks

#: A value that takes up to this many instructions is computed again instead of being saved.
_RECOMPUTE_LIMIT = 16
_STOPS = {BARRIER: Stop.BARRIER, IMPLICIT_BARRIER: Stop.IMPLICIT_BARRIER, POLL: Stop.POLL}


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a region starts where it does."""

    stop: Stop
    debug: str
    live: tuple[int, ...] = ()  # the slots that are in use there

    @property
    def parks(self) -> bool:
        """Whether lanes need the runtime's scheduler to go on from there."""
        return self.stop in (Stop.POLL, Stop.NAMED_BARRIER)


@dataclass(frozen=True, slots=True)
class Regions:
    functions: list[Function]
    slot_types: list[Type]
    causes: dict[int, Cause]  # for each region but the first


def split_at_barriers(kernel: Function) -> Regions:
    """Consumes `kernel`, which must be normalised and have no allocas."""
    starts, causes = _cut(kernel)
    splitter = _Splitter(kernel, starts)
    functions = [splitter.region(start) for start in starts]
    causes = {n: replace(cause, live=splitter.slots_at(starts[n])) for n, cause in causes.items()}
    return Regions(functions, [value.type for value in splitter.slots], causes)


def ends_region(inst: Instruction) -> bool:
    return operation(inst) in _STOPS


def _cut(kernel: Function) -> tuple[list[Block], dict[int, Cause]]:
    """End a block at each barrier. Returns the blocks at which regions start, and why they do."""
    starts, causes = [kernel.blocks[0]], {}
    for first in blocks_in_order(kernel):
        block, body, first.body = first, first.body, []
        for inst in body:
            if (cause := operation(inst)) in _STOPS:
                kind = Stop.NAMED_BARRIER if is_named_barrier(inst) else _STOPS[cause]
                causes[len(starts)] = Cause(kind, inst.debug)
                stop = Instruction("suspend", VOID, [Int(I32, 0)], indices=(len(starts),))
                if cause is BARRIER:
                    number, count, vote, wait = inst.arguments
                    stop.operands = [vote] if kind is Stop.BARRIER else [vote, number, count, wait]
                stop.flags = () if waits_for_warp(inst) else ("soft",)
                starts.append(Block())
                stop.debug = inst.debug
                block.body += [stop, Instruction("br", VOID, blocks=[starts[-1]])]
                inst.op, inst.type, inst.operands, block = "votes", I32, [], starts[-1]
            block.body.append(inst)
        for phi in (phi for successor in block.successors for phi in successor.phis):
            phi.blocks = [block if source is first else source for source in phi.blocks]
    kernel.blocks = blocks_in_order(kernel)
    return starts, causes


class _Splitter:
    def __init__(self, kernel: Function, starts: list[Block]) -> None:
        self.slots: dict[Value, int] = {}
        self._kernel = kernel
        self._starts = set(starts)
        self._home = homes(kernel)
        self._cost = _recomputation_costs(kernel)
        self._live = self._live_at_starts()

    def _live_at_starts(self) -> dict[Block, list[Value]]:
        live: dict[Block, list[Value]] = {start: [] for start in self._starts}
        if len(self._starts) == 1:
            return live
        readers: defaultdict[Value, list[Block]] = defaultdict(list)
        for inst, position, block in uses(self._kernel):
            if inst.operands[position] not in self._cost:
                readers[inst.operands[position]].append(block)
        sources = predecessors(self._kernel.blocks)
        for value, pending in readers.items():
            seen = {self._home[value]}
            while pending:
                if (block := pending.pop()) not in seen:
                    seen.add(block)
                    pending.extend(sources[block])
                    if block in live:
                        live[block].append(value)
        return live

    def region(self, start: Block) -> Function:
        def within(block: Block) -> list[Block]:
            return [target for target in block.successors if target not in self._starts]

        originals = reverse_postorder(start, within)
        copies, values = copy_blocks(originals)
        entry = Block(body=[Instruction("br", VOID, blocks=[copies[start]])])
        region = Function(
            self._kernel.name, VOID, self._kernel.arguments, [entry, *copies.values()]
        )
        # All suspensions lead to one block, so that divergence among them shows as a join.
        end = Block(body=[Instruction("ret", VOID, indices=(1,))])
        for original, block in copies.items():
            if len(within(original)) < len(original.successors):
                block.body[-2:-2] = [
                    Instruction(
                        "save", VOID, [values.get(value, value)], indices=(self._slot(value),)
                    )
                    for value in self._live[original.successors[0]]
                ]
                block.terminator.blocks = [end]
        remove_unreachable_blocks(region)
        self._bring_in(region, start, values)
        _drop_idle_saves(region)
        remove_dead_code(region)
        normalize(region)
        close_loops(region)
        return region

    def slots_at(self, start: Block) -> tuple[int, ...]:
        return tuple(self.slots[value] for value in self._live[start] if value in self.slots)

    def _slot(self, value: Value) -> int:
        return self.slots.setdefault(value, len(self.slots))

    def _bring_in(self, region: Function, start: Block, copies: dict[Value, Value]) -> None:
        """Define at the entry what the region inherits. A loop may define it again further on."""
        entry, home = region.blocks[0], homes(region)
        originals = {copy: original for original, copy in copies.items()}
        inherited = set(self._live[start])
        made: dict[Value, Value] = {}

        def bring(value: Value) -> Value:
            if isinstance(value, Instruction) and value not in made:
                if value in self._cost:
                    inst = value.copy()
                    inst.operands = [bring(operand) for operand in inst.operands]
                else:
                    inst = Instruction("restore", value.type, indices=(self._slot(value),))
                entry.body.insert(-1, inst)
                made[value] = inst
            return made.get(value, value)

        readers: defaultdict[Value, list[Use]] = defaultdict(list)
        for use in uses(region):
            value = use[0].operands[use[1]]
            original = originals.get(value, value)
            if original in inherited or (
                original in self._cost and start is not self._kernel.blocks[0]
            ):
                readers[original].append(use)
        sources = predecessors(region.blocks)
        for original, found in readers.items():
            defined = {entry: bring(original)}
            if original in copies and original not in self._cost:
                defined[home[copies[original]]] = copies[original]
            Definitions(sources, defined).bind(found)


def _recomputation_costs(kernel: Function) -> dict[Value, int]:
    """The cheap values that depend only on the thread's place and the kernel's parameters."""
    costs: dict[Value, int] = {}
    for inst in kernel.instructions():
        if is_harmless(inst, kernel):
            inst.metadata = INVARIANT if inst.op == "load" else ""
            inputs = [operand for operand in inst.operands if isinstance(operand, Instruction)]
            cost = 1 + sum(costs.get(operand, _RECOMPUTE_LIMIT) for operand in inputs)
            if cost <= _RECOMPUTE_LIMIT:
                costs[inst] = cost
    return costs


def is_harmless(inst: Instruction, kernel: Function) -> bool:
    """Whether it cannot fault, and gives the same result wherever its operands are known."""
    if inst.op == "load":
        return inst.metadata == INVARIANT or constant_offset(inst.address)[0] in kernel.arguments
    is_arithmetic = inst.is_pure and (inst.op not in DIVISIONS or _never_zero(inst.operands[1]))
    known = operation(inst) or inst.op != "call" or inst.callee.startswith("llvm.")
    return bool(is_arithmetic and known)


def _never_zero(divisor: Value) -> bool:
    return (isinstance(divisor, Int) and divisor.signed > 0) or operation(divisor) in BLOCK_SIZE


def _drop_idle_saves(region: Function) -> None:
    """Remove each save of a value that was restored from the same slot."""

    def is_idle(inst: Instruction) -> bool:
        value = inst.operands[0] if inst.op == "save" else None
        return isinstance(value, Instruction) and (value.op, value.indices) == (
            "restore",
            inst.indices,
        )

    for block in region.blocks:
        block.body = [inst for inst in block.body if not is_idle(inst)]
