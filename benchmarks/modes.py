"""Time the benchmarks on `cpu64`, under emulation and on one core, each against its usual form."""

import os
import statistics
import sys

from bench import CHECKSUMS, print_row, time_anywarp

SETTINGS = (
    (["--device", "cpu32"], {}),
    (["--device", "cpu64"], {}),
    (["--device", "cpu64", "--warp-size", "32"], {}),
    (["--device", "cpu32"], {"ANYWARP_WORKERS": "1"}),
)


def main() -> int:
    print_row(
        "", "cpu32 ms", "cpu64/cpu32", "emulated/64", f"1/{len(os.sched_getaffinity(0))} cores"
    )
    rows = []
    for name in sys.argv[1:] or CHECKSUMS:
        results = [time_anywarp(name, flags, variables) for flags, variables in SETTINGS]
        if faults := [fault for _, found in results for fault in found]:
            sys.exit(f"{name}: {faults[0]}")
        usual, wide, emulated, alone = (ms for ms, _ in results)
        rows.append((wide / usual, emulated / wide, alone / usual))
        print_row(name, usual, *rows[-1])
    print_row("geometric mean", " ", *map(statistics.geometric_mean, zip(*rows, strict=True)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
