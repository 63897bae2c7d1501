"""Inline PTX that is written for 32 lanes."""

from __future__ import annotations

from collections.abc import Iterator

from anywarp.tools.check.flow.events import Collective, Narrowing, OperatorEvent, Trace
from anywarp.tools.check.rules.groups import groups_of
from anywarp.tools.check.rules.masks import member_mask, narrowed
from anywarp.tools.check.rules.origins import origin, replace_operand
from anywarp.tools.check.rules.registry import Symptom, rule


@rule("ptx-mask")
def ptx_mask(trace: Trace) -> Iterator[Symptom]:
    """Inline PTX has a 32-bit constant for a member mask, or a 32-bit operand for a lane mask.

    Before: `unsigned m; asm("mov.u32 %0, %%lanemask_lt;" : "=r"(m));`

    After: `decltype(__activemask()) m; asm("mov.u32 %0, %%lanemask_lt;" : "=r"(m));`

    On a wide warp an operand has the type of its C++ expression, and `-1` names every lane.
    """
    groups = groups_of(trace)
    for event in groups.collectives:
        if event.members and event.ptx:
            yield from member_mask(groups, event, event.members)
    for narrowing in trace.all(Narrowing):
        if isinstance(source := narrowing.value.mask, Collective) and source.ptx:
            yield from narrowed(groups, narrowing, source)


@rule("ptx-shuffle-control")
def ptx_shuffle_control(trace: Trace) -> Iterator[Symptom]:
    """The clamp and segment fields of PTX's `shfl` have five bits, and a wide warp needs six.

    Before: `shfl.sync.idx.b32 %0, %1, %2, 0x1f, -1;`

    After: `shfl.sync.idx.b32 %0, %1, %2, 0x3f, -1;`

    NVIDIA's GPUs ignore the sixth bit. For groups of 32, write `0x201f`. The fix is unsafe,
    because it takes a clamp of 31 to mean the whole warp.
    """
    groups = groups_of(trace)
    for event in groups.collectives:
        control = event.control
        if not (control and control.term.constant and groups.has_upper_half(event)):
            continue
        value = control.term.constant[1]
        clamp, segments = value & 0x3F, value >> 8 & 0x3F
        if segments & 0x20 or (
            not segments and (clamp != 31 or event.operation == OperatorEvent.UP)
        ):
            continue
        mended = value | 0x20 * bool(clamp) | 0x2000 * bool(segments)
        message = (
            "this segment mask lacks a sixth bit, so lanes 32 to 63 read from the lower half"
            if segments
            else "this clamp of 31 keeps the shuffle from reading lanes 32 to 63"
        )
        given = control.span.text
        spelling = (
            hex(mended)
            if given.isalnum() and given[0].isdigit()
            else f"({given}) | {mended ^ value:#x}"
        )
        fix = [replace_operand(event, control, spelling)]
        yield Symptom(
            control.span, 64, message, f"write `{mended:#x}`", origin(control.term), fix=fix
        )
