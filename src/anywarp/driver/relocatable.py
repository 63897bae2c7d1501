"""What `-rdc=true` adds to the compilation of a CUDA file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from anywarp.compiler.ir.interface import plain_name
from anywarp.compiler.ir.text_module import TextModule
from anywarp.compiler.middle.unsupported import is_provided
from anywarp.driver import device
from anywarp.driver.host import assembly as host
from anywarp.frontend.clang import ClangRun, Frontend
from anywarp.frontend.options import CompileOptions, Source
from anywarp.objects import container, records, relocatable
from anywarp.objects.relocatable import Code, Manifest
from anywarp.support.cache.inputs import digest
from anywarp.support.paths import INCLUDE_DIR


def prepare(
    frontend: Frontend, targets: Sequence[CompileOptions], passes: Sequence[ClangRun]
) -> dict[str, Code]:
    """Make each target's relocatable code. Its pass's IR file is rewritten to match."""
    from anywarp.objects.prepare import to_relocatable

    made: dict[Path, Code] = {}
    for target, done in zip(targets, passes, strict=True):
        if done.output not in made:
            module = TextModule.read(done.output)
            own_files = frontend.own_files(done.read)
            made[done.output] = to_relocatable(
                module, target.warp_size, target.cuda_arch, own_files
            )
            module.write(done.output)
    codes = {t.targets[0].name: made[p.output] for t, p in zip(targets, passes, strict=True)}
    _require_same_kernels(codes, frontend.source)
    return codes


def stands_alone(codes: Mapping[str, Code]) -> bool:
    needed = (symbol for code in codes.values() for symbol in code.symbols if symbol.needed)
    return all(is_provided(symbol.name, symbol.space) for symbol in needed)


def add_to_host(
    frontend: Frontend,
    registers: bool,
    codes: Mapping[str, Code],
    images: list[container.ContainerEntry],
) -> list[container.ContainerEntry]:
    """Append the relocatable code to `host.s`, and return `images` marked as this unit's.

    `registers` says whether the host code has a constructor that registers device code.
    """
    options, assembly = frontend.options, (frontend.scratch / "host.s").read_bytes()
    manifest = Manifest(
        identity="",
        source=frontend.source.name,
        mode=options.warp_size,
        registers=registers,
        has_images=bool(images),
        headers=str(INCLUDE_DIR),
        executor=options.executor,
        optimize=options.optimize_device,
        fuse_multiply_add=options.fuse_multiply_add,
        checks=options.checks,
        jit=options.jit == "always",
        processor=options.processor,
        ptxas=options.ptxas,
    )
    contents = (name.encode() + relocatable.pack(manifest, code) for name, code in codes.items())
    manifest = replace(manifest, identity=digest(assembly + b"".join(contents))[:16])
    kind = container.EntryKind.RELOCATABLE
    entries = [
        container.ContainerEntry(name, kind, code.width, relocatable.pack(manifest, code), ())
        for name, code in codes.items()
    ]
    text = records.unit_assembly(manifest, container.pack(entries), host.CONTAINER_SYMBOL)
    host.append_assembly(frontend.scratch, text)
    return [replace(image, unit=manifest.identity) for image in images]


def _require_same_kernels(codes: Mapping[str, Code], source: Source) -> None:
    widest = max(codes.values(), key=lambda code: code.width)
    for name, code in codes.items():
        sizes = {symbol.name: symbol.sizes for symbol in code.symbols}
        for kernel in (symbol for symbol in widest.symbols if symbol.kind == "kernel"):
            if code.width != widest.width and sizes.get(kernel.name) != kernel.sizes:
                widths, is_there = (widest.width, code.width), kernel.name in sizes
                raise device.unlike_kernel(source, plain_name(kernel.name), is_there, widths, name)
