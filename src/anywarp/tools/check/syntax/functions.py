"""Lower the user's functions, and each template instance that they call, to the model."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Final

from anywarp.tools.check.syntax import model
from anywarp.tools.check.syntax.expressions import FUNCTIONS, ExpressionLowering
from anywarp.tools.check.syntax.libclang import Cursor, CursorKind
from anywarp.tools.check.syntax.model import (
    CompoundStatement,
    Expr,
    FunctionDecl,
    Statement,
    VarDecl,
)
from anywarp.tools.check.syntax.reader import Reader
from anywarp.tools.check.syntax.source import SourceSpan

_SCOPES: Final = frozenset(
    {
        CursorKind.UNEXPOSED_DECL,
        CursorKind.STRUCT,
        CursorKind.UNION,
        CursorKind.CLASS,
        CursorKind.NAMESPACE,
        CursorKind.LINKAGE,
        CursorKind.CLASS_TEMPLATE,
        CursorKind.PARTIAL_SPECIALIZATION,
        CursorKind.FRIEND,
    }
)
# A file without these is host code, of which only small functions that are called can matter.
_CUDA_WORDS: Final = re.compile(
    rb"<<<|__(?:global|device|shfl|ballot|any|all|match|activemask|syncwarp)|threadIdx|[wW]arpSize"
    rb"|\basm\b|\bcuda[A-Z]"
)
_SMALL_BODY: Final = 600  # bytes
_NOTHING: Final = CompoundStatement(())
_TESTS: Final = frozenset({"<", "<=", ">", ">=", "!=", "==", "&&", "||"})


def lower(reader: Reader, *, is_opencl: bool = False) -> list[FunctionDecl]:
    return _Lowering(reader, is_opencl).run()


class _Lowering(ExpressionLowering):
    def __init__(self, reader: Reader, is_opencl: bool) -> None:
        super().__init__(reader)
        self._functions: dict[object, FunctionDecl] = {}
        self._pending: list[tuple[FunctionDecl, list[Cursor]]] = []
        self._is_opencl = is_opencl
        files = reader.files.values()
        self._cuda_files = {f for f in files if is_opencl or _CUDA_WORDS.search(f.data)}

    def run(self) -> list[FunctionDecl]:
        for cursor in self._definitions(self.clang.getTranslationUnitCursor(self.reader.unit)):
            if self.reader.name_span(cursor).file in self._cuda_files:
                self.function(cursor)
        while self._pending:
            self.current, children = self._pending.pop()
            self.current.parameters = [
                self.variable(child) for child in children if child.kind == CursorKind.PARAMETER
            ]
            body = self.statement(children[-1])
            self.current.body = CompoundStatement((*self._member_initializers(children), body))
            self.assigned.clear()
        return list(self._functions.values())

    def function(self, cursor: Cursor) -> FunctionDecl | None:
        clang, reader = self.clang, self.reader
        if not reader.is_users(cursor):
            return None
        if (
            cursor.kind != CursorKind.LAMBDA
            and not (cursor := clang.getCursorDefinition(cursor)).exists
        ):
            return None
        children = [c for c in clang.children(cursor) if c.kind < CursorKind.TRANSLATION_UNIT]
        if not children or children[-1].kind != CursorKind.BLOCK:
            return None
        name = "a lambda" if cursor.kind == CursorKind.LAMBDA else clang.name(cursor)
        body = reader.span(children[-1])
        if not body.text.startswith("{") and name == body.text:  # the compiler wrote it
            return None
        attributes = {child.kind for child in clang.children(cursor)}
        remote = body.file not in self._cuda_files and CursorKind.DEVICE not in attributes
        if remote and body.end - body.start > _SMALL_BODY:
            return None
        key = children[-1].detail
        if key not in self._functions:
            anonymous = name in {"a lambda", "operator()"}
            span = (
                SourceSpan(body.file, body.start, body.start)
                if anonymous
                else reader.name_span(cursor)
            )
            result = VarDecl(name, reader.type(clang.getCursorResultType(cursor)), span, "result")
            result.type_span = reader.type_span(cursor, result)
            kernel = CursorKind.GLOBAL in attributes
            device = kernel or anonymous or CursorKind.DEVICE in attributes
            self._functions[key] = FunctionDecl(name, span, result, kernel, device)
            if self._is_opencl:
                self._read_opencl_attributes(cursor, self._functions[key])
            self._pending.append((self._functions[key], children))
        elif name == "operator()":  # a lambda's own cursor has no result type
            self._functions[key].result.type = reader.type(clang.getCursorResultType(cursor))
        if self.current and cursor.kind != CursorKind.LAMBDA:
            self.current.callees.append(self._functions[key])
        return self._functions[key]

    def statement(self, cursor: Cursor) -> Statement:
        if cursor.is_expression:
            return self.expression(cursor)
        if cursor.kind == CursorKind.VARIABLE:
            return model.Declare(self.variable(cursor))
        children = self.clang.children(cursor)
        match cursor.kind:
            case CursorKind.IF:
                return self._if(children)
            case CursorKind.FOR | CursorKind.WHILE | CursorKind.DO | CursorKind.RANGE_FOR:
                return self._loop(cursor, children)
            case CursorKind.SWITCH:
                return self._switch(cursor, children)
            case CursorKind.CASE | CursorKind.DEFAULT:
                return self.statement(children[-1])
            case CursorKind.RETURN:
                return model.Return(self.expression(children[0]) if children else None)
            case CursorKind.BREAK | CursorKind.CONTINUE:
                return model.Jump()
            case CursorKind.ASM:
                return self._assembly(cursor)
        return self._block(children)

    def _read_opencl_attributes(self, cursor: Cursor, function: FunctionDecl) -> None:
        """Read a kernel's attributes from its pretty-printed text: libclang has no other way."""
        head = self.clang.text(self.clang.getCursorPrettyPrinted(cursor, None)).partition("{")[0]
        function.device, function.kernel = True, bool(re.search(r"\b(__)?kernel\b", head))
        function.has_own_width = "intel_reqd_sub_group_size" in head
        if sizes := re.search(r"reqd_work_group_size\((\d+), (\d+), (\d+)\)", head):
            function.block = tuple(min(max(int(size), 1), 1024) for size in sizes.groups())

    def _definitions(self, scope: Cursor) -> Iterator[Cursor]:
        for child in self.clang.children(scope):
            if child.kind in FUNCTIONS:
                yield child
            elif child.kind in _SCOPES and self.reader.is_users(child):
                yield from self._definitions(child)

    def _member_initializers(self, children: list[Cursor]) -> Iterator[Statement]:
        for member, value in pairwise(children):
            if member.kind == CursorKind.MEMBER_INITIALIZER and value.is_expression:
                field = self.variable(self.clang.getCursorReferenced(member))
                span = self.reader.span(member)
                this = model.This(span, model.OTHER)
                target = model.Member(span, field.type, this, field.name, field)
                yield model.Assignment(span, field.type, "", target, self.expression(value))

    def _block(self, children: list[Cursor]) -> CompoundStatement:
        code = (child for child in children if child.is_code or child.kind == CursorKind.VARIABLE)
        return CompoundStatement(tuple(map(self.statement, code)))

    def _if(self, children: list[Cursor]) -> Statement:
        first = next((n for n, child in enumerate(children) if child.is_expression), None)
        if first is None:
            return self._block(children)
        before, condition = self._block(children[:first]), self.expression(children[first])
        then, otherwise = [*map(self.statement, children[first + 1 :]), _NOTHING, _NOTHING][:2]
        return CompoundStatement((before, model.If(condition, then, otherwise)))

    def _loop(self, cursor: Cursor, children: list[Cursor]) -> Statement:
        if cursor.kind == CursorKind.DO:
            children.reverse()
        *header, body = children
        mark = len(self.assigned)
        clauses, marks = [], []
        for clause in header:
            clauses.append(self.statement(clause))
            marks.append(len(self.assigned))
        # libclang leaves out the clauses that are empty, so the test is known by its type.
        test = next((n for n, clause in enumerate(clauses) if _is_test(clause)), None)
        if test is None and len(clauses) == (3 if cursor.kind == CursorKind.FOR else 1):
            test = len(clauses) // 2
        split = test if test is not None else sum(isinstance(c, CompoundStatement) for c in clauses)
        before, rest = clauses[:split], [c for c in clauses[split:] if isinstance(c, Expr)]
        condition = rest.pop(0) if test is not None and rest else None
        lowered = self.statement(body)
        assigned = tuple(dict.fromkeys(self.assigned[marks[split - 1] if split else mark :]))
        span = self.reader.span(cursor)
        loop = model.LoopStatement(span, condition, lowered, rest[0] if rest else None, assigned)
        return CompoundStatement((*before, loop))

    def _switch(self, cursor: Cursor, children: list[Cursor]) -> Statement:
        """Lower a `switch` to a chain of `if`s, in a loop that an early `break` can leave."""
        *header, subject, body = children
        span, value = self.reader.span(cursor), self.expression(subject)
        chosen = VarDecl("", value.type, span, initializer=value)
        name = model.DeclRef(span, value.type, chosen)
        entries: list[tuple[Expr | None, int]] = []  # a label, and where its code starts
        code: list[Statement] = []
        for child in self.clang.children(body):
            inner = child
            while inner.kind in {CursorKind.CASE, CursorKind.DEFAULT}:
                *labels, inner = self.clang.children(inner)
                label = self.expression(labels[0]) if len(labels) == 1 else None
                if len(labels) > 1:  # a range
                    label = model.Opaque(span, value.type)
                entries.append((label, len(code)))
            code.append(self.statement(inner))
        starts: dict[int, Expr] = {}
        default = next((start for label, start in entries if label is None), len(code))
        for label, start in entries:
            if label and start != default:
                test = model.Binary(label.span, model.BOOL, "==", name, label)
                if start in starts:
                    test = model.Binary(label.span, model.BOOL, "||", starts[start], test)
                starts[start] = test
        chain: Statement = _up_to_break(code[default:])[0]
        for start, condition in reversed(starts.items()):
            chain = model.If(condition, _up_to_break(code[start:])[0], chain)
        loop = model.LoopStatement(span, None, chain, None, ())
        return CompoundStatement((self._block(header), model.Declare(chosen), loop))

    def _assembly(self, cursor: Cursor) -> Statement:
        clang = self.clang
        template = clang.text(clang.Cursor_getGCCAssemblyTemplate(cursor))
        operands = tuple(
            self.expression(c) for c in self.operands(cursor) if c.kind != CursorKind.STRING
        )
        outputs = clang.Cursor_getGCCAssemblyNumOutputs(cursor)
        self.assigned += (o.variable for o in operands[:outputs] if isinstance(o, model.DeclRef))
        self.note_threads()
        return model.Assembly(self.reader.span(cursor), template, operands, outputs)


def _up_to_break(statements: Iterable[Statement]) -> tuple[CompoundStatement, bool]:
    """The statements before the first unconditional jump, and whether there is one."""
    kept: list[Statement] = []
    for statement in statements:
        inner, ended = statement, isinstance(statement, model.Jump)
        if isinstance(statement, CompoundStatement):
            inner, ended = _up_to_break(statement.statements)
        if not isinstance(inner, model.Jump):
            kept.append(inner)
        if ended:
            return CompoundStatement(tuple(kept)), True
    return CompoundStatement(tuple(kept)), False


def _is_test(clause: Statement) -> bool:
    if isinstance(clause, model.Binary) and clause.operator in _TESTS:
        return True
    return isinstance(clause, Expr) and clause.type.kind == "bool"
