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

from anywarp.cache import directories
from anywarp.toolchain import conda

HERE = Path(__file__).parent
with open(HERE / "checksums.csv", encoding="utf-8") as table:
    CHECKSUMS = {row["benchmark"]: float(row["checksum"]) for row in csv.DictReader(table)}
EXACT = {"histogram", "transpose"}  # to the ten digits that are printed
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


def time_anywarp(name: str, flags: list[str]) -> tuple[float | None, list[str]]:
    """The kernel's time in milliseconds, and whatever makes that time not count."""
    command = [sys.executable, "-m", "anywarp", "run", HERE / "cuda" / f"{name}.cu", "-v", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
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
    command = [python, "-I", HERE / "peers.py", name, str(CHECKSUMS[name])]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    times = {row["platform"]: row["ms"] for row in map(json.loads, done.stdout.splitlines())}
    return {peer: times.get(platform) for peer, platform in PLATFORMS.items()}


def print_row(label: str, *cells: float | str | None) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else cell or "-" for cell in cells)
    print(f"{label:15}" + "".join(f"{text:>13}" for text in texts), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CHECKSUMS))
    parser.add_argument("--device", default="cpu32")
    parser.add_argument("--warp-size", default="native")
    parser.add_argument("--no-peers", action="store_true", help="time anywarp alone")
    chosen = parser.parse_args()
    if unknown := set(chosen.names) - set(CHECKSUMS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    python = None if chosen.no_peers else install_peers()
    flags = ["--device", chosen.device, "--warp-size", chosen.warp_size]

    speedups: dict[str, list[float]] = {peer: [] for peer in PLATFORMS}
    problems = []
    print_row("", "anywarp ms", *(f"{p} ms" for p in PLATFORMS), *(f"vs {p}" for p in PLATFORMS))
    for name in chosen.names or CHECKSUMS:
        ours, faults = time_anywarp(name, flags)
        problems += (f"{name}: {fault}" for fault in faults)
        theirs = time_peers(name, python) if python else dict.fromkeys(PLATFORMS)
        if python and theirs["PoCL"] is None:
            problems.append(f"{name}: PoCL gave no right result to compare with")
        ratios = {p: ms / ours if ms and ours and not faults else None for p, ms in theirs.items()}
        print_row(name, ours, *theirs.values(), *ratios.values())
        for peer, ratio in ratios.items():
            speedups[peer] += [ratio] if ratio else []

    count = len(chosen.names or CHECKSUMS)
    means = (statistics.geometric_mean(s) if len(s) == count else None for s in speedups.values())
    print_row("geometric mean", *[" "] * (1 + len(PLATFORMS)), *means)
    print("\n'vs' is the peer's time over anywarp's: above 1, anywarp is faster.")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
