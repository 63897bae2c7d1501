"""Time the CUDA benchmarks under anywarp, and their OpenCL twins on PoCL and Intel's runtime.

Timings on one machine drift by tens of percent, so each benchmark's peers run right after it and
only ratios from one run mean anything. checksums.csv holds the results of NVIDIA GPUs.
"""

import argparse
import csv
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from chart import draw

from anywarp.support.cache import directories
from anywarp.support.toolchain import conda

HERE = Path(__file__).parent
with open(HERE / "checksums.csv", encoding="utf-8") as table:
    CHECKSUMS = {row["benchmark"]: float(row["checksum"]) for row in csv.DictReader(table)}
EXACT = {"histogram", "transpose"}  # to the ten digits that are printed
#: The least that each has to do: bytes to move or flops to compute.
WORK = {
    "triad": ("bytes", 12 * 40e6),
    "matmul": ("flops", 2 * 960**3),
    "transpose": ("bytes", 8 * 4800 * 4000),
    "nbody": ("flops", 20 * 8192**2),
    "histogram": ("bytes", 32e6),
    "reduce": ("bytes", 4 * 64e6),
    "softmax": ("bytes", 8 * 32768 * 512),
    "stencil": ("bytes", 8 * 4001 * 3000),
    "scan": ("bytes", 8 * 8_192_000),
}
PLATFORMS = {"PoCL": "Portable Computing Language", "Intel": "Intel(R) OpenCL"}


def install_peers() -> Path:
    """Returns the Python that has PyOpenCL. Intel's runtime comes under Intel's own licence."""
    root = directories.writable_root() or sys.exit("there is no cache folder for the peers")
    # With both in one prefix the solver falls back to an older Intel runtime.
    pocl, intel = root / "peer-pocl", root / "peer-intel"
    with directories.exclusive("peers"):
        if not conda.is_installed(pocl):
            print(f"installing PoCL into {pocl}", file=sys.stderr)
            try:
                conda.install(["pocl-cpu=7.1", "pyopencl", "numpy"], pocl)
            except conda.InstallError as error:
                sys.exit(f"cannot install PoCL ({error}); --no-peers times anywarp alone")
        if os.uname().machine == "x86_64" and not conda.is_installed(intel):
            print(f"installing Intel's OpenCL runtime into {intel}", file=sys.stderr)
            try:
                conda.install(["intel-opencl-rt=2026.2"], intel)
            except conda.InstallError as error:
                print(f"going on without it: {error}", file=sys.stderr)
                shutil.rmtree(intel, ignore_errors=True)
        for driver in intel.glob("etc/OpenCL/vendors/*.icd"):
            shutil.copy(driver, pocl / "etc/OpenCL/vendors")
    return pocl / "bin/python"


def time_anywarp(
    name: str, flags: list[str], variables: dict[str, str]
) -> tuple[float | None, list[str]]:
    """The kernel's time in milliseconds, and whatever makes that time not count."""
    command = [sys.executable, "-m", "anywarp", "run", HERE / "cuda" / f"{name}.cu", "-v", *flags]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    printed = re.search(r"ms=(\S+) checksum=(\S+)", done.stdout)
    if done.returncode or not printed:
        return None, [f"failed with status {done.returncode}\n{done.stderr}"]
    faults = re.findall(r"kernel .*: threads.*", done.stderr)
    if not faults and ": simd" not in done.stderr:
        faults.append("no kernel ran on the SIMD executor")
    if not math.isclose(
        float(printed[2]), CHECKSUMS[name], rel_tol=1e-9 if name in EXACT else 1e-4
    ):
        faults.append(f"the checksum is {printed[2]}, not {CHECKSUMS[name]:.9e}")
    return float(printed[1]), faults


def time_peers(name: str, python: Path) -> dict[str, float | None]:
    command = [python, "-Es", HERE / "peers.py", name, str(CHECKSUMS[name])]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    times = {row["platform"]: row["ms"] for row in map(json.loads, done.stdout.splitlines())}
    return {peer: times.get(platform) for peer, platform in PLATFORMS.items()}


def run_program(name: str, *flags: str | Path) -> str:
    command = [sys.executable, "-m", "anywarp", "run", HERE / "machine" / name, *flags]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    return sys.exit(done.returncode) if done.returncode else done.stdout


def measure_limits() -> dict[str, float]:
    """How many bytes this machine reads in a second, and how many flops it does."""
    printed = run_program("limits.cpp", "-march=native", "-pthread")
    return {name: float(rate) for name, rate in re.findall(r"(\w+)=(\S+)", printed)}


def print_launches(python: Path | None) -> None:
    print("\nAn empty launch and the wait for it:")
    print(run_program("launch.cu"), end="")
    if python:
        prefix = python.parent.parent
        flags = "-idirafter", prefix / "include", prefix / "lib/libOpenCL.so"
        print(run_program("launch_opencl.cpp", *flags), end="")


def print_row(label: str, *cells: float | str | None) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else cell or "-" for cell in cells)
    print(f"{label:15}" + "".join(f"{text:>12}" for text in texts), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CHECKSUMS))
    parser.add_argument("--device", default="cpu32", help="for anywarp (default: cpu32)")
    parser.add_argument("--warp-size", default="native", help="for anywarp (default: native)")
    parser.add_argument("--no-peers", action="store_true", help="time anywarp alone")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the result, as SVG")
    chosen = parser.parse_args()
    if unknown := set(chosen.names) - set(CHECKSUMS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    flags = ["--device", chosen.device, "--warp-size", chosen.warp_size]
    run_program("launch.cu", *flags)  # refuses a bad device before anything is measured
    python = None if chosen.no_peers else install_peers()

    limits, problems = measure_limits(), []
    speedups: dict[str, dict[str, float]] = {column: {} for column in (*PLATFORMS, "best")}
    columns = *(f"{peer} ms" for peer in PLATFORMS), "limit ms", *(f"vs {c}" for c in speedups)
    print_row("", "anywarp ms", *columns)
    for name in chosen.names or CHECKSUMS:
        ours, faults = time_anywarp(name, flags, {})
        problems += (f"{name}: {fault}" for fault in faults)
        theirs = time_peers(name, python) if python else dict.fromkeys(PLATFORMS)
        if python and theirs["PoCL"] is None:
            problems.append(f"{name}: PoCL gave no right result to compare with")
        best = min(filter(None, theirs.values()), default=None)
        for column, ms in (theirs | {"best": best}).items():
            if ms and ours and not faults:
                speedups[column][name] = ms / ours
        limit = 1e3 * WORK[name][1] / limits[WORK[name][0]] if name in WORK else None
        print_row(name, ours, *theirs.values(), limit, *(s.get(name) for s in speedups.values()))

    count = len(chosen.names or CHECKSUMS)
    means = [
        statistics.geometric_mean(s.values()) if len(s) == count else None
        for s in speedups.values()
    ]
    print_row("geometric mean", *[" "] * (2 + len(PLATFORMS)), *means)
    print("\n'vs' is the peer's time over anywarp's: above 1, anywarp is faster.")
    print(
        f"The limits are {limits['bytes'] / 1e9:.1f} GB/s and {limits['flops'] / 1e9:.0f} GFLOP/s."
    )
    print_launches(python)
    if chosen.chart and means[-1]:
        chosen.chart.write_text(draw(speedups["best"] | {"geometric mean": means[-1]}), "utf-8")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
