"""Compile one source file to one ordinary ELF object.

device pass ── back end ── shared object ── container ──┐
host pass ──── optimiser ── assembly ───────────────────┴── object
"""

from __future__ import annotations

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from anywarp import container
from anywarp.cache.inputs import Inputs
from anywarp.cache.store import Product
from anywarp.driver import device, host
from anywarp.driver.dependencies import compile_inputs
from anywarp.driver.frontend import Frontend, Pass
from anywarp.driver.messages import ToolError, merge
from anywarp.driver.options import INCLUDE_DIR, CompileOptions, Source
from anywarp.toolchain import Toolchain


def compile_unit(
    source: Source, options: CompileOptions, toolchain: Toolchain
) -> tuple[Product, Inputs | None]:
    """The object, with its warnings and kernels as notes, and what it was made from."""
    started = time.time_ns()
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        frontend = Frontend(source, options, toolchain, Path(scratch))
        steps = _compile_cuda if source.language == "cuda" else _compile_plain
        product, read = steps(frontend)
    include_dirs = [path for _, path in frontend.include_dirs()]
    system_dirs = [str(INCLUDE_DIR), *toolchain.include_dirs]
    return product, compile_inputs(read, include_dirs, system_dirs, started)


def _compile_plain(frontend: Frontend) -> tuple[Product, list[str]]:
    done = frontend.plain_object()
    _require_success(done)
    notes = {"warnings": merge(done.messages), "kernels": []}
    return Product(done.output.read_bytes(), notes), done.read


def _compile_cuda(frontend: Frontend) -> tuple[Product, list[str]]:
    options, toolchain, scratch = frontend.options, frontend.toolchain, frontend.scratch
    placeholder = scratch / "placeholder"
    placeholder.write_bytes(host.PLACEHOLDER)

    def host_side() -> tuple[Pass, str]:
        done = frontend.host_ir(placeholder)
        flags = frontend.host_flags()
        return done, host.generate_assembly(done.output, flags, toolchain) if done.ok else ""

    with ThreadPoolExecutor() as pool:
        host_result = pool.submit(host_side)
        device.preload_back_end()
        device_pass = frontend.device_ir()
        if not device_pass.ok:
            _require_success(host_result.result()[0], device_pass)
        entry = device.compile_device(device_pass.output, options, toolchain)
        host_pass, late_warnings = host_result.result()
    _require_success(host_pass, device_pass)

    notes = {
        "warnings": merge(host_pass.messages, device_pass.messages, late_warnings),
        "kernels": [asdict(kernel) for kernel in entry.kernels],
    }
    code = host.assemble(scratch, container.pack([entry]), toolchain)
    return Product(code, notes), host_pass.read + device_pass.read


def _require_success(*passes: Pass) -> None:
    if not all(done.ok for done in passes):
        raise ToolError(merge(*(done.messages for done in passes)))
