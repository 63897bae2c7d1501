"""What every build step depends on besides its own input: clang, the processor and anywarp."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from anywarp.support.cache import inputs, store
from anywarp.support.paths import PACKAGE_DIR
from anywarp.support.toolchain.environment import significant_variables
from anywarp.support.toolchain.model import Toolchain


def setting(toolchain: Toolchain) -> str:
    """All but its own input that decides what a step makes."""
    return store.key(setting_in_any_folder(toolchain), os.getcwd())


def setting_in_any_folder(toolchain: Toolchain) -> str:
    return store.key(toolchain, significant_variables(), _processor(), own_version())


def _processor() -> list[bytes]:
    """Images use all that this processor has, and home folders are shared between machines."""
    telling = (b"vendor_id", b"cpu family", b"model", b"flags", b"Features", b"CPU ", b"isa")
    lines = [os.uname().machine.encode()]
    with suppress(OSError), open("/proc/cpuinfo", "rb") as description:
        for line in description:
            if not line.strip():
                break
            if line.startswith(telling):
                lines.append(line)
    return lines


@cache
def own_version() -> str:
    """A version number would miss edits to a checkout."""
    return store.key(sorted((path, inputs.signature(path)) for path in _files(str(PACKAGE_DIR))))


def _files(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        if not entry.is_dir():
            yield entry.path
        elif entry.name != "__pycache__":
            yield from _files(entry.path)
