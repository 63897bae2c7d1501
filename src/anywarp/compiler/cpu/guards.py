"""Find where lockstep may separate lanes that must be converged, and guard those places.

In lockstep, idle lanes come later than the active ones, or go on first when those are suspended.
That is wrong only if both need the same warp operation. A guard tests for it at run time: if lanes
that it names are idle, the vector takes a side exit and its lanes go on as threads.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Final

from anywarp.compiler.analysis.reconvergence import (
    analyse_warps,
    needs_whole_warp,
    reachable,
    reaches_partner,
    separates_warp,
)
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.yields import IMPLICIT_BARRIER
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import DELETED, Builder, rewrite
from anywarp.compiler.ir.types import I32, I64, VOID
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value
from anywarp.compiler.middle.warp_modes import hardware_mask

#: Takes the variants that need it, as bits, and the hardware lanes that must not be idle.
GUARD: Final = ops.Operation("anywarp.guard", VOID, (I32, I64))

_LOGICAL: Final = (ops.WARP_SYNC, *ops.WARP_COLLECTIVES)
_STOPS: Final = (ops.BARRIER, IMPLICIT_BARRIER)


def find_hazards(
    module: Module, kernel: Function, variant: Variant, *, converged: bool
) -> list[Instruction]:
    """The collectives and barriers that need a guard, if a vector of `variant` is the warp.

    Needs logical warp operations. In `converged` code no collective waits for idle lanes.
    """
    function, analysis = analyse_warps(module, kernel, variant)
    found: set[Instruction] = set()
    for block in function.blocks:
        if idle := analysis.divergence.idle_at(block):
            found.update(_left_behind(block, idle))
            found.update(() if converged else _missed_collectives(block, idle, analysis))
    originals = (i for i in kernel.instructions() if ops.operation(i) in (*_LOGICAL, *_STOPS))
    copies = (i for i in function.instructions() if ops.operation(i) in (*ops.COLLECTIVES, *_STOPS))
    return [inst for inst, copy in zip(originals, copies, strict=True) if copy in found]


def _missed_collectives(
    block: Block, idle: set[Block], analysis: Uniformity
) -> Iterator[Instruction]:
    """Those that idle lanes may be bound for. On a GPU it waits for them, wherever they call it."""
    for inst in block.body:
        if (
            ops.operation(inst) in ops.COLLECTIVES
            and not analysis.names_active_lanes(inst.arguments[1])
            and reaches_partner(inst, idle, analysis)
        ):
            yield inst


def _left_behind(block: Block, idle: set[Block]) -> Iterator[Instruction]:
    """The barriers that would suspend some lanes while the others go on to need them."""
    stops = [inst for inst in block.body if ops.operation(inst) in _STOPS]
    if stops and separates_warp(block, idle):
        yield stops[0]
    elif barriers := [inst for inst in stops if ops.operation(inst) is ops.BARRIER]:
        # Lanes that wait at different barriers go on in different regions.
        others = (ops.operation(inst) is ops.BARRIER for inst in reachable(idle))
        if any(others) and any(map(needs_whole_warp, reachable([block]))):
            yield barriers[0]


def variant_bit(variant: Variant) -> int:
    """Tells apart the variants of a kernel that observes its warp."""
    return 1 << variant.flat + 2 * variant.has_whole_vectors


def add_guards(
    module: Module,
    kernel: Function,
    hazards: Mapping[Instruction, int],
    warp_size: int,
    hardware_width: int,
) -> None:
    """`hazards` has the bits of the variants in which each instruction is one."""
    passed: dict[tuple[Block, Value, Value], int] = {}  # one guard serves a ladder of shuffles

    def rule(builder: Builder, inst: Instruction) -> None:
        if inst not in hazards:
            return
        width: Value = Int(I32, warp_size)
        members: Value = Int(I64, -1)
        if (operation := ops.operation(inst)) in _LOGICAL:
            width, members = inst.arguments[0], inst.arguments[1 + (operation is not ops.WARP_SYNC)]
        key = builder.block, width, members
        if variants := hazards[inst] & ~passed.get(key, 0):
            passed[key] = passed.get(key, 0) | variants
            lanes = hardware_mask(builder, members, width, hardware_width)
            GUARD(builder, Int(I32, variants), lanes)

    rewrite(module, kernel, rule)


def keep_guards(module: Module, function: Function, variant: Variant | None) -> None:
    """Delete the guards that `variant` does not need. Threads need none."""

    def rule(_: Builder, inst: Instruction) -> Value | None:
        if ops.operation(inst) is not GUARD:
            return None
        variants = inst.arguments[0]
        assert isinstance(variants, Int)
        return None if variant and variants.value & variant_bit(variant) else DELETED

    rewrite(module, function, rule)
