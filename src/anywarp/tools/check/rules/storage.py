"""Arrays that are sized for one warp size."""

from __future__ import annotations

from collections.abc import Iterator

from anywarp.tools.check.flow.events import Access, Trace
from anywarp.tools.check.flow.sampling import Sampler
from anywarp.tools.check.flow.terms import Input
from anywarp.tools.check.rules.groups import groups_of
from anywarp.tools.check.rules.registry import Symptom, rule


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
        varies = any(Input.WIDTH in term.marks for term in (access.offset, *guards))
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
    """Whether a guard such as `lane < n`, with `n` unknown, may keep the index in bounds."""
    parts = {part for part in access.offset.walk() if Input.THREAD in part.marks}
    tests = (
        t
        for guard in access.context.guards
        for t in guard.walk()
        if t.operator in {"<", "<=", ">", ">="}
    )
    return any(parts & {*t.operands} and None in sampler.values(access, t) for t in tests)
