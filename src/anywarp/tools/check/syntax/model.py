"""As much of a CUDA program as it takes to follow integers and pointers through it.

Whatever else C++ has becomes `Opaque`, which keeps its operands and so its data flow.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final, Literal

from anywarp.tools.check.syntax.source import SourceSpan


@dataclass(frozen=True, slots=True)
class ExprType:
    kind: Literal["integer", "bool", "pointer", "array", "record", "vector", "other"]
    bits: int = 0  # of an integer; 0 if it is as wide as the warp
    signed: bool = False
    extents: tuple[int, ...] = ()  # of an array, outermost first; 0 where not known
    element_bytes: int = 0  # of an array's innermost element
    reference: bool = False
    name: str = ""  # of a record


OTHER: Final = ExprType("other")
BOOL: Final = ExprType("bool")
INT: Final = ExprType("integer", 32, signed=True)
LANE_MASK: Final = ExprType("integer")


@dataclass(eq=False, slots=True)
class VarDecl:
    """A variable, a parameter, a field, or the result of a function."""

    name: str
    type: ExprType
    span: SourceSpan  # of the name
    role: Literal["variable", "parameter", "field", "result"] = "variable"
    type_span: SourceSpan | None = None  # None if other names share it, or a macro wrote it
    extent_spans: tuple[SourceSpan, ...] = ()
    initializer: Expr | None = None
    constant: bool = False
    shared: bool = False
    volatile: bool = False
    assigned: bool = False  # after its declaration
    may_change: bool = False  # some use is more than a read, so an alias may assign it too


@dataclass(eq=False, slots=True)
class FunctionDecl:
    name: str
    span: SourceSpan  # of the name, and so the same for a template and its instances
    result: VarDecl
    kernel: bool = False
    device: bool = False
    parameters: list[VarDecl] = field(default_factory=list)
    body: Statement | None = None
    callees: list[FunctionDecl] = field(default_factory=list)
    block: tuple[int, ...] = ()  # that an OpenCL kernel requires
    has_own_width: bool = False  # it requires a sub-group size, so no device's width matters
    size: int = 0  # in nodes
    uses_threads: bool = False  # it launches, or names a thread index or a warp function


@dataclass(frozen=True, eq=False, slots=True)
class Expr:
    span: SourceSpan
    type: ExprType


@dataclass(frozen=True, eq=False, slots=True)
class Number(Expr):
    value: int
    spelling: SourceSpan  # differs from `span` if a macro holds it


@dataclass(frozen=True, eq=False, slots=True)
class TemplateParameter(Expr):
    value: int


@dataclass(frozen=True, eq=False, slots=True)
class Builtin(Expr):
    name: str  # threadIdx, warpSize...


@dataclass(frozen=True, eq=False, slots=True)
class DeclRef(Expr):
    variable: VarDecl


@dataclass(frozen=True, eq=False, slots=True)
class This(Expr):
    pass


@dataclass(frozen=True, eq=False, slots=True)
class Member(Expr):
    base: Expr
    name: str
    field: VarDecl | None


@dataclass(frozen=True, eq=False, slots=True)
class Index(Expr):
    base: Expr
    index: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Unary(Expr):
    operator: str
    operand: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Binary(Expr):
    operator: str
    left: Expr
    right: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Assignment(Expr):
    operator: str  # empty for `=`, `+` for `+=` and `++`
    target: Expr
    value: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Conditional(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True, eq=False, slots=True)
class Cast(Expr):
    operand: Expr
    explicit: bool


@dataclass(frozen=True, eq=False, slots=True)
class CallExpression(Expr):
    name: str
    name_span: SourceSpan
    callee: FunctionDecl | None  # None for a library's functions
    arguments: tuple[Expr, ...]  # without those left to their defaults
    receiver: Expr | None = None
    template_arguments: tuple[Expr, ...] = ()
    configuration: tuple[Expr, ...] = ()  # between `<<<` and `>>>`
    constructs: bool = False
    from_macro: bool = False  # its name is written in a macro's definition


@dataclass(frozen=True, eq=False, slots=True)
class InitList(Expr):
    fields: tuple[VarDecl, ...]
    elements: tuple[Expr, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Opaque(Expr):
    operands: tuple[Expr, ...] = ()


@dataclass(frozen=True, eq=False, slots=True)
class CompoundStatement:
    statements: tuple[Statement, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Declare:
    variable: VarDecl


@dataclass(frozen=True, eq=False, slots=True)
class If:
    condition: Expr
    then: Statement
    otherwise: Statement


@dataclass(frozen=True, eq=False, slots=True)
class LoopStatement:
    span: SourceSpan
    condition: Expr | None
    body: Statement
    step: Expr | None
    assigned: tuple[VarDecl, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Return:
    value: Expr | None


@dataclass(frozen=True, eq=False, slots=True)
class Jump:
    """`break` or `continue`."""


@dataclass(frozen=True, eq=False, slots=True)
class Assembly:
    span: SourceSpan
    template: str  # as LLVM spells it, with `$0` for an operand
    operands: tuple[Expr, ...]
    outputs: int  # how many of the operands, which come first


Statement = Expr | CompoundStatement | Declare | If | LoopStatement | Return | Jump | Assembly


def without_implicit_casts(expression: Expr) -> Expr:
    while isinstance(expression, Cast) and not expression.explicit:
        expression = expression.operand
    return expression
