"""How many lanes each collective spans, and how many the code around it expects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Final

from anywarp.tools.check.flow.events import (
    SHUFFLES,
    Access,
    Collective,
    Election,
    Event,
    Grouping,
    MaskUse,
    OperatorEvent,
    Role,
    Shift,
    Trace,
)
from anywarp.tools.check.flow.sampling import Sampler
from anywarp.tools.check.flow.terms import (
    ALWAYS_32,
    WARP,
    ByWidth,
    Input,
    Term,
    marks_of,
    unconverted,
)

_ABOUT_THREADS: Final = {Role.LANE, Role.WARP, Role.FIRST_WARP, Role.LAST_LANE}


@dataclass(eq=False)
class Ladder:
    """Shuffles whose offsets double or halve from one to the next, looped or unrolled."""

    steps: list[Collective] = field(default_factory=list)
    offsets: tuple[set[int | None], set[int | None]] = field(default_factory=lambda: (set(), set()))

    @property
    def reach(self) -> ByWidth | None:
        """How many lanes it combines."""
        narrow, wide = (2 * max(o or 0 for o in {0, *offsets}) for offsets in self.offsets)
        whole = all(len(offsets) >= 4 and None not in offsets for offsets in self.offsets)
        return (narrow, wide) if whole and {narrow, wide} <= {32, 64} else None


class Groups:
    def __init__(self, trace: Trace, assumed: Sequence[int] = ()) -> None:
        """`assumed` is the block shape to use where the launch does not give one."""
        self.trace = trace
        self.narrow, self.wide = (Sampler(trace.launch, width, assumed) for width in (32, 64))
        self.collectives = trace.all(Collective)

    def has_upper_half(self, event: Event) -> bool:
        """Whether lanes 32 to 63 can get to `event`."""
        return any(thread & 32 for thread in self.wide.reaching(event))

    def expectations(self, *collectives: Collective) -> list[Grouping]:
        """The lane and warp arithmetic that guards `collectives` or indexes their results.

        Where the code picks a leader, that is what tells the size of its groups.
        """
        marks: set[object] = set()
        for collective in collectives:
            marks |= marks_of(collective.context.guards) | self._consumers[collective]
            if collective.value and collective.operation == OperatorEvent.INDEX:
                marks.update(collective.value.term.marked(Election))
        elected = {mark.grouping for mark in marks if isinstance(mark, Election)}
        found = {m for m in marks if isinstance(m, Grouping) and m.role in _ABOUT_THREADS}
        if elected:
            sizes = {grouping.size for grouping in elected}
            found = elected | {g for g in found if g.size in sizes or g.role == Role.LAST_LANE}
        return ordered(found - self.words)

    def elects(self, grouping: Grouping) -> bool:
        return any(
            e.grouping is grouping
            for marks in self._consumers.values()
            for e in marks
            if isinstance(e, Election)
        )

    def siblings(self, groupings: list[Grouping]) -> list[Grouping]:
        """`groupings`, and the kernel's other thread-index arithmetic that uses the same sizes."""
        sizes = {grouping.size for grouping in groupings}
        others = (
            g
            for g in self.trace.all(Grouping)
            if g.size in sizes and g not in self.words
            if g.role in {Role.LANE, Role.WARP}
            or (g.role == Role.COUNT and Input.BLOCK_SIZE in g.subject.marks)
            or (g.role == Role.STRIDE and g.written and Input.THREAD in g.subject.marks)
        )
        return ordered({*groupings, *others})

    def is_parted(self, collective: Collective) -> bool:
        """Whether the code deliberately treats the two halves of a 64-lane warp separately."""
        if collective.members and self._in_own_half(collective, collective.members.term):
            return True
        for use in self.trace.all(MaskUse):
            if use.mask.mask is not collective or use.other is None:
                continue
            if use.operator == ">>" and any(
                n is None or n >= 32 for n in self.wide.values(use, use.other)
            ):
                return True
            if use.operator == "&" and self._in_own_half(use, use.other):
                return True
        return False

    def is_split(self, collective: Collective) -> bool:
        """Whether the collective's result is shifted right by 32, to use its upper half."""
        return any(
            use.mask.mask is collective and use.operator == ">>" and use.other.constant == ALWAYS_32
            for use in self.trace.all(MaskUse)
            if use.other
        )

    @cached_property
    def words(self) -> set[Grouping]:
        """Arithmetic that finds a bit in an array of words, and has nothing to do with lanes."""
        near_masks = marks_of(t for u in self.trace.all(MaskUse) for t in (u.mask, u.other) if t)
        bits = [
            grouping
            for shift in self.trace.all(Shift)
            if shift not in near_masks and not shift.value.mask
            for grouping in shift.count.marked(Grouping)
            if grouping.role == Role.LANE and not grouping.follows
        ]
        indices = {unconverted(grouping.subject) for grouping in bits}
        words = (g for g in self.trace.all(Grouping) if g.role == Role.WARP and not g.follows)
        return {*bits, *(g for g in words if unconverted(g.subject) in indices)}

    @cached_property
    def ladders(self) -> list[Ladder]:
        ladders: list[Ladder] = []
        for step in self.collectives:
            if step.operation not in SHUFFLES - {OperatorEvent.INDEX} or not (
                step.lane and step.value
            ):
                continue
            narrow, wide = (s.values(step, step.lane.term) for s in (self.narrow, self.wide))
            if any(offset and offset & (offset - 1) for offset in narrow | wide):
                continue
            for ladder in reversed(ladders):
                fed = ladder.steps[-1] in step.value.term.marks
                if (
                    fed
                    and not wide & ladder.offsets[1]
                    and ladder.steps[0].operation == step.operation
                ):
                    break
            else:
                ladders.append(ladder := Ladder())
            ladder.steps.append(step)
            ladder.offsets[0].update(narrow)
            ladder.offsets[1].update(wide)
        return [ladder for ladder in ladders if ladder.reach]

    @cached_property
    def _consumers(self) -> dict[Collective, set[object]]:
        """For each collective, the marks of whatever decides where its result goes."""
        consumers: dict[Collective, set[object]] = defaultdict(set)
        for event in self.trace.events:
            if isinstance(event, Access) and event.stored:
                placing = marks_of((event.offset, *event.context.guards))
                sources = marks_of((event.stored, event.offset, *event.context.guards))
                ends = (g for g in event.stored.marked(Grouping) if g.role == Role.LAST_LANE)
                placing |= {*event.stored.marked(Election), *ends}
            elif isinstance(event, MaskUse) and event.other:
                placing, sources = event.other.marks, event.mask.marks
            else:
                continue
            for source in sources:
                if isinstance(source, Collective):
                    consumers[source] |= placing
        return consumers

    def _in_own_half(self, event: Event, mask: Term) -> bool:
        if Input.THREAD not in mask.marks:
            return False
        rows = [(thread & 32, bits) for thread, (bits,) in self.wide.rows(event, mask)]
        if any(bits is None for _, bits in rows):
            return False
        confined = all((bits or 0) % 2**64 & ~(0xFFFFFFFF << half) == 0 for half, bits in rows)
        return confined and any(half and bits for half, bits in rows)


@lru_cache(maxsize=1)
def groups_of(trace: Trace) -> Groups:
    return Groups(trace, trace.function.block)


def ordered(groupings: Iterable[Grouping]) -> list[Grouping]:
    return sorted(groupings, key=lambda grouping: (grouping.context.order, grouping.span.start))


def sized(groupings: Iterable[Grouping], size: ByWidth) -> list[Grouping]:
    return [grouping for grouping in groupings if grouping.size == size]


def segment(collective: Collective) -> ByWidth | None:
    """The number of lanes that a collective works within: its `width`, or else the warp size."""
    return collective.width.term.constant if collective.width else WARP
