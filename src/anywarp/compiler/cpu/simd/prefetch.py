"""Fetch ahead for loads that leap through memory from one iteration of a loop to the next.

A GPU hides such misses behind other warps. A CPU's own prefetcher follows only short steps, and
loses grid-stride loops and the columns of a matrix.
"""

from __future__ import annotations

from anywarp.compiler.analysis.alias import is_shared
from anywarp.compiler.analysis.induction import Induction, InductionStep
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.operations import BARRIER, PREFETCH, operation
from anywarp.compiler.ir.types import I64, PTR
from anywarp.compiler.ir.values import Function, Instruction, Int, Module, Value

_SHORT_STEP = 1024  # bytes
_ITERATIONS_AHEAD = 4  # unless the loop has a barrier: then one is the whole block's work
_MOST_LOADS = 8  # in a loop; beyond that they keep the memory system busy themselves


def add_prefetches(module: Module, function: Function) -> None:
    wanted: dict[Instruction, InductionStep] = {}
    for loop in loop_nest(function).loops():
        own = [inst for b in loop.blocks if loop.node(b) in (b, None) for inst in b.body]
        ahead = 1 if any(operation(inst) is BARRIER for inst in own) else _ITERATIONS_AHEAD
        short = _SHORT_STEP if ahead > 1 else 0  # with a barrier, even short steps are lost
        induction, found = Induction(loop), {}
        for inst in own:
            if inst.op == "load" and inst.address.type == PTR and not is_shared(inst.address):
                step = induction.step(inst.address) or InductionStep()
                if any(factors or abs(scale) > short for scale, factors in step.terms):
                    found[inst] = step.times(ahead)
        wanted |= found if len(found) <= _MOST_LOADS else {}

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in wanted:
            ahead = inst.address
            for scale, factors in wanted[inst].terms:
                distance: Value = Int(I64, scale)
                for factor in factors:
                    distance = builder.mul(builder.resize(factor, I64, "sext"), distance)
                ahead = builder.offset(ahead, distance)
            PREFETCH(builder, ahead)

    rewrite(module, function, rule)
