"""Finish the device's side of a CUDA file: from clang's IR to an entry of the container."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.driver.link.host_link import link_image
from anywarp.frontend.options import CompileOptions, Source
from anywarp.objects import container
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import Toolchain

# The back end is Python and LLVM under one lock each, so threads would only interleave.
_BACK_END: Final = threading.Lock()
_KINDS: Final = {
    "cpu": container.EntryKind.CPU_SHARED_OBJECT,
    "nvidia": container.EntryKind.NVIDIA,
    "amd": container.EntryKind.AMD,
}


def preload_back_end() -> None:
    """Loading LLVM takes as long as clang's pass over a small file, so the two should overlap."""
    threading.Thread(
        target=importlib.import_module, args=["anywarp.compiler.cpu"], daemon=True
    ).start()


def has_kernels(ir: Path) -> bool:
    return b" ptx_kernel " in ir.read_bytes()


def compile_device(
    ir: Path, options: CompileOptions, toolchain: Toolchain
) -> container.ContainerEntry:
    """The image for the one target of `options`."""
    (target,) = options.targets
    with _BACK_END:
        # Only a comment, with the file's name, can be other than ASCII.
        text = ir.read_text(encoding="ascii", errors="replace")
        if target.kind == "cpu":
            from anywarp.compiler import cpu

            image = cpu.compile_image(text, options.image_options())
        else:
            from anywarp.compiler import gpu

            image = gpu.compile_image(text, options.image_options(), target)
    code = link_image(image.code, ir.parent, toolchain) if target.kind == "cpu" else image.code
    kind, warnings = _KINDS[target.kind], tuple(f"{warning}\n" for warning in image.warnings)
    return container.ContainerEntry(
        target.name, kind, options.warp_size, code, image.kernels, warnings=warnings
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
