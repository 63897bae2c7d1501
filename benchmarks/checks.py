"""Measure what `anywarp sanitize` and `anywarp diff` cost, against `anywarp run`.

Each figure is the wall time or peak memory of a whole command whose build is cached. The plain run
uses every core, so the machine should be quiet. Prints the table in docs/measurements.md.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

SOURCES = Path(__file__).parent / "cuda"
NAMES = ("triad", "matmul", "transpose", "nbody", "mandelbrot", "histogram", "reduce", "softmax")
PLAIN_RUNS = 3


class Cost(NamedTuple):
    seconds: float
    kibibytes: int  # of the largest process


def command(name: str, source: Path, *flags: str) -> list[str]:
    return [sys.executable, "-m", "anywarp", name, str(source), *flags]


def measure(words: list[str], clock: str) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{output}`{' '.join(words)}` did not end cleanly")
    wall, processor = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return Cost(wall if clock == "wall" else processor, usage.ru_maxrss)


def fill_cache(source: Path) -> None:
    """`sanitize` uses one of the builds of `diff`, whose runs are cut short here."""
    for words in (command("run", source), command("diff", source, "--timeout", "0.01")):
        subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--sources", type=Path, default=SOURCES, metavar="FOLDER")
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall")
    chosen = parser.parse_args()
    sources = [chosen.sources / f"{name}.cu" for name in chosen.names]
    if missing := [str(source) for source in sources if not source.is_file()]:
        parser.error(f"no such benchmark: {', '.join(missing)}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill_cache, sources))

    print_row("Benchmark", "`run`", "`sanitize`", "`diff`", "Memory of `sanitize`")
    print_row(*["---"] * 5)
    rows = []
    for source in sources:
        plain = min(measure(command("run", source), chosen.clock) for _ in range(PLAIN_RUNS))
        checked, compared = (
            measure(command(name, source, "--timeout", "3600"), chosen.clock)
            for name in ("sanitize", "diff")
        )
        times = checked.seconds / plain.seconds, compared.seconds / plain.seconds
        rows.append((*times, checked.kibibytes / plain.kibibytes))
        print_row(source.stem, f"{plain.seconds:.2f} s", *(f"{ratio:.1f}x" for ratio in rows[-1]))
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    print_row("**Geometric mean**", "", *(f"**{mean:.1f}x**" for mean in means))


if __name__ == "__main__":
    main()
