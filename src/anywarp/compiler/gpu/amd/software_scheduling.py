"""Give each lane of a wave a program counter of its own.

A phase becomes one loop around a hub. A lane goes back to the hub wherever it could wait for
another: in each iteration of a spin loop, and at a collective or barrier that a member has not
reached. The whole wave is together at the hub. There it carries out the operations whose members
have all arrived, and sends on each lane that can go on.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

from anywarp.compiler.analysis.spin_loops import CallGraph, polling_loops
from anywarp.compiler.gpu.amd.services import DEADLOCK
from anywarp.compiler.gpu.amd.spilling import spill_across
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.cfg import split_block
from anywarp.compiler.ir.loops import Edge
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.ssa import repair_dominance
from anywarp.compiler.ir.types import I32, I64, VOID
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value, poison

_EVERY_LANE: Final = Int(I64, -1)
_NOTHING: Final = Int(I64, 0)
_ZERO, _ONE = Int(I32, 0), Int(I32, 1)
#: What a lane wants at the hub. The numbers after these stand for a collective and its kind.
_TO_GO_ON, _TO_END, _BARRIER = range(3)


@dataclass(frozen=True, slots=True)
class _Request:
    """What a lane brings to the hub."""

    place: Value  # where it goes on
    wish: Value
    members: Value = _NOTHING
    value: Value = _NOTHING
    source: Value = _ZERO

    def parts(self) -> list[Value]:
        return [self.place, self.wish, self.members, self.value, self.source]


def schedule_in_software(
    module: Module, function: Function, phases: list[list[Block]], calls: CallGraph
) -> None:
    """Needs a normalised function with hardware primitives, and leaves one."""
    polling = [(loop.latches[0], loop.header) for loop, _ in polling_loops(function, calls)]
    for phase in phases:
        _Scheduler(module, function).build(phase, polling)
        repair_dominance(function)
    normalize(function)


class _Scheduler:
    def __init__(self, module: Module, function: Function) -> None:
        self._function = function
        self._builder = Builder(module, function, Block())
        self._places: list[Block] = []  # where lanes go on inside the phase
        self._exits: list[Block] = []  # and after it
        self._arrivals: list[tuple[_Request, Block]] = []
        self._collectives: dict[tuple[ops.Operation, Value], int] = {}
        # Both are made at the hub, once all that leads there is known.
        self._alive = Instruction("freeze", I64)
        self._answer = Instruction("freeze", I64)

    def build(self, phase: list[Block], polling: list[Edge]) -> None:
        inside, outside = set(phase), set(self._function.blocks).difference(phase)
        edges = [(block, target) for block in self._function.blocks for target in block.successors]
        for source, target in edges:
            if source in inside and target in outside:
                self._pause_on_edge(source, target, self._exits, _TO_END)
            elif source in inside and (source, target) in polling:
                self._pause_on_edge(source, target, self._places, _TO_GO_ON)
        for block in phase:
            if not block.successors:
                self._end_after_hub(block)
            for position in reversed(range(len(block.body))):
                if _synchronises(block.body[position]):
                    self._wait_for_members(block, position)
        pauses = [(leave, leave.successors[0]) for _, leave in self._arrivals]
        spill_across(self._builder, pauses, outside)
        self._build_hub([edge for edge in edges if edge[0] in outside and edge[1] in inside])

    def _leave(self, request: _Request, resume: Block) -> None:
        """Record a jump to the hub. It leads to `resume` until `_build_hub` redirects it."""
        self._arrivals.append((request, self._builder.block))
        self._builder.jump(resume)
        self._builder.start(resume)

    def _pause_on_edge(self, source: Block, target: Block, places: list[Block], wish: int) -> None:
        leave, resume = Block(), Block()
        source.successors[source.successors.index(target)] = leave
        for phi in target.phis:
            phi.blocks[phi.blocks.index(source)] = resume
        self._builder.start(leave)
        self._leave(_Request(_number(places, resume), Int(I32, wish)), resume)
        self._builder.jump(target)

    def _end_after_hub(self, block: Block) -> None:
        """Visit the hub before a return, or the code before it would wait for all lanes."""
        end = split_block(self._function, block, len(block.body) - 1)
        if end.terminator.op == "unreachable":  # or LLVM would take this path for dead
            result = self._function.result
            end.body = [Instruction("ret", VOID, [] if result == VOID else [poison(result)])]
        self._builder.block = block
        self._builder.jump(end)
        self._pause_on_edge(block, end, self._exits, _TO_END)

    def _wait_for_members(self, block: Block, position: int) -> None:
        """Send lanes to the hub for a collective or barrier, unless all its members are here."""
        builder, inst = self._builder, block.body[position]
        after = split_block(self._function, block, position + 1)
        direct, leave, resume = Block(), Block(), Block()
        block.body.pop()
        builder.block, builder.debug = block, inst.debug
        absent = builder.binary("and", self._alive, builder.invert(ops.ACTIVE(builder)))
        if ops.operation(inst) is not ops.BARRIER:
            lacking = builder.compare("ne", builder.binary("and", absent, inst.arguments[1]), 0)
            absent = self._ballot(lacking)
        builder.branch(builder.compare("eq", absent, 0), direct, leave)
        builder.start(direct)
        done = builder.emit(inst.copy())
        builder.jump(after)
        builder.start(leave)
        self._leave(self._request(inst, _number(self._places, resume)), resume)
        if inst.type != VOID:
            inst.op, inst.blocks = "phi", [direct, resume]
            inst.operands = [done, builder.resize(self._answer, inst.type)]
            after.phis.append(inst)
        builder.jump(after)

    def _request(self, inst: Instruction, place: Value) -> _Request:
        operation = ops.operation(inst)
        assert operation is not None
        if operation is ops.BARRIER:
            return _Request(place, Int(I32, _BARRIER))
        kind, members, *rest = inst.arguments
        wish = self._collectives.setdefault(
            (operation, kind), _BARRIER + 1 + len(self._collectives)
        )
        brought = [members, *(self._builder.resize(value, I64) for value in rest[:1]), *rest[1:]]
        # As operands, these follow any value that is replaced by its reloaded copy.
        return _Request(place, Int(I32, wish), *map(self._builder.freeze, brought))

    def _build_hub(self, entries: list[Edge]) -> None:
        builder, hub, latch = self._builder, Block(), Block()
        builder.debug = ""
        first = [
            (_Request(_number(self._places, target), Int(I32, _TO_GO_ON)), source)
            for source, target in entries
        ]
        for arrivals, block in ((first, hub), (self._arrivals, latch)):
            for _, source in arrivals:
                source.terminator.blocks = [block]
        builder.start(hub)
        phis = self._gather(first)
        request = _Request(*phis)
        self._alive.operands = [self._ballot(builder.compare("ne", request.wish, _TO_END))]
        builder.emit(self._alive)
        serve, end = Block(), Block()
        builder.branch(builder.compare("ne", self._alive, 0), serve, end)
        builder.start(end)
        self._dispatch(request.place, list(enumerate(self._exits)))

        builder.start(serve)
        goes_on = self._serve(request)
        self._arrivals.append((request, builder.block))
        dispatch = Block()
        builder.branch(goes_on, dispatch, latch)
        builder.start(dispatch)
        self._dispatch(request.place, list(enumerate(self._places)))

        builder.start(latch)
        for phi, brought in zip(phis, self._gather(self._arrivals), strict=True):
            phi.operands.append(brought)
            phi.blocks.append(latch)
        # LLVM copies no block that has this, so all paths stay joined here.
        ops.SYNC(builder, _ZERO, _EVERY_LANE)
        builder.jump(hub)

    def _gather(self, arrivals: list[tuple[_Request, Block]]) -> list[Instruction]:
        columns = zip(*(request.parts() for request, _ in arrivals), strict=True)
        sources = [source for _, source in arrivals]
        return [self._builder.phi(list(zip(values, sources, strict=True))) for values in columns]

    def _dispatch(self, place: Value, targets: list[tuple[int, Block]]) -> None:
        builder, middle = self._builder, len(targets) // 2
        if not targets:
            builder.emit(Instruction("unreachable", VOID))
        elif not middle:
            builder.jump(targets[0][1])
        else:
            lower, upper = Block(), Block()
            builder.branch(builder.compare("ult", place, targets[middle][0]), lower, upper)
            for block, half in ((lower, targets[:middle]), (upper, targets[middle:])):
                builder.start(block)
                self._dispatch(place, half)

    def _serve(self, request: _Request) -> Value:
        """Carry out what can be. Returns whether this lane may go on."""
        builder = self._builder
        at_barrier = builder.compare("eq", request.wish, _BARRIER)
        opens = builder.compare("eq", self._ballot(at_barrier), self._alive)
        with builder.when(opens):
            ops.BARRIER(builder, _ZERO, _ZERO, _ZERO, _ONE)
        goes_on = builder.select(at_barrier, opens, builder.compare("eq", request.wish, _TO_GO_ON))
        answer: Value = poison(I64)
        if self._collectives:
            is_done, answer = self._run_collectives(request)
            goes_on = builder.binary("or", goes_on, is_done)
            with builder.when(builder.compare("eq", self._ballot(goes_on), 0)):
                DEADLOCK(builder)
        self._answer.operands = [answer]
        builder.emit(self._answer)
        return goes_on

    def _run_collectives(self, request: _Request) -> tuple[Value, Value]:
        """Run each collective whose members all came with the same operation, kind and mask."""
        builder = self._builder
        keys = request.members, builder.resize(request.wish, I64)
        alike = builder.binary("and", *(ops.MATCH(builder, _ZERO, _EVERY_LANE, k) for k in keys))
        absent = builder.binary("and", self._alive, builder.invert(alike))
        complete = builder.compare("eq", builder.binary("and", request.members, absent), 0)
        own_bit = builder.binary("shl", Int(I64, 1), builder.resize(ops.LANE(builder), I64))
        unnamed = builder.compare("eq", builder.binary("and", request.members, own_bit), 0)
        waits = builder.compare("ugt", request.wish, _BARRIER)
        is_done = builder.both(waits, builder.binary("or", complete, unnamed))
        answer: Value = _NOTHING
        for (operation, kind), wish in self._collectives.items():
            chosen = builder.both(is_done, builder.compare("eq", request.wish, wish))
            before, types = builder.block, operation.parameters[2:]
            with builder.when(chosen):
                operands = map(builder.resize, (request.value, request.source), types)
                call = operation(builder, kind, request.members, *operands)
                given = answer if call.type == VOID else builder.resize(call, I64)
                inside = builder.block
            answer = builder.phi([(answer, before), (given, inside)])
        return is_done, answer

    def _ballot(self, vote: Value) -> Value:
        return ops.BALLOT(self._builder, _ZERO, _EVERY_LANE, self._builder.resize(vote, I32))


def _number(places: list[Block], block: Block) -> Value:
    places.append(block)
    return Int(I32, len(places) - 1)


def _synchronises(inst: Instruction) -> bool:
    return ops.operation(inst) in ops.COLLECTIVES or ops.operation(inst) is ops.BARRIER
