"""Time the patterns in cliffs/, each beside a twin that does the same work in a plainer way.

A cliff is a way of writing a kernel that is natural on a GPU and could cost many times as much
here. A time is the least wall time of a few runs, on one worker. Only a wrong result is a failure.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

PROGRAMS = {path.stem: path for path in sorted(Path(__file__).with_name("cliffs").glob("*.cu"))}
#: The programs that run once more, with these flags.
VARIANTS = {"wmma": ["--use_fast_math", "-DFAST_MATH"]}


def run(name: str, flags: list[str]) -> list[str]:
    """Print a row for each of the program's patterns. Returns what went wrong."""
    command = [sys.executable, "-m", "anywarp", "run", PROGRAMS[name], "-O2", "-w", *flags]
    one_worker = os.environ | {"ANYWARP_WORKERS": "1"}
    done = subprocess.run(command, env=one_worker, capture_output=True, text=True, check=False)
    problems = [f"{name}: failed with status {done.returncode}\n{done.stderr}"] * bool(
        done.returncode
    )
    for line in done.stdout.splitlines():
        pattern, twin, *figures, verdict = line.split("\t")
        goal, ms, twin_ms = map(float, figures)
        note = "wrong" if verdict != "right" else "slow" if ms > goal * twin_ms else ""
        cells = f"{ms:9.2f}{twin_ms:9.2f}{ms / twin_ms:8.2f}{goal:6g}"
        print(f"{pattern:22}{twin:22}{cells}  {note}".rstrip(), flush=True)
        problems += [f"{pattern}: the result is wrong"] * (note == "wrong")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(PROGRAMS))
    parser.add_argument("--device", default="cpu32", help="default: cpu32")
    parser.add_argument("--warp-size", default="32", help="default: 32")
    parser.add_argument("--processor", default="native", help="such as x86-64-v3")
    chosen = parser.parse_args()
    if unknown := set(chosen.names) - set(PROGRAMS):
        parser.error(f"no such program: {', '.join(unknown)}")
    flags = ["--device", chosen.device, "--warp-size", chosen.warp_size]
    flags += ["--processor", chosen.processor]

    print(f"{'pattern':22}{'twin':22}{'ms':>9}{'twin ms':>9}{'ratio':>8}{'goal':>6}")
    problems = []
    for name in chosen.names or PROGRAMS:
        problems += run(name, flags)
        if name in VARIANTS:
            problems += run(name, flags + VARIANTS[name])
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
