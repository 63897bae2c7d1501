"""Show the device's pass what the host's compiler predefines, so that both read one program.

nvcc preprocesses both sides with the host's compiler and its flags. So a layout that depends on
`__AVX2__`, `_OPENMP` or `__OPTIMIZE__` is the same on both, and so is `long double`.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Final

from anywarp.support.cache import inputs, store
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.environment import significant_variables
from anywarp.support.toolchain.process import run_tool

_DEVICE_ONLY: Final = {"__CUDA_ARCH__"}
#: By the digits of the host's `long double`. Left alone, the device's is a `double`.
_LONG_DOUBLE: Final = {
    "64": ["-Xclang", "-mlong-double-80"],
    "113": ["-Xclang", "-mlong-double-128"],
}


def as_on_host(host: Sequence[str], device: Sequence[str], toolchain: Toolchain) -> list[str]:
    """The flags to add to the command `device` so that it predefines the macros of `host`."""
    key = store.key("predefined", host, device, toolchain, significant_variables())
    if known := store.load(key):
        return list(known.notes["flags"])
    if not (wanted := _macros(host, toolchain)):
        return []  # the host's pass will say what is wrong with its flags
    flags = [*_LONG_DOUBLE.get(wanted["__LDBL_MANT_DIG__"], ())]
    given = _macros([*device, *flags], toolchain)
    for name in sorted((wanted.keys() | given.keys()) - _DEVICE_ONLY):
        if wanted.get(name) != given.get(name):
            flags.append(f"-U{name.partition('(')[0]}")
            flags += [f"-D{name}={wanted[name]}"] if name in wanted else []
    # What `-march=native` or a flag that names a file stands for can change.
    is_settled = not any(re.search("native$|^@|^-Wp,|^-imacros", flag) for flag in host)
    store.save(key, store.Product(b"", {"flags": flags}), inputs.NONE if is_settled else None)
    return flags


def _macros(flags: Sequence[str], toolchain: Toolchain) -> dict[str, str]:
    outcome = run_tool([*toolchain.compiler, *flags, "-w", "-E", "-dM", os.devnull])
    return dict(re.findall(r"(?m)^#define (\S+) ?(.*)", outcome.output)) if outcome.ok else {}
