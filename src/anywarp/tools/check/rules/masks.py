"""Lane masks that are written, kept or computed in 32 bits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from anywarp.tools.check.flow.events import (
    Collective,
    Event,
    MaskUse,
    Narrowing,
    Operand,
    Shift,
    Trace,
)
from anywarp.tools.check.flow.terms import (
    ALWAYS_32,
    Input,
    Term,
    marks_of,
    numbers_in,
    unconverted,
)
from anywarp.tools.check.rules.groups import Groups, groups_of, sized
from anywarp.tools.check.rules.origins import (
    MASK_TYPE,
    origin,
    origins,
    replace_operand,
    retype,
    right_operand,
)
from anywarp.tools.check.rules.registry import Edit, Symptom, rule
from anywarp.tools.check.rules.safety import counts_32_bits, is_literal_mask
from anywarp.tools.check.syntax import model
from anywarp.tools.check.syntax.source import SourceSpan

_LOW_HALF: Final = 0xFFFFFFFF
_WIDE_FORMS: Final = {
    "__popc": "__popcll",
    "__ffs": "__ffsll",
    "__clz": "__clzll",
    "__brev": "__brevll",
} | {f"__builtin_{name}": f"__builtin_{name}ll" for name in ("popcount", "ffs", "clz", "ctz")}


@rule("literal-mask")
def literal_mask(trace: Trace) -> Iterator[Symptom]:
    """A constant mask names 32 lanes, so lanes 32 to 63 take part without being members.

    Before: `v += __shfl_down_sync(0xffffffff, v, d);`

    After: `v += __shfl_down_sync(-1, v, d);`

    `-1` widens to every lane at any size, while `~0u` and `UINT_MAX` do not. Comparing a ballot
    with a constant of either width is the same mistake. The fix is safe for a literal in the call.
    For a macro, a macro's argument or a constant it is unsafe, because that may have other uses.
    """
    groups = groups_of(trace)
    for event in groups.collectives:
        if event.members and not event.ptx:
            yield from member_mask(groups, event, event.members)
    for use in trace.all(MaskUse):
        if use.operator not in {"==", "!="} or not (use.other and use.other.constant):
            continue
        if not isinstance(use.mask.mask, Collective) or groups.is_parted(use.mask.mask):
            continue
        narrow, wide = use.other.constant
        if wide == _LOW_HALF and groups.has_upper_half(use):
            width, message = 64, "a full ballot has 64 bits set, and this compares it with 32"
        elif narrow == 2**64 - 1 and all(n.type.bits == 64 for n in numbers_in(use.other)):
            if any(part.type == model.LANE_MASK for part in use.other.walk()):
                continue
            width, message = 32, "a full ballot has 32 bits set, and this compares it with 64"
        else:
            continue
        advice = "count the votes and compare with `warpSize`, or use `__all_sync`"
        yield Symptom(use.span, width, message, advice, origin(use.other))


def member_mask(groups: Groups, event: Collective, members: Operand) -> Iterator[Symptom]:
    mask = members.term
    if mask.marked(Shift) or mask.mask or not _leaves_out_a_lane(groups, event, mask):
        return
    causes = origin(mask)
    full = bool(mask.constant) and groups.wide.values(event, mask) == {_LOW_HALF}
    direct = all(members.span.contains(span) for span in causes)
    fix: list[Edit | None] = [replace_operand(event, members, "-1")] if full else []
    safe = full and is_literal_mask(event, members)
    if safe:
        fix = [(members.span, "-1")]
    elif full and causes and causes[0].text.lower().startswith("0xffffffff"):
        holders = [groups.trace.holders[t] for t in mask.walk() if t in groups.trace.holders]
        shifted = {n.spelling for s in groups.trace.all(Shift) for n in numbers_in(s.value)}
        if causes[0] not in shifted and not any(h.role == "field" for h in holders):
            fix = [(causes[0], "-1")]
            fix += (
                retype(h, "auto" if h.constant and h.role == "variable" else MASK_TYPE)
                for h in holders
                if not h.type.signed
            )
    if direct:  # a function's literals are one mistake
        same = (
            c.members for c in groups.collectives if c.context.function is event.context.function
        )
        first = next(m for m in same if m and m.term.constant == mask.constant)
        causes = [*causes, *(span for span in origin(first.term) if first.span.contains(span))]
    message = f"this mask leaves out lanes 32 to 63, which run `{event.name}` too"
    advice = (
        "write `-1`, which names every lane"
        if full
        else "build the mask in 64 bits, from the lane's number"
    )
    yield Symptom(members.span, 64, message, advice, causes, fix=fix, safe=safe)


def _leaves_out_a_lane(groups: Groups, event: Event, mask: Term) -> bool:
    if mask.constant and mask.constant[1] == _LOW_HALF:
        return groups.has_upper_half(event)
    narrow, wide = (
        {bits is None or bits >> thread % s.width & 1 for thread, (bits,) in s.rows(event, mask)}
        for s in (groups.narrow, groups.wide)
    )
    return 0 in wide and 0 not in narrow


@rule("narrow-mask")
def narrow_mask(trace: Trace) -> Iterator[Symptom]:
    """A ballot, a match or an active mask is kept in 32 bits, so lanes 32 to 63 vanish.

    Before: `unsigned live = __ballot_sync(-1, ok); n = __popc(live);`

    After: `auto live = __ballot_sync(-1, ok); n = __popcll(live);`

    Where `auto` cannot go, `decltype(__activemask())` is the mask's type under every compiler.
    Code that shifts each half of the mask down before narrowing it is left alone. The fix is
    unsafe: it can change a struct's layout or a function's signature.
    """
    groups = groups_of(trace)
    for event in trace.all(Narrowing):
        if isinstance(source := event.value.mask, Collective) and not source.ptx:
            yield from narrowed(groups, event, source)
    for use in trace.all(MaskUse):
        low = use.operator == "&" and use.other and use.other.constant == (_LOW_HALF, _LOW_HALF)
        source = use.mask.mask
        if (
            low
            and use.other
            and isinstance(source, Collective)
            and _loses_lanes(groups, use, source)
        ):
            message = f"this keeps only lanes 0 to 31 of `{source.name}`"
            yield Symptom(use.span, 64, message, "keep the whole mask", origin(use.other))
        elif use.operator == ">>" and use.other and Input.THREAD not in use.other.marks:
            bits = groups.wide.values(use, use.other)
            whole = isinstance(source, Collective) and _loses_lanes(groups, use, source)
            if whole and bits == set(range(32)):
                message = "this visits only bits 0 to 31 of a lane mask"
                yield Symptom(use.span, 64, message, "go up to `warpSize`", origin(use.other))
    for call in groups.collectives:
        holder = call.members and trace.holders.get(unconverted(call.members.term))
        if (
            holder
            and call.members
            and not call.members.term.constant
            and 0 < holder.type.bits <= 32
        ):
            message = f"`{holder.name}` can name only 32 of the lanes that run `{call.name}`"
            advice = f"declare it as `{MASK_TYPE}`"
            yield Symptom(
                call.members.span, 64, message, advice, [holder.span], fix=[retype(holder)]
            )


def narrowed(groups: Groups, event: Narrowing, source: Collective) -> Iterator[Symptom]:
    trace = groups.trace
    uses = [use for use in trace.all(MaskUse) if use.mask.mask is event]
    if not _loses_lanes(groups, event, source) or _is_argument(trace, event):
        return
    later = [n for n in trace.all(Narrowing) if n.value.mask is event and n.holder]
    counts = [use for use in uses if use.operator in _WIDE_FORMS]
    holder, span = event.holder, event.span
    if holder:
        name = f"`{holder.name}`" if " " not in holder.name else holder.name  # as "a lambda"
        what = f"the result of {name}" if holder.role == "result" else name
        span = holder.span
    else:
        what = "this register" if event.ptx else "this"
    deducible = holder and holder.role == "variable" and not holder.assigned and holder.initializer
    spelling = "auto" if deducible and not source.ptx else MASK_TYPE
    fix = [retype(holder, spelling), *(retype(n.holder) for n in later)]
    fix += (edit for use in counts for edit in _widen(use))
    notes = [(source.span, "the mask comes from here")]
    notes += ((use.span, f"`{use.operator}` reads 32 bits too") for use in counts)
    notes += ((n.span, "and it goes through 32 bits here") for n in later)
    message = f"{what} holds only lanes 0 to 31 of `{source.name}`"
    advice = (
        f"declare it as `{spelling}`"
        if holder
        else "keep 64 bits, or shift down the half that this thread is in"
    )
    causes = [span, *(n.holder.span for n in later if n.holder)]
    if not holder:  # a word for each 32 threads is one idea, with its index
        causes += origins(sized(groups.expectations(source), ALWAYS_32))
    yield Symptom(
        span, 64, message, advice, causes, [(event.span, "it is narrowed here"), *notes], fix
    )


@rule("narrow-bit-count")
def narrow_bit_count(trace: Trace) -> Iterator[Symptom]:
    """`__popc`, `__ffs`, `__clz` or `__brev` is given a lane mask, and reads half of it.

    Before: `n = __popc(__ballot_sync(-1, ok));`

    After: `n = __popcll(__ballot_sync(-1, ok));`

    The fix is safe for `__popc` and `__ffs` of a value that fits 32 bits on 32 lanes, which `~m` of
    a 64-bit `m` does not. `__clzll` counts from the other end, so only `31 - __clz(m)` is
    rewritten, to `63 - __clzll(m)`, as an unsafe fix.
    """
    groups = groups_of(trace)
    for use in trace.all(MaskUse):
        if use.operator not in _WIDE_FORMS:
            continue
        source = use.mask.mask
        if isinstance(source, Narrowing) and _is_argument(trace, source):
            source = source.value.mask
        if isinstance(source, Collective) and _loses_lanes(groups, use, source):
            message = f"`{use.operator}` sees only lanes 0 to 31 of `{source.name}`"
            notes = [(source.span, "the mask comes from here")]
            advice = f"use `{_WIDE_FORMS[use.operator]}`"
            safe = "clz" not in use.operator and counts_32_bits(use.written)
            yield Symptom(use.span, 64, message, advice, (), notes, _widen(use), safe)


def _is_argument(trace: Trace, event: Narrowing) -> bool:
    """Whether a narrowing is only the implicit conversion of an argument, as of `__popc`."""
    implicit = isinstance(event.written, model.Cast) and not event.written.explicit
    counts = (use for use in trace.all(MaskUse) if use.operator in _WIDE_FORMS)
    return implicit and not event.holder and any(use.mask.mask is event for use in counts)


def _loses_lanes(groups: Groups, event: Event, source: Collective) -> bool:
    live = groups.has_upper_half(source) and bool(groups.wide.reaching(event))
    return live and not groups.is_parted(source)


def _widen(use: MaskUse) -> list[Edit | None]:
    call = use.written
    if (
        not isinstance(call, model.CallExpression)
        or call.name_span.text != call.name
        or "brev" in call.name
    ):
        return [None]
    edits: list[Edit | None] = [(call.name_span, _WIDE_FORMS[call.name])]
    if "clz" in call.name:
        line = SourceSpan(call.span.file, max(call.span.start - 12, 0), call.span.start)
        top = line.find(r"[=(,?:\s]\s*(3[12])\s*-\s*\Z")
        edits.append((top, str(int(top.text) + 32)) if top else None)
    return edits


@rule("narrow-shift")
def narrow_shift(trace: Trace) -> Iterator[Symptom]:
    """A mask is built by shifting a 32-bit value by a lane's number, which can reach 63.

    Before: `auto earlier = (1u << lane) - 1;`

    After: `auto earlier = (1ull << lane) - 1;`

    A shift that picks a bit in a word of data is left alone. The fix is unsafe, because it widens
    the variables that the result goes into.
    """
    groups = groups_of(trace)
    operands = [t for u in trace.all(MaskUse) for t in (u.mask, u.other) if t]
    operands += (c.members.term for c in groups.collectives if c.members)
    near_masks = marks_of(operands)
    for shift in trace.all(Shift):
        if not 0 < shift.bits <= 32 or shift.value.mask:
            continue
        if not _overshoots(groups, shift):
            threaded = Input.THREAD in shift.count.marks and shift in near_masks
            if not (threaded and _makes_a_wide_mask(groups, shift)):
                continue
        fix: list[Edit | None] = [None]
        literal = shift.written and model.without_implicit_casts(shift.written.left)
        if isinstance(literal, model.Number) and literal.value == 1:
            fix = [(literal.spelling, "1ull")]
            held = (t for o in operands if shift in o.marks for t in o.walk() if shift in t.marks)
            holders = {trace.holders[t] for t in held if t in trace.holders}
            fix += (retype(holder) for holder in holders if 0 < holder.type.bits <= 32)
        message = f"this shift is done in {shift.bits} bits, so it cannot reach lanes 32 to 63"
        yield Symptom(shift.span, 64, message, "shift a 64-bit value, such as `1ull`", fix=fix)


def _makes_a_wide_mask(groups: Groups, shift: Shift) -> bool:
    for use in groups.trace.all(MaskUse):
        if use.other and shift in use.other.marks:
            source = use.mask.mask
            source = source.value.mask if isinstance(source, Narrowing) else source
            if isinstance(source, Collective) and _loses_lanes(groups, use, source):
                return True
    masks = ((c, c.members.term) for c in groups.collectives if c.members)
    return any(shift in mask.marks and _leaves_out_a_lane(groups, c, mask) for c, mask in masks)


@rule("full-width-shift")
def full_width_shift(trace: Trace) -> Iterator[Symptom]:
    """A 64-bit value is shifted by a count that reaches 64 on a wide warp, which is undefined.

    Before: `auto team = (1ull << width) - 1;`

    After: `auto team = (width < 64 ? 1ull << width : 0) - 1;`

    The fix is unsafe, because it evaluates the count twice.
    """
    groups = groups_of(trace)
    for shift in trace.all(Shift):
        if shift.bits == 64 and _overshoots(groups, shift):
            fix: list[Edit | None] = [None]
            if count := right_operand(shift.written):
                whole = shift.span
                test = f"{count.text} < 64 ? {whole.text} : 0"
                enclosed = whole.file.data[whole.start - 1 : whole.end + 1]
                bare = enclosed[:1] + enclosed[-1:] == b"()"
                fix = [(whole, test if bare else f"({test})")]
            message = "this shifts a 64-bit value by 64, which is undefined"
            yield Symptom(shift.span, 64, message, "treat a count of 64 apart", fix=fix)


def _overshoots(groups: Groups, shift: Shift) -> bool:
    """Whether a shift's count goes out of range at 64 lanes, with a value that 32 never gives."""
    if (
        not any(t.operator in {"width", "some lane"} for t in shift.count.walk())
        and not groups.trace.launch
    ):
        return False
    counts = groups.wide.values(shift, shift.count) - groups.narrow.values(shift, shift.count)
    return any(count is not None and not 0 <= count < shift.bits for count in counts)
