"""The vector lengths that the cost model picks, where one choice is clearly right."""

import platform
import re
from pathlib import Path

import pytest

from anywarp.compiler.analysis.frequencies import Frequency

COSTS = Path(__file__).with_name("costs.cu")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it builds for x86-64")
@pytest.mark.parametrize(("processor", "register"), [("x86-64-v3", 8), ("x86-64-v4", 16)])
def test_vector_lengths(run_cuda, processor, register):
    report = run_cuda(COSTS, "-v", "--processor", processor).stderr
    lanes = {name: int(n) for name, n in re.findall(r"kernel (\w+): simd, (\d+) lanes", report)}
    assert lanes["chain"] == 4 * register, report
    assert lanes["sparse_row"] == 1
    assert lanes["cold_loop"] > 1
    assert lanes["tile"] == 16
    assert lanes["byte_table"] >= 32 or register == 8


def test_a_vector_takes_a_branch_if_any_lane_does():
    assert Frequency(together=0.5, alone=1).of_vector(8) == (0.5, 8)
    assert Frequency(together=1, alone=0.5).of_vector(2) == pytest.approx((0.75, 4 / 3))
