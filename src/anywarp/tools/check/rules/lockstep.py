"""Exchanges through shared memory that count on a warp of one size."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from anywarp.tools.check.flow.events import Access, Grouping, OperatorEvent, Role, Trace
from anywarp.tools.check.flow.sampling import Sampler
from anywarp.tools.check.flow.terms import WARP, Buffer, Counter, Input, marks_of
from anywarp.tools.check.rules.groups import groups_of, ordered, sized
from anywarp.tools.check.rules.origins import origin, remarks
from anywarp.tools.check.rules.registry import Symptom, rule
from anywarp.tools.check.rules.shuffles import rebound


@rule("lockstep-tail")
def lockstep_tail(trace: Trace) -> Iterator[Symptom]:
    """The warp-level tail of a reduction in shared memory has the steps for one warp size.

    Before: `if (t < warpSize) for (int s = 32; s > 0; s /= 2) ...`

    After: `if (t < warpSize) for (int s = warpSize; s > 0; s /= 2) ...`

    The strides of the block's tree and of the tail must meet, with none missing or repeated. A
    tail that is written for 32 threads throughout is left alone. The fix is unsafe.
    """
    groups, accesses = groups_of(trace), trace.all(Access)
    placing = marks_of(term for a in accesses for term in (a.offset, *a.context.guards))
    if Input.WIDTH not in placing and not sized(trace.all(Grouping), WARP):
        return
    trees: dict[Buffer, dict[Access, _Step]] = {}
    for store in accesses:
        if not (store.stored and store.buffer and store.buffer.shared):
            continue
        for load in sorted(store.stored.marked(Access), key=lambda load: load.context.order):
            narrow, wide = (_strides(s, store, load) for s in (groups.narrow, groups.wide))
            if load.buffer is store.buffer and (narrow or wide):
                trees.setdefault(store.buffer, {})[load] = _Step(store, load, narrow, wide)
    for steps in trees.values():
        yield from _judge_tree(trace, list(steps.values()))


class _Step(NamedTuple):
    """A statement such as `s[t] += s[t + stride]`, with its strides at each width."""

    store: Access
    load: Access
    narrow: set[int]
    wide: set[int]

    @property
    def counters(self) -> list[Counter]:
        return [t.detail for t in self.load.offset.walk() if isinstance(t.detail, Counter)]


def _judge_tree(trace: Trace, steps: list[_Step]) -> Iterator[Symptom]:
    narrow = Tally(stride for step in steps for stride in step.narrow)
    wide = Tally(stride for step in steps for stride in step.wide)
    fixed = [step for step in steps if step.narrow == step.wide]
    if not fixed or not (_is_tree(narrow) or _is_tree(wide)):
        return
    top = max(fixed, key=lambda step: max(s if s <= 64 else 0 for s in step.wide))
    placing = marks_of((top.store.offset, *top.store.context.guards))
    following = ordered(g for g in placing if isinstance(g, Grouping) and g.follows)
    if _is_tree(narrow) != _is_tree(wide):
        width = 64 if _is_tree(narrow) else 32
        message = "this reduction skips or repeats a stride, and so drops or doubles values"
    elif following and {*narrow} == {*wide} == {1, 2, 4, 8, 16}:
        width, message = 64, "these steps combine only 32 of the warp's 64 values"
    else:
        return
    first = {32: "warpSize", 16: "warpSize / 2"}.get(max(top.wide)) if width == 64 else None
    fix = rebound(top.counters[0], first, "warpSize") if first and top.counters else []
    notes = [(step.load.span, "this is one of the steps") for step in steps]
    notes += ((c.loop.syntax.span, "this loop takes some") for s in steps for c in s.counters)
    notes += remarks([*following, *(g for g in trace.all(Grouping) if g.role == Role.FIRST_WARP)])
    causes = origin(*(top.counters[0].loop.counters if top.counters else [top.load.offset]))
    advice = "start the tail from `warpSize`, where the tree stops"
    yield Symptom(top.load.span, width, message, advice, causes, notes, fix)


def _strides(sampler: Sampler, store: Access, load: Access) -> set[int]:
    rows = sampler.rows(load, store.offset, load.offset)
    return {abs(b - a) for _, (a, b) in rows if a is not None and b is not None and a != b}


def _is_tree(strides: Tally[int]) -> bool:
    ascending = sorted(strides)
    doubling = all(b == 2 * a for a, b in pairwise(ascending))
    return len(ascending) > 1 and doubling and len({*strides.values()}) == 1


@rule("lockstep-exchange")
def lockstep_exchange(trace: Trace) -> Iterator[Symptom]:
    """64 threads share values with only a warp's synchronisation, and are two warps of 32.

    Before: `box[t] = v; __syncwarp(); v = box[63 - t];`

    After: `box[t] = v; __syncthreads(); v = box[63 - t];`

    `volatile` in place of `__syncwarp` is the same mistake. The fix is unsafe, and is offered only
    where every thread of the block gets to the barrier.
    """
    groups = groups_of(trace)
    syncs = [c for c in groups.collectives if c.operation == OperatorEvent.SYNC]
    shared = [
        a
        for a in trace.all(Access)
        if a.buffer and a.buffer.shared and (syncs or a.buffer.volatile)
    ]
    for position, store in enumerate(shared):
        if not store.stored or Input.THREAD not in store.offset.marks:
            continue
        for load in shared[position + 1 : position + 12]:
            if (
                load.stored
                or load.buffer is not store.buffer
                or load.context.barriers != store.context.barriers
            ):
                continue
            between = [
                s for s in syncs if store.context.order < s.context.order < load.context.order
            ]
            if not (between or (load.buffer and load.buffer.volatile)):
                continue
            if _crosses_warps(groups.narrow, store, load) and not _crosses_warps(
                groups.wide, store, load
            ):
                fix = [
                    None
                    if s.context.guards or not s.span.text.startswith(s.name)
                    else (s.span, "__syncthreads()")
                    for s in between
                ]
                notes = [
                    (store.span, "it is written here"),
                    *((s.span, "this waits for one warp only") for s in between),
                ]
                message = "this reads what a thread of another warp writes, with no barrier between"
                causes = [s.span for s in between[:1]] or origin(load.offset)
                yield Symptom(load.span, 32, message, "use `__syncthreads()`", causes, notes, fix)


def _crosses_warps(sampler: Sampler, store: Access, load: Access) -> bool:
    writers: dict[int | None, set[int]] = {}
    for thread, (slot,) in sampler.rows(store, store.offset):
        writers.setdefault(slot, set()).add(thread // sampler.width)
    writers.pop(None, None)
    reads = sampler.rows(load, load.offset)
    return any(
        slot in writers and thread // sampler.width not in writers[slot]
        for thread, (slot,) in reads
    )
