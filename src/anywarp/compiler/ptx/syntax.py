"""Parse the template of an `asm` statement. Knows the grammar of PTX, and no instruction.

The result is flat, because a scope may open in one `asm` statement and close in another.
Every node has the span of its characters in the template.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Final, Literal, NamedTuple, TypeVar


class Span(NamedTuple):
    start: int
    end: int


class PtxSyntaxError(Exception):
    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.span = span


@dataclass(frozen=True, slots=True)
class Node:
    span: Span


@dataclass(frozen=True, slots=True)
class Placeholder(Node):
    """An operand of the `asm` statement, by position or by its `[name]`."""

    key: int | str
    selector: str = ""  # `b0` in `%1.b0`


@dataclass(frozen=True, slots=True)
class PtxName(Node):
    """A register, a label, a variable, the sink `_` or `WARP_SZ`. `%%tid.x` is `%tid`, `x`."""

    text: str
    selector: str = ""


@dataclass(frozen=True, slots=True)
class Integer(Node):
    value: int
    unsigned: bool = False


@dataclass(frozen=True, slots=True)
class Real(Node):
    """`0f3F800000` has 32 bits and `0d...` 64, which `text` holds in hex. `1.5` has 0."""

    text: str
    bits: int = 0


@dataclass(frozen=True, slots=True)
class Compound(Node):
    """One of C's operators, `?` or a cast such as `.u64`, applied. `!p` and `-a` are among them."""

    operator: str
    operands: tuple[Operand, ...]


@dataclass(frozen=True, slots=True)
class PtxVector(Node):
    elements: tuple[Operand, ...]


@dataclass(frozen=True, slots=True)
class Pair(Node):
    """The two destinations of `d|p`."""

    first: Operand
    second: Operand


@dataclass(frozen=True, slots=True)
class Address(Node):
    """`[a + 4]`. Only a texture's has more parts than one."""

    parts: tuple[Operand, ...]


Operand = Placeholder | PtxName | Integer | Real | Compound | PtxVector | Pair | Address


@dataclass(frozen=True, slots=True)
class PtxInstruction(Node):
    opcode: str
    modifiers: tuple[str, ...]  # without their dots
    operands: tuple[Operand, ...]
    guard: Operand | None = None

    @property
    def mnemonic(self) -> str:
        return ".".join((self.opcode, *self.modifiers))


@dataclass(frozen=True, slots=True)
class Declarator(Node):
    name: str
    count: int | None = None  # `r<4>` declares r0 to r3
    dimensions: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class PtxDeclaration(Node):
    space: str  # reg, local, shared...
    modifiers: tuple[str, ...]
    declarators: tuple[Declarator, ...]
    align: int = 0


@dataclass(frozen=True, slots=True)
class Directive(Node):
    """Any other directive, such as `.pragma`, with what follows its name left unread."""

    name: str


@dataclass(frozen=True, slots=True)
class Label(Node):
    name: str


@dataclass(frozen=True, slots=True)
class Open(Node):
    pass


@dataclass(frozen=True, slots=True)
class Close(Node):
    pass


Statement = PtxInstruction | PtxDeclaration | Directive | Label | Open | Close


def parse(template: str, marker: Literal["%", "$"] = "%") -> tuple[Statement, ...]:
    """`marker` introduces a placeholder: `%0` in C++, `$0` in LLVM IR. Raises PtxSyntaxError."""
    return _Parser(_tokenize(template, marker)).statements()


class _Token(NamedTuple):
    kind: str
    text: str
    span: Span


_COMMON: Final = r"""
    (?P<blank>\s+|//[^\n]*|/\*.*?\*/)
  | (?P<placeholder>{placeholder})
  | (?P<real>0[fF][0-9a-fA-F]{{8}}|0[dD][0-9a-fA-F]{{16}}
      |(?:\d+\.\d*|\.\d+(?![a-df-zA-DF-Z\d]))(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)
  | (?P<integer>\d\w*)
  | (?P<modifier>\.\w+(?:::\w+)*)
  | (?P<name>(?:[A-Za-z_$]|%%?(?=[\w$]))(?:{unique}|[\w$])*)
  | (?P<string>"[^"\n]*")
  | (?P<symbol><<|>>|<=|>=|==|!=|&&|\|\||%%|[-+*/%&|^~!<>?:=,;@(){{}}\[\]])
"""
_TOKENS: Final = {
    marker: _COMMON.format(placeholder=placeholder, unique=unique)
    for marker, placeholder, unique in (
        ("%", r"%\d+|%\[\w+\]", "%="),
        ("$", r"\$\d+|\$\{\d+\}", r"\$\{:uid\}"),
    )
}
_PRECEDENCE: Final = {
    operator: level
    for level, row in enumerate(
        ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"], 1
    )
    for operator in row.split()
}
_SPACES: Final = ("reg", "local", "shared", "global", "const", "param")
_INTEGER: Final = r"(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|(0[0-7]*)|([1-9]\d{0,30}))(U?)"
_MAX_NODES_IN_OPERAND: Final = 140

_T = TypeVar("_T")


def _tokenize(template: str, marker: str) -> list[_Token]:
    pattern = re.compile(_TOKENS[marker], re.VERBOSE | re.DOTALL | re.ASCII)
    tokens, position = [], 0
    while position < len(template):
        match = pattern.match(template, position)
        if match is None:
            span = Span(position, position + 1)
            raise PtxSyntaxError(f"unexpected character {template[position]!r}", span)
        if match.lastgroup != "blank":
            text = match[0].replace(2 * marker, marker)
            tokens.append(_Token(match.lastgroup or "", text, Span(*match.span())))
        position = match.end()
    return [*tokens, _Token("end", "", Span(position, position))]


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = tokens
        self._position = 0
        self._nodes = 0

    def statements(self) -> tuple[Statement, ...]:
        statements = []
        while self._next.kind != "end":
            if not self._accept(";"):
                statements.append(self._statement())
        return tuple(statements)

    def _statement(self) -> Statement:
        first = self._next
        if self._accept("{"):
            return Open(first.span)
        if self._accept("}"):
            return Close(first.span)
        if first.kind == "name" and self._tokens[self._position + 1].text == ":":
            self._position += 2
            return Label(self._since(first), first.text)
        statement = self._directive() if first.kind == "modifier" else self._instruction()
        if self._next.kind != "end":
            self._expect(";")
        return statement

    def _instruction(self) -> PtxInstruction:
        first, self._nodes = self._next, 0
        guard = self._unary() if self._accept("@") else None
        opcode = self._take("name", "an instruction").text
        modifiers = self._modifiers()
        operands = () if self._next.text in (";", "") else self._list(self._operand)
        if operands and isinstance(both := operands[0], Compound) and both.operator == "|":
            operands = (Pair(both.span, *both.operands), *operands[1:])
        return PtxInstruction(self._since(first), opcode, modifiers, operands, guard)

    def _directive(self) -> PtxDeclaration | Directive:
        first = self._take("modifier")
        if first.text[1:] not in _SPACES:
            while self._next.text not in (";", ""):
                self._position += 1
            return Directive(self._since(first), first.text[1:])
        modifiers, align = self._modifiers(), 0
        if modifiers[-1:] == ("align",):
            align = self._integer().value
            modifiers = modifiers[:-1] + self._modifiers()
        declarators = self._list(self._declarator)
        return PtxDeclaration(self._since(first), first.text[1:], modifiers, declarators, align)

    def _declarator(self) -> Declarator:
        name, count, dimensions = self._take("name", "a name"), None, []
        if self._accept("<"):
            count = self._integer().value
            self._expect(">")
        while self._accept("["):
            dimensions.append(self._integer().value)
            self._expect("]")
        return Declarator(self._since(name), name.text, count, tuple(dimensions))

    def _operand(self) -> Operand:
        self._nodes = 0
        return self._expression()

    def _expression(self) -> Operand:
        first, condition = self._next, self._binary(1)
        if not self._accept("?"):
            return condition
        yes = self._expression()
        self._expect(":")
        no = self._expression()
        return Compound(self._since(first), "?", (condition, yes, no))

    def _binary(self, lowest: int) -> Operand:
        first, left = self._next, self._unary()
        while (level := _PRECEDENCE.get(self._next.text, 0)) >= lowest:
            operator = self._take("symbol").text
            right = self._binary(level + 1)
            left = Compound(self._since(first), operator, (left, right))
        return left

    def _unary(self) -> Operand:
        first = self._next
        self._nodes += 1
        if self._nodes > _MAX_NODES_IN_OPERAND:
            raise PtxSyntaxError("this operand is too complicated", first.span)
        if first.text in ("-", "+", "!", "~"):
            operator = self._take("symbol").text
        elif first.text == "(" and self._tokens[self._position + 1].text in (".s64", ".u64"):
            self._expect("(")
            operator = self._take("modifier").text
            self._expect(")")
        else:
            return self._primary()
        operand = self._unary()
        if operator == "-" and isinstance(operand, Integer):
            return replace(operand, span=self._since(first), value=-operand.value)
        return Compound(self._since(first), operator, (operand,))

    def _primary(self) -> Operand:
        first = self._next
        if first.kind == "integer":
            return self._integer()
        if first.kind == "real":
            bits = {"0f": 32, "0d": 64}.get(self._take("real").text[:2].lower(), 0)
            return Real(first.span, first.text[2:] if bits else first.text, bits)
        for opening, closing in ("{}", "[]", "()"):
            if self._accept(opening):
                parts = () if self._next.text == ")" else self._list(self._expression)
                self._expect(closing)
                if opening == "(" and len(parts) == 1:
                    return parts[0]
                return (Address if opening == "[" else PtxVector)(self._since(first), parts)
        if first.kind == "placeholder":
            key = self._take("placeholder").text.strip("%$[]{}")
            selector = ".".join(self._modifiers())
            return Placeholder(self._since(first), int(key[:9]) if key.isdigit() else key, selector)
        self._take("name", "an operand")
        selector = ".".join(self._modifiers())
        return PtxName(self._since(first), first.text, selector)

    def _integer(self) -> Integer:
        token = self._take("integer", "a number")
        match = re.fullmatch(_INTEGER, token.text)
        if match is None:
            raise PtxSyntaxError(f"`{token.text}` is not a number", token.span)
        value = next(int(match[n], base) for n, base in enumerate((16, 2, 8, 10), 1) if match[n])
        if value >= 2**64:
            raise PtxSyntaxError(f"`{token.text}` does not fit in 64 bits", token.span)
        return Integer(token.span, value, bool(match[5]) or value >= 2**63)

    def _modifiers(self) -> tuple[str, ...]:
        modifiers = []
        while self._next.kind == "modifier":
            modifiers.append(self._take("modifier").text[1:])
        return tuple(modifiers)

    def _list(self, item: Callable[[], _T]) -> tuple[_T, ...]:
        items = [item()]
        while self._accept(","):
            items.append(item())
        return tuple(items)

    @property
    def _next(self) -> _Token:
        return self._tokens[self._position]

    def _since(self, first: _Token) -> Span:
        return Span(first.span.start, self._tokens[self._position - 1].span.end)

    def _accept(self, symbol: str) -> bool:
        found = self._next.text == symbol
        self._position += found
        return found

    def _expect(self, symbol: str) -> None:
        if not self._accept(symbol):
            raise self._unexpected(f"`{symbol}`")

    def _take(self, kind: str, wanted: str = "") -> _Token:
        if self._next.kind != kind:
            raise self._unexpected(wanted)
        self._position += 1
        return self._tokens[self._position - 1]

    def _unexpected(self, wanted: str) -> PtxSyntaxError:
        found = f"`{self._next.text}`" if self._next.text else "the end"
        return PtxSyntaxError(f"expected {wanted}, found {found}", self._next.span)
