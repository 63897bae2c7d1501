"""What `-rdc=true` adds to the compilation of a CUDA file."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from anywarp.compiler.ir.interface import plain_name
from anywarp.compiler.middle.unsupported import is_provided
from anywarp.driver import device
from anywarp.driver.host import assembly as host
from anywarp.frontend.clang import Frontend, Pass
from anywarp.frontend.options import CompileOptions, Source
from anywarp.objects import container, records, relocatable
from anywarp.objects.relocatable import Code, Manifest
from anywarp.support.cache.inputs import digest
from anywarp.support.paths import INCLUDE_DIR

_REGISTRATION: Final = re.compile(
    rb"(call|declare) void @__cudaRegisterLinkedBinary\w+\((ptr(?: @[\w.]+)?),.*\)"
)


def register_as_unit(ir: Path) -> None:
    """Have the host's IR register with `native/runtime/api/linked_units.cpp`."""
    text, unit = ir.read_bytes(), f"@{records.UNIT_SYMBOL}".encode()
    if host.PLACEHOLDER not in text:
        return
    for old, new in (b"Function", b"kernel"), (b"Var", b"variable"):
        text = text.replace(b"@__cudaRegister%s(" % old, b"@__anywarp_register_%s(" % new)
    text = _REGISTRATION.sub(
        lambda m: (
            b"%s void @__anywarp_register_unit(%s, ptr %s)" % (m[1], m[2], unit * (m[1] == b"call"))
        ),
        text,
    )
    text = re.sub(rb"(?m)^@__fatbinwrap\w+ = .*\n", b"", text)
    # Ending each name early keeps the length of its array.
    suffix = rb'%s(?=\\00")' % relocatable.STATIC_SUFFIX.encode()
    text = re.sub(suffix, lambda found: rb"\00" * len(found[0]), text)
    ir.write_bytes(text + b"\n%s = external hidden global i8\n" % unit)


def prepare(
    frontend: Frontend, targets: Sequence[CompileOptions], passes: Sequence[Pass]
) -> dict[str, Code]:
    """The code for each target, whose pass is then left holding the IR as it is stored."""
    from anywarp.objects.prepare import to_relocatable

    made: dict[Path, Code] = {}
    for target, done in zip(targets, passes, strict=True):
        if done.output not in made:
            text, made[done.output] = to_relocatable(
                done.output.read_text(encoding="ascii", errors="replace"),
                target.warp_size,
                target.cuda_arch,
                frontend.own_files(done.read),
            )
            done.output.write_text(text, encoding="ascii", errors="replace")
    codes = {t.targets[0].name: made[p.output] for t, p in zip(targets, passes, strict=True)}
    _require_same_kernels(codes, frontend.source)
    return codes


def stands_alone(codes: Mapping[str, Code]) -> bool:
    needed = (symbol for code in codes.values() for symbol in code.symbols if symbol.needed)
    return all(is_provided(symbol.name, symbol.space) for symbol in needed)


def add_to_host(
    frontend: Frontend,
    host_pass: Pass,
    codes: Mapping[str, Code],
    images: list[container.ContainerEntry],
) -> list[container.ContainerEntry]:
    """Put the code into `host.s`. Returns `images`, marked as this unit's."""
    options, assembly = frontend.options, (frontend.scratch / "host.s").read_bytes()
    manifest = Manifest(
        identity="",
        source=frontend.source.name,
        mode=options.warp_size,
        registers=host.registers_device_code(host_pass.output),
        has_images=bool(images),
        headers=str(INCLUDE_DIR),
        executor=options.executor,
        optimize=options.optimize_device,
        fuse_multiply_add=options.fuse_multiply_add,
        checks=options.checks,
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
