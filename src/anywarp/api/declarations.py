"""Split C++ into its namespace-scope declarations by matching brackets, since it may not parse."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from anywarp.support.cpp_lexer import Token, code_tokens

_SCOPE: Final = re.compile(r'(?:inline )?namespace\b(?P<name>[\w :]*)|extern "C(?:\+\+)?"')
_FUNCTION_HEAD: Final = re.compile(r"[)}](?: const| noexcept| - > .*)*$")
_ATTRIBUTE: Final = re.compile(r"\b__\w+__ \( [^()]*(?:\( [^()]*\) [^()]*)*\)")
_DEVICE_WORDS: Final = {"__global__", "__device__", "__constant__", "__managed__"}


@dataclass(frozen=True, slots=True)
class Declaration:
    start: int
    body: int | None  # where its braces open
    end: int
    head: str  # the tokens before that, with a space between them
    is_for_device: bool
    scope: str  # such as "outer::inner::"

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.head

    @property
    def is_function(self) -> bool:
        return bool(_FUNCTION_HEAD.search(self.head))

    @property
    def name(self) -> str:
        found = re.search(r"(\w+) (?:<[^(]*> )?\(|(\w+)$", _ATTRIBUTE.sub("", self.head))
        return found[1] or found[2] if found else ""


def declarations(text: str) -> Iterator[Declaration]:
    tokens: list[Token] = []
    depth, head, body = 0, "", None
    scopes: list[str] = []
    for token in code_tokens(text):
        if depth == 0 and token.text in "{};":
            head = " ".join(part.text for part in tokens)
            opened = _SCOPE.fullmatch(head) if token.text == "{" else None
            if opened or token.text == "}":
                scopes = (
                    [*scopes, (opened["name"] or "").replace(" ", "")] if opened else scopes[:-1]
                )
                tokens, body = [], None
                continue
            body = body or (token.start if token.text == "{" else None)
        tokens.append(token)
        depth = max(depth + (token.text in "({") - (token.text in ")}"), 0)
        if depth == 0 and (
            token.text == ";" or (token.text == "}" and _FUNCTION_HEAD.search(head))
        ):
            head = " ".join(part.text for part in tokens if part.start < (body or token.start))
            is_for_device = any(part.text in _DEVICE_WORDS for part in tokens)
            scope = "".join(f"{name}::" for name in scopes if name)
            yield Declaration(tokens[0].start, body, token.end, head, is_for_device, scope)
            tokens, body = [], None
