"""Index arithmetic whose groups are not the warps that the code works with."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from anywarp.tools.check.flow.events import (
    Access,
    Collective,
    Event,
    Grouping,
    OperatorEvent,
    Role,
    Trace,
)
from anywarp.tools.check.flow.terms import ALWAYS_32, ALWAYS_64, WARP, Input, marks_of, unconverted
from anywarp.tools.check.rules.groups import Groups, groups_of, ordered, segment, sized
from anywarp.tools.check.rules.origins import follow_the_warp, origin, origins, remarks
from anywarp.tools.check.rules.registry import Remark, Symptom, rule


@rule("lane-arithmetic")
def lane_arithmetic(trace: Trace) -> Iterator[Symptom]:
    """Threads are numbered in groups of 32 or 64, and a collective works on the real warp.

    Before: `if (tid % 32 == 0) out[tid / 32] = __any_sync(-1, bad);`

    After: `if (tid % warpSize == 0) out[tid / warpSize] = __any_sync(-1, bad);`

    `% 32`, `& 31`, `/ 32`, `>> 5`, `< 32` and `== 31` count only where they guard a collective or
    place its result. So does a block whose rows have 32 threads. The fix is unsafe: the launch and
    the sizes of buffers may count by 32 as well.
    """
    groups = groups_of(trace)
    spanning = {OperatorEvent.VOTE, OperatorEvent.BALLOT, OperatorEvent.REDUCE}
    chains = [[c] for c in groups.collectives if c.operation in spanning and not c.width]
    chains += (
        ladder.steps
        for ladder in groups.ladders
        if ladder.reach == WARP and segment(ladder.steps[0]) == WARP
    )
    yield from _neighbours(groups)
    for chain in chains:
        first = chain[0]
        yield from _totals(groups, chain)
        expected = groups.expectations(*chain)
        if first.operation in spanning:  # absent lanes just do not vote
            expected = [grouping for grouping in expected if grouping.role != Role.FIRST_WARP]
        last_lanes = [g for g in sized(expected, ALWAYS_32) if g.role == Role.LAST_LANE]
        if sized(expected, WARP) and not last_lanes:
            continue
        note = first.span, f"`{first.name}` works on the whole warp"
        if fixed := sized(expected, ALWAYS_32):
            whole_block = groups.wide.size > 32 and not groups.is_parted(first)
            if whole_block and (groups.has_upper_half(first) or first.operation not in spanning):
                message = f"this makes groups of 32 threads, but `{first.name}` spans 64"
                yield _symptom(groups, fixed, 64, message, note)
        elif fixed := [g for g in sized(expected, ALWAYS_64) if groups.elects(g)]:
            message = f"this makes groups of 64 threads, but `{first.name}` spans 32"
            yield _symptom(groups, fixed, 32, message, note)


def _neighbours(groups: Groups) -> Iterator[Symptom]:
    """Find shuffles up or down whose edge case assumes another warp size, as `lane == 31` does."""
    for event in groups.collectives:
        if event.operation not in {OperatorEvent.UP, OperatorEvent.DOWN} or segment(event) != WARP:
            continue
        expected = groups.expectations(event)
        note = event.span, f"`{event.name}` works on the whole warp"
        ends = [g for g in sized(expected, ALWAYS_32) if g.role == Role.LAST_LANE]
        if ends and not any(g.role == Role.LANE and not g.follows for g in expected):
            yield _symptom(groups, ends, 64, "this takes lane 31 for the last", note)
        elif wide := [g for g in sized(expected, ALWAYS_64) if groups.elects(g)]:
            message = f"this makes groups of 64 threads, but `{event.name}` spans 32"
            yield _symptom(groups, wide, 32, message, note)


def _totals(groups: Groups, chain: list[Collective]) -> Iterator[Symptom]:
    """Find reductions over a whole warp whose result is used as if over 32 or 64 threads."""
    trace, last = groups.trace, chain[-1]
    note = last.span, f"`{last.name}` works on the whole warp"
    if not groups.has_upper_half(last) or groups.is_parted(last):
        return
    for count in trace.all(Grouping):
        direct = last in count.subject.marks and unconverted(count.subject).operator == "unknown"
        if count.role == Role.COUNT and direct and not count.follows:
            message = f"this takes a result of the whole warp to be of {count.size[0]} lanes"
            advice, width = "use `warpSize`", 96 - count.size[0]
            yield Symptom(count.span, width, message, advice, origins([count]), [note])
    launch, first = trace.launch, chain[0]
    if not (launch and launch.threads == ALWAYS_64 and first.value):
        return
    stores = [a for a in trace.all(Access) if a.stored and last in a.stored.marks]
    dropped = stores and all(groups.narrow.reaching(store) == {0} for store in stores)
    if dropped and 63 in groups.narrow.reaching(last) and not first.value.term.marked(Access):
        message = "this block is two warps, and only the first one's result is kept"
        advice = "launch one warp of the device's size, or combine the warps' results"
        yield Symptom(launch.block_span, 32, message, advice, origin(*launch.block), [note])


@rule("mixed-warp-size")
def mixed_warp_size(trace: Trace) -> Iterator[Symptom]:
    """One index is computed partly with `warpSize` and partly with a constant.

    Before: `for (int i = tid % warpSize; i < n; i += 32)`

    After: `for (int i = tid % warpSize; i < n; i += warpSize)`

    This covers lanes, warp numbers, strides and the number of warps in a block, also where one
    part writes a shared array and the other reads it. The fix is unsafe.
    """
    groups = groups_of(trace)
    if not any(grouping.follows for grouping in trace.all(Grouping)):
        return
    accesses = trace.all(Access)
    seen = set()
    for event in accesses:
        sources = event.stored.marked(Collective) if event.stored else []
        if any(c.operation == OperatorEvent.BALLOT and groups.is_split(c) for c in sources):
            continue  # each half of a ballot has a word of its own
        mine = _groupings(groups, event)
        stored = (
            [
                grouping
                for store in accesses
                if store.stored and store.buffer is event.buffer
                for grouping in store.offset.marked(Grouping)
                if grouping.role == Role.WARP
            ]
            if event.buffer and event.buffer.shared and not event.stored
            else []
        )
        counts = [grouping for grouping in mine if grouping.role == Role.COUNT]
        for a, b in (*product(mine, mine), *product(stored, counts)):
            if (
                a.follows != b.follows
                and (a, b) not in seen
                and _belong_together(groups, event, a, b)
            ):
                seen.add((a, b))
                following, fixed = (a, b) if a.follows else (b, a)
                size = fixed.size[0]
                message = f"this counts by {size}, in an index that elsewhere follows the warp size"
                notes = *remarks([following]), (event.span, "the two meet here")
                yield _symptom(groups, [fixed], 96 - size, message, *notes)


def _groupings(groups: Groups, event: Access) -> list[Grouping]:
    marks = marks_of((event.offset, *event.context.guards))
    return ordered({mark for mark in marks if isinstance(mark, Grouping)} - groups.words)


def _belong_together(groups: Groups, event: Event, a: Grouping, b: Grouping) -> bool:
    """Whether `a` and `b` must use the same size, as `tid % n` and `tid / n` must."""
    match a.role, b.role:
        case Role.LANE, Role.STRIDE:
            own = [g for g in b.subject.marked(Grouping) if g.role in {Role.LANE, Role.WARP}]
            scaled = unconverted(b.subject).operator in {"*", "<<"}
            return own == [a] and not scaled and groups.has_upper_half(event)
        case Role.LANE, Role.WARP:
            # Two warps may share a row of 64, and a group of 32 may look up its warp.
            rivals = [g for g in groups.trace.all(Grouping) if (g.role, g.size) == (a.role, b.size)]
            return a.size != ALWAYS_64 != b.size and not rivals
        case Role.WARP, Role.COUNT:
            launch = groups.trace.launch
            threads = launch and launch.threads
            of_block = Input.BLOCK_SIZE in b.subject.marks and not b.subject.marked(Collective)
            return of_block or bool(threads and threads == b.subject.constant != (1024, 1024))
    return False


def _symptom(
    groups: Groups, fixed: list[Grouping], width: int, message: str, *notes: Remark
) -> Symptom:
    involved = groups.siblings(fixed)
    follows = any(g.follows for g in groups.trace.all(Grouping))
    fix = [follow_the_warp(grouping) for grouping in involved] if follows else []
    advice = "count by `warpSize` throughout, on the host too"
    return Symptom(
        fixed[0].span,
        width,
        message,
        advice,
        origins([*fixed, *involved]),
        [*notes, *remarks(involved)],
        fix,
    )
