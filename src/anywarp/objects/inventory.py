"""List the device code in a program, a library or an object."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from anywarp.compiler.options import KernelReport
from anywarp.objects import container, elf
from anywarp.objects.contents import Object, RelocatableUnit
from anywarp.objects.names import SUFFIX, demangle
from anywarp.support.diagnostics import AnywarpError, Location
from anywarp.targets import processors
from anywarp.targets.devices import find_device

Mode = Literal["native", "emulated"]

_NVIDIAS_SECTIONS = (".nv_fatbin", "__nv_relfatbin")


@dataclass(frozen=True, slots=True)
class ListedKernel:
    name: str
    symbol: str
    warp_size: int
    mode: Mode
    executor: str | None = None  # None until its code is linked
    lanes: int | None = None
    reason: str | None = None
    location: Location | None = None  # of the reason


@dataclass(frozen=True, slots=True)
class ListedImage:
    object: str
    device: str
    width: int
    warp_size: int
    mode: Mode | Literal["mixed"]
    form: Literal["finished", "linked", "relocatable"]
    bytes: int
    kernels: tuple[ListedKernel, ...]
    processor: str | None = None
    needs: tuple[str, ...] = ()  # the processor's features


def list_images(path: str) -> list[ListedImage]:
    objects = _open(path)
    taken = set().union(*(found.linked_units for found in objects))
    images = [image for found in objects for image in _images(found, taken)]
    if images or any(found.containers for found in objects):
        return images
    if any(found.file.sections(name) for found in objects for name in _NVIDIAS_SECTIONS):
        raise AnywarpError(
            f"the device code in '{path}' was compiled by NVIDIA's toolkit, not by anywarp",
            help="`cuobjdump` lists it",
        )
    if not all(found.file.has_sections for found in objects):
        raise AnywarpError(f"'{path}' has been stripped of its table of sections")
    raise AnywarpError(f"'{path}' holds no device code compiled by anywarp")


def _open(path: str) -> list[Object]:
    if os.path.exists(path) and not stat.S_ISREG(os.stat(path).st_mode):
        raise AnywarpError(f"cannot read '{path}': it is not a regular file")
    data = elf.map_file(path)
    if elf.is_archive(data):
        return [Object(member, path) for member in elf.members(path, data)]
    if elf.is_elf(data):
        return [Object(elf.ElfFile(path, data))]
    raise AnywarpError(f"'{path}' is not a program, a library or an object")


def _images(found: Object, taken: set[str]) -> Iterator[ListedImage]:
    """A unit's own images are dead once a device link has `taken` it."""
    for entries in found.containers:
        yield from (_finished(found, entry) for entry in entries if entry.unit not in taken)
    for unit in found.units:
        yield from (_relocatable(unit, device) for device in unit.targets)


def _finished(found: Object, entry: container.ContainerEntry) -> ListedImage:
    width = find_device(entry.device).width
    kernels = tuple(_kernel(report, entry.warp_size, width) for report in entry.kernels)
    is_mixed = len({kernel.warp_size for kernel in kernels}) > 1
    words = None
    if entry.kind == container.EntryKind.CPU_SHARED_OBJECT:
        image = elf.ElfFile(f"{found.label}, image {entry.device}", memoryview(entry.code))
        words = image.variable(processors.SYMBOL)
    processor, *needs = (words or b"").rstrip(b"\0").decode(errors="replace").split(" ")
    return ListedImage(
        found.label,
        entry.device,
        width,
        entry.warp_size,
        "mixed" if is_mixed else _mode(entry.warp_size, width),
        "linked" if entry.linked else "finished",
        len(entry.code),
        kernels,
        processor or None,
        tuple(needs),
    )


def _kernel(report: KernelReport, usual_size: int, width: int) -> ListedKernel:
    size = report.warp_size or usual_size
    return ListedKernel(
        report.name,
        report.symbol.partition(SUFFIX)[0],
        size,
        _mode(size, width),
        report.executor,
        report.lanes if report.executor == "simd" else None,
        report.reason,
        report.location,
    )


def _relocatable(unit: RelocatableUnit, device: str) -> ListedImage:
    code, width = unit.targets[device], find_device(device).width
    mode = _mode(code.width, width)
    kernels = tuple(
        ListedKernel(_without_parameters(demangle(symbol.name)), symbol.name, code.width, mode)
        for symbol in code.symbols
        if symbol.kind == "kernel" and symbol.binding != "undefined"
    )
    size = len(code.packed_bitcode)
    return ListedImage(unit.label, device, width, code.width, mode, "relocatable", size, kernels)


def _mode(warp_size: int, width: int) -> Mode:
    return "native" if warp_size == width else "emulated"


def _without_parameters(signature: str) -> str:
    depth = 0
    for at in reversed(range(len(signature))):
        depth += (signature[at] == ")") - (signature[at] == "(")
        if not depth:
            return (signature[:at] if signature[at] == "(" else signature).removeprefix("void ")
    return signature
