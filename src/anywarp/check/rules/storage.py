"""Shared memory that is sized for one warp size, or counts on its lockstep."""

from __future__ import annotations

from collections import Counter as Tally
from collections.abc import Iterator
from itertools import pairwise

from anywarp.check.flow.events import Access, Grouping, Operation, Role, Trace
from anywarp.check.flow.sampling import Sampler
from anywarp.check.flow.terms import WARP, Buffer, Counter, Source, Term, marks_of
from anywarp.check.rules.groups import groups_of, ordered, sized
from anywarp.check.rules.origins import origin, remarks
from anywarp.check.rules.registry import Edit, Symptom, rule
from anywarp.check.rules.shuffles import rebound
from anywarp.check.syntax.source import Span


@rule("array-size")
def array_size(trace: Trace) -> Iterator[Symptom]:
    """An array is long enough at one warp size, and is overrun at the other.

    Before: `__shared__ float slot[32]; slot[tid % warpSize] = 0;`

    After: `__shared__ float slot[64]; slot[tid % warpSize] = 0;`

    An array with a slot for each warp, or whose index is guarded, is left alone. The fix is
    unsafe, because it takes more shared memory on every GPU.
    """
    groups, launch = groups_of(trace), trace.launch
    block_varies = bool(launch and launch.threads and len({*launch.threads}) > 1)
    for access in trace.all(Access):
        buffer, guards = access.buffer, access.context.guards
        if not (buffer and buffer.variable):
            continue
        varies = any(Source.WIDTH in term.marks for term in (access.offset, *guards))
        if not (varies or block_varies) or _is_bounded_by_unknown(groups.wide, access):
            continue
        variable = buffer.variable
        limits = [
            (i, (n, n)) for i, n in zip(access.subscripts, variable.type.extents, strict=False) if n
        ]
        if not limits and buffer.size and buffer.size.constant:
            limits = [(access.offset, buffer.size.constant)]
        for dimension, (index, limit) in enumerate(limits):
            narrow, wide = (
                max(i or 0 for i in {0, *s.values(access, index)})
                for s in (groups.narrow, groups.wide)
            )
            if (narrow < limit[0]) == (wide < limit[1]) or (
                wide < limit[1] and not (launch and launch.threads)
            ):
                continue
            width, top, size = (64, wide, limit[1]) if narrow < limit[0] else (32, narrow, limit[0])
            written = variable.extent_spans[dimension : dimension + 1]
            fix = [
                (s, str(2 * size) if s.text.isdigit() else f"2 * ({s.text})")
                for s in written
                if s.text and top < 2 * size
            ]
            notes = [(access.span, f"the index reaches {top} here")]
            if launch and not any(variable.type.extents):
                notes.append((launch.span, "the size is given here"))
            message = f"`{variable.name}` has {size} elements, and an index reaches {top}"
            yield Symptom(variable.span, width, message, "size it for either warp", (), notes, fix)


def _is_bounded_by_unknown(sampler: Sampler, access: Access) -> bool:
    """Whether a guard such as `lane < n` may keep the index down."""
    parts = {part for part in access.offset.walk() if Source.THREAD in part.marks}
    tests = (
        t
        for guard in access.context.guards
        for t in guard.walk()
        if t.operator in {"<", "<=", ">", ">="}
    )
    return any(parts & {*t.operands} and None in sampler.values(access, t) for t in tests)


@rule("lockstep-tail")
def lockstep_tail(trace: Trace) -> Iterator[Symptom]:
    """The warp-level tail of a reduction in shared memory has the steps for one warp size.

    Before: `if (t < warpSize) for (int s = 32; s > 0; s /= 2) ...`

    After: `if (t < warpSize) for (int s = warpSize; s > 0; s /= 2) ...`

    The strides of the block's tree and of the tail must meet, with none missing or repeated. A
    tail that is written for 32 threads throughout is left alone. The fix is unsafe.
    """
    groups = groups_of(trace)
    if not any(
        Source.WIDTH in marks_of((a.offset, *a.context.guards)) for a in trace.all(Access)
    ) and not sized(trace.all(Grouping), WARP):
        return
    folds: dict[Buffer, list[tuple[Access, Access]]] = {}
    for store in trace.all(Access):
        if store.stored and store.buffer and store.buffer.shared:
            loads = sorted(store.stored.marked(Access), key=lambda load: load.context.order)
            folds.setdefault(store.buffer, []).extend(
                (store, load) for load in loads if load.buffer is store.buffer
            )
    for pairs in folds.values():
        strides = {
            pair: (_strides(groups.narrow, *pair), _strides(groups.wide, *pair)) for pair in pairs
        }
        strides = {pair: both for pair, both in strides.items() if any(both)}
        once = {load: both for (_, load), both in strides.items()}
        narrow, wide = (Tally(s for both in once.values() for s in both[n]) for n in (0, 1))
        fixed = [(pair, both[0]) for pair, both in strides.items() if both[0] == both[1]]
        if not fixed or _is_tree(narrow) == _is_tree(wide) is False:
            continue
        (store, load), steps = max(fixed, key=lambda entry: max(s * (s <= 64) for s in entry[1]))
        lanes = ordered(
            g for g in store.offset.marked(Grouping) if g.role == Role.LANE and g.follows
        )
        tests = [g for g in marks_of(store.context.guards) if isinstance(g, Grouping) and g.follows]
        if _is_tree(narrow) != _is_tree(wide):
            width, message = (
                64 if _is_tree(narrow) else 32,
                "this reduction skips or repeats a stride, and so drops or doubles values",
            )
        elif narrow == wide and max(wide) == 16 and len(wide) == 5 and (lanes or tests):
            width, message = 64, "these steps combine only 32 of the warp's 64 values"
        else:
            continue
        counters = [t.detail for t in load.offset.walk() if isinstance(t.detail, Counter)]
        first = {32: "warpSize", 16: "warpSize / 2"}.get(max(steps)) if width == 64 else None
        fix: list[Edit | None] = (
            rebound(counters[0], first, "warpSize") if first and counters else []
        )
        bounds = [g for g in trace.all(Grouping) if g.role == Role.FIRST_WARP]
        notes = [(other.span, "this is one of the steps") for (_, other) in strides] + remarks(
            [*lanes, *bounds]
        )
        notes += (
            (c.loop.syntax.span, "this loop takes some of the steps")
            for _, other in strides
            for t in other.offset.walk()
            if isinstance(c := t.detail, Counter)
        )
        advice = "start the tail from `warpSize`, where the tree stops"
        yield Symptom(
            load.span, width, message, advice, _constant_origin(load.offset, counters), notes, fix
        )


def _constant_origin(offset: Term, counters: list[Counter]) -> list[Span]:
    return origin(*(counters[0].loop.counters if counters else [offset]))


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
    syncs = [c for c in groups.collectives if c.operation == Operation.SYNC]
    shared = [
        a
        for a in trace.all(Access)
        if a.buffer and a.buffer.shared and (syncs or a.buffer.volatile)
    ]
    for position, store in enumerate(shared):
        if not store.stored or Source.THREAD not in store.offset.marks:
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
