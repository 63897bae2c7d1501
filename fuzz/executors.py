"""Build kernels for both executors, launch them, and see on which the two differ.

This calls the compiler and the runtime directly. That lets a configuration set what no flag does,
and saves building a host program.
"""

import ctypes
import mmap
import os
import signal
import struct
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from kernels import INPUT_SIZE, SCRATCH_CELLS
from programs import BLOCKS, device_code, launches, output_cells

from anywarp.api import native
from anywarp.api.catalogue import Build
from anywarp.compiler.cpu.abi import UNIT_SYMBOL
from anywarp.compiler.image.math_object import math_objects
from anywarp.compiler.image.shared_object import link_image
from anywarp.compiler.image.tables import image_tables
from anywarp.compiler.image.unit_code import generate_code, run_cpu_passes
from anywarp.compiler.lowering import promote_locals
from anywarp.compiler.units import DeviceFile
from anywarp.frontend.clang import Frontend
from anywarp.frontend.options import Source
from anywarp.support.toolchain import find_toolchain

#: A launch that takes this much processor time, or ten times as long on the clock, has hung.
_SECONDS = 10
_INDICES = np.arange(INPUT_SIZE, dtype=np.uint32)


def _between_guard_pages(words):
    """A copy of `words` such that reading just before or after it faults."""
    page, memory = mmap.PAGESIZE, mmap.mmap(-1, words.nbytes + 2 * mmap.PAGESIZE)
    guarded = np.frombuffer(memory, words.dtype, len(words), page)
    guarded[:] = words
    for guard in (guarded.ctypes.data - page, guarded.ctypes.data + words.nbytes):
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard), ctypes.c_size_t(page), 0)
    return guarded


_INPUT = _between_guard_pages(_INDICES * np.uint32(2654435761) >> _INDICES % 7 * 4)


@dataclass
class Outcome:
    wrong: list[str]
    on_simd: int = 0
    reason: str = "the executors differ"


def compare(kernels, configuration, tracing=nullcontext):
    """Runs in a child process, which a crash or a hang ends. `tracing` surrounds the back end."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        try:
            return pool.submit(_compare, kernels, configuration, tracing).result()
        except Exception as error:
            return Outcome(list(kernels), reason=f"{type(error).__name__}: {error}")


def _compare(kernels, configuration, tracing):
    os.environ["ANYWARP_WORKERS"] = str(configuration.workers)
    options, target, toolchain = configuration.options(), configuration.target(), find_toolchain()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "fuzz.cu").write_text(device_code(kernels))
        source = Source(str(scratch / "fuzz.cu"), "cuda")
        done = Frontend(source, options, toolchain, scratch).device_ir()
        if not done.ok:
            raise SyntaxError(done.messages)
        text, request = promote_locals(done.output.read_text()), options.image_request()
    file = DeviceFile(text, options.warp_size)
    tested, reports = _image(file, request, target, toolchain, tracing)
    # The oracle is not tidied by LLVM, which makes it both cheaper and more independent.
    plain = replace(target, tuning=replace(target.tuning, cleans_up=False))
    on_threads = replace(request, options=replace(request.options, executor="threads"))
    codes = [_image(file, on_threads, plain, toolchain, tracing)[0], tested]
    images = [native.LoadedImage(Build(code, (), (), "")) for code in codes]

    def agree(name, launch):
        expected, found = (_launch(image, name, *launch) for image in images)
        return expected is not None and expected == found

    wrong = [
        name
        for name, (writer, _) in kernels.items()
        if not all(agree(name, launch) for launch in launches(writer.rows))
    ]
    return Outcome(wrong, sum(report.executor == "simd" for report in reports))


def _image(file, request, target, toolchain, tracing):
    """All kernels are one unit here, since each unit has a fixed cost."""
    with tracing():
        state = run_cpu_passes(
            replace(file.whole(), defines=()), request.options, target, UNIT_SYMBOL
        )
    unit = generate_code(state)
    tables = image_tables(file, request, [unit], target, "")
    objects = [tables, unit.code, *math_objects([unit], target, toolchain)]
    return link_image(objects, toolchain), unit.reports


def _launch(image, name, block, n, u):
    """All that the kernel wrote, or None if it failed."""
    cells, scratch = np.zeros(output_cells(block), np.uint32), np.zeros(SCRATCH_CELLS, np.uint32)
    pointers = (array.ctypes.data for array in (cells, _INPUT, scratch))
    request = native.REQUEST.pack(image.kernel(name), BLOCKS, 1, 1, *block, 0, 0)
    with _time_limit():
        news = image.launch(request + struct.pack("=3Q2I", *pointers, n, u))
    return None if news and news.status != native.Status.DONE else cells.tobytes()


@contextmanager
def _time_limit():
    signal.setitimer(signal.ITIMER_PROF, _SECONDS)
    signal.alarm(10 * _SECONDS)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.alarm(0)
