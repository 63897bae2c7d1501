"""Keep a warp's threads in step where they pass values through shared memory without a barrier.

A converged warp never loses that race on a GPU, nor does a vector that holds the whole warp.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from itertools import islice
from typing import Final

from anywarp.compiler.analysis.alias import in_different_fields, is_shared
from anywarp.compiler.analysis.reaching import Reaching
from anywarp.compiler.cpu.implicit_barriers.samples import Sample, is_meeting
from anywarp.compiler.cpu.implicit_barriers.warnings import is_never_separated, race_warning
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.values import Function, Instruction, Module
from anywarp.support.diagnostics import Diagnostic

_WARP: Final = range(32)
#: A kernel with no warp function may have a block, or rows, of only so many threads.
_FEWEST_THREADS: Final = range(4)
_MOST_COMPARED: Final = 16  # earlier accesses, with each later one


def add_warp_barriers(module: Module, kernel: Function) -> list[Diagnostic]:
    """Regroup the warp at each handover that sample threads show. Needs logical warp operations.

    The kernel then observes its warp, and is vectorized at that width.
    """
    if not (candidates := _candidates(kernel, is_meeting)):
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
        and is_never_separated(kernel, first, second, is_meeting)
    )
    warnings = [race_warning(module, *pair, "__syncwarp()") for pair in islice(sure, 1)]
    _regroup_before(module, kernel, shown)
    return warnings


def add_warp_barriers_for_threads(module: Module, function: Function) -> None:
    """For the threads executor: regroup at whatever may be one. Needs hardware primitives."""
    found = _candidates(function, _regroups)
    # One regrouping serves all the accesses that follow it.
    since = Reaching(function, _accesses(function), lambda inst: inst in found or _regroups(inst))
    needed = {inst for inst in found if any(one.op != inst.op for one in since.at(inst))}
    _regroup_before(module, function, needed)


def _regroups(inst: Instruction) -> bool:
    return ops.operation(inst) in (*ops.COLLECTIVES, ops.BARRIER, ops.ACTIVE)


def _accesses(function: Function) -> list[Instruction]:
    """Those that are volatile regroup the warp anyway."""
    plain = (i for i in function.instructions() if i.op in ("load", "store") and not i.flags)
    return [inst for inst in plain if is_shared(inst.address)]


def _candidates(
    function: Function, meets: Callable[[Instruction], bool]
) -> dict[Instruction, list[Instruction]]:
    """Each load with the stores since the last meeting that it may read, and the converse."""
    accesses = _accesses(function)
    unmet = Reaching(function, accesses, meets)
    found = {}
    for inst in accesses:
        opposite = (
            one for one in unmet.at(inst) if one.op != inst.op and _may_hand_over(one, inst)
        )
        if earlier := list(islice(opposite, _MOST_COMPARED)):
            found[inst] = earlier
    return found


def _may_hand_over(first: Instruction, second: Instruction) -> bool:
    return first.address is not second.address and not in_different_fields(first, second)


def _regroup_before(module: Module, function: Function, places: Container[Instruction]) -> None:
    def rule(builder: Builder, inst: Instruction) -> None:
        if inst in places:
            ops.ACTIVE(builder)

    rewrite(module, function, rule)
