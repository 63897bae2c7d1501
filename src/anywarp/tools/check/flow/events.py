"""What the interpreter records. An event is also a mark on each term that it flows into."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Final, TypeVar

from anywarp.tools.check.flow.terms import WARP, WIDTHS, Buffer, ByWidth, Term, may_be
from anywarp.tools.check.syntax.model import Binary, CallExpression, Expr, FunctionDecl, VarDecl
from anywarp.tools.check.syntax.source import SourceSpan

E = TypeVar("E", bound="Event")


@dataclass(frozen=True, slots=True)
class CallContext:
    function: FunctionDecl
    guards: tuple[Term, ...]  # a thread gets here if all of them hold
    order: int
    barriers: int  # how many block-wide barriers came before

    @property
    def widths(self) -> frozenset[int]:
        """The warp sizes at which this code can be reached, going by the tests of `warpSize`."""
        return frozenset(w for w in WIDTHS if all(may_be(True, guard, w) for guard in self.guards))


@dataclass(frozen=True, eq=False, slots=True)
class Event:
    span: SourceSpan
    context: CallContext


class Role(Enum):
    """How a computation uses a `size` that may stand for the warp size."""

    LANE = auto()  # tid % size
    WARP = auto()  # tid / size
    FIRST_WARP = auto()  # tid < size
    LAST_LANE = auto()  # lane == size - 1
    STRIDE = auto()  # lane + n * size
    COUNT = auto()  # n / size
    SCALE = auto()  # n * size


@dataclass(frozen=True, eq=False, slots=True)
class Grouping(Event):
    """Arithmetic with 32, 64 or the warp size. Only a rule can say whether it is about warps."""

    role: Role
    size: ByWidth
    subject: Term
    constant: Term
    written: Binary | None = None

    @property
    def follows(self) -> bool:
        return self.size == WARP


@dataclass(frozen=True, eq=False, slots=True)
class Election:
    """The mark of a test that picks one thread from each group, such as `lane == 0`."""

    grouping: Grouping


class OperatorEvent(Enum):
    INDEX = auto()
    UP = auto()
    DOWN = auto()
    XOR = auto()
    VOTE = auto()
    BALLOT = auto()  # and the matches: whatever communicates and gives a mask
    REDUCE = auto()
    LANES = auto()  # gives a mask, and does not communicate
    SYNC = auto()


SHUFFLES: Final = frozenset(
    {OperatorEvent.INDEX, OperatorEvent.UP, OperatorEvent.DOWN, OperatorEvent.XOR}
)


@dataclass(frozen=True, slots=True)
class Operand:
    term: Term
    span: SourceSpan


@dataclass(frozen=True, eq=False, slots=True)
class Collective(Event):
    name: str
    operation: OperatorEvent
    members: Operand | None = None
    value: Operand | None = None
    lane: Operand | None = None  # a shuffle's source lane or offset
    width: Operand | None = None
    control: Operand | None = None  # the `c` operand of PTX's shuffle
    ptx: bool = False
    written: CallExpression | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Narrowing(Event):
    """A lane mask goes into 32 bits or fewer."""

    value: Term
    holder: VarDecl | None = None
    written: Expr | None = None
    ptx: bool = False


@dataclass(frozen=True, eq=False, slots=True)
class MaskUse(Event):
    """An operator or a bit-counting function is applied to a lane mask."""

    operator: str
    mask: Term
    other: Term | None = None
    written: Binary | CallExpression | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Shift(Event):
    bits: int
    value: Term
    count: Term
    written: Binary | None


@dataclass(frozen=True, eq=False, slots=True)
class Access(Event):
    buffer: Buffer | None
    offset: Term
    stored: Term | None  # None for a load
    subscripts: tuple[Term, ...] = ()  # if it names an array directly


@dataclass(frozen=True, eq=False, slots=True)
class Use(Event):
    """A value bounds a loop or is handed to a library function."""

    value: Term


@dataclass(frozen=True, eq=False, slots=True)
class LaunchEvent(Event):
    kernel: FunctionDecl
    grid: tuple[Term, ...]
    block: tuple[Term, ...]
    block_span: SourceSpan
    shared_bytes: Term
    arguments: tuple[Term, ...]
    template_arguments: tuple[Term, ...]

    @property
    def threads(self) -> ByWidth | None:
        x, y, z = (extent.constant for extent in self.block)
        return (x[0] * y[0] * z[0], x[1] * y[1] * z[1]) if x and y and z else None


@dataclass(eq=False, slots=True)
class Trace:
    """The events of one kernel under one launch, or of a function that nothing calls."""

    function: FunctionDecl
    launch: LaunchEvent | None = None
    host: Trace | None = None  # of the code that launches it
    host_launch: LaunchEvent | None = (
        None  # the same launch, if the host's pass reads it differently
    )
    events: list[Event] = field(default_factory=list)
    holders: dict[Term, VarDecl] = field(default_factory=dict)  # the variable that a term is put in
    uses_grid_size: bool = False

    def all(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def avoids(self, span: SourceSpan, width: int) -> bool:
        """Whether a test of the warp size keeps the code at `span` from running at `width`.

        The host has to launch something else then: to refuse a width is not to be portable.
        """
        if self.launch and self.host and width not in self.launch.context.widths:
            return any(other.context.widths == {width} for other in self.host.all(LaunchEvent))
        here = [event for event in self.events if event.span == span]
        return bool(here) and not any(width in event.context.widths for event in here)


AXES: Final[Mapping[str, int]] = {"x": 0, "y": 1, "z": 2}
