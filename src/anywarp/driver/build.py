"""Build a program, taking from the cache whatever is still good.

Each object and the linked program have an entry of their own, so editing one file of several
compiles only that one.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from anywarp.cache import inputs, store
from anywarp.cache.store import Product
from anywarp.container import kernel_from_json
from anywarp.driver.files import classify
from anywarp.driver.options import PACKAGE_DIR, BuildOptions, CompileOptions, Source
from anywarp.image import KernelReport
from anywarp.toolchain import Toolchain, find_toolchain
from anywarp.toolchain.environment import significant_variables


@dataclass(frozen=True, slots=True)
class Program:
    executable: bytes
    kernels: tuple[KernelReport, ...]
    cached: bool  # no tool had to run


def build_program(
    names: Sequence[str], options: BuildOptions, warn: Callable[[str], object]
) -> Program:
    """Build the files `names`. `warn` is given the tools' warnings, stored ones too."""
    options.compile.image_options()  # an impossible width is reported before any download
    files = [classify(name, options.language) for name in names]
    toolchain = find_toolchain()
    setting = store.key(toolchain, significant_variables(), os.getcwd(), _processor(), _own_files())

    sources = [file for file in files if isinstance(file, Source)]
    keys = {source: store.key(setting, source, options.compile) for source in sources}
    objects = {source: found for source, key in keys.items() if (found := store.load(key))}
    if stale := {source: key for source, key in keys.items() if source not in objects}:
        objects |= _compile(stale, options.compile, toolchain)
    for source in keys:
        warn(objects[source].notes["warnings"])

    parts = [objects[file].data if isinstance(file, Source) else file for file in files]
    identities = [inputs.digest(part) if isinstance(part, bytes) else part for part in parts]
    key = store.key(setting, identities, options.link)
    program = store.load(key)
    cached = program is not None and not stale
    if program is None:
        from anywarp.driver.link import link_program

        program, used = link_program(list(zip(names, parts, strict=True)), options.link, toolchain)
        store.save(key, program, used)
    warn(program.notes["warnings"])

    kernels = (kernel for source in keys for kernel in objects[source].notes["kernels"])
    return Program(program.data, tuple(map(kernel_from_json, kernels)), cached)


def _compile(
    keys: dict[Source, str], options: CompileOptions, toolchain: Toolchain
) -> dict[Source, Product]:
    from anywarp.driver.parallel import gather
    from anywarp.driver.unit import compile_unit

    def compile_and_keep(source: Source) -> Product:
        product, used = compile_unit(source, options, toolchain)
        store.save(keys[source], product, used)
        return product

    return dict(zip(keys, gather(partial(compile_and_keep, s) for s in keys), strict=True))


def _processor() -> list[str]:
    """Images use all that this processor has, and home folders are shared between machines."""
    telling = ("vendor_id", "cpu family", "model", "flags", "Features", "CPU ", "isa")
    lines = [os.uname().machine]
    with suppress(OSError), open("/proc/cpuinfo", encoding="latin-1") as description:
        for line in description:
            if not line.strip():
                break
            if line.startswith(telling):
                lines.append(line)
    return lines


def _own_files() -> list[tuple[str, str | None]]:
    """A version number would miss edits to a checkout, and upgrades of the code generator."""
    from importlib.util import find_spec

    paths = [
        os.path.join(folder, name)
        for folder, _, names in os.walk(PACKAGE_DIR)
        if not folder.endswith("__pycache__")
        for name in names
    ]
    if (llvmlite := find_spec("llvmlite")) and llvmlite.origin:
        paths.append(llvmlite.origin)
    return [(path, inputs.signature(path)) for path in sorted(paths)]
