"""The compiler's copy of `native/profiler/counters_abi.h`, which documents each field and hook."""

from __future__ import annotations

from enum import IntEnum
from struct import Struct
from typing import Final

from anywarp.compiler.ir.operations import Operation
from anywarp.compiler.ir.types import I32, I64, PTR, VOID, ArrayType, StructType

SYMBOL: Final = "anywarp.counters"

#: The thread has come to a site, by number. With it goes an address, or the way that it branches.
PASS: Final = Operation("anywarp.count.pass", VOID, (I32, I64))
ACCESS: Final = Operation("anywarp.count.access", VOID, (I32, PTR))


class SiteKind(IntEnum):
    RUN = 0
    BRANCH = 1
    RETURN = 2
    ENTER = 3
    LOAD = 4
    STORE = 5
    ATOMIC = 6


class MemorySpace(IntEnum):
    """The counter sees the first three. It looks at the address to tell what a GENERIC one is."""

    GENERIC = 0
    GLOBAL = 1
    SHARED = 2
    LOCAL = 3
    CONSTANT = 4
    PARAMETER = 5


class CounterHook(IntEnum):
    BLOCK = 0
    WARP_PASSED = 1
    WARP_ACCESSED = 2
    THREAD = 3


SITE: Final = Struct("<BBHII")
COUNTERS: Final = StructType((I32, PTR, PTR, ArrayType(PTR, len(CounterHook))))
COUNTERS_HOOKS: Final = 3
