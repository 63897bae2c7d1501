"""The languages of a `Module`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Final

from anywarp.frontend.options import Language

#: Each has its suffixes. The first is given to a source that comes as text.
LANGUAGES: Final[Mapping[Language, tuple[str, ...]]] = {
    "cuda": (".cu", ".cuh"),
    "hip": (".hip",),
    "opencl": (".cl",),
}


def language_of(path: str) -> Language:
    suffix = os.path.splitext(path)[1].lower()
    return next((name for name, suffixes in LANGUAGES.items() if suffix in suffixes), "cuda")
