"""Time the benchmarks on `cpu64`, under emulation and on one core, and a problem at two sizes."""

import os
import statistics
import sys

from bench import CHECKSUMS, print_row, run_program, time_anywarp

#: The settings take turns, so that a slow spell of the machine falls on them all.
ROUNDS = 4
SETTINGS = (
    (["--device", "cpu32"], {}),
    (["--device", "cpu64"], {}),
    (["--device", "cpu64", "--warp-size", "32"], {}),
    (["--device", "cpu32"], {"ANYWARP_WORKERS": "1"}),
)


def time_once(name: str, flags: list[str], variables: dict[str, str]) -> float:
    ms, faults = time_anywarp(name, flags, variables)
    return sys.exit(f"{name}: {faults[0]}") if faults or ms is None else ms


def main() -> int:
    print_row(
        "", "cpu32 ms", "cpu64/cpu32", "emulated/64", f"1/{len(os.sched_getaffinity(0))} cores"
    )
    rows = []
    for name in sys.argv[1:] or CHECKSUMS:
        rounds = [[time_once(name, *setting) for setting in SETTINGS] for _ in range(ROUNDS)]
        usual, wide, emulated, alone = map(min, zip(*rounds, strict=True))
        rows.append((wide / usual, emulated / wide, alone / usual))
        print_row(name, usual, *rows[-1])
    print_row("geometric mean", " ", *map(statistics.geometric_mean, zip(*rows, strict=True)))
    print("\nTen times the problem takes this many times as long:")
    print(run_program("scaling.cu"), end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())
