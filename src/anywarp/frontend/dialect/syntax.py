"""Find the way around C++ by its tokens and brackets, since it does not parse as it stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Final

_DIRECTIVE: Final = r"^[ \t]*\#(?:\\\r?\n|/\*.*?\*/|[^\n])*"
TOKEN: Final = re.compile(
    rf"""(?P<comment> //[^\n]* | /\*.*?\*/ ) | (?P<directive> {_DIRECTIVE} )
    | (?:u8|[uUL])?R"(?P<fence>\w*)\(.*?\)(?P=fence)" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \d[\w.']* | \w+ | \S""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_NOT_PARAMETERS: Final = re.compile(
    r"\b(?:__\w+__|alignas|decltype|sizeof) \( [^()]*(?:\( [^()]*\) [^()]*)*\)"
)
# A constructor's `: member` or `, member`, whose braces hold no body.
_INITIALIZER: Final = re.compile(r"\) (?:noexcept )?: (?!:).*[\w>]$")


@dataclass(frozen=True, slots=True)
class Scope:
    """A pair of braces with what leads up to it."""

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


def blank(text: str) -> str:
    """Only its directives and the ends of its lines."""
    return TOKEN.sub(lambda token: token["directive"] or re.sub(r"[^\r\n]", " ", token[0]), text)


def scopes_around(text: str, offset: int) -> list[Scope]:
    """Those whose head or body holds `offset`, outermost first."""
    return [scope for scope in _scopes(text) if scope.start <= offset <= scope.close]


def function_around(text: str, offset: int) -> Scope | None:
    """The outermost, so neither a lambda nor a member of a local class."""
    return next((scope for scope in scopes_around(text, offset) if scope.is_function), None)


def start_of_name(text: str, offset: int) -> int:
    """Where the name at `offset` starts with its qualifiers, as in `outer::Box<T>::name`."""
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
    head: list[re.Match[str]] = []
    depth = 0  # of the brackets within a head
    for token in _code(text):
        words = " ".join(part[0] for part in head) if token[0] == "{" and not depth else ""
        if depth or token[0] == "(" or _INITIALIZER.search(words):
            depth += (token[0] in "({") - (token[0] in ")}")
        elif token[0] in "{};":
            if token[0] == "{":
                opened.append(Scope((head or [token])[0].start(), words, token.start(), len(text)))
            elif token[0] == "}" and opened:
                found.append(replace(opened.pop(), close=token.start()))
            head = []
            continue
        head.append(token)
    return sorted(found, key=lambda scope: scope.start)


def _code(text: str) -> Iterator[re.Match[str]]:
    """Where the branches of an `#if` each open or close a brace, only the first one counts."""
    levels: list[tuple[int, bool]] = []  # the depth at each open `#if`, and whether to skip now
    depth = 0
    for token in TOKEN.finditer(text):
        word = (token["directive"] or "").strip("# \t")
        if word.startswith("if"):
            levels.append((depth, False))
        elif levels and word.startswith(("else", "elif")):
            levels[-1] = levels[-1][0], depth != levels[-1][0]
        elif levels and word.startswith("endif"):
            levels.pop()
        elif not (token["directive"] or token["comment"] or any(skip for _, skip in levels)):
            depth += (token[0] == "{") - (token[0] == "}")
            yield token
