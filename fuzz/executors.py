"""Build kernels for both executors, launch them, and see on which the two differ.

This calls the compiler and the runtime directly. That lets a configuration set what no flag does,
and saves building a host program.
"""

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
from anywarp.compiler.cpu.pipeline import build_module, generate_code
from anywarp.compiler.ir.llvm import LlvmModule
from anywarp.compiler.ir.printer import print_module
from anywarp.driver.link.host_link import link_image
from anywarp.frontend.clang import Frontend
from anywarp.frontend.options import Source
from anywarp.support.toolchain import find_toolchain

#: A launch that takes this much processor time, or ten times as long on the clock, has hung.
_SECONDS = 10
_INDICES = np.arange(INPUT_SIZE, dtype=np.uint32)
_INPUT = _INDICES * np.uint32(2654435761) >> _INDICES % 7 * 4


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
        text, wanted = done.output.read_text(), options.image_options()
        with tracing():
            tested, reports, _ = build_module(text, wanted, target)
            oracle, _, _ = build_module(text, replace(wanted, executor="threads"), target)
        # The oracle is not optimised again, which makes it both cheaper and more independent.
        plain = LlvmModule(print_module(oracle, debug=False), target.machine).object_code()
        codes = [link_image(c, scratch, toolchain) for c in (plain, generate_code(tested, target))]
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
