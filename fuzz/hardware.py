"""Compare random kernels with nvcc's builds of them on a real GPU.

`record` needs nvcc and the GPU, and `compare` needs only anywarp and what was recorded.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from differential import make_kernels
from programs import program

SIZE = 20


def defined_kernels(batch):
    """A GPU need not support a barrier that only some threads reach."""
    kernels = make_kernels(batch, SIZE, kind="general").items()
    return {name: kernel for name, kernel in kernels if not kernel[0].stray_barriers}


def on_gpu(batch):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "fuzz.cu").write_text(program(defined_kernels(batch)))
        subprocess.run(["nvcc", "-w", "-arch=native", "fuzz.cu"], cwd=folder, check=True)
        return subprocess.run(
            ["./a.out"], cwd=folder, capture_output=True, text=True, check=False
        ).stdout


def on_cpu(kernels):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "fuzz.cu").write_text(program(kernels))
        command = [sys.executable, "-m", "anywarp", "run", "-w", "-DCOMPARED_WITH_A_GPU", "fuzz.cu"]
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=False
        ).stdout


def compare(recorded):
    agreed, differed = [], []
    for batch, theirs in enumerate(recorded):
        kernels = defined_kernels(batch)
        ours = on_cpu(kernels)
        for name in kernels:
            lines = [
                [line for line in t.splitlines() if line.split()[0] == name] for t in (ours, theirs)
            ]
            (agreed if lines[0] and lines[0] == lines[1] else differed).append(name)
    print(f"{len(agreed)} kernels agree, and {len(differed)} differ", *differed)
    return 1 if differed else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("record", "compare"))
    parser.add_argument("file", type=Path)
    parser.add_argument("--batches", type=int, default=19, help=f"of {SIZE} kernels")
    chosen = parser.parse_args()
    if chosen.step == "compare":
        return compare(json.loads(chosen.file.read_text()))
    with ThreadPoolExecutor() as pool:
        chosen.file.write_text(json.dumps(list(pool.map(on_gpu, range(chosen.batches)))))
    return 0


if __name__ == "__main__":
    sys.exit(main())
