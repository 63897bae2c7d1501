"""Measure how build time grows with a kernel's length: ten times the code should take ten times.

Each figure is the CPU time of `anywarp-nvcc -c` and its children, for a kernel that is in no cache.
The last column leaves out what an empty kernel takes, and so is stricter and noisier.
"""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

EXCHANGE = "s[t] = v; __syncthreads(); v += s[(t + {i} + 1) & 63]; __syncthreads();"
#: A statement that is repeated with `i` counting up, and how often the smaller kernel has it.
SHAPES = {
    "barriers": ("if (n > {i}) {{ " + EXCHANGE + " }}", 12),
    "loaded-barriers": ("if (o[100 + {i}]) {{ " + EXCHANGE + " }}", 12),
    "barrier-loops": ("for (int j = {i}; j < n; j++) {{ " + EXCHANGE + " }}", 12),
    "lines": ("v = v * (2 * {i} + 3) + (v >> ({i} % 13 + 1)) + o[64 + {i} % 500];", 300),
    "printf": ('printf("{i} %d %f %p\\n", t, v * 0.5, o); v = v * 3 + 1;', 17),
    "ifs": ("if (v >> {i} % 7 & 1) {{ o[t + 64 * {i}] = v; v = v * 3 + 1; }} else v += n;", 30),
    "loops": ("for (int j = t; j < n + {i}; j += 32) v = v * 3 + o[j];", 12),
    "shuffles": ("v += __shfl_xor_sync(~0u, v * (2 * {i} + 3), {i} % 31 + 1);", 50),
    "loads": ("v = v * 3 + o[t + n * {i}];", 50),
    "gathers": ("v = v * 3 + o[(v + {i}) & 1023];", 50),
}
COMPILER = [sys.executable, "-c", "from anywarp.cli.compiler import nvcc; exit(nvcc())"]
BUILDS = {"plain": ["--executor", "simd"], "checked": ["--checks"]}


def build_seconds(statement: str, count: int, flags: list[str]) -> float:
    body = "\n".join(statement.format(i=i) for i in range(count))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernel.cu")
        source.write_text(
            "#include <cstdio>\n__global__ void k(unsigned* o, int n) {\n"
            f"__shared__ unsigned s[64]; int t = threadIdx.x; unsigned v = t;\n{body}\n"
            f"o[t] = v ^ {secrets.randbits(32)}u;\n}}\n"
        )
        words = [*COMPILER, "-w", "-c", *flags, str(source), "-o", str(source.with_suffix(".o"))]
        with subprocess.Popen(words, stdin=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"cannot build {count} times `{statement}`")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=SHAPES, metavar="NAME", help=", ".join(SHAPES))
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in SHAPES]:
        parser.error(f"no such kernel: {', '.join(unknown)}")
    print("| Kernel | Build | Statements | Time | Ten times as many | Ratio | Net ratio |")
    print("| --- " * 7 + "|")
    for build, flags in BUILDS.items():
        empty = min(build_seconds("", 0, flags) for _ in range(3))  # the first may fill the cache
        for name in names:
            statement, count = SHAPES[name]
            small, large = (build_seconds(statement, n, flags) for n in (count, 10 * count))
            net = f"{(large - empty) / (small - empty):.0f}" if small > 1.1 * empty else "-"
            times = f"{small:.2f} s | {large:.2f} s | {large / small:.1f} | {net}"
            print(f"| {name} | {build} | {count} | {times} |", flush=True)


if __name__ == "__main__":
    main()
