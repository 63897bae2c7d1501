"""Splitting a line of LLVM IR into tokens, and the quoting of names and strings."""

from __future__ import annotations

import os
import re

_TOKEN = re.compile(r'[%@!$#c]?"[^"]*"|[%@!$#]?[-+\w.$]+|[^\s;]|;.*')
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_ESCAPED = [chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in range(256)]
_PLAIN_NAME = re.compile(r"[A-Za-z_.$][\w.$]*|\d+", re.ASCII)


class ParseError(Exception):
    """The text is not IR, or uses a part of LLVM that device code has no need of."""


class Tokens:
    """A cursor over one statement. Past the end it yields empty strings."""

    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(text)
        if self._tokens and self._tokens[-1][0] == ";":
            self._tokens.pop()
        self._tokens.reverse()

    def peek(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead] if ahead < len(self._tokens) else ""

    def take(self) -> str:
        if not self._tokens:
            raise ParseError("the line ends too soon")
        token: str = self._tokens.pop()
        return token

    def accept(self, token: str) -> bool:
        if self._tokens and self._tokens[-1] == token:
            self._tokens.pop()
            return True
        return False

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise ParseError(f"expected '{token}', found '{self.peek()}'")

    def number(self) -> int:
        token = self.take()
        try:
            return int(token)
        except ValueError:
            raise ParseError(f"expected a number, found '{token}'") from None

    def word(self) -> str:
        """A word with the parenthesised text or `="value"` that follows it, as in attributes."""
        parts = [self.take()]
        if self.accept("="):
            return f"{parts[0]}={self.take()}"
        depth = 0
        while depth or (len(parts) == 1 and self.peek() == "("):
            parts.append(self.take())
            depth += (parts[-1] == "(") - (parts[-1] == ")")
        return re.sub(r" ?([(),:]) ?", r"\1", " ".join(parts))


def unescape(text: str) -> bytes:
    return _ESCAPE.sub(
        lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), text.encode()
    )


def escape(data: bytes) -> str:
    return "".join(map(_ESCAPED.__getitem__, data))


def unquote(token: str) -> str:
    """The name in `@name` or `@"name"`."""
    return os.fsdecode(unescape(token[2:-1])) if token[1:2] == '"' else token[1:]


def quote(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else f'"{escape(os.fsencode(name))}"'
