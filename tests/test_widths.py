"""Code written for any warp size is right on every device, in every mode, on both executors."""

import re
from pathlib import Path

import pytest

PROGRAM = Path(__file__).with_name("widths") / "agnostic.cu"
WIDTHS = (8, 16, 32, 64)


def cases():
    for hardware in WIDTHS:
        for width in WIDTHS[: WIDTHS.index(hardware) + 1]:
            marks = () if hardware in (width, 64) else pytest.mark.sweep
            yield pytest.param(hardware, width, "auto", marks=marks)
            marks = () if (hardware, width) in ((64, 64), (32, 8)) else pytest.mark.sweep
            yield pytest.param(hardware, width, "threads", marks=marks)


@pytest.mark.parametrize(("hardware", "width", "executor"), list(cases()))
def test_agnostic_kernels(run_cuda, hardware, width, executor):
    mode = "native" if width == hardware else width
    result = run_cuda(
        PROGRAM, "-v", "--device", f"cpu{hardware}", "--warp-size", mode, "--executor", executor
    )
    assert result.stdout == f"{width} lanes, 0 failures\n", result.stderr
    if executor == "auto":
        assert not re.findall(r"kernel (\w+): threads", result.stderr)
        assert f"kernel scan: simd, {hardware} lanes" in result.stderr
