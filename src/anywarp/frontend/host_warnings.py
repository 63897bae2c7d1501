"""Keep the host's warning flags off device code, which nvcc never shows to the host's compiler.

clang's host pass parses every function. The device pass says what there is to say about the rest.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Final

from anywarp.frontend.dialect.reports import REDECLARATION_WARNING
from anywarp.frontend.messages import split_messages
from anywarp.frontend.source_rewriting import Overlay, offset_of
from anywarp.support.cpp_lexer import code_tokens, with_depth

_WARNING: Final = re.compile(r"(?m)^(.+?):(\d+):(\d+): (?:warning: |error: .*\[-Werror[,\]])")
_ERROR: Final = re.compile(r"(?m)^\S.*?: (?:fatal )?error: ")
_QUALIFIERS: Final = ("__host__", "__device__", "__global__")


def drop_device_warnings(messages: str, overlay: Overlay) -> str:
    """`messages`, less the warnings in device functions, also those that `-Werror` made errors."""

    @cache
    def scan(file: str) -> tuple[str, list[range]]:
        text = overlay.read(file)
        return text, list(_device_functions(text))

    def is_dropped(message: str) -> bool:
        if not (found := _WARNING.search(message)) or REDECLARATION_WARNING in message:
            return False
        text, functions = scan(found[1])
        offset = offset_of(text, int(found[2]), int(found[3]))
        return offset is not None and any(offset in function for function in functions)

    return "".join(message for message in split_messages(messages) if not is_dropped(message))


def has_errors(messages: str) -> bool:
    return bool(_ERROR.search(messages))


def _device_functions(text: str) -> Iterator[range]:
    """The span of each device-only function, from its qualifier to its closing brace.

    A qualifier that a macro spells is not seen.
    """
    if "__device__" not in text and "__global__" not in text:
        return
    start, level, qualifiers = 0, 0, set[str]()
    for token, depth in with_depth(code_tokens(text)):
        if token.text in _QUALIFIERS and not (qualifiers and depth > level):
            start, level = (start, level) if qualifiers else (token.start, depth)
            qualifiers.add(token.text)
        elif qualifiers and (depth < level or (depth == level and token.text in ("}", ";"))):
            if "__host__" not in qualifiers:
                yield range(start, token.end)
            qualifiers = set()
