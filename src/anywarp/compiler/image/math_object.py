"""Compile the vector math library, which is linked into the images that call it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from anywarp.compiler.cpu.target import CpuTarget, needed_features
from anywarp.compiler.image.unit_code import UnitCode
from anywarp.support.cache import directories, store
from anywarp.support.paths import INCLUDE_DIR, NATIVE_DIR
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.own_code import build_own
from anywarp.targets.processors import BASELINES

_FLAGS: Final = (
    *("-std=c++17", "-O2", "-fPIC", "-fno-exceptions", "-ffunction-sections"),
    *("-ffp-contract=off", "-fno-math-errno", "-I", str(INCLUDE_DIR)),
    "-Wno-pass-failed",  # without FMA instructions the loops stay scalar
    # LLVM would finish one register's chain of arithmetic before it starts on the next.
    *("-mllvm", "-enable-misched=0"),
)


def math_objects(units: Iterable[UnitCode], target: CpuTarget, toolchain: Toolchain) -> list[bytes]:
    """What must be linked with these units: the library, or nothing."""
    return [math_object(target, toolchain)] if any(unit.calls_math for unit in units) else []


def math_object(target: CpuTarget, toolchain: Toolchain) -> bytes:
    source = NATIVE_DIR / "math" / "library.cpp"
    command = [*toolchain.compiler, *_FLAGS, *_processor_flags(target), "-c", str(source)]
    key = store.key("math library", command, toolchain.stamps)
    if found := store.load(key):
        return found.data
    with directories.exclusive("math"):
        return build_own("math library", command, key)


def _processor_flags(target: CpuTarget) -> list[str]:
    """The highest baseline that the image's processor meets."""
    if not target.machine.triple.startswith("x86_64"):
        return []
    features = set(needed_features(target.machine))
    levels = [name for name, needed in BASELINES.items() if features.issuperset(needed)]
    return [f"-march={levels[-1]}", f"-mprefer-vector-width={target.register_bits}"]
