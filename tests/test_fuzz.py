"""A seeded slice of the differential fuzzer. `make fuzz` runs it for long."""

import platform
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

FUZZER = Path(__file__).parent.parent / "fuzz" / "differential.py"


@pytest.mark.parametrize(
    ("options", "processor"),
    [("--first=0", ""), ("--first=4", ""), ("--first=7", "x86-64"), ("--indices", "")],
)
def test_executors_agree_on_random_kernels(tmp_path, monkeypatch, options, processor):
    if processor and platform.machine() != "x86_64":
        pytest.skip("the baseline is an x86 one")
    monkeypatch.setenv("ANYWARP_PROCESSOR", processor)
    command = [sys.executable, FUZZER, options, "--batches=1", "--size=8", "--no-shrink"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.startswith("8 kernels")


def test_each_planted_fault_still_fits_the_vectorizer():
    planted = runpy.run_path(str(FUZZER.with_name("planted.py")))
    for file, right, _ in planted["FAULTS"].values():
        assert (planted["PACKAGE"] / file).read_text(encoding="utf-8").count(right) == 1, right
