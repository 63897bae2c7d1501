"""Add implicit barriers where a warp passes values through shared memory without `__syncwarp()`.

A converged warp never loses that race on a GPU, nor does a vector that holds the whole warp.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from itertools import islice
from typing import Final

from anywarp.compiler.analysis.alias import in_different_fields, is_shared
from anywarp.compiler.analysis.reaching import Reaching
from anywarp.compiler.cpu.implicit_barriers.samples import Sample, synchronises_warp
from anywarp.compiler.cpu.implicit_barriers.warnings import is_never_separated, race_warning
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.addresses import constant_offset
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.values import Function, Instruction, Module
from anywarp.support.diagnostics import Diagnostic

_WARP: Final = range(32)
#: A kernel with no warp function may have a block, or rows, of only so many threads.
_FEWEST_THREADS: Final = range(4)
_MOST_COMPARED: Final = 16  # earlier accesses, with each later one


def add_warp_barriers(module: Module, kernel: Function) -> list[Diagnostic]:
    """Reconverge the warp at each race that sample threads show. Needs logical warp operations.

    The kernel then observes its warp, and is vectorized at that width.
    """
    if not (candidates := _candidates(kernel, synchronises_warp)):
        return []
    sample = Sample(kernel, _WARP, len(_WARP))
    shown = {
        second: first
        for second, earlier in candidates.items()
        for first in islice((one for one in earlier if sample.collide(one, second, _WARP)), 1)
    }
    if not any(ops.operation(inst) in ops.WARP_COLLECTIVES for inst in kernel.instructions()):
        sample = Sample(kernel, _FEWEST_THREADS, len(_FEWEST_THREADS))
    sure = (
        (first, second)
        for second, first in shown.items()
        if sample.collide(first, second, _WARP)
        and is_never_separated(kernel, first, second, synchronises_warp)
    )
    warnings = [race_warning(module, *pair, "__syncwarp()") for pair in islice(sure, 1)]
    _reconverge_before(module, kernel, shown)
    return warnings


def add_warp_barriers_for_threads(module: Module, function: Function) -> None:
    """For the threads executor: reconverge at every possible race. Needs hardware primitives."""
    found = _candidates(function, _reconverges)
    # One barrier serves all the accesses that follow it.
    since = Reaching(
        function, _accesses(function), lambda inst: inst in found or _reconverges(inst)
    )
    needed = {inst for inst in found if any(one.op != inst.op for one in since.at(inst))}
    _reconverge_before(module, function, needed)


def _reconverges(inst: Instruction) -> bool:
    return ops.operation(inst) in (*ops.COLLECTIVES, ops.BARRIER, ops.ACTIVE)


def _accesses(function: Function) -> list[Instruction]:
    """The plain accesses to shared memory. At a volatile one the warp reconverges anyway."""
    plain = (i for i in function.instructions() if i.op in ("load", "store") and not i.flags)
    return [inst for inst in plain if is_shared(inst.address)]


def _candidates(
    function: Function, synchronises: Callable[[Instruction], bool]
) -> dict[Instruction, list[Instruction]]:
    """For each load or store, the earlier ones of the other kind with which it may race."""
    accesses = _accesses(function)
    unsynchronised = Reaching(function, accesses, synchronises)
    found = {}
    for inst in accesses:
        opposite = (
            one for one in unsynchronised.at(inst) if one.op != inst.op and _may_race(one, inst)
        )
        if earlier := list(islice(opposite, _MOST_COMPARED)):
            found[inst] = earlier
    return found


def _may_race(first: Instruction, second: Instruction) -> bool:
    """At one address, each lane has its own cell, unless that is a constant."""
    if first.address is second.address:
        return first.op == "store" and ops.operation(constant_offset(first.address)[0]) is not None
    return not in_different_fields(first, second)


def _reconverge_before(module: Module, function: Function, places: Container[Instruction]) -> None:
    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in places:
            ops.ACTIVE(builder)

    rewrite(module, function, rule)
