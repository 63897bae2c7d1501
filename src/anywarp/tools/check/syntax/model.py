"""As much of a CUDA program as it takes to follow integers and pointers through it.

Whatever else C++ has becomes `Opaque`, which keeps its operands and so its data flow.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final, Literal

from anywarp.tools.check.syntax.source import Span


@dataclass(frozen=True, slots=True)
class Type:
    kind: Literal["integer", "bool", "pointer", "array", "record", "vector", "other"]
    bits: int = 0  # of an integer; 0 if it is as wide as the warp
    signed: bool = False
    extents: tuple[int, ...] = ()  # of an array, outermost first; 0 where not known
    element_bytes: int = 0  # of an array's innermost element
    reference: bool = False
    name: str = ""  # of a record


OTHER: Final = Type("other")
BOOL: Final = Type("bool")
INT: Final = Type("integer", 32, signed=True)
LANE_MASK: Final = Type("integer")


@dataclass(eq=False, slots=True)
class Variable:
    """A variable, a parameter, a field, or the result of a function."""

    name: str
    type: Type
    span: Span  # of the name
    role: Literal["variable", "parameter", "field", "result"] = "variable"
    type_span: Span | None = None  # None if other names share it, or a macro wrote it
    extent_spans: tuple[Span, ...] = ()
    initializer: Expression | None = None
    constant: bool = False
    shared: bool = False
    volatile: bool = False
    assigned: bool = False  # after its declaration
    may_change: bool = False  # some use is more than a read, so an alias may assign it too


@dataclass(eq=False, slots=True)
class Function:
    name: str
    span: Span  # of the name, and so the same for a template and its instances
    result: Variable
    kernel: bool = False
    device: bool = False
    parameters: list[Variable] = field(default_factory=list)
    body: Statement | None = None
    callees: list[Function] = field(default_factory=list)
    block: tuple[int, ...] = ()  # that an OpenCL kernel requires
    has_own_width: bool = False  # it requires a sub-group size, so no device's width matters
    size: int = 0  # in nodes
    uses_threads: bool = False  # it launches, or names a thread index or a warp function


@dataclass(frozen=True, eq=False, slots=True)
class Expression:
    span: Span
    type: Type


@dataclass(frozen=True, eq=False, slots=True)
class Number(Expression):
    value: int
    spelling: Span  # differs from `span` if a macro holds it


@dataclass(frozen=True, eq=False, slots=True)
class TemplateParameter(Expression):
    value: int


@dataclass(frozen=True, eq=False, slots=True)
class Builtin(Expression):
    name: str  # threadIdx, warpSize...


@dataclass(frozen=True, eq=False, slots=True)
class Name(Expression):
    variable: Variable


@dataclass(frozen=True, eq=False, slots=True)
class This(Expression):
    pass


@dataclass(frozen=True, eq=False, slots=True)
class Member(Expression):
    base: Expression
    name: str
    field: Variable | None


@dataclass(frozen=True, eq=False, slots=True)
class Index(Expression):
    base: Expression
    index: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Unary(Expression):
    operator: str
    operand: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Binary(Expression):
    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Assignment(Expression):
    operator: str  # empty for `=`, `+` for `+=` and `++`
    target: Expression
    value: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(frozen=True, eq=False, slots=True)
class Cast(Expression):
    operand: Expression
    explicit: bool


@dataclass(frozen=True, eq=False, slots=True)
class Call(Expression):
    name: str
    name_span: Span
    callee: Function | None  # None for a library's functions
    arguments: tuple[Expression, ...]  # without those left to their defaults
    receiver: Expression | None = None
    template_arguments: tuple[Expression, ...] = ()
    configuration: tuple[Expression, ...] = ()  # between `<<<` and `>>>`
    constructs: bool = False
    from_macro: bool = False  # its name is written in a macro's definition


@dataclass(frozen=True, eq=False, slots=True)
class Aggregate(Expression):
    fields: tuple[Variable, ...]
    elements: tuple[Expression, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Opaque(Expression):
    operands: tuple[Expression, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class Block:
    statements: tuple[Statement, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Declare:
    variable: Variable


@dataclass(frozen=True, eq=False, slots=True)
class If:
    condition: Expression
    then: Statement
    otherwise: Statement


@dataclass(frozen=True, eq=False, slots=True)
class Loop:
    span: Span
    condition: Expression | None
    body: Statement
    step: Expression | None
    assigned: tuple[Variable, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Return:
    value: Expression | None


@dataclass(frozen=True, eq=False, slots=True)
class Jump:
    """`break` or `continue`."""


@dataclass(frozen=True, eq=False, slots=True)
class Assembly:
    span: Span
    template: str  # as LLVM spells it, with `$0` for an operand
    operands: tuple[Expression, ...]
    outputs: int  # how many of the operands, which come first


Statement = Expression | Block | Declare | If | Loop | Return | Jump | Assembly


def without_implicit_casts(expression: Expression) -> Expression:
    while isinstance(expression, Cast) and not expression.explicit:
        expression = expression.operand
    return expression
