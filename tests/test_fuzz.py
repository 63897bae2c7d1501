"""A seeded slice of the differential fuzzer. `make fuzz` runs it for long."""

import platform
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

FUZZER = Path(__file__).parent.parent / "fuzz" / "differential.py"


@pytest.mark.parametrize(
    "options",
    [
        "--first=0",
        "--first=4 --lanes=1",
        "--first=7 --processor=x86-64",
        "--kind=indices",
        "--kind=matrices --short",
        "--first=1 --kind=reconvergence --short",
        "--kind=narrow --short",
        "--kind=math --short",
        "--kind=loops --short",
        "--first=2 --kind=waits --short --thresholds=low --trace=1",
    ],
)
def test_executors_agree_on_random_kernels(tmp_path, options):
    if "x86" in options and platform.machine() != "x86_64":
        pytest.skip("the baseline is an x86 one")
    command = [sys.executable, FUZZER, *options.split(), "--batches=1", "--size=8", "--no-shrink"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.startswith("8 kernels")
    assert ("branches reached" in result.stdout) == ("--trace" in options)


def test_a_saved_kernel_is_a_program(run_cuda, monkeypatch):
    monkeypatch.syspath_prepend(FUZZER.parent)
    fuzzer = runpy.run_path(str(FUZZER))
    result = run_cuda(fuzzer["program"](fuzzer["make_kernels"](3, 2, short=True)), "-w")
    assert result.stdout.count("cudaSuccess") == len(result.stdout.splitlines()) >= 8, result.stderr


def test_each_planted_fault_still_fits_the_back_end():
    planted = runpy.run_path(str(FUZZER.with_name("planted.py")))
    for file, right, _ in planted["FAULTS"].values():
        assert (planted["PACKAGE"] / file).read_text(encoding="utf-8").count(right) == 1, right
