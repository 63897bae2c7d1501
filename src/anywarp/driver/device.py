"""Finish the device's side of a CUDA file: from clang's IR to an entry of the container."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.compiler.options import CompiledImage
from anywarp.frontend.options import CompileOptions, Source
from anywarp.objects import container
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.job_slots import find_job_slots
from anywarp.support.processes import ChildPython
from anywarp.support.toolchain import Toolchain

_KINDS: Final = {
    "cpu": container.EntryKind.CPU_SHARED_OBJECT,
    "nvidia": container.EntryKind.NVIDIA,
    "amd": container.EntryKind.AMD,
}


class BackEnd(ChildPython):
    """The compiler, in a process of its own. Start it early: it loads LLVM while clang runs."""

    def __init__(self) -> None:
        super().__init__("anywarp.compiler.image.building")

    def compile(
        self, ir: Path, targets: Sequence[CompileOptions], toolchain: Toolchain
    ) -> list[container.ContainerEntry]:
        """The image for each of `targets`, which are one device each and share clang's pass."""
        requests = [target.image_request() for target in targets]
        images = self.call("build_images", ir, requests, toolchain, find_job_slots())
        return list(map(_entry, targets, images))


def has_kernels(ir: Path) -> bool:
    return b" ptx_kernel " in ir.read_bytes()


def _entry(options: CompileOptions, image: CompiledImage) -> container.ContainerEntry:
    (target,) = options.targets
    return container.ContainerEntry(
        target.name,
        _KINDS[target.kind],
        options.warp_size,
        image.code,
        image.kernels,
        warnings=image.messages,
    )


def warnings_of(entries: Sequence[container.ContainerEntry]) -> str:
    """Those that several targets share come once."""
    return "".join(dict.fromkeys(warning for entry in entries for warning in entry.warnings))


def require_same_kernels(entries: Sequence[container.ContainerEntry], source: Source) -> None:
    """The host code is built once, at the widest width, and must be able to call every image."""
    widest = max(entries, key=lambda entry: entry.warp_size)
    for entry in entries:
        layouts = {kernel.symbol: kernel.parameters for kernel in entry.kernels}
        for kernel in widest.kernels:
            if layouts.get(kernel.symbol) == kernel.parameters:
                continue
            widths = widest.warp_size, entry.warp_size
            raise unlike_kernel(source, kernel.name, kernel.symbol in layouts, widths, entry.device)


def unlike_kernel(
    source: Source, name: str, has_same_name: bool, widths: tuple[int, int], device: str
) -> AnywarpError:
    what = "parameters' layout" if has_same_name else "name or signature"
    return AnywarpError(
        f"{source.name}: the {what} of kernel `{name}` depends on the warp size, "
        f"which is {widths[0]} in host code and {widths[1]} on {device}",
        help="keep cudaLaneMask_t and the warp size macros out of its parameters and "
        "template arguments, or build for one width with --offload-arch or --warp-size",
    )
