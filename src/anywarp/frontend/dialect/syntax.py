"""Find the functions and classes around an offset by matching braces: the code does not parse."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Final

from anywarp.support.cpp_lexer import Token, code_only, code_tokens

_NOT_PARAMETERS: Final = re.compile(
    r"\b(?:__\w+__|alignas|decltype|sizeof) \( [^()]*(?:\( [^()]*\) [^()]*)*\)"
)
# A constructor's `: member` or `, member`, whose braces hold no body.
_INITIALIZER: Final = re.compile(r"\) (?:noexcept )?: (?!:).*[\w>]$")


@dataclass(frozen=True, slots=True)
class Scope:
    """A pair of braces, and the head of the declaration or statement that they belong to."""

    start: int
    head: str  # the tokens from `start` to the opening brace, with a space between them
    open: int
    close: int

    @property
    def is_function(self) -> bool:
        return ")" in _NOT_PARAMETERS.sub("", self.head)

    @property
    def is_class(self) -> bool:
        return not self.is_function and bool(re.search(r"\b(?:struct|class|union)\b", self.head))


def scopes_around(text: str, offset: int) -> list[Scope]:
    """The scopes whose head or body holds `offset`, outermost first."""
    return [scope for scope in _scopes(text) if scope.start <= offset <= scope.close]


def function_around(text: str, offset: int) -> Scope | None:
    """The outermost function that holds `offset`: never a lambda or a local class's member."""
    return next((scope for scope in scopes_around(text, offset) if scope.is_function), None)


def start_of_name(text: str, offset: int) -> int:
    """Where the name at `offset` starts with its qualifiers, as in `outer::Box<T>::name`."""
    text = code_only(text)
    while found := re.search(r"\s*::\s*\Z", text[max(offset - 80, 0) : offset]):
        end = offset - len(found[0])
        depth = 0
        while end and (depth or text[end - 1] == ">"):
            end -= 1
            depth += (text[end] == ">") - (text[end] == "<")
        if not (word := re.search(r"\w+\s*\Z", text[max(end - 200, 0) : end])):
            return offset - len(found[0].lstrip())
        offset = end - len(word[0])
    return offset


@lru_cache(maxsize=4)
def _scopes(text: str) -> list[Scope]:
    found: list[Scope] = []
    opened: list[Scope] = []
    head: list[Token] = []
    depth = 0  # of the brackets within a head
    for token in code_tokens(text):
        words = " ".join(part.text for part in head) if token.text == "{" and not depth else ""
        if depth or token.text == "(" or _INITIALIZER.search(words):
            depth += (token.text in "({") - (token.text in ")}")
        elif token.text in "{};":
            if token.text == "{":
                opened.append(Scope((head or [token])[0].start, words, token.start, len(text)))
            elif token.text == "}" and opened:
                found.append(replace(opened.pop(), close=token.start))
            head = []
            continue
        head.append(token)
    return sorted(found, key=lambda scope: scope.start)
