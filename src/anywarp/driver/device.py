"""Finish the device's side of a CUDA file: from clang's IR to an entry of the container."""

from __future__ import annotations

import importlib
import threading
from pathlib import Path
from typing import Final

from anywarp import container
from anywarp.driver.link import link_image
from anywarp.driver.options import CompileOptions
from anywarp.toolchain import Toolchain

# The back end is Python and LLVM under one lock each, so threads would only interleave.
_BACK_END: Final = threading.Lock()


def preload_back_end() -> None:
    """Loading LLVM takes as long as clang's pass over a small file, so the two should overlap."""
    threading.Thread(target=importlib.import_module, args=["anywarp.cpu"], daemon=True).start()


def compile_device(ir: Path, options: CompileOptions, toolchain: Toolchain) -> container.Entry:
    from anywarp.cpu import compile_image

    with _BACK_END:
        image = compile_image(ir.read_text(encoding="utf-8"), options.image_options())
    return container.Entry(
        options.device.name,
        container.Kind.CPU_SHARED_OBJECT,
        options.warp_size,
        link_image(image.code, ir.parent, toolchain),
        image.kernels,
    )
