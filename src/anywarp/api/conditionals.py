"""Find the branches of `#if` that a missing header's macros might have selected.

Without the header its macros are undefined, and the preprocessor quietly takes them for 0. So each
such branch is compiled in turn, and the device code that changes cannot be trusted. The same holds
for `__has_include` of another header of the missing library.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.ir.outline import closure
from anywarp.compiler.ir.text_module import TextModule
from anywarp.support import sources
from anywarp.support.cpp_lexer import CppDirective, directives, tokens
from anywarp.support.diagnostics import Location

#: Each stand-in defines this. A test that comes before the first of them is not in doubt.
SKIPPED: Final = "__ANYWARP_SKIPPED_A_HEADER__"

_FEATURE_TEST: Final = re.compile(r"__has_\w+\s*\([^)]*\)")
_HEADER: Final = re.compile(r'<[\w+-]+[./][\w./+-]+>|"[\w./+-]+"')
_KEYWORDS: Final = {"defined", "true", "false", "and", "or", "not"}
_TESTS: Final = {
    "if": "{}",
    "elif": "{}",
    **dict.fromkeys(("ifdef", "elifdef"), "defined({})"),
    **dict.fromkeys(("ifndef", "elifndef"), "!defined({})"),
}
_STRUCT: Final = r'%(?:"(?:struct|class|union)\.[^"\n]*"|(?:struct|class|union)\.[-\w.$]+)'
_DEBUG_AND_NUMBERING: Final = re.compile(r"(?m)^ *#dbg_.*\n|,? ![\w.]+ !\d+| #\d+")


@dataclass(frozen=True, slots=True)
class _Test:
    number: int  # among the file's directives
    line: int
    macros: tuple[str, ...]  # those in doubt, and the headers that it asks about, as `<name>`


@dataclass(frozen=True, slots=True)
class Branch:
    """One path through a file's conditionals: an outcome for each test of a doubtful macro."""

    file: str
    outcomes: tuple[tuple[_Test, bool], ...]

    @property
    def macro(self) -> str:
        return self.outcomes[-1][0].macros[0]

    @property
    def location(self) -> Location:
        return Location(self.file, self.outcomes[-1][0].line)

    def force(self, text: str) -> str:
        """Rewrite the conditions to take this branch if the doubted macros are undefined."""
        found = directives(text)
        for test, outcome in reversed(self.outcomes):
            directive = found[test.number]
            word, rest = directive.name, directive.argument
            known = " && ".join(f"defined({name})" for name in test.macros)
            # Whether a header is there does not depend on what has been included so far.
            in_doubt = "1" if is_header(test.macros[0]) else f"defined({SKIPPED}) && !({known})"
            usual = _TESTS[word].format(rest)
            keyword = "elif" if word.startswith("el") else "if"
            forced = f"#{keyword} {in_doubt} ? {outcome:d} : ({usual})"
            padding = "\n" * text.count("\n", directive.start, directive.end)
            text = text[: directive.start] + forced + padding + text[directive.end :]
        return text


def is_header(name: str) -> bool:
    return name.startswith("<")


def branches(files: Sequence[str], is_in_doubt: Callable[[str], bool]) -> Iterator[Branch]:
    texts = {file: sources.text_or_nothing(file) for file in files}
    expansions = defaultdict[str, set[str]](set)
    for text in texts.values():
        for word, rest, _, _ in directives(text):
            if word == "define" and (found := re.match(r"(\w+)(\([^)]*\))?(.*)", rest, re.DOTALL)):
                expansions[found[1]] |= _names(found[3]) - _names(found[2] or "")

    def doubtful(word: str, condition: str) -> tuple[str, ...]:
        names = _names(condition)
        expanded = names if word.endswith("def") else closure(names, expansions)
        doubted = filter(is_in_doubt, expanded)
        return tuple(
            sorted(doubted, key=lambda name: (not is_header(name), name in expansions, name))
        )

    for file, text in texts.items():
        yield from dict.fromkeys(Branch(file, way) for way in _ways(text, doubtful))


def changed_globals(usual: TextModule, other: TextModule) -> set[str]:
    """The globals of `usual` that differ in `other`, and all that use them."""
    ours, theirs = _definitions(usual), _definitions(other)
    users = defaultdict(list)
    for name, (_, used) in ours.items():
        for each in used:
            users[each].append(name)
    return closure((name for name in ours if ours[name] != theirs.get(name)), users)


def _ways(
    text: str, doubtful: Callable[[str, str], tuple[str, ...]]
) -> Iterator[tuple[tuple[_Test, bool], ...]]:
    found = directives(text)
    groups: list[list[tuple[_Test, bool]]] = []  # that are open, with the outcomes that lead here
    for number, directive in enumerate(found):
        word, rest = directive.name, directive.argument
        if word.startswith("if") and word in _TESTS:
            groups.append([])
        elif not groups or not (word in _TESTS or word in ("else", "endif")):
            continue
        groups[-1] = [(test, False) for test, _ in groups[-1]]
        if word in _TESTS and not _is_guard(found, number) and (macros := doubtful(word, rest)):
            line = len(sources.LINE_END.findall(text, 0, directive.start)) + 1
            groups[-1].append((_Test(number, line, macros), True))
        if groups[-1]:
            yield tuple(outcome for group in groups for outcome in group)
        if word == "endif":
            groups.pop()


def _is_guard(found: Sequence[CppDirective], number: int) -> bool:
    """Whether a directive opens an include guard, rather than giving a macro its default."""
    (word, name), *following = ((each.name, each.argument) for each in found[number : number + 2])
    definitions = [name, f"{name} 1"] if number == 0 else [name]
    return word == "ifndef" and any(following == [("define", text)] for text in definitions)


def _names(text: str) -> set[str]:
    """The words in a condition or a macro's body that could be macros, and the headers."""
    words = (token for token in tokens(_FEATURE_TEST.sub("", text)) if token.kind == "word")
    headers = {f"<{name[1:-1]}>" for name in _HEADER.findall(text)}
    return ({word.text for word in words} - _KEYWORDS) | headers


def _definitions(module: TextModule) -> Mapping[str, tuple[str, list[str]]]:
    """The text of each global and struct, and the names of those that it uses."""
    found = {name: (item.text, item.references()) for name, item in module.items()}
    found |= {name: (body, []) for name, body in module.structs().items()}
    return {
        name: (_DEBUG_AND_NUMBERING.sub("", text), [*used, *re.findall(_STRUCT, text)])
        for name, (text, used) in found.items()
    }
