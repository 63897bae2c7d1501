"""Time builds beside nvcc's, in CPU time that counts every process.

With no argument it takes a table of 200 template instances through each way of building. Each
argument is instead one compilation, as in `"kernels.cu -Iinclude"`. Nothing else may be using
anywarp's cache: what a timed build adds to it is removed again.
"""

import ctypes
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from anywarp.support.cache import directories

TABLE = Path(__file__).parent / "machine" / "table.cu"
ANYWARP_NVCC = str(Path(sys.executable).with_name("anywarp-nvcc"))
OURS, NVCC = [ANYWARP_NVCC, "--offload-arch=cpu32"], ["nvcc", "-arch=sm_90", "-w"]
PR_SET_CHILD_SUBREAPER = 36


def seconds(*commands, cores=None):
    """The CPU time and the wall time of the commands, with nothing of theirs in the cache."""
    cache = directories.user_root() / "builds-1"
    known, before, start = set(cache.iterdir()), children_seconds(), time.perf_counter()
    pin = (lambda: os.sched_setaffinity(0, cores)) if cores else None
    for command in commands:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, preexec_fn=pin)
    wall = time.perf_counter() - start
    with suppress(ChildProcessError):
        while os.wait():  # the compiler of a --jit program
            pass
    for entry in set(cache.iterdir()) - known:
        entry.unlink()
    return children_seconds() - before, wall


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def warm_up(folder, command):
    """The runtime and the precompiled header are built once, for all files."""
    for number in range(2):
        (source := folder / "empty.cu").write_text(
            f"__global__ void k() {{}} int main() {{}} //{number}"
        )
        subprocess.run([*command, source, "-o", folder / "out"], check=True)


def compare_files(folder, compilations):
    ratios = []
    for source, *flags in map(shlex.split, compilations):
        flags += ["-w", "-c"]
        warm_up(folder, OURS + flags)
        ours, theirs = (
            seconds([*c, *flags, source, "-o", folder / "out"])[0] for c in (OURS, NVCC)
        )
        ratios.append(ours / theirs)
        print(f"{ours:7.2f} s, nvcc {theirs:6.2f} s: {ratios[-1]:5.2f}  {source}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, most {max(ratios):.2f}")


def compare_table(folder):
    jit = [ANYWARP_NVCC, "--jit", "--warp-size=native", "--offload-arch=cpu32,cpu64", "-w"]
    output, cores = [TABLE, "-o", folder / "out"], sorted(os.sched_getaffinity(0))
    for command in (OURS, jit):
        warm_up(folder, command)
    theirs, _ = seconds(NVCC + output)
    ahead, on_two = seconds(OURS + output, cores=cores[:2])
    _, on_one = seconds(OURS + output, cores=cores[:1])
    launched, _ = seconds(jit + output, [folder / "out", "5", "90", "170"])
    print(f"nvcc: {theirs:.2f} s")
    print(f"ahead of time: {ahead:.2f} s, {ahead / theirs:.2f} of nvcc's time")
    print(f"two cores: {on_one / on_two:.2f} times as fast as one")
    print(
        f"--jit, both widths, three launches: {launched:.2f} s, {launched / theirs:.2f} of nvcc's"
    )


def main():
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:]:
            compare_files(Path(folder), sys.argv[1:])
        else:
            compare_table(Path(folder))


if __name__ == "__main__":
    main()
