"""Shuffles whose offsets, source lanes or width are fixed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from anywarp.tools.check.flow.events import (
    SHUFFLES,
    Access,
    Collective,
    Grouping,
    OperatorEvent,
    Role,
    Trace,
)
from anywarp.tools.check.flow.terms import (
    ALWAYS_32,
    ALWAYS_64,
    WARP,
    Counter,
    Input,
    Term,
    unconverted,
)
from anywarp.tools.check.rules.groups import Groups, Ladder, groups_of, ordered, segment, sized
from anywarp.tools.check.rules.origins import (
    after,
    follow_the_warp,
    origin,
    origins,
    remarks,
    replace_operand,
    right_operand,
)
from anywarp.tools.check.rules.registry import Edit, Symptom, rule
from anywarp.tools.check.syntax import model
from anywarp.tools.check.syntax.source import SourceSpan


@rule("shuffle-ladder")
def shuffle_ladder(trace: Trace) -> Iterator[Symptom]:
    """A reduction or a scan has the steps for one warp size, looped or unrolled.

    Before: `for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(-1, v, d);`

    After: `for (int d = 32; d > 0; d /= 2) if (d < warpSize) v += __shfl_xor_sync(-1, v, d);`

    Starting at `warpSize / 2` is as correct, but nvcc does not unroll that loop. A ladder whose
    result is used in groups of 32 is portable, and is left alone. The fix is unsafe, because
    another caller may count on such groups.
    """
    groups = groups_of(trace)
    for ladder in groups.ladders:
        first = ladder.steps[0]
        offsets = [step.lane.term for step in ladder.steps if step.lane]
        bounds = [t for step in ladder.steps for t in step.context.guards[-1:] if _counter(step)]
        expected = groups.expectations(*ladder.steps)
        following = sized(expected, WARP)
        if ladder.reach == ALWAYS_64 and first.lane:
            width, message = 32, "these shuffles have a step of 32, which leaves a 32-lane warp"
            strides = sized(groups.trace.all(Grouping), ALWAYS_64)
            related = [g for g in groups.siblings(strides) if g.role != Role.SCALE]
        elif (
            ladder.reach == ALWAYS_32
            and segment(first) == WARP
            and _needs_whole_warp(groups, ladder, expected)
        ):
            width, message = 64, "these shuffles combine only 32 of the warp's 64 lanes"
            related = []
        else:
            continue
        notes = [(step.span, "this is one of the shuffles") for step in ladder.steps]
        fix = [*_extend(ladder), *map(follow_the_warp, related)]
        advice = "take steps up to 32, and skip those that are not below `warpSize`"
        causes = origin(*offsets, *bounds)
        yield Symptom(
            first.span,
            width,
            message,
            advice,
            causes,
            notes + remarks([*following[:1], *related]),
            fix,
        )


def _needs_whole_warp(groups: Groups, ladder: Ladder, expected: list[Grouping]) -> bool:
    first = ladder.steps[0]
    if not groups.has_upper_half(first) or _sums_warps(first, groups.trace):
        return False
    if not expected:
        splits = [g for g in groups.trace.all(Grouping) if g.role in {Role.LANE, Role.WARP}]
        expected = [grouping for grouping in splits if grouping not in groups.words]
    # Code that goes on to join the two halves knows that there are two.
    joined = (c for c in groups.collectives if c.value and ladder.steps[-1] in c.value.term.marks)
    if any(c.lane and groups.wide.values(c, c.lane.term) == {32} for c in joined):
        return False
    return not sized(expected, ALWAYS_32) or any(g.follows and groups.elects(g) for g in expected)


def _sums_warps(step: Collective, trace: Trace) -> bool:
    """Whether the shuffle reduces one value per warp of the block, so at most 32 values."""
    buffers = {load.buffer for load in step.value.term.marked(Access)} if step.value else set()
    stores = (access for access in trace.all(Access) if access.stored and access.buffer in buffers)
    last = [
        [g.role for g in store.offset.marked(Grouping)]
        for store in stores
        if store.context.order < step.context.order
    ][-1:]
    return last == [[Role.WARP]]


def _counter(step: Collective) -> Counter | None:
    detail = unconverted(step.lane.term).detail if step.lane else None
    return detail if isinstance(detail, Counter) else None


def _extend(ladder: Ladder) -> list[Edit | None]:
    """A fix that adds a reduction's step for 64 lanes, under a test that nvcc folds away."""
    widest = ladder.steps[-1 if ladder.steps[0].operation == OperatorEvent.UP else 0]
    if counter := _counter(widest):
        return rebound(counter, "32", "64", guard=True)
    if not widest.lane or not widest.lane.term.constant or widest.lane.term.constant[0] < 16:
        return [None]
    file, lane = widest.span.file, widest.lane.span
    start = file.data.rfind(b"\n", 0, widest.span.start) + 1
    line = SourceSpan(file, start, len(file.data)).find(r"[^\n]*\n")
    statement = line and line.find(r"(?m)^[ \t]*(\w+ *\S?= *[^;{}]*;)\s*\n")
    after_a_statement = file.code[:start].rstrip().endswith((b";", b"{", b"}"))
    if not (line and statement and after_a_statement and replace_operand(widest, widest.lane, "")):
        return [None]
    if ladder.reach == ALWAYS_64:
        return [(statement, f"if (warpSize > 32) {statement.text}")]
    indent, ending = line.text.partition(statement.text)[0], "\r\n" if "\r" in line.text else "\n"
    step = (
        SourceSpan(file, statement.start, lane.start).text
        + "32"
        + lane.gap_to(after(statement, "")[0]).text
    )
    return [(statement, f"if (warpSize > 32) {step}{ending}{indent}{statement.text}")]


def rebound(counter: Counter, first: str, limit: str, *, guard: bool = False) -> list[Edit | None]:
    """Make a loop count down from `first`, or up to below `limit`."""
    loop, variable = counter.loop.syntax, counter.variable
    test = loop.condition and model.without_implicit_casts(loop.condition)
    if not isinstance(test, model.Binary):
        return [None]
    bound = right_operand(test)
    edit: Edit | None = None
    if test.operator in {"<", "<="} and bound:
        edit = bound, limit if test.operator == "<" else first
    elif variable.initializer and loop.span.contains(variable.span) and bound:
        edit = variable.initializer.span, first
    if not guard:
        return [edit]
    if re.compile(rb"[;\s]*else\b").match(loop.span.file.code, loop.span.end):
        return [None]  # the new `if` would take it
    rest = SourceSpan(loop.span.file, loop.step.span.end, loop.span.end) if loop.step else None
    closing = rest.find(r"\s*\)") if rest else None
    return [edit, after(closing, f" if ({variable.name} < warpSize)") if closing else None]


@rule("shuffle-source")
def shuffle_source(trace: Trace) -> Iterator[Symptom]:
    """A shuffle reads from the last lane, or from every lane, of a warp of one size.

    Before: `total = __shfl_sync(-1, sum, 31);`

    After: `total = __shfl_sync(-1, sum, warpSize - 1);`

    A loop over source lanes 0 to 31, or 0 to 63, is the same mistake, and so is an offset of 32
    that no test of `warpSize` guards. The fix is unsafe: the shuffle may be meant for a group of
    32, and then needs a `width`.
    """
    groups = groups_of(trace)
    yield from _far_offsets(groups)
    for event in groups.collectives:
        if (
            event.operation != OperatorEvent.INDEX
            or not event.lane
            or segment(event) not in {WARP, ALWAYS_64}
        ):
            continue
        source = event.lane.term
        if Input.THREAD in source.marks:
            yield from _permutation(groups, event, source)
        if Input.THREAD in source.marks or Input.WIDTH in source.marks:
            continue
        narrow, wide = groups.narrow.values(event, source), groups.wide.values(event, source)
        if narrow in ({63}, set(range(64))):
            width, message = 32, "this shuffle reads lanes up to 63, and the number wraps round"
        elif (
            wide in ({31}, set(range(32)))
            and groups.has_upper_half(event)
            and not _holds_32(groups, event)
        ):
            width, message = 64, "this shuffle takes lane 31 for the last, and there are 32 more"
        else:
            continue
        counter = _counter(event)
        fix = (
            rebound(counter, "warpSize - 1", "warpSize")
            if counter
            else [replace_operand(event, event.lane, "warpSize - 1")]
        )
        advice = "count lanes up to `warpSize`, or give the shuffle a `width` of 32"
        if width == 64 and sized(groups.expectations(event), ALWAYS_32):
            fix = [_give_width(event)]
        yield Symptom(event.span, width, message, advice, origin(source), fix=fix)


def _far_offsets(groups: Groups) -> Iterator[Symptom]:
    """Find shuffles by 32 lanes that are not part of a whole shuffle reduction."""
    steps = {step for ladder in groups.ladders for step in ladder.steps}
    for event in groups.collectives:
        if (
            event.operation not in SHUFFLES - {OperatorEvent.INDEX}
            or event in steps
            or not event.lane
        ):
            continue
        far = event.lane.term.constant == ALWAYS_32 and segment(event) in {WARP, ALWAYS_64}
        known = far and all(guard.constant for guard in event.context.guards)
        if known and groups.narrow.reaching(event):
            message = "this shuffle has an offset of 32, which leaves a 32-lane warp"
            advice = "do it only if `warpSize > 32`"
            yield Symptom(event.span, 32, message, advice, origin(event.lane.term))


def _permutation(groups: Groups, event: Collective, source: Term) -> Iterator[Symptom]:
    """Find source lanes such as `31 - lane` or `(lane + 1) % 32`, where `lane` goes up to 63."""
    if not sized(source.marked(Grouping), WARP) or _holds_32(groups, event):
        return
    narrow, wide = groups.narrow.values(event, source), groups.wide.values(event, source)
    lower = set(range(32))
    if narrow == lower and wide in (lower, set(range(-32, 32))) and groups.has_upper_half(event):
        message = "this permutes 32 lanes, and the warp has 64"
        yield Symptom(event.span, 64, message, "count lanes up to `warpSize`", origin(source))


def _holds_32(groups: Groups, event: Collective) -> bool:
    """Whether the code has put the values in the first 32 lanes on purpose."""
    tests = (t for t in event.value.term.walk() if t.operator == "<") if event.value else ()
    return any(
        test.operands[1].constant == ALWAYS_32 and test.operands[0].marked(Grouping)
        for test in tests
    )


@rule("shuffle-width")
def shuffle_width(trace: Trace) -> Iterator[Symptom]:
    """A shuffle's `width`, given or left out, disagrees with the index arithmetic around it.

    Before: `v = __shfl_sync(-1, v, (tid + 1) % 32);`

    After: `v = __shfl_sync(-1, v, (tid + 1) % 32, 32);`

    The reverse is a `width` of 32 in code that numbers its lanes by `warpSize`. Adding a width is
    an unsafe fix, because it settles for groups of 32.
    """
    groups = groups_of(trace)
    for event in groups.collectives:
        if event.operation not in SHUFFLES or not event.lane or event.control:
            continue
        size, source = segment(event), event.lane.term
        own = ordered(g for g in source.marked(Grouping) if g.role == Role.LANE)
        expected = own or groups.expectations(event)
        fixed, following = sized(expected, ALWAYS_32), sized(expected, WARP)
        if size == ALWAYS_32 and event.width and following and not fixed:
            if groups.has_upper_half(event) and _crosses_halves(groups, event, source):
                message = "this shuffle stays within 32 lanes, and the code around it spans 64"
                advice = "drop the width, or number the lanes in groups of 32"
                yield Symptom(
                    event.span, 64, message, advice, origin(event.width.term), remarks(following)
                )
        elif event.operation == OperatorEvent.INDEX and size in {WARP, ALWAYS_64}:
            if (wide := sized(own, ALWAYS_64)) and not following:
                message = "this source lane is numbered in a group of 64, and wraps round at 32"
                yield Symptom(
                    event.span, 32, message, "count by `warpSize`", origins(wide), remarks(wide)
                )
            elif fixed and not following and _reads_lower_half(groups, event, source, bool(own)):
                message = "without a width, the upper group of 32 reads the lower group's values"
                advice = "give the shuffle a `width` of 32"
                yield Symptom(
                    event.span,
                    64,
                    message,
                    advice,
                    origins(fixed),
                    remarks(fixed),
                    [_give_width(event)],
                )


def _crosses_halves(groups: Groups, event: Collective, source: Term) -> bool:
    ladder = next((ladder for ladder in groups.ladders if event in ladder.steps), None)
    if ladder:
        return ladder.reach == WARP or _needs_whole_warp(groups, ladder, groups.expectations(event))
    return event.operation != OperatorEvent.XOR or any(
        n and n >= 32 for n in groups.wide.values(event, source)
    )


def _reads_lower_half(groups: Groups, event: Collective, source: Term, by_lane: bool) -> bool:
    lanes = [lane for thread, (lane,) in groups.wide.rows(event, source) if thread & 32]
    if None in lanes:
        return (
            by_lane
            and not any(g.role != Role.LANE for g in source.marked(Grouping))
            and unconverted(source).operator in {"%", "&"}
        )
    return any(lane is not None and not lane & 32 for lane in lanes)


def _give_width(event: Collective) -> Edit | None:
    closed = event.span.text.startswith(event.name) and event.span.text.endswith(")")
    end = SourceSpan(event.span.file, event.span.end - 1, event.span.end - 1)
    return (end, ", 32") if closed and not event.width else None
