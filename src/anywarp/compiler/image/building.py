"""Make the images of one file's device code. This is the compiler's way in, at build time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from anywarp.compiler import pipeline
from anywarp.compiler.cpu.compilation import BlockShape
from anywarp.compiler.cpu.target import find_target
from anywarp.compiler.image.math_object import math_objects
from anywarp.compiler.image.shared_object import link_image
from anywarp.compiler.image.tables import image_tables
from anywarp.compiler.image.unit_cache import compile_unit
from anywarp.compiler.image.unit_code import UnitCode
from anywarp.compiler.lowering import promote_locals
from anywarp.compiler.options import CompiledImage, ImageOptions, ImageRequest, KernelReport
from anywarp.compiler.passes import room_for_large_modules
from anywarp.compiler.units import DeviceFile
from anywarp.support.cache import store
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.job_slots import JobSlots
from anywarp.support.processes import fork_map
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.fingerprint import setting_in_any_folder

#: In characters of IR, what a unit costs besides its own, and about three seconds of compiling.
_UNIT_OVERHEAD: Final = 10_000
_SMALL_FILE: Final = 500_000


@room_for_large_modules()
def build_images(
    ir: Path, requests: Sequence[ImageRequest], toolchain: Toolchain, slots: JobSlots
) -> list[CompiledImage]:
    """One image for each request. They all show the program the same source and warp size.

    This forks, so the process must have one thread.
    """
    _require_known_passes(requests[0].options)
    # Only a comment, with the file's name, can be other than ASCII.
    text = promote_locals(ir.read_text(encoding="ascii", errors="replace"))
    file = DeviceFile(text, requests[0].options.warp_size)
    on_cpu = [request for request in requests if request.device.kind == "cpu"]
    images = dict(zip(on_cpu, build_cpu_images(file, on_cpu, toolchain, slots), strict=True))
    return [images.get(request) or _gpu_image(file, request) for request in requests]


def build_cpu_images(
    file: DeviceFile, requests: Sequence[ImageRequest], toolchain: Toolchain, slots: JobSlots
) -> list[CompiledImage]:
    if not requests:
        return []
    setting, numbers = setting_in_any_folder(toolchain), range(len(file.groups))
    targets = [find_target(request.options.processor) for request in requests]
    lengths = list(map(file.length, numbers))
    is_small = sum(lengths) + _UNIT_OVERHEAD * len(lengths) <= _SMALL_FILE
    if requests[0].jit == "if large":
        requests = [replace(r, jit="never" if is_small else "always") for r in requests]
    # The host may read the address of a function before any launch.
    ahead = numbers if requests[0].jit == "never" else numbers[: file.has_function_pointers]
    doubtful = [number for number in numbers[len(ahead) :] if file.may_be_refused(number)]

    def compile_for_all(number: int) -> list[UnitCode]:
        unit, shape = file.unit(number), None if number in ahead else BlockShape(0)
        return [compile_unit(unit, request.options, setting, shape) for request in requests]

    longest_first = sorted([*ahead, *doubtful], key=lengths.__getitem__, reverse=True)
    done: dict[int, list[UnitCode]] = {}
    failures: dict[int, Exception] = {}
    for number, result in fork_map(compile_for_all, longest_first, slots):
        if isinstance(result, Exception):
            failures[number] = result
        else:
            done[number] = result
    store.trim()
    if failures:
        raise failures[min(failures)]

    images = []
    for place, (request, target) in enumerate(zip(requests, targets, strict=True)):
        units = [done[number][place] for number in ahead]
        tables = image_tables(file, request, units, target, setting)
        objects = [tables, *(unit.code for unit in units), *math_objects(units, target, toolchain)]
        code = link_image(objects, toolchain)
        images.append(CompiledImage(code, _reports(file, units), messages_of(units, request)))
    return images


def messages_of(units: Sequence[UnitCode], request: ImageRequest) -> tuple[str, ...]:
    """A warning that several instances of a template give comes once."""
    warnings = () if request.quiet else (warning for unit in units for warning in unit.warnings)
    return *(dump for unit in units for dump in unit.dumps), *dict.fromkeys(warnings)


def _reports(file: DeviceFile, units: Sequence[UnitCode]) -> tuple[KernelReport, ...]:
    compiled = {report.symbol: report for unit in units for report in unit.reports}
    return tuple(
        compiled.get(k.symbol) or KernelReport(k.symbol, k.name, "jit", parameters=k.parameters)
        for k in file.interface.kernels
    )


def _gpu_image(file: DeviceFile, request: ImageRequest) -> CompiledImage:
    from anywarp.compiler.gpu.pipeline import compile_image

    return compile_image(file.whole(), request)


def _require_known_passes(options: ImageOptions) -> None:
    if not options.print_after:
        return
    from anywarp.compiler.gpu.pipeline import GPU

    lists = (pipeline.OPTIMIZE, pipeline.NORMALIZE, pipeline.CPU, GPU)
    names = dict.fromkeys(["all", *(step.name for passes in lists for step in passes)])
    if unknown := [name for name in options.print_after if name not in names]:
        raise AnywarpError(f"there is no pass '{unknown[0]}'", help=f"try {', '.join(names)}")
