"""The lexer for C++ source that clang has not parsed, or cannot parse.

It knows comments, literals, numbers, line splices, directives and brackets. It expands no macro,
takes any text, and never fails. There are two ways to use it:

- walk `tokens`, `code_tokens` or `directives`;
- search `code_only` or `without_comments` with a pattern, which is far faster. They only turn
  characters into spaces, so an offset in them is an offset in the source:

    puts("a // b");  // note      the source
    puts("a // b");               without_comments
    puts("      ");               code_only
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Final, Literal, NamedTuple, cast

TokenKind = Literal["comment", "literal", "number", "word", "punctuation"]

_SPLICE: Final = r"\\[ \t]*(?:\r\n?|\n)"
_REST_OF_LINE: Final = rf"(?>(?:[^\\\r\n]+|{_SPLICE}|\\)*)"
_COMMENT: Final = rf"//{_REST_OF_LINE}|/\*(?>[^*]*(?:\*(?!/)[^*]*)*)(?:\*/)?"
# A literal starts at its quote: a prefix such as `u8` or `R` is a word before it.
_LITERAL: Final = (
    r'(?:(?<=\bR)|(?<=\b[uUL]R)|(?<=\bu8R))"(?P<fence>[^\s()\\]{0,16})\(.*?(?:\)(?P=fence)"|\Z)'
    rf'|"(?>(?:[^"\\\r\n]+|{_SPLICE}|\\.)*)"'
    rf"|'(?>(?:[^'\\\r\n]+|{_SPLICE}|\\.)*)'"
)
_NUMBER: Final = r"[0-9](?:[eEpP][-+]|'?\w|\.)*"  # the standard's "preprocessing number"
_TOKEN: Final = re.compile(
    rf"\s*+(?:(?P<number>\.?{_NUMBER})|(?P<word>[\w$]+(?:{_SPLICE}[\w$]+)*)|{_COMMENT}|{_SPLICE}"
    rf"|(?P<literal>{_LITERAL})|(?P<punctuation>.)|\Z)",
    re.DOTALL,
)
# Passes over other code in one step. Numbers count, since the `'` of `1'000` opens no literal.
_NEXT_COMMENT_OR_LITERAL: Final = re.compile(
    rf"""(?:[^/"'0-9]+|\b{_NUMBER}|[0-9])*"""
    rf"(?:(?P<comment>{_COMMENT})|(?P<literal>{_LITERAL})|.|\Z)",
    re.DOTALL,
)
_DIRECTIVE: Final = re.compile(rf"[\r\n][ \t\f\v]*(#(?:[ \t]|{_SPLICE})*(\w*)({_REST_OF_LINE}))")
_MAY_BE_INCLUDE: Final = re.compile(rf"#(?:[ \t]|{_SPLICE}|/\*[^/]*/)*include{_REST_OF_LINE}")
_HEADER_NAME: Final = re.compile(r'"([^"\r\n]+)"|<([^>\r\n]+)>')
_SPLICES: Final = re.compile(_SPLICE)
_WITHIN_LINE: Final = re.compile(r"[^\r\n]+")
_NESTING: Final = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_OPENS_CONDITIONAL: Final = ("if", "ifdef", "ifndef")
_NEXT_BRANCH: Final = ("else", "elif", "elifdef", "elifndef")


class Token(NamedTuple):
    """Punctuation comes one character at a time: `>>` may close two templates."""

    kind: TokenKind
    text: str
    start: int
    end: int


class CppDirective(NamedTuple):
    name: str  # such as "define"
    argument: str  # the rest, without comments and line splices
    start: int  # at the `#`
    end: int  # at the end of its last line


class Include(NamedTuple):
    name: str
    is_quoted: bool  # as opposed to `<name>`


def tokens(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """All tokens but comments, those in directives too. `start` must not be inside one."""
    for found in _TOKEN.finditer(text, start, len(text) if end is None else end):
        if kind := found.lastgroup:
            spelling = found[kind]
            if kind == "word" and "\\" in spelling:
                spelling = _SPLICES.sub("", spelling)
            yield Token(cast("TokenKind", kind), spelling, found.start(kind), found.end())


def code_tokens(text: str) -> Iterator[Token]:
    """The tokens outside directives and `#if 0`, chosen so that their brackets match.

    All branches of a conditional are read, unless one leaves a bracket open or closes one. The
    later branches presumably do the same, so they are skipped.
    """
    conditionals: list[tuple[int, bool]] = []  # for each open one: its depth, and whether to skip
    depth = done = 0
    for directive in [*directives(text), CppDirective("", "", len(text), len(text))]:
        if not any(skip for _, skip in conditionals):
            for token in tokens(text, done, directive.start):
                depth += _NESTING.get(token.text, 0)
                yield token
        done = directive.end
        is_never = directive.argument == "0"
        if directive.name in _OPENS_CONDITIONAL:
            conditionals.append((depth, is_never))
        elif conditionals and directive.name in _NEXT_BRANCH:
            before, _ = conditionals[-1]
            conditionals[-1] = before, is_never or depth != before
        elif conditionals and directive.name == "endif":
            conditionals.pop()


def with_depth(stream: Iterable[Token]) -> Iterator[tuple[Token, int]]:
    """Yield each token with the number of `(`, `[` and `{` around it.

    A bracket is outside its own pair. One that closes what was opened before `stream` has -1.
    """
    depth = 0
    for token in stream:
        step = _NESTING.get(token.text, 0)
        yield token, depth + min(step, 0)
        depth += step


def comments_and_literals(text: str) -> Iterator[Token]:
    """The comments, and the string and character literals."""
    for found in _NEXT_COMMENT_OR_LITERAL.finditer(text):
        if kind := found.lastgroup:
            yield Token(cast("TokenKind", kind), found[kind], *found.span(kind))


def directives(text: str) -> list[CppDirective]:
    # A line break in a comment or a literal neither ends a directive nor starts one.
    hidden = (
        (token.start, token.end, (" " if token.kind == "comment" else '"') * len(token.text))
        for token in comments_and_literals(text)
    )
    found = []
    for line in _DIRECTIVE.finditer("\n" + replace_spans(text, hidden)):
        start, rest, end = line.start(1) - 1, line.start(3) - 1, line.end() - 1
        argument = text[rest:end]
        argument = replace_spans(argument, ((*span, " ") for span in _comments(argument)))
        found.append(CppDirective(line[2], _SPLICES.sub("", argument).strip(), start, end))
    return found


def includes(text: str) -> list[Include]:
    """What each `#include` names, whatever conditional it is in, unless a macro spells it."""
    end = max((line.end() for line in _MAY_BE_INCLUDE.finditer(text)), default=0)
    found = []
    for directive in directives(text[:end]):  # most of a file comes after its includes
        if directive.name == "include" and directive.argument.startswith(('"', "<")):
            # The argument lacks the end of `<a//b.h>`, where `//` starts no comment.
            name = _HEADER_NAME.match(directive.argument)
            if name := name or _HEADER_NAME.search(text, directive.start, directive.end):
                found.append(Include(name[1] or name[2], bool(name[1])))
    return found


@lru_cache(maxsize=4)
def without_comments(text: str) -> str:
    """`text` with spaces for its comments. Line breaks stay."""
    return _blank(text, _comments(text))


@lru_cache(maxsize=4)
def code_only(text: str) -> str:
    """`text` with spaces for its comments, and for what is between a literal's quotes."""
    spans = (
        (token.start, token.end) if token.kind == "comment" else (token.start + 1, token.end - 1)
        for token in comments_and_literals(text)
    )
    return _blank(text, spans)


def directives_only(text: str) -> str:
    """`text` with spaces for all but its directives and line breaks."""
    edges = [0, *(edge for each in directives(text) for edge in (each.start, each.end)), len(text)]
    return _blank(text, zip(edges[::2], edges[1::2], strict=True))


def mentions(pattern: re.Pattern[str], text: str) -> bool:
    """Whether `pattern` matches outside comments. The text is lexed only if it matches at all."""
    return bool(pattern.search(text) and pattern.search(without_comments(text)))


def replace_spans(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Apply edits of the form (start, end, new text), which are in order and do not overlap."""
    parts, done = list[str](), 0
    for start, end, new in edits:
        parts += text[done:start], new
        done = end
    return "".join(parts) + text[done:]


def _comments(text: str) -> list[tuple[int, int]]:
    found = comments_and_literals(text) if "/" in text else ()
    return [(token.start, token.end) for token in found if token.kind == "comment"]


def _blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    def spaces(part: str) -> str:
        if "\n" not in part and "\r" not in part:
            return " " * len(part)
        return _WITHIN_LINE.sub(lambda line: " " * len(line[0]), part)

    return replace_spans(text, ((start, end, spaces(text[start:end])) for start, end in spans))
