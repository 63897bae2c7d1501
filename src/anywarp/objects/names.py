"""Symbols as their authors wrote them."""

from __future__ import annotations

import ctypes
import os
from functools import cache
from typing import Final

from anywarp.compiler.ir.interface import plain_name

#: Sets apart the namesakes in a linked image. `SourceName` in the runtime knows it too.
SUFFIX: Final = "__anywarp_namesake_"


@cache
def demangle(symbol: str) -> str:
    """With its parameters, unless this machine has no C++ library to ask."""
    text = plain_name(symbol)
    if symbol.startswith("_Z") and (library := _cxx_library()):
        function = library["__cxa_demangle"]
        function.restype = ctypes.c_void_p
        if result := function(os.fsencode(symbol), None, None, None):
            text = os.fsdecode(ctypes.string_at(result))
            library.free(ctypes.c_void_p(result))
    return text.replace("__device_stub__", "")


@cache
def _cxx_library() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libstdc++.so.6")
    except OSError:
        return None
