"""Host code that disagrees with its kernels about the warp size."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import Final

from anywarp.tools.check.flow.events import (
    SHUFFLES,
    Access,
    Grouping,
    LaunchEvent,
    OperatorEvent,
    Role,
    Trace,
    Use,
)
from anywarp.tools.check.flow.terms import (
    ALWAYS_32,
    WARP,
    WIDTHS,
    Input,
    Term,
    marks_of,
    unconverted,
)
from anywarp.tools.check.rules.groups import Groups, groups_of, ordered, segment
from anywarp.tools.check.rules.origins import origin, origins, remarks
from anywarp.tools.check.rules.registry import Remark, Symptom, rule

_LARGEST_BLOCK: Final = 1024


@rule("host-device-mismatch")
def host_device_mismatch(trace: Trace) -> Iterator[Symptom]:
    """A launch depends on a macro or a constant that has another value in device code.

    Before: `#ifdef __CUDA_ARCH__` `#define LANES warpSize` `#else` `#define LANES 32`

    After: the host asks `cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, device)`.
    """
    if not (trace.launch and trace.host_launch):
        return
    for device, host in zip(_inputs(trace.launch), _inputs(trace.host_launch), strict=True):
        for ours, theirs in zip(device.walk(), host.walk(), strict=False):
            if not (ours.constant and theirs.constant) or ours.constant == theirs.constant:
                continue
            agree = [a == b for a, b in zip(ours.constant, theirs.constant, strict=True)]
            if any(agree):
                n = agree.index(False)
                used, seen = theirs.constant[n], ours.constant[n]
                message = f"a launch uses {used} for this, and device code sees {seen}"
                advice = "ask the device for `cudaDevAttrWarpSize` on the host"
                yield Symptom(trace.launch.block_span, WIDTHS[n], message, advice, origin(theirs))
                return


def _inputs(launch: LaunchEvent) -> tuple[Term, ...]:
    return *launch.block, *launch.grid, launch.shared_bytes, *launch.arguments


@rule("partial-warp")
def partial_warp(trace: Trace) -> Iterator[Symptom]:
    """A block is not a whole number of 64-lane warps, and its kernel counts on whole ones.

    Before: `rowMinimum<<<rows, 32>>>(in, out);`

    After: `rowMinimum<<<rows, properties.warpSize>>>(in, out);`

    It is reported if a shuffle reads a lane that was never launched, or if the kernel strides or
    counts by `warpSize`. A size that is rounded to a multiple of 32 at run time counts too.
    """
    if not (launch := trace.launch):
        return
    x, *others = launch.block
    if launch.threads and launch.threads[0] % 32 == 0 and launch.threads[1] % 64:
        groups, causes, given = groups_of(trace), origin(*launch.block), str(launch.threads[1])
    elif all(extent.constant == (1, 1) for extent in others) and (unit := _rounded_to_32(x)):
        groups, causes, given = Groups(trace, (96, 1, 1)), origin(unit), "a multiple of 32"
    else:
        return
    if notes := list(_needs_whole_warps(groups)):
        message = f"`{launch.kernel.name}` needs whole warps, and gets {given} threads"
        advice = "launch a multiple of the device's warp size"
        yield Symptom(
            launch.block_span,
            64,
            message,
            advice,
            causes,
            [*notes, (launch.span, "it is launched here")],
        )


def _rounded_to_32(size: Term) -> Term | None:
    """The constant in `n / 32 * 32`, `n >> 5 << 5` or `n & ~31`, which may be clamped after."""
    size = unconverted(size)
    if size.constant:
        return None
    if size.operator in {"min", "max", "select"}:
        return next(filter(None, map(_rounded_to_32, size.operands[-2:])), None)
    for count, unit in permutations(size.operands[:2], 2):
        if size.operator == "&" and {n % 2**32 for n in unit.constant or ()} == {2**32 - 32}:
            return unit
        scales = (size.operator, unit.constant) in {("*", ALWAYS_32), ("<<", (5, 5))}
        if scales and unconverted(count).operator in {"/", ">>"}:
            return unit
    return None


def _needs_whole_warps(groups: Groups) -> Iterator[Remark]:
    size = groups.wide.size
    for event in groups.collectives:
        masked = event.members and not event.members.term.constant
        if (
            event.operation in SHUFFLES - {OperatorEvent.UP}
            and event.lane
            and segment(event) == WARP
            and not masked
        ):
            lanes = (
                lane for t, (lane,) in groups.wide.rows(event, event.lane.term) if t >= size - 32
            )
            if Input.THREAD not in event.lane.term.marks and any(n and n >= 32 for n in lanes):
                yield event.span, "this reads lanes that were never launched"
    for grouping in groups.trace.all(Grouping):
        subject = grouping.subject
        if grouping.follows and (
            (grouping.role == Role.STRIDE and Input.THREAD in subject.marks)
            or grouping.role == Role.LAST_LANE
            or (grouping.role == Role.COUNT and subject.constant == (size, size))
            or (grouping.role in {Role.WARP, Role.SCALE} and Input.BLOCK in subject.marks)
        ):
            yield from remarks([grouping])


@rule("block-too-large")
def block_too_large(trace: Trace) -> Iterator[Symptom]:
    """A block is a number of warps that comes to more than 1024 threads at 64 lanes.

    Before: `threads = 32 * properties.warpSize;`

    After: `threads = properties.maxThreadsPerBlock;`
    """
    for launch in trace.all(LaunchEvent):
        if launch.threads and launch.threads[0] <= _LARGEST_BLOCK < launch.threads[1]:
            parts = (term for extent in launch.block for term in extent.walk())
            notes = [
                (h.span, f"`{h.name}` goes into it") for t in parts if (h := trace.holders.get(t))
            ]
            message = (
                f"this block has {launch.threads[1]} threads, and the limit is {_LARGEST_BLOCK}"
            )
            advice = "derive the number of warps from `maxThreadsPerBlock`"
            yield Symptom(launch.block_span, 64, message, advice, origin(*launch.block), notes)


@rule("host-warp-count")
def host_warp_count(trace: Trace) -> Iterator[Symptom]:
    """The host counts warps by a constant, and the kernel by `warpSize`.

    Before: `int warps = n / 32;`

    After: `int warps = n / properties.warpSize;`

    It is reported if the count shapes a grid whose warps each take one item, or says how many
    results there are in a buffer with one for each warp. Allocating too much is left alone.
    """
    launch, host = trace.launch, trace.host
    if not (launch and host):
        return
    counts = marks_of(u.value for u in host.all(Use)) | marks_of(
        a for c in host.all(LaunchEvent) for a in c.arguments
    )
    shape = marks_of((*launch.grid, *launch.block))
    for access in trace.all(Access):
        warps = [g for g in access.offset.marked(Grouping) if g.role == Role.WARP and g.follows]
        if not (warps and access.buffer) or access.buffer.shared:
            continue
        suspects: frozenset[object] = frozenset()
        if access.stored and access.buffer.allocated and len(access.offset.marked(Grouping)) == 1:
            suspects = access.buffer.allocated.marks & counts
        elif Input.BLOCK in access.offset.marks and Input.WIDTH not in shape:
            suspects = frozenset() if trace.uses_grid_size or access.stored else shape
        if fixed := ordered(g for g in suspects if isinstance(g, Grouping) and not g.follows):
            size = fixed[0].size[0]
            message = f"this counts warps by {size}, and `{launch.kernel.name}` by `warpSize`"
            notes = [
                *remarks([*fixed, *ordered(warps)]),
                (launch.span, "the kernel is launched here"),
            ]
            advice = "ask the device for `cudaDevAttrWarpSize` on the host"
            yield Symptom(fixed[0].span, 96 - size, message, advice, origins(fixed), notes)
