"""Time the benchmarks on an NVIDIA GPU beside nvcc's builds, and what emulating 16 lanes costs.

`build` needs anywarp and nvcc but no GPU. `run` needs only the GPU and what `build` made.
"""

import argparse
import re
import statistics
import subprocess
import sys
from pathlib import Path

SOURCES = sorted(Path(__file__).with_name("cuda").glob("*.cu"))
BUILDS = {
    "nvcc": "nvcc -O2 -w -arch={device} -DcudaLaneMask_t=unsigned",
    "anywarp": "anywarp-clang -w --offload-arch={device}",
    "emulated": "anywarp-clang -w --offload-arch={device} --warp-size 16",
}
RUNS = 3


def build(folder: Path, device: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for source in SOURCES:
        for name, command in BUILDS.items():
            output = folder / f"{source.stem}.{name}"
            subprocess.run(
                [*command.format(device=device).split(), source, "-o", output], check=True
            )


def measure(program: Path) -> dict[str, tuple[float, float]]:
    """The least time and the checksum of each kernel that the program reports."""
    found: dict[str, tuple[float, float]] = {}
    for _ in range(RUNS):
        printed = subprocess.run([program.absolute()], capture_output=True, text=True, check=True)
        for name, ms, checksum in re.findall(r"(\w+) ms=(\S+) checksum=(\S+)", printed.stdout):
            result = float(ms), float(checksum)
            found[name] = min(result, found.get(name, result))
    return found


def run(folder: Path) -> int:
    print(f"{'':12}{'nvcc ms':>10}{'anywarp':>10}{'of nvcc':>10}{'16 lanes':>10}{'of native':>10}")
    ratios, wrong = [], []
    for source in SOURCES:
        theirs, ours, emulated = (measure(folder / f"{source.stem}.{name}") for name in BUILDS)
        for name, (reference, checksum) in theirs.items():
            (native, own_checksum), (narrow, _) = ours[name], emulated[name]
            wrong += [name] if abs(own_checksum - checksum) > 1e-4 * abs(checksum) else []
            pair = native / reference, narrow / native
            ratios += [pair] if len(theirs) == 1 else []
            print(
                f"{name:12}{reference:10.4f}{native:10.4f}{pair[0]:10.2f}{narrow:10.4f}{pair[1]:10.2f}"
            )
    means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(f"{'geometric mean, emulation.cu aside':34}{means[0]:8.2f}{means[1]:20.2f}")
    for name in wrong:
        print(f"{name}: the checksum differs from nvcc's", file=sys.stderr)
    return 1 if wrong else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", choices=("build", "run"))
    parser.add_argument("--folder", type=Path, default=Path("build/gpu"))
    parser.add_argument("--device", default="sm_90")
    chosen = parser.parse_args()
    if "build" in chosen.steps:
        build(chosen.folder, chosen.device)
    return run(chosen.folder) if "run" in chosen.steps else 0


if __name__ == "__main__":
    sys.exit(main())
