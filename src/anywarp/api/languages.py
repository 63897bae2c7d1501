"""The languages of a `Module`. A new one is a new row of `LANGUAGES`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Final

from anywarp.driver.frontend import Frontend, Pass
from anywarp.driver.options import Language


@dataclass(frozen=True, slots=True)
class Dialect:
    language: Language
    suffixes: tuple[str, ...]  # the first is given to a source that comes as text
    #: Makes IR for `cpu.compile_image`, with the types of parameters in its debug information.
    device_ir: Callable[[Frontend], Pass]


LANGUAGES: Final[Mapping[str, Dialect]] = {
    "cuda": Dialect("cuda", (".cu", ".cuh"), Frontend.typed_device_ir),
    "hip": Dialect("hip", (".hip",), Frontend.typed_device_ir),
    "opencl": Dialect("opencl", (".cl",), Frontend.typed_device_ir),
}


def language_of(path: str) -> str:
    suffix = os.path.splitext(path)[1].lower()
    return next((name for name, row in LANGUAGES.items() if suffix in row.suffixes), "cuda")
