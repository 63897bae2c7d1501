"""Time CUDA programs under anywarp, each beside its OpenMP twin on the same cores.

    openmp.py --pair "cuda/main.cu -Icommon" "omp/main.cpp -Icommon" "1000 10"

A pair is the two compilations and the programs' arguments. The twin is built by the host's compiler
for this processor, so its `target` regions run on the host. A time is the least of a few runs. By
default it is the whole program's CPU time, which includes making the input and checking the result.
"""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from builds import OURS, children_seconds


def time_run(command, chosen):
    """The time of one run. Raises ValueError if it does not count."""
    names = ("ANYWARP_WORKERS", "OMP_NUM_THREADS", "OMP_THREAD_LIMIT")
    variables = os.environ | dict.fromkeys(names, str(chosen.threads))
    before = children_seconds()
    printed = subprocess.check_output(command, env=variables, text=True, timeout=chosen.timeout)
    if chosen.wrong and re.search(chosen.wrong, printed):
        raise ValueError(f"{command[0].name} printed '{chosen.wrong}'")
    if not chosen.time:
        return children_seconds() - before
    if not (total := sum(float(found[1]) for found in re.finditer(chosen.time, printed))):
        raise ValueError(f"{command[0].name} printed no time")
    return total


def time_pair(cuda, twin, arguments, chosen):
    compilers = {
        "cuda": [*OURS, "--processor", chosen.processor, *shlex.split(cuda)],
        "twin": [chosen.cxx, "-fopenmp", f"-march={chosen.processor}", *shlex.split(twin)],
    }
    with tempfile.TemporaryDirectory() as folder:
        programs = [Path(folder, name) for name in compilers]
        for program, compiler in zip(programs, compilers.values(), strict=True):
            subprocess.run([*compiler, "-O3", "-w", "-o", program], check=True)
        runs = [
            [time_run([program, *shlex.split(arguments)], chosen) for program in programs]
            for _ in range(chosen.runs)
        ]
    return [min(times) for times in zip(*runs, strict=True)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--pair", nargs=3, action="append", required=True, metavar=("CUDA", "TWIN", "ARGUMENTS")
    )
    parser.add_argument(
        "--time", metavar="REGEX", help="add up the numbers that its group finds in the output"
    )
    parser.add_argument("--wrong", metavar="REGEX", help="output that shows a wrong result")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=180, help="for each run, in seconds")
    parser.add_argument("--processor", default="native", help="such as x86-64-v3")
    parser.add_argument("--cxx", default="c++", help="the twin's compiler")
    chosen = parser.parse_args()

    ratios = []
    for cuda, twin, arguments in chosen.pair:
        source = shlex.split(cuda)[0]
        try:
            ours, theirs = time_pair(cuda, twin, arguments, chosen)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            print(f"{source}: {error}", file=sys.stderr)
            continue
        ratios.append(ours / theirs)
        print(f"{ours:10.4g}, OpenMP {theirs:10.4g}: {ratios[-1]:6.2f}  {source}", flush=True)
    if len(ratios) < len(chosen.pair):
        return 1
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, most {max(ratios):.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
