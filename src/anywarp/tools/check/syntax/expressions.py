"""Lower clang's expressions to the model's."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Final

from anywarp.tools.check.syntax import model
from anywarp.tools.check.syntax.libclang import Cursor, CursorKind
from anywarp.tools.check.syntax.model import Expr, ExprType, FunctionDecl, VarDecl
from anywarp.tools.check.syntax.reader import Reader
from anywarp.tools.check.syntax.source import SourceSpan

FUNCTIONS: Final = frozenset(
    {
        CursorKind.FUNCTION,
        CursorKind.METHOD,
        CursorKind.CONSTRUCTOR,
        CursorKind.DESTRUCTOR,
        CursorKind.CONVERSION,
        CursorKind.FUNCTION_TEMPLATE,
    }
)
_CASTS: Final = frozenset(
    {
        CursorKind.C_CAST,
        CursorKind.STATIC_CAST,
        CursorKind.REINTERPRET_CAST,
        CursorKind.CONST_CAST,
        CursorKind.FUNCTIONAL_CAST,
    }
)
_BUILTINS: Final = frozenset({"threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize"})
_COMPARISONS: Final = frozenset({"==", "!=", "<=", ">="})
_ABOUT_THREADS: Final = (
    *("__", "cudaLaunch", "hipLaunch", "get_local_", "get_global_", "get_sub_group_"),
    *("get_max_sub_group_", "get_num_sub_groups", "sub_group_", "intel_sub_group_"),
)
_WIDTH_MACROS: Final = ("_WARP_SIZE__", "_WAVEFRONT_SIZE", "_WAVEFRONT_SIZE__")
_CONFIGURE: Final = "__cudaPushCallConfiguration"
_LAUNCHERS: Final = frozenset(
    f"{api}Launch{kind}Kernel" for api in ("cuda", "hip") for kind in ("", "Cooperative")
)


class ExpressionLowering(ABC):
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.clang = reader.clang
        self.current: FunctionDecl | None = None
        self.assigned: list[VarDecl] = []  # in order, so that a loop can take its part
        self._variables: dict[int, VarDecl] = {}

    @abstractmethod
    def function(self, cursor: Cursor) -> FunctionDecl | None:
        """The definition of what `cursor` declares, if the user's code has it."""

    def variable(self, cursor: Cursor) -> VarDecl:
        if known := self._variables.get(cursor.node):
            return known
        variable = self._variables[cursor.node] = self.reader.variable(cursor)
        initializer = self.clang.Cursor_getVarDeclInitializer(cursor)
        if cursor.kind == CursorKind.FIELD and variable.type.kind == "integer":
            initializer = next(iter(self.operands(cursor)), initializer)
            if "=" not in self.reader.span(cursor).text:  # that is a bit field's width
                return variable
        if initializer.exists and not (variable.type.kind == "array" and variable.constant):
            variable.initializer = self.expression(initializer)
        return variable

    def operands(self, cursor: Cursor) -> list[Cursor]:
        return [child for child in self.clang.children(cursor) if child.is_expression]

    def expression(self, cursor: Cursor, *, is_read: bool = False) -> Expr:
        kind, operands = cursor.kind, self.operands(cursor)
        type_ = self.reader.type_of(cursor)
        if kind in {CursorKind.UNEXPOSED, CursorKind.PARENTHESES} and len(operands) == 1:
            return self._implicit(cursor, operands[0], type_)
        if self.current:
            self.current.size += 1
        span = self.reader.span(cursor)
        match kind, operands:
            case CursorKind.INTEGER | CursorKind.CHARACTER | CursorKind.BOOLEAN, _:
                return self._literal(cursor, span, type_)
            case CursorKind.REAL, _ if whole := span.find(r"(?<![\d.])(32|64)\.0*[fF]?\Z"):
                return model.Number(span, type_, int(whole.text), span)
            case CursorKind.SIZEOF, _:
                return self._folded(cursor, span, type_)
            case CursorKind.NAME, _:
                name = self._name(cursor, span, type_)
                if isinstance(name, model.DeclRef) and not is_read:
                    name.variable.may_change = True
                return name
            case CursorKind.THIS, _:
                return model.This(span, type_)
            case CursorKind.MEMBER, _:
                return self._member(cursor, operands, span, type_)
            case CursorKind.CALL, _:
                return self._call(cursor, operands, span, type_)
            case CursorKind.LAMBDA, _:
                self.function(cursor)
                return model.Opaque(span, type_)
            case _, [*_, operand] if kind in _CASTS:
                return model.Cast(span, type_, self.expression(operand), explicit=True)
        return self._operation(cursor, tuple(map(self.expression, operands)), span, type_)

    def _operation(
        self, cursor: Cursor, operands: tuple[Expr, ...], span: SourceSpan, type_: ExprType
    ) -> Expr:
        clang = self.clang
        match cursor.kind, operands:
            case CursorKind.UNARY, [operand]:
                code = clang.getCursorUnaryOperatorKind(cursor)
                operator = clang.text(clang.getUnaryOperatorKindSpelling(code))
                return self._unary(operator, operand, span, type_)
            case CursorKind.BINARY | CursorKind.COMPOUND_ASSIGNMENT, [left, right]:
                code = clang.getCursorBinaryOperatorKind(cursor)
                operator = clang.text(clang.getBinaryOperatorKindSpelling(code))
                return self._binary(operator, left, right, span, type_)
            case CursorKind.SUBSCRIPT, [base, index]:
                return model.Index(span, type_, base, index)
            case CursorKind.CONDITIONAL, [condition, then, otherwise]:
                return model.Conditional(span, type_, condition, then, otherwise)
            case CursorKind.INITIALIZER_LIST, [only] if type_.kind == "integer":
                return only
            case CursorKind.INITIALIZER_LIST, _ if type_.kind == "record":
                fields = clang.fields(clang.getCursorType(cursor))
                return model.InitList(span, type_, tuple(map(self.variable, fields)), operands)
        return model.Opaque(span, type_, operands)

    def _implicit(self, cursor: Cursor, child: Cursor, type_: ExprType) -> Expr:
        operand = self.expression(child, is_read=cursor.kind == CursorKind.UNEXPOSED)
        if operand.type.kind == "vector" and type_.kind == "integer" and type_.bits <= 32:
            span = self.reader.span(cursor)  # libclang does not expose a vector's `.x`
            name = span.find(r"\.\s*(\w+)\Z")
            return model.Member(span, type_, operand, name.text if name else "", None)
        if type_.kind in {"integer", "bool"} and operand.type not in {type_, model.OTHER}:
            return model.Cast(self.reader.span(cursor), type_, operand, explicit=False)
        return operand

    def _unary(self, operator: str, operand: Expr, span: SourceSpan, type_: ExprType) -> Expr:
        if operator in {"++", "--"}:
            one = model.Number(span, model.INT, 1, span)
            return self._binary(f"{operator[0]}=", operand, one, span, type_)
        return model.Unary(span, type_, operator, operand)

    def _binary(
        self, operator: str, left: Expr, right: Expr, span: SourceSpan, type_: ExprType
    ) -> Expr:
        if not operator.endswith("=") or operator in _COMPARISONS:
            return model.Binary(span, type_, operator, left, right)
        target = left
        while isinstance(target, model.Member):
            if target.field:
                target.field.assigned = True
            target = target.base
        if isinstance(target, model.DeclRef):
            target.variable.assigned = True
            self.assigned.append(target.variable)
        return model.Assignment(span, type_, operator[:-1], left, right)

    def _literal(self, cursor: Cursor, span: SourceSpan, type_: ExprType) -> Expr:
        position = self.clang.getCursorLocation(cursor)
        spelling = self.reader.token(position, spelled=True)
        if (value := self.clang.integer(cursor)) is None:
            return model.Opaque(span, type_)
        if type_.bits and not type_.signed:
            value %= 1 << type_.bits
        if span.text.endswith(_WIDTH_MACROS) and not spelling.file.path:
            return model.Builtin(span, type_, "warpSize")
        return model.Number(span, type_, value, spelling if spelling.file.path else span)

    def _folded(self, cursor: Cursor, span: SourceSpan, type_: ExprType) -> Expr:
        value = self.clang.integer(cursor) if type_.kind in {"integer", "bool"} else None
        if value is None:
            return model.Opaque(span, type_)
        return model.Number(span, type_, value, span)

    def _name(self, cursor: Cursor, span: SourceSpan, type_: ExprType) -> Expr:
        declaration = self.clang.getCursorReferenced(cursor)
        if declaration.kind == CursorKind.VALUE_TEMPLATE_PARAMETER or not declaration.exists:
            return self._template_parameter(cursor, declaration, span, type_)
        if declaration.kind == CursorKind.ENUMERATOR:
            place = self.reader.name_span(declaration)
            value = self.clang.getEnumConstantDeclValue(declaration)
            return model.Number(span, model.INT, value, place if place.file.path else span)
        if declaration.kind not in {CursorKind.VARIABLE, CursorKind.PARAMETER, CursorKind.FIELD}:
            return model.Opaque(span, type_)
        if declaration.node in self._variables or self.reader.is_users(declaration):
            return model.DeclRef(span, type_, self.variable(declaration))
        if (name := self.clang.name(declaration)) in _BUILTINS:
            self.note_threads()
            return model.Builtin(span, type_, name)
        return self._folded(cursor, span, type_)

    def _template_parameter(
        self, cursor: Cursor, declaration: Cursor, span: SourceSpan, type_: ExprType
    ) -> Expr:
        """A template parameter's value in this instance, or its default if there is no instance."""
        if (value := self.clang.integer(cursor)) is not None:
            return model.TemplateParameter(span, type_, value)
        default = self.operands(declaration) if declaration.exists else []
        return self.expression(default[-1]) if default else model.Opaque(span, type_)

    def _member(
        self, cursor: Cursor, operands: list[Cursor], span: SourceSpan, type_: ExprType
    ) -> Expr:
        declaration = self.clang.getCursorReferenced(cursor)
        if declaration.kind in {CursorKind.VARIABLE, CursorKind.ENUMERATOR}:
            return self._name(cursor, span, type_)
        base = self.expression(operands[0]) if operands else model.This(span, model.OTHER)
        if base.type.kind == "pointer" and not isinstance(base, model.This):
            base = model.Unary(base.span, model.OTHER, "*", base)
        field = self.variable(declaration) if declaration.kind == CursorKind.FIELD else None
        name = self.clang.name(cursor) or self.reader.name_span(cursor).text
        return model.Member(span, type_, base, name, field)

    def _call(
        self, cursor: Cursor, operands: list[Cursor], span: SourceSpan, type_: ExprType
    ) -> Expr:
        clang = self.clang
        count = max(clang.Cursor_getNumArguments(cursor), 0)
        given = [clang.Cursor_getArgument(cursor, number) for number in range(count)]
        while given and not clang.extent(given[-1])[0].raw:  # a default argument is nowhere
            given.pop()
        arguments = tuple(map(self.expression, given))
        target = clang.getCursorReferenced(cursor)
        if target.kind == CursorKind.CONSTRUCTOR or not operands:
            name = clang.name(target)
            callee = self.function(target) if target.exists else None
            return model.CallExpression(span, type_, name, span, callee, arguments, constructs=True)

        name = clang.name(cursor)
        infix = len(operands) > 1 and given and operands[0].detail == given[0].detail
        head = operands[1] if infix else operands[0]
        while head.kind in {CursorKind.UNEXPOSED, CursorKind.PARENTHESES} and (
            inner := self.operands(head)
        ):
            head = inner[0]
        if target.kind not in FUNCTIONS:
            name, target = self._overload(head, count)
        callee = self.function(target) if target.kind in FUNCTIONS else None
        if name.startswith("operator") and callee is None and arguments:
            return self._library_operator(name.removeprefix("operator"), arguments, span, type_)

        if name in _LAUNCHERS and len(given) > 2 and (kernel := self._named_function(given[0])):
            self.note_threads()
            sizes = (*arguments[1:3], *arguments[4:5])
            return model.CallExpression(
                span, type_, kernel.name, span, kernel, (), configuration=sizes
            )

        receiver = None
        inner = self.operands(head)
        if head.kind == CursorKind.MEMBER:
            receiver = self.expression(inner.pop(0)) if inner else model.This(span, model.OTHER)
        elif name.startswith("operator") and target.kind == CursorKind.METHOD and arguments:
            receiver, arguments = arguments[0], arguments[1:]
        configuration: tuple[Expr, ...] = ()
        if len(operands) == count + 2 and operands[1].kind == CursorKind.CALL:
            shape = self.expression(operands[1])
            if isinstance(shape, model.CallExpression) and shape.name == _CONFIGURE:
                configuration = shape.arguments
        if configuration or (callee is None and name.startswith(_ABOUT_THREADS)):
            self.note_threads()
        if callee is None and not name.startswith("__") and not arguments and receiver is None:
            folded = self._folded(cursor, span, type_)  # such as numeric_limits<unsigned>::max()
            if isinstance(folded, model.Number):
                return folded
        templated = tuple(map(self.expression, inner))
        name_span = self.reader.name_span(head)
        spelled = self.reader.token(clang.getCursorLocation(head), spelled=True)
        parts = callee, arguments, receiver, templated, configuration
        return model.CallExpression(
            span, type_, name, name_span, *parts, from_macro=spelled != name_span
        )

    def _named_function(self, cursor: Cursor) -> FunctionDecl | None:
        """The function in `f`, `&f` or `(void*)f`."""
        wrappers = {CursorKind.UNEXPOSED, CursorKind.PARENTHESES, CursorKind.UNARY, *_CASTS}
        while cursor.kind in wrappers and (inner := self.operands(cursor)):
            cursor = inner[-1]
        target = self.clang.getCursorReferenced(cursor)
        named = cursor.kind == CursorKind.NAME and target.kind in FUNCTIONS
        return self.function(target) if named else None

    def _overload(self, head: Cursor, arguments: int) -> tuple[str, Cursor]:
        """Resolve a call in a template: its name, and the user's first overload that fits."""
        clang = self.clang
        overloads = clang.getCursorReferenced(head)
        if overloads.kind != CursorKind.OVERLOADS:
            return clang.name(head) or self.reader.name_span(head).text, overloads
        count = clang.getNumOverloadedDecls(overloads)
        candidates = [clang.getOverloadedDecl(overloads, number) for number in range(count)]
        name = clang.name(overloads) or self.reader.name_span(head).text
        fitting = [
            candidate
            for candidate in candidates
            if self.reader.is_users(candidate) and not name.startswith(("operator", "__shfl"))
            if sum(c.kind == CursorKind.PARAMETER for c in clang.children(candidate)) >= arguments
        ]
        return name, fitting[0] if fitting else overloads

    def _library_operator(
        self, operator: str, arguments: tuple[Expr, ...], span: SourceSpan, type_: ExprType
    ) -> Expr:
        """Lower an overloaded operator as the built-in one, which in a template it may well be."""
        match operator, arguments:
            case "[]", [base, index]:
                return model.Index(span, type_, base, index)
            case "++" | "--", [operand, *_]:
                return self._unary(operator, operand, span, type_)
            case "-" | "~" | "!" | "*" | "&", [operand]:
                return self._unary(operator, operand, span, type_)
            case _, [left, right] if operator != "()":
                return self._binary(operator, left, right, span, type_)
        return model.Opaque(span, type_, arguments)

    def note_threads(self) -> None:
        if self.current:
            self.current.uses_threads = True
