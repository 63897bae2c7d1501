"""Accept `Traits<T>::get<4>(x)` and `object.get<4>(x)` without `template`, as nvcc does."""

from __future__ import annotations

import re
from typing import Final

from anywarp.driver.respell import Overlay

# Without the keyword `<` compares, so clang may notice only that a function is not called.
_REFUSAL: Final = (
    r"(?:use|missing) 'template' keyword"
    r"|reference to (?:overloaded function could not be resolved|non-static member function must)"
)
_ARGUMENTS: Final = r"<(?:[^;{}()<>]|<[^;{}()<>]*>|\([^;{}()]*\))*>"
_BEFORE_NAME: Final = re.compile(rf"[^;{{}}]*?(?:::|\.|->)\s*(?=\w+\s*{_ARGUMENTS}\s*\()")


def supply_template_keyword(messages: str, overlay: Overlay) -> bool:
    """Put the keyword into the calls that `messages` refuse, and say whether there were any."""
    return bool(overlay.amend(messages, _REFUSAL, _insert))


def _insert(text: str, place: int) -> str | None:
    """clang points at the start of the expression, or at the name behind its `::`."""
    found = _BEFORE_NAME.match(
        text, place - 2 if text.endswith((":", ".", ">"), 0, place) else place
    )
    return f"{text[: found.end()]}template {text[found.end() :]}" if found else None
