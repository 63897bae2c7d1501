"""Fetch ahead where the processor's own prefetcher sees no stream.

A GPU hides misses behind other warps. A CPU follows only short and steady steps. It loses
grid-stride loops and the columns of a matrix. It also loses blocks that touch a few lines of each
of many rows, or that compute for long after they load.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.analysis.alias import is_shared, parameter_behind
from anywarp.compiler.analysis.induction import BlockInduction, Induction, InductionStep
from anywarp.compiler.cpu.simd.load_combining import sequential_loads
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.operations import BARRIER, PREFETCH, THREAD_INDEX, operation
from anywarp.compiler.ir.ssa import dependents
from anywarp.compiler.ir.types import I32, I64, PTR
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value

_SHORT_STEP: Final = 1024  # bytes
_ITERATIONS_AHEAD: Final = 8  # unless the loop has a barrier: then one is the whole block's work
_BLOCKS_AHEAD: Final = 2
_ROWS_AHEAD: Final = (1024, 1088)  # in bytes, two lines
#: In instructions. A shorter kernel runs far enough ahead of its own loads.
_STREAMING: Final = 60
_MOST_ACCESSES: Final = 8  # beyond that they keep the memory system busy themselves
#: But not if barriers make loading, computing and storing take turns, as in CUB's tiles.
_MOST_IN_PHASES: Final = 128


def add_prefetches(module: Module, function: Function) -> None:
    nest = loop_nest(function)
    wanted = _for_later_blocks(function, nest)
    for loop in nest.loops():
        wanted |= _for_later_iterations(loop)

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in wanted:
            ahead = inst.address
            for scale, factors in wanted[inst].terms:
                distance: Value = Int(I64, scale)
                for factor in factors:
                    distance = builder.mul(builder.resize(factor, I64, "sext"), distance)
                ahead = builder.offset(ahead, distance)
            PREFETCH(builder, ahead, Int(I32, inst.op == "store"))

    rewrite(module, function, rule)


def prefetch_for_later_threads(module: Module, function: Function) -> None:
    """For a vector of one lane: before a loop along the thread's own row, fetch further on.

    The rows of the next threads mostly follow, as in a sparse matrix. Each short row ends in a
    mispredicted branch, which keeps the processor from running ahead.
    """
    by_thread = dependents(function, lambda inst: operation(inst) is THREAD_INDEX[0])
    for loop in loop_nest(function).loops():
        loads = [load for load in sequential_loads(loop) if load.address in by_thread]
        if not 0 < len(loads) <= _MOST_ACCESSES:
            continue
        (before,) = (block for block in loop.header.phis[0].blocks if block not in loop)
        builder, ending = Builder(module, function, before), before.body.pop()
        first: dict[Value, Value] = {phi: phi.incoming(before) for phi in loop.header.phis}
        inside: set[Value] = set(_own_code(loop))
        for load in loads:
            start = _in_first_iteration(builder, load.address, inside, first)
            for distance in _ROWS_AHEAD:
                PREFETCH(builder, builder.offset(start, distance), Int(I32, 0))
        before.body.append(ending)


def _in_first_iteration(
    builder: Builder, value: Value, inside: set[Value], first: dict[Value, Value]
) -> Value:
    """Compute a linear function of a loop's induction variables ahead of the loop."""
    if value in inside and value not in first:
        assert isinstance(value, Instruction)
        copy = value.copy()
        copy.operands = [_in_first_iteration(builder, o, inside, first) for o in value.operands]
        first[value] = builder.emit(copy)
    return first.get(value, value)


def _for_later_iterations(loop: Loop) -> dict[Instruction, InductionStep]:
    own = _own_code(loop)
    ahead = 1 if any(operation(inst) is BARRIER for inst in own) else _ITERATIONS_AHEAD
    short = _SHORT_STEP if ahead > 1 else 0  # with a barrier, even short steps are lost
    induction, found = Induction(loop), {}
    for inst in own:
        if inst.op == "load" and inst.address.type == PTR and not is_shared(inst.address):
            step = induction.step(inst.address) or InductionStep()
            if any(factors or abs(scale) > short for scale, factors in step.terms):
                found[inst] = step.times(ahead)
    return found if len(found) <= _MOST_ACCESSES else {}


def _for_later_blocks(function: Function, nest: Loop) -> dict[Instruction, InductionStep]:
    """The accesses outside all loops. A worker mostly runs blocks in the order of their `x`."""
    code = list(function.instructions())
    has_breaks = any(operation(inst) in (BARRIER, THREAD_INDEX[1]) for inst in code)
    if len(code) <= _STREAMING and not has_breaks:
        return {}
    by_lane = dependents(function, lambda inst: operation(inst) is THREAD_INDEX[0])
    induction, found = BlockInduction(function, nest), {}
    last: dict[tuple[str, int], Instruction] = {}
    for inst in _own_code(nest):
        if inst.op in ("load", "store") and inst.address.type == PTR and inst.address in by_lane:
            array = parameter_behind(inst.address, function)
            if array is not None and (step := induction.step(inst.address)) and step.terms:
                found[inst], last[inst.op, array] = step.times(_BLOCKS_AHEAD), inst
    has_phases = any(operation(inst) is BARRIER for inst in code)
    if len(found) <= (_MOST_IN_PHASES if has_phases else _MOST_ACCESSES):
        return found
    # The many loads of a stencil share their lines.
    return {inst: found[inst] for inst in last.values()} if len(last) <= _MOST_ACCESSES else {}


def _own_code(loop: Loop) -> list[Instruction]:
    return [inst for node in loop.order if isinstance(node, Block) for inst in node.body]
