"""Find what a wave's lockstep could hang on or get wrong.

One code serves every shape of block, so any test of `threadIdx` may make a warp diverge.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from anywarp.compiler.analysis.alias import is_private
from anywarp.compiler.analysis.divergence import Divergence
from anywarp.compiler.analysis.reconvergence import reaches_partner
from anywarp.compiler.analysis.spin_loops import CallGraph, polling_loops
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant, flatten_block
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import at_entry
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.normalize import close_loops
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module
from anywarp.compiler.middle.warp_modes import lower_warps

_HARDWARE = {ops.WARP_SYNC: ops.SYNC, **ops.WARP_COLLECTIVES}
_SYNCHRONISING = ops.COLLECTIVES | {ops.BARRIER}


@dataclass(frozen=True, slots=True)
class Hazard:
    reason: str
    debug: str
    block: Block


class _Wave:
    """A copy of a function, as `lanes` threads in lockstep would run it."""

    def __init__(self, module: Module, original: Function, lanes: int) -> None:
        self.function = function = original.copy()
        self.originals = dict(zip(function.blocks, original.blocks, strict=True))
        lower_warps(module, function, lanes)
        flatten_block(module, function)
        if not original.is_kernel:
            with at_entry(module, function) as builder:
                varying = [
                    builder.emit(Instruction("argument", a.type)) for a in function.arguments
                ]
            function.replace_uses(dict(zip(function.arguments, varying, strict=True)))
        close_loops(function)
        self.analysis = Uniformity([function], Variant(lanes, flat=True))
        # LLVM is free to run either side of a branch first.
        for block in function.blocks:
            block.successors.reverse()
        self._mirrored = Divergence([loop_nest(function)])
        for block in filter(self.analysis.divergence.splits.__contains__, function.blocks):
            self._mirrored.split(block)

    def idle_at(self, block: Block) -> set[Block]:
        return self.analysis.divergence.idle_at(block) | self._mirrored.idle_at(block)

    def divergent_calls(self) -> Iterator[tuple[Instruction, Block, set[Block]]]:
        """Each call that some lanes may sit out, with its original block and where they are."""
        for block in self.function.blocks:
            if idle := self.idle_at(block):
                calls = (inst for inst in block.body if inst.op == "call")
                yield from ((inst, self.originals[block], idle) for inst in calls)


class Hazards:
    def __init__(self, module: Module, calls: CallGraph, hardware_width: int) -> None:
        self._calls, self._width = calls, hardware_width
        self._wave: Callable[[Function, int], _Wave] = cache(lambda f, n: _Wave(module, f, n))
        self._own_syncs = cache(lambda f: set(map(_sync_primitive, f.instructions())) - {None})

    def within(self, function: Function) -> Iterator[Hazard]:
        """The hazards that software scheduling can mend."""
        syncs = self._own_syncs(function)
        if any(polling_loops(function, self._calls)):
            wave = self._wave(function, self._width)
            for loop, read in polling_loops(wave.function, self._calls):
                idle = wave.idle_at(loop.header)
                # The optimiser may yet move the last iteration's work out of a loop.
                if any(target in idle for _, target in loop.exits):
                    idle.add(loop.header)
                if any(map(_signals, _before_barrier(idle))):
                    reason = "a loop may wait for another lane of its wave"
                    yield Hazard(reason, read.debug, wave.originals[loop.header])
        if ops.BARRIER in syncs:
            for inst, block, idle in self._wave(function, self._width).divergent_calls():
                if _sync_primitive(inst) is ops.BARRIER and any(
                    map(_holds_up, _before_barrier(idle))
                ):
                    yield Hazard(
                        "the lanes of a wave may come to a barrier apart", inst.debug, block
                    )
        if syncs & ops.COLLECTIVES:
            wave = self._wave(function, _widest_warp(function))
            for inst, block, idle in wave.divergent_calls():
                if (
                    _sync_primitive(inst) in ops.COLLECTIVES
                    and not wave.analysis.names_active_lanes(inst.arguments[1])
                    and reaches_partner(inst, idle, wave.analysis)
                ):
                    reason = "lanes on different paths may meet in one warp operation"
                    yield Hazard(reason, inst.debug, block)

    def across_calls(self, function: Function, scheduled: set[Block]) -> Iterator[Hazard]:
        """The hazards that it cannot mend, since the lanes that are in a call leave it together."""
        if not function.is_kernel:
            for loop, read in polling_loops(function, self._calls):
                reason = "this loop hangs if it waits for a lane of its own wave"
                yield Hazard(reason, read.debug, loop.header)
        if not any(map(self._syncs_in_call, function.instructions())):
            return
        wave = self._wave(function, self._width)
        for block, original in wave.originals.items():
            for position, inst in enumerate(block.body):
                if self._syncs_in_call(inst):
                    if original in scheduled or self._call_misses(wave, block, position):
                        reason = "a warp operation or barrier in this call may miss other lanes"
                        yield Hazard(reason, inst.debug, original)
                elif kind := _sync_primitive(inst):
                    ahead = _before_barrier(wave.idle_at(block))
                    if any(kind in self._syncs_in_call(other) for other in ahead):
                        reason = "this warp operation or barrier may miss lanes that are in a call"
                        yield Hazard(reason, inst.debug, original)

    def _call_misses(self, wave: _Wave, block: Block, position: int) -> bool:
        """Whether lanes may be bound for the same kind of operation outside this very call."""
        call = block.body[position]
        if len(self._calls.callees(call)) > 1 and not wave.analysis[call.operands[0]].uniform:
            return True
        starts = wave.idle_at(block)
        if any(map(self._leaves_lanes_behind, self._calls.reached_by(call))):
            starts.add(Block(body=block.body[position + 1 :]))
        kinds = self._syncs_in_call(call)
        return any(
            _sync_primitive(other) in kinds or kinds & self._syncs_in_call(other)
            for other in _before_barrier(starts)
        )

    def _syncs_in_call(self, inst: Instruction) -> set[ops.Operation | None]:
        return set().union(*map(self._own_syncs, self._calls.reached_by(inst)))

    def _leaves_lanes_behind(self, function: Function) -> bool:
        """Whether some lanes may return while others are at a warp operation or barrier."""
        return bool(self._own_syncs(function)) and any(
            _sync_primitive(inst)
            for inst, _, _ in self._wave(function, self._width).divergent_calls()
        )


def _sync_primitive(inst: Instruction) -> ops.Operation | None:
    """The primitive in which this waits for other lanes."""
    operation = ops.operation(inst)
    return operation if operation in _SYNCHRONISING else operation and _HARDWARE.get(operation)


def _widest_warp(function: Function) -> int:
    widths = (
        i.arguments[0] for i in function.instructions() if i.callee.startswith("anywarp.warp.")
    )
    return max(width.value for width in widths if isinstance(width, Int))


def _before_barrier(starts: Iterable[Block]) -> Iterator[Instruction]:
    """What lanes at `starts` may run, up to and including their next barrier."""
    pending = list(starts)
    seen = set(pending)
    while pending:
        block = pending.pop()
        for inst in block.body:
            yield inst
            if ops.operation(inst) is ops.BARRIER:
                break
        else:
            pending += [successor for successor in block.successors if successor not in seen]
            seen.update(block.successors)


def _writes(inst: Instruction) -> bool:
    """Whether other threads may see what this does."""
    if inst.op == "store" or inst.op in ATOMICS:
        return not is_private(inst.address)
    is_call = inst.op == "call" and not inst.is_pure and not ops.operation(inst)
    return is_call and (not inst.callee.startswith("llvm.") or inst.callee.startswith("llvm.mem"))


def _signals(inst: Instruction) -> bool:
    """Whether this may be what ends another lane's wait."""
    return _writes(inst) or ops.operation(inst) in (ops.TRAP, ops.RELEASE)


def _holds_up(inst: Instruction) -> bool:
    """Whether a barrier must wait until an idle lane has got to this."""
    return _writes(inst) or ops.operation(inst) is ops.BARRIER
