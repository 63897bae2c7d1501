"""The compiler's copy of `native/sanitizer/checks_abi.h`, which documents each field and hook."""

from __future__ import annotations

from enum import IntEnum, IntFlag
from struct import Struct
from typing import Final

from anywarp.compiler.ir.types import I32, PTR, ArrayType, StructType

SYMBOL: Final = "anywarp.checks"

#: Marks a taint label whose value is more than a copy of uninitialised bytes.
COMPUTED: Final = 1 << 31


class SiteFlag(IntFlag):
    NONE = 0
    ATOMIC = 1
    VOLATILE = 2
    SIGNAL = 4
    RELEASES = 8
    COPIES = 16
    KNOWS_VALUE = 32
    WRITES = 64
    QUIET = 128
    LISTS_WRITES = 256


class CheckHook(IntEnum):
    ENTER = 0
    LEAVE = 1
    LOAD = 2
    LOAD_SHARED = 3
    STORE = 4
    STORE_SHARED = 5
    UPDATE = 6
    READ_RANGE = 7
    WRITE_RANGE = 8
    ACQUIRE = 9
    FENCE = 10
    OVERRUN = 11
    OVERSHIFT = 12
    USE = 13
    MEET = 14
    MET = 15
    ARRIVE = 16
    DEPART = 17
    BYPASS = 18
    ALLOCATED = 19
    RELEASING = 20
    TRAP = 21
    MAY_WRITE = 22


#: What every hook returns: an address and a taint label.
ANSWER: Final = StructType((PTR, I32))

#: A table of these is kept as plain bytes, which no pass has to look through.
SITE: Final = Struct("<8xQ4xIIII4x")
SITE_WINDOW: Final = 36
CHECKS: Final = StructType((I32, PTR, PTR, ArrayType(PTR, len(CheckHook))))
CHECKS_HOOKS: Final = 3
