"""Time each kernel in opencl/ under anywarp, against its twin in cuda/.

A time is the least of 5 launches after a warm-up. Each kernel is built as its twin is written: with
`int` indices, and with the device's warp as its sub-group.
"""

import argparse
import math
import mmap
import statistics
import sys
import time

import numpy as np
from bench import CHECKSUMS, EXACT, HERE, print_row, time_anywarp
from launches import BENCHMARKS, TIMED_LAUNCHES

import anywarp
from anywarp.targets.devices import find_device


def as_on_device(array):
    """A copy that is placed as cudaMalloc would place it: aligned, and in huge pages."""
    memory = mmap.mmap(-1, array.nbytes, mmap.MAP_PRIVATE)
    memory.madvise(mmap.MADV_HUGEPAGE)
    copy = np.frombuffer(memory, array.dtype)
    copy[:] = array
    return copy


def time_opencl(name, device, flags):
    """The kernel's time in milliseconds, and its checksum."""
    launch, warp = BENCHMARKS[name](), find_device(device).width
    flags = ["-DINDEX=int", f"-DWARP={warp}", *flags]
    module = anywarp.Module(HERE / "opencl" / f"{name}.cl", device, flags=flags)
    run = module[name][launch.blocks(warp), launch.block]
    out, *inputs = (as_on_device(a) if isinstance(a, np.ndarray) else a for a in launch.args)
    times = []
    for number in range(1 + TIMED_LAUNCHES):
        if number == TIMED_LAUNCHES or launch.accumulates:
            out[:] = 0
        start = time.perf_counter()
        run(out, *inputs)
        times.append(1e3 * (time.perf_counter() - start))
    return min(times[1:]), launch.checksum(out)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CHECKSUMS))
    parser.add_argument("--device", default="cpu32")
    parser.add_argument("-D", action="append", default=[], metavar="MACRO", help="as INDEX=long")
    chosen = parser.parse_args()
    if unknown := set(chosen.names) - set(CHECKSUMS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    flags = [flag for macro in chosen.D for flag in (f"-U{macro.partition('=')[0]}", f"-D{macro}")]

    ratios, problems = [], []
    print_row("", "CUDA ms", "OpenCL ms", "ratio")
    for name in chosen.names or CHECKSUMS:
        cuda, faults = time_anywarp(name, ["--device", chosen.device], {})
        opencl, checksum = time_opencl(name, chosen.device, flags)
        if not math.isclose(checksum, CHECKSUMS[name], rel_tol=1e-9 if name in EXACT else 1e-4):
            faults.append(f"OpenCL's checksum is {checksum:.9e}, not {CHECKSUMS[name]:.9e}")
        problems += (f"{name}: {fault}" for fault in faults)
        ratios.append(cuda and opencl / cuda)
        print_row(name, cuda, opencl, ratios[-1])
    print_row("geometric mean", " ", " ", None if problems else statistics.geometric_mean(ratios))
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
