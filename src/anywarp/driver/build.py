"""Build a program, taking from the cache whatever is still good.

Each object and the linked program have an entry of their own, so editing one file of several
compiles only that one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from anywarp.compiler.options import KernelReport
from anywarp.driver.options import BuildOptions, LinkPart
from anywarp.frontend.files import classify, side_outputs
from anywarp.frontend.options import Source
from anywarp.support import outputs
from anywarp.support.cache import inputs, store
from anywarp.support.cache.store import Product
from anywarp.support.toolchain import find_toolchain
from anywarp.support.toolchain.fingerprint import setting


@dataclass(frozen=True, slots=True)
class BuiltProgram:
    executable: bytes
    kernels: tuple[KernelReport, ...]
    cached: bool  # no tool had to run


class BuildSteps:
    """The steps of one command. `warn` is given the tools' warnings, stored ones too."""

    def __init__(self, options: BuildOptions, warn: Callable[[str], object]) -> None:
        _ = options.compile.warp_size  # an impossible width is reported before any download
        self.options, self.warn = options, warn
        self.toolchain = find_toolchain()
        self.ran_a_tool = False
        self._setting = setting(self.toolchain)

    def objects(self, files: Sequence[Source | str]) -> dict[Source, Product]:
        """The object of each source. Its notes hold its `kernels` and the files that it `read`."""
        options = self.options.compile
        keys = {f: store.key(self._setting, f, options) for f in files if isinstance(f, Source)}
        objects = {source: found for source, key in keys.items() if (found := store.load(key))}
        if stale := {source: key for source, key in keys.items() if source not in objects}:
            objects |= self._compile(stale)
        for source in keys:
            self.warn(objects[source].notes["warnings"])
            outputs.protect(objects[source].notes["read"])
        return {source: objects[source] for source in keys}

    def link(self, files: Sequence[Source | str], objects: dict[Source, Product]) -> Product:
        """The program or library. Its notes hold the `kernels` that its device link made."""
        parts = link_parts(files, objects)
        identities = [inputs.digest(part) if isinstance(part, bytes) else part for _, part in parts]
        key = store.key(
            self._setting, identities, self.options.link, self.options.compile.processor
        )
        if (linked := store.load(key)) is None:
            from anywarp.driver.link.steps import link_everything

            self.ran_a_tool = True
            linked, used = link_everything(parts, self.options, self.toolchain)
            store.save(key, linked, used)
        self.warn(linked.notes["warnings"])
        return linked

    def _compile(self, keys: dict[Source, str]) -> dict[Source, Product]:
        from anywarp.driver.translation_unit import compile_unit
        from anywarp.support.parallel import gather

        def compile_and_keep(source: Source) -> Product:
            product, used = compile_unit(source, self.options.compile, self.toolchain)
            store.save(keys[source], product, used)
            return product

        self.ran_a_tool = True
        return dict(zip(keys, gather(partial(compile_and_keep, s) for s in keys), strict=True))


def link_parts(files: Sequence[Source | str], objects: dict[Source, Product]) -> list[LinkPart]:
    return [
        (file.name, objects[file].data) if isinstance(file, Source) else (file, file)
        for file in files
    ]


def guard_side_outputs(options: BuildOptions) -> AbstractContextManager[None]:
    """For the whole of a command, since a file of the compiler's may be an input of the linker."""
    return outputs.written_by_tools(side_outputs(options.compile.host_flags + options.link.flags))


def build_program(
    names: Sequence[str], options: BuildOptions, warn: Callable[[str], object]
) -> BuiltProgram:
    files = [classify(name, options.language) for name in names]
    options.expect_link()
    builder = BuildSteps(options, warn)
    with guard_side_outputs(options):
        objects = builder.objects(files)
        linked = builder.link(files, objects)
    kernels = (k for product in (*objects.values(), linked) for k in product.notes["kernels"])
    return BuiltProgram(
        linked.data, tuple(map(KernelReport.from_json, kernels)), not builder.ran_a_tool
    )
