"""Compute with `long double` as with `double` in device code, where nothing can tell them apart.

The type has the host's layout in both passes, and clang then refuses to compute with it. Spelling
it `double` changes `sizeof`, overloads and template arguments. So a function is respelled only if
its `long double` values are its own variables and literals, and meet nothing but built-in
arithmetic. Any other use keeps clang's error.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from anywarp.frontend.dialect.reports import ClangError, Edit, ErrorPlace, RepairContext
from anywarp.frontend.dialect.syntax import Scope, function_around
from anywarp.support.cpp_lexer import directives, tokens, with_depth

REFUSAL: Final = "type support, but target 'nvptx64"

_BUILT_IN: Final = r"(?:double|float|int|unsigned|long|short|char|bool|size_t|u?int\d+_t)"
_LITERAL: Final = r"(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?[lL]|M_[A-Z\d_]+l"
_TYPE: Final = re.compile(r"\blong[ \t]+double\b")
#: These do not depend on how the type is spelled elsewhere.
_SIZE: Final = re.compile(r"\b(?:sizeof|alignof)\s*\(\s*long\s+double\s*\)")
_CAST: Final = re.compile(
    rf"(?<!\w)(?:\(\s*{_BUILT_IN}\s*\)|static_cast\s*<\s*{_BUILT_IN}\s*>|{_BUILT_IN})\s*(?=\()"
    rf"|\(\s*{_BUILT_IN}\s*\)\s*(?P<name>\w+)(?=\s*[,;)])"
)
_HARMLESS: Final = re.compile(
    rf"\b(?:{_BUILT_IN}|const|constexpr|if|else|for|while|do|true|false|warpSize|M_[A-Z\d_]+"
    r"|(?:threadIdx|blockIdx|blockDim|gridDim)\s*\.\s*[xyz]"
    r"|(?:std\s*::\s*)?(?:sqrt|cbrt|fabs|exp|log|log2|log10|pow|a?(?:sin|cos|tan)h?|atan2|floor"
    r"|ceil|round|fmod|fmin|fmax)(?=\s*\())\b|&&"
)
#: A member would pass for a variable, and the value of `({ x; })` for an unused one.
_MISLEADS: Final = re.compile(r"\b(?:struct|class|union)\b|;\s*\}\s*\)")
_AFTER_BLOCK: Final = re.compile(r"\s*(?:\w|\*\w+\s*[-+*/]?=(?!=))")
_LAMBDA: Final = re.compile(r"\[[^][]*\][\w\s]*[({]")


def treat_as_double(report: ClangError, context: RepairContext) -> Iterator[Edit]:
    if REFUSAL not in report.message or "long double" not in report.message:
        return
    if not (context.is_users(report) and (place := context.find(report))):
        return
    function = function_around(place.text, place.offset)
    if function and place.offset > function.open:
        warning = f"{report}: warning: `long double` is treated as `double` in device code\n"
        for start, end, text in _Body(place, function).respellings():
            yield Edit(place.file, start, end, text, warning)


class _Body:
    def __init__(self, place: ErrorPlace, function: Scope) -> None:
        self._start, self._head = function.open, function.head
        code = place.code[function.open : function.close + 1]
        self._code = _SIZE.sub(lambda found: "0".ljust(len(found[0])), code)
        self._macros = defaultdict[str, list[str]](list)
        for directive in directives(place.text):
            if directive.name == "define" and (name := re.match(r"\w+", directive.argument)):
                self._macros[name[0]].append(directive.argument[name.end() :])
        self._variables = set(self._declared())
        self._constants = {
            name
            for name, bodies in self._macros.items()
            if all(re.fullmatch(rf"\s+\(?-?(?:{_LITERAL})\)?", body) for body in bodies)
        }

    def respellings(self) -> Iterator[tuple[int, int, str]]:
        """Spans of the file with their new text, or none if the meaning could change."""
        edits = [
            (*found.span(), "double".ljust(len(found[0]))) for found in _TYPE.finditer(self._code)
        ]
        uses = []
        for token in tokens(self._code):
            if re.fullmatch(_LITERAL, token.text):
                edits.append((token.start, token.end, f"{token.text[:-1]} "))
            elif token.text in self._constants:
                if not self._code.endswith("double(", 0, token.start):
                    edits.append((token.start, token.end, f"double({token.text})"))
            elif token.text in self._variables:
                uses.append(token.start)
        in_macros = (t.text for texts in self._macros.values() for b in texts for t in tokens(b))
        if _MISLEADS.search(self._code) or not self._variables.isdisjoint(in_macros):
            return
        if all(map(self._is_unobserved, [*uses, *(start for start, _, _ in edits)])):
            yield from ((self._start + a, self._start + b, text) for a, b, text in edits)

    def _declared(self) -> Iterator[str]:
        for found in _TYPE.finditer(self._code):
            previous = ","
            for token, depth in with_depth(tokens(self._code, found.end())):
                if depth < 0 or token.text == ";":
                    break
                if token.text != "const":
                    if previous == "," and depth == 0 and token.kind == "word":
                        yield token.text
                    previous = token.text

    def _is_unobserved(self, offset: int) -> bool:
        """Whether the value there meets only built-in arithmetic, up to a cast or a `;`."""
        for cast in _CAST.finditer(self._code):
            if cast["name"] and cast.start("name") == offset:
                return True
            if not cast["name"] and cast.end() < offset:
                inside = with_depth(tokens(self._code, cast.end() + 1))
                end = next((token.start for token, depth in inside if depth < 0), 0)
                if offset < end and self._is_arithmetic(self._code[cast.end() : end]):
                    return True
        start = max(self._code.rfind(mark, 0, offset) for mark in ";{}") + 1
        if self._code[start - 1] == "}" and not _AFTER_BLOCK.match(self._code, start):
            return False
        statement = re.compile(r"[^;{}]*(?:;|\)\s*\{)").match(self._code, start)
        return bool(statement and self._is_arithmetic(statement[0]))

    def _is_arithmetic(self, code: str) -> bool:
        """No address is taken, no array declared, and every name is known to be built in."""
        if re.search(r"long\s+double\b(?!\s*(?:const\b\s*)?(?:\w|\)|\())|,\s*\*", code):
            return False
        if any(re.search(rf"\b{name}\s*\[", code) for name in self._variables):
            return False
        rest = _HARMLESS.sub(" ", code)
        if re.search(r"""[&#"']|::|->|(?<!\d)\.(?!\d)""", rest):
            return False
        return all(self._is_built_in(token.text) for token in tokens(rest) if token.kind == "word")

    def _is_built_in(self, name: str) -> bool:
        if name in self._variables or name in self._constants or re.fullmatch(_LITERAL, name):
            return True
        if name == "return":
            is_declared = re.search(rf"\b{_BUILT_IN} \w+ \(", self._head)
            return bool(is_declared) and not _LAMBDA.search(self._code)
        # What may be the type in each declaration. A product such as `a * name` looks like one too.
        declaration = rf"(\w+|(?<!\s)>)(?:[\s*&]|const\b|__restrict__\b)+{name}\b"
        found = re.findall(declaration, f"{self._head} {self._code}")
        types = set(found) - {"return", "else", name}
        others = (t for t in types if not re.fullmatch(rf"{_BUILT_IN}|\d.*", t))
        return (
            name not in self._macros
            and any(re.fullmatch(_BUILT_IN, type) for type in types)
            and all(self._is_value(other) for other in others)
        )

    def _is_value(self, word: str) -> bool:
        """Whether `word` is surely no type: it is declared here, or is an axis such as `x`."""
        declaration = rf"\b{_BUILT_IN}(?:[\s*]|const\b|__restrict__\b)+{word}\b|\.\s*{word}\b"
        return word in self._variables or bool(re.search(declaration, f"{self._head} {self._code}"))
