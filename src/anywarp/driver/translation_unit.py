"""Compile one source file to one ordinary ELF object.

device pass ── back end ── shared object ── container ──┐
host pass ──── optimiser ── assembly ───────────────────┴── object

There is a back end for each target. Targets that show the source the same share a device pass.
Under `-rdc=true` the object holds the device pass's IR too, and may leave the back end to a link.
"""

from __future__ import annotations

import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

from anywarp.driver import device, relocatable
from anywarp.driver.host import assembly as host
from anywarp.driver.host.pipeline import HostCode, compile_host, spells_width
from anywarp.driver.host.variables import size_warnings
from anywarp.driver.warp_warnings import warp_warnings
from anywarp.frontend import openmp
from anywarp.frontend.clang import ClangRun, Frontend
from anywarp.frontend.language import is_likely_cuda, settle_language
from anywarp.frontend.messages import merge
from anywarp.frontend.options import CompileOptions, Source
from anywarp.objects import container
from anywarp.objects.host_symbols import QUERY
from anywarp.support.cache.inputs import Inputs
from anywarp.support.cache.store import Product
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.parallel import gather
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.process import ToolError


def compile_unit(
    source: Source, options: CompileOptions, toolchain: Toolchain
) -> tuple[Product, Inputs | None]:
    """The object, with its warnings and kernels as notes, and what it was made from."""
    if is_likely_cuda(source, options):
        try:
            return _compile(source, options, toolchain)
        except AnywarpError:
            if settle_language(source, options, toolchain)[0] == source:
                raise
    return _compile(*settle_language(source, options, toolchain), toolchain)


def _compile(
    source: Source, options: CompileOptions, toolchain: Toolchain
) -> tuple[Product, Inputs | None]:
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        frontend = Frontend(source, options, toolchain, Path(scratch))
        steps = _compile_cuda if source.has_two_sides else _compile_plain
        product, read = steps(frontend)
    product.notes["read"] = _source_first(source, read)
    return product, frontend.trace.inputs(scratch, read)


def preprocess(
    source: Source, options: CompileOptions, toolchain: Toolchain
) -> tuple[bytes, list[str], str]:
    """The preprocessed text, the files that any pass reads, and the warnings.

    The text of a CUDA file is the device's side for nvcc, and the host's for clang.
    """
    source, options = settle_language(source, options, toolchain)
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        frontend = Frontend(source, options, toolchain, Path(scratch))
        sides = [not options.as_nvcc, options.as_nvcc] if source.has_two_sides else [False]
        passes = [frontend.preprocessed(for_device) for for_device in sides]
        _require_success(*passes)
        read = _source_first(source, [file for done in passes for file in done.read])
        return passes[-1].output.read_bytes(), read, merge(*(done.messages for done in passes))


def _compile_plain(frontend: Frontend) -> tuple[Product, list[str]]:
    done = frontend.plain_object()
    _require_success(done)
    code = done.output.read_bytes()
    # Few files can tell the width or call OpenMP's library, and only those take the longer way.
    calls_openmp = frontend.options.openmp and openmp.is_called(code)
    if calls_openmp or re.search(QUERY.pattern.encode(), code) or spells_width(frontend, done):
        _require_success(again := frontend.plain_ir())
        compile_host(frontend, again)
        code = host.object_of_assembly(frontend.scratch, frontend.toolchain)
    return Product(code, {"warnings": merge(done.messages), "kernels": []}), done.read


def _compile_cuda(frontend: Frontend) -> tuple[Product, list[str]]:
    options, toolchain, scratch = frontend.options, frontend.toolchain, frontend.scratch
    placeholder = scratch / "placeholder"
    placeholder.write_bytes(host.PLACEHOLDER)

    def host_side() -> tuple[ClangRun, HostCode]:
        done = frontend.host_ir(placeholder)
        return done, compile_host(frontend, done) if done.ok else HostCode()

    targets = [options.for_target(target) for target in options.targets]
    views = {target.view: replace(frontend, options=target) for target in targets}
    with ThreadPoolExecutor() as pool, device.BackEnd() as back_end:
        host_result = pool.submit(host_side)
        warp_result = pool.submit(warp_warnings, frontend.source, options, toolchain)
        passes = dict(zip(views, gather(f.device_ir for f in views.values()), strict=True))
        if not all(done.ok for done in passes.values()):
            _require_success(host_result.result()[0], *passes.values())
        of_targets = [passes[target.view] for target in targets]
        codes = relocatable.prepare(frontend, targets, of_targets) if options.relocatable else {}
        if codes and (options.links_next or not relocatable.stands_alone(codes)):
            targets = []
        elif not any(device.has_kernels(done.output) for done in passes.values()):
            targets = targets if host_result.result()[1].registers_device_code else []
        entries = _compile_device(back_end, targets, passes, toolchain)
        host_pass, host_code = host_result.result()
    every_pass = [host_pass, *passes.values()]
    _require_success(*every_pass)
    if entries:
        device.require_same_kernels(entries, frontend.source)
    if codes:
        entries = relocatable.add_to_host(frontend, host_code.registers_device_code, codes, entries)

    warp = warp_result.result()
    warnings = merge(*(done.messages for done in every_pass), host_code.warnings) + warp.text
    warnings += device.warnings_of(entries)
    warnings += _size_warnings(frontend, host_pass, host_code, views, passes)
    if warp.fatal:
        raise ToolError(warnings)

    notes = {
        "warnings": warnings,
        "kernels": [asdict(kernel) for entry in entries for kernel in entry.kernels],
    }
    images = container.pack(entries)
    if options.as_host_source:
        code = host.as_source(scratch, images)
    else:
        code = host.assemble(scratch, images, toolchain)
    return Product(code, notes), [file for done in every_pass for file in done.read]


def _compile_device(
    back_end: device.BackEnd,
    targets: list[CompileOptions],
    passes: dict[str, ClangRun],
    toolchain: Toolchain,
) -> list[container.ContainerEntry]:
    """An image for each target, in their order."""
    images: dict[str, container.ContainerEntry] = {}
    for view, done in passes.items():
        if alike := [target for target in targets if target.view == view]:
            images |= {e.device: e for e in back_end.compile(done.output, alike, toolchain)}
    return [images[target.targets[0].name] for target in targets]


def _size_warnings(
    frontend: Frontend,
    host_pass: ClangRun,
    host_code: HostCode,
    views: dict[str, Frontend],
    passes: dict[str, ClangRun],
) -> str:
    width = frontend.options.warp_size
    seen = {view.options.warp_size: passes[name].output for name, view in views.items()}
    narrower = {size: ir for size, ir in seen.items() if size < width}
    if not narrower or "-w" in frontend.options.common_flags:
        return ""
    is_possible = spells_width(frontend, host_pass)
    return size_warnings(frontend.source, host_code.module, width, narrower) if is_possible else ""


def _source_first(source: Source, read: list[str]) -> list[str]:
    path = os.path.normpath(source.name)
    return [source.name, *dict.fromkeys(file for file in read if os.path.normpath(file) != path)]


def _require_success(*passes: ClangRun) -> None:
    if not all(done.ok for done in passes):
        raise ToolError(merge(*(done.messages for done in passes)))
