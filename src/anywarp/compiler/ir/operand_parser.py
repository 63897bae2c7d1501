"""Parsing types, constants and the attributes that stand between them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from anywarp.compiler.ir import types
from anywarp.compiler.ir.opcodes import BINARY, CASTS, FLAGS
from anywarp.compiler.ir.tokens import ParseError, Tokens, unquote
from anywarp.compiler.ir.types import ArrayType, IntType, PointerType, StructType, Type, VectorType
from anywarp.compiler.ir.values import Aggregate, Argument, Expression, Int, Literal, Module, Value

T = TypeVar("T")

_NAMED_TYPES = (*types.FLOATS, types.VOID, types.METADATA, types.I1, types.I8, types.I32, types.I64)
_INT_TYPE = re.compile(r"i[1-9]\d{0,5}")
_VALUE_WORDS = {"true", "false", "null", "undef", "poison", "zeroinitializer", "splat", "asm"}
_EXPRESSIONS = CASTS | BINARY | {"getelementptr"}
_CLOSERS = {"[": "]", "{": "}", "<": ">"}


class OperandParser:
    def __init__(self, module: Module, struct_bodies: dict[str, str]) -> None:
        self.module = module
        self.locals: dict[str, Value] = {}
        self.forward: dict[str, Value] = {}  # stand-ins for locals used before their definition
        self._struct_bodies = struct_bodies
        self._types: dict[str, Type] = {str(named): named for named in _NAMED_TYPES}
        self._types["x86_fp80"] = types.X87

    def starts_type(self, token: str) -> bool:
        return (
            token in self._types
            or token == "ptr"
            or token[:1] in ("%", "[", "{", "<")
            or bool(_INT_TYPE.fullmatch(token))
        )

    def type(self, tokens: Tokens) -> Type:
        token = tokens.take()
        if token in self._types:
            return self._types[token]
        if token == "ptr":
            return PointerType(self.space(tokens)) if tokens.peek() == "addrspace" else types.PTR
        if token == "{":
            return StructType(tuple(self.sequence(tokens, self.type, "}")))
        if token == "<" and tokens.accept("{"):
            members = self.sequence(tokens, self.type, "}")
            tokens.expect(">")
            return StructType(tuple(members), packed=True)
        if token in ("[", "<"):
            count = tokens.number()
            tokens.expect("x")
            element = self.type(tokens)
            tokens.expect(_CLOSERS[token])
            return ArrayType(element, count) if token == "[" else VectorType(element, count)
        self._types[token] = self._new_type(token)
        return self._types[token]

    def _new_type(self, name: str) -> Type:
        if _INT_TYPE.fullmatch(name):
            return IntType(int(name[1:]))
        if name not in self._struct_bodies:
            raise ParseError(f"unknown type '{name}'")
        body = self.type(Tokens(self._struct_bodies.pop(name)))
        if not isinstance(body, StructType):
            raise ParseError(f"'{name}' is not a struct")
        self.module.structs.append(StructType(body.members, body.packed, name))
        return self.module.structs[-1]

    def space(self, tokens: Tokens) -> int:
        tokens.expect("addrspace")
        tokens.expect("(")
        space = tokens.number()
        tokens.expect(")")
        return space

    def sequence(self, tokens: Tokens, item: Callable[[Tokens], T], closer: str) -> list[T]:
        items: list[T] = []
        while not tokens.accept(closer):
            if items:
                tokens.expect(",")
            items.append(item(tokens))
        return items

    def flags(self, tokens: Tokens) -> tuple[str, ...]:
        flags = []
        while tokens.peek() in FLAGS:
            flags.append(tokens.take())
        if tokens.peek() == "inrange":
            tokens.word()
        return tuple(flags)

    def parameter(self, tokens: Tokens) -> Argument:
        """A type and its attributes. Only those that change the meaning of a call are kept."""
        argument = Argument(self.type(tokens))
        while (token := tokens.peek())[:1].isalpha() and token[1:2] != '"':
            if token in _VALUE_WORDS or token in _EXPRESSIONS:
                break
            if tokens.accept("align"):
                argument.align = tokens.number()
            elif tokens.accept("noalias"):
                argument.restricted = True
            elif tokens.accept("byval"):
                tokens.expect("(")
                argument.by_value = self.type(tokens)
                tokens.expect(")")
            else:
                tokens.word()
        return argument

    def typed(self, tokens: Tokens) -> Value:
        return self.value(tokens, self.type(tokens))

    def value(self, tokens: Tokens, type: Type) -> Value:
        token = tokens.take()
        if token[0] == "%":
            known = self.locals.get(token)
            return known if known is not None else self.forward.setdefault(token, Argument(type))
        if token[0] == "@":
            name = unquote(token)
            found = self.module.functions.get(name) or self.module.variables.get(name)
            if found is None:
                raise ParseError(f"unknown global '{token}'")
            return found
        if token in ("true", "false"):
            return Int(types.I1, token == "true")
        if isinstance(type, IntType) and token.removeprefix("-").isdecimal():
            return Int(type, int(token))
        if token.startswith("0xK") and isinstance(type, IntType):
            return Int(type, int(token[3:], 16))
        if token in _CLOSERS:
            packed = token == "<" and tokens.accept("{")
            elements = self.sequence(tokens, self.typed, "}" if packed else _CLOSERS[token])
            if packed:
                tokens.expect(">")
            return Aggregate(type, tuple(elements))
        if token == "splat" and isinstance(type, VectorType):
            tokens.expect("(")
            element = self.typed(tokens)
            tokens.expect(")")
            if element.type != type.scalar:
                raise ParseError(f"{type} has no element of {element.type}")
            if isinstance(element, Int):
                return Int(type, element.value)
            return Aggregate(type, (element,) * type.count)
        return (
            self._expression(tokens, token, type) if token in _EXPRESSIONS else Literal(type, token)
        )

    def _expression(self, tokens: Tokens, op: str, type: Type) -> Expression:
        self.flags(tokens)
        tokens.expect("(")
        if op in CASTS:
            operand = self.typed(tokens)
            tokens.expect("to")
            self.type(tokens)
            tokens.expect(")")
            return Expression(type, op, (operand,))
        subject = None
        if op == "getelementptr":
            subject = self.type(tokens)
            tokens.expect(",")
        return Expression(type, op, tuple(self.sequence(tokens, self.typed, ")")), subject)
