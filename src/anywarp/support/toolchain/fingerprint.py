"""What every build step depends on besides its own input: clang, the processor and anywarp."""

from __future__ import annotations

import os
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
    paths = [
        os.path.join(folder, name)
        for folder, _, names in os.walk(PACKAGE_DIR)
        if not folder.endswith("__pycache__")
        for name in names
    ]
    return store.key([(path, inputs.signature(path)) for path in sorted(paths)])
