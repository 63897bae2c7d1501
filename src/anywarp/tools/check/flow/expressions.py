"""Evaluate the model's expressions to terms."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from math import prod

from anywarp.tools.check.flow import opencl, terms
from anywarp.tools.check.flow.events import Access, Trace
from anywarp.tools.check.flow.recorder import Recorder
from anywarp.tools.check.flow.terms import UNKNOWN, Buffer, Term
from anywarp.tools.check.syntax import model
from anywarp.tools.check.syntax.model import Expr, VarDecl, without_implicit_casts
from anywarp.tools.check.syntax.source import SourceSpan


@dataclass(frozen=True, slots=True)
class Slot:
    """A variable, or a field within one."""

    variable: VarDecl
    path: tuple[str, ...] = ()
    field: VarDecl | None = None


@dataclass(frozen=True, slots=True)
class Memory:
    address: Term
    subscripts: tuple[Term, ...] = ()
    field: VarDecl | None = None


Place = Slot | Memory


@dataclass(slots=True)
class CallFrame:
    this: Place | None = None
    template_arguments: tuple[Term, ...] = ()
    outer_guards: int = 0
    results: list[tuple[Term, Term]] = field(default_factory=list)  # condition and value


class Evaluator(ABC):
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.recorder = Recorder(trace)
        self.state: dict[VarDecl, Term] = {}  # nothing recurses, so a variable has one instance
        self.references: dict[VarDecl, Place] = {}
        self.frame = CallFrame()
        self.steps = 0
        self._buffers: dict[VarDecl, Buffer] = {}
        self._constants: dict[VarDecl, Term] = {}

    @abstractmethod
    def call(self, call: model.CallExpression) -> Term: ...

    def evaluate(self, expression: Expr) -> Term:
        self.steps += 1
        span, type_ = expression.span, expression.type
        match expression:
            case model.Number(value=n):
                return terms.number(n, expression, type_)
            case model.TemplateParameter(value=n):
                given = (term for term in self.frame.template_arguments if term.constant == (n, n))
                return next(given, None) or terms.number(n, None, type_)
            case model.Builtin(name="warpSize") | model.Member(name="warpSize", field=None):
                return terms.WIDTH
            case model.Member(base=model.Builtin(name=name), name=axis):
                return self.recorder.builtin(name, axis)
            case model.Member(base=base, name="warpSize") if "DeviceProp" in base.type.name:
                return terms.WIDTH
            case model.Member(base=base) if base.type.kind == "vector":
                return opencl.component(self.recorder, self.evaluate(base), expression)
            case model.DeclRef() | model.Member() | model.Index() | model.Unary(operator="*"):
                return self.read(self.place(expression), span, type_)
            case model.Unary(operator="&", operand=operand):
                place = self.place(operand)
                return place.address if isinstance(place, Memory) else Term("address", detail=place)
            case model.Unary(operator=operator, operand=operand):
                name = "negate" if operator == "-" else operator
                return terms.apply(name, (self.evaluate(operand),), type_)
            case model.Binary():
                return self._binary(expression)
            case model.Assignment():
                return self._assign(expression)
            case model.Conditional(condition=test, then=then, otherwise=otherwise):
                condition = self.evaluate(test)
                first = self._guarded(condition, then)
                return terms.select(
                    condition, first, self._guarded(terms.negation(condition), otherwise)
                )
            case model.Cast(operand=operand, explicit=explicit):
                value = self.evaluate(without_implicit_casts(operand) if explicit else operand)
                if type_.kind == "pointer" and isinstance(value.detail, Buffer):
                    value.detail.size = None  # offsets may now count other elements
                return self.recorder.convert(value, type_, span, written=expression)
            case model.CallExpression():
                return self.call(expression)
            case model.InitList(fields=fields, elements=elements):
                pairs = zip(fields, elements, strict=False)
                return terms.record({f.name: self.initial(f, element) for f, element in pairs})
            case model.Opaque(operands=operands):
                return terms.unknown([self.evaluate(operand) for operand in operands], type_)
        return UNKNOWN

    def initial(self, variable: VarDecl, expression: Expr) -> Term:
        """Evaluate an initializer, and convert the result to the variable's type."""
        value = self.evaluate(without_implicit_casts(expression))
        return self.recorder.convert(value, variable.type, expression.span, variable, expression)

    def place(self, expression: Expr) -> Place:
        match expression:
            case model.DeclRef(variable=variable):
                return self.references.get(variable) or Slot(variable)
            case model.This() | model.Unary(operator="*", operand=model.This()):
                return self.frame.this or Memory(UNKNOWN)
            case model.Member(base=base, name=name, field=declared):
                outer = self.place(base)
                if isinstance(outer, Slot):
                    return Slot(outer.variable, (*outer.path, name), declared)
                return replace(outer, field=declared)
            case model.Unary(operator="*", operand=operand):
                address = self.evaluate(operand)
                return address.detail if isinstance(address.detail, Slot) else Memory(address)
            case model.Index():
                return self._element(expression)
        temporary = VarDecl("", expression.type, expression.span)
        self.state[temporary] = self.evaluate(expression)
        return Slot(temporary)

    def read(self, place: Place, span: SourceSpan, type_: model.ExprType = model.OTHER) -> Term:
        declared = place.field or (place.variable if isinstance(place, Slot) else None)
        if declared and declared.type.kind == "array":
            shared = isinstance(place, Slot) and place.variable.shared
            return terms.pointer(self._buffer(declared, shared), terms.number(0))
        if isinstance(place, Memory):
            if type_.kind == "array":
                return place.address
            value = self._access(place, span, None)
        else:
            value = self.state.get(place.variable) or self._global(place.variable)
            for name in place.path:
                known = terms.fields_of(value)
                value = known.get(name) or terms.unknown([] if known else [value])
        if value.operator == "unknown" and place.field:
            if place.field.initializer and not place.field.assigned:
                return self.initial(place.field, place.field.initializer)
            if type_.kind == "pointer":
                return terms.pointer(self._buffer(place.field, False), terms.number(0))
        return (
            replace(value, type=type_)
            if value.operator == "unknown" and not value.type.bits and not value.mask
            else value
        )

    def write(self, place: Place, value: Term, span: SourceSpan) -> None:
        if isinstance(place, Memory):
            self._access(place, span, value)
        elif place.variable.shared:
            self._access(Memory(UNKNOWN), span, value)
        else:
            whole = self.state.get(place.variable, UNKNOWN)
            self.state[place.variable] = _with_field(whole, place.path, value)

    def store(self, target: Expr, place: Place, value: Term, source: Expr | None) -> Term:
        holder = place.field or (place.variable if isinstance(place, Slot) else None)
        value = self.recorder.convert(value, target.type, target.span, holder, source)
        self.write(place, value, target.span)
        return value

    def _binary(self, expression: model.Binary) -> Term:
        operator, left = expression.operator, self.evaluate(expression.left)
        if operator in {"&&", "||"}:
            condition = left if operator == "&&" else terms.negation(left)
            return terms.apply(operator, (left, self._guarded(condition, expression.right)))
        right = self.evaluate(expression.right)
        if operator == ",":
            return right
        return self.recorder.binary(operator, left, right, expression.span, expression)

    def _assign(self, assignment: model.Assignment) -> Term:
        operator, target, span = assignment.operator, assignment.target, assignment.span
        value = self.evaluate(without_implicit_casts(assignment.value))
        place = self.place(target)
        if operator:
            old = self.read(place, target.span, target.type)
            written = model.Binary(span, model.OTHER, operator, target, assignment.value)
            value = self.recorder.binary(operator, old, value, span, written)
        return self.store(target, place, value, assignment.value)

    def _guarded(self, condition: Term, expression: Expr) -> Term:
        outer = self.recorder.guards
        self.recorder.guards = (*outer, condition)
        value = self.evaluate(expression)
        self.recorder.guards = outer
        return value

    def _element(self, expression: model.Index) -> Memory:
        base = expression.base
        if isinstance(base, model.Index) and base.type.kind == "array":
            row = self._element(base)
            address, subscripts = row.address, row.subscripts
        else:
            address, subscripts = self.evaluate(base), ()
        offset = index = self.evaluate(expression.index)
        if expression.type.kind == "array":
            offset = terms.apply("*", (index, terms.number(prod(expression.type.extents))))
        if isinstance(address.detail, Buffer):
            address = terms.pointer(address.detail, terms.apply("+", (address.operands[0], offset)))
        else:
            address = terms.unknown((address, offset))
        return Memory(address, (*subscripts, index) if base.type.kind == "array" else ())

    def _access(self, place: Memory, span: SourceSpan, stored: Term | None) -> Term:
        address = place.address
        buffer = address.detail if isinstance(address.detail, Buffer) else None
        offset = address.operands[0] if buffer else address
        event = Access(span, self.recorder.context, buffer, offset, stored, place.subscripts)
        self.recorder.record(event)
        if buffer and buffer.contents:
            buffer.contents = terms.unknown((buffer.contents, stored or UNKNOWN))
            return buffer.contents
        return UNKNOWN.with_marks(event) if buffer and buffer.shared else UNKNOWN

    def declare_array(self, variable: VarDecl) -> None:
        self._buffer(variable, False).contents = None if variable.shared else UNKNOWN

    def _buffer(self, variable: VarDecl, shared: bool) -> Buffer:
        if variable not in self._buffers:
            type_, launch = variable.type, self.trace.launch
            buffer = self._buffers[variable] = Buffer(
                variable, shared or variable.shared, variable.volatile
            )
            if type_.extents and all(type_.extents):
                buffer.size = terms.number(prod(type_.extents))
            elif variable.shared and type_.extents == (0,) and type_.element_bytes > 0 and launch:
                element = terms.number(type_.element_bytes)
                buffer.size = terms.apply("/", (launch.shared_bytes, element))
        return self._buffers[variable]

    def _global(self, variable: VarDecl) -> Term:
        """The value of a variable declared outside the traced code. Known only if it is fixed."""
        if variable not in self._constants:
            self._constants[variable] = terms.unknown((), variable.type)
            fixed = variable.constant or not variable.assigned
            if variable.initializer and fixed and variable.role == "variable":
                self._constants[variable] = self.initial(variable, variable.initializer)
            elif variable.type.kind == "pointer":
                buffer = self._buffer(variable, False)
                self._constants[variable] = terms.pointer(buffer, terms.number(0))
        return self._constants[variable]


def _with_field(whole: Term, path: tuple[str, ...], value: Term) -> Term:
    if not path:
        return value
    fields = terms.fields_of(whole)
    inner = _with_field(fields.get(path[0], UNKNOWN), path[1:], value)
    return terms.record({**fields, path[0]: inner})
