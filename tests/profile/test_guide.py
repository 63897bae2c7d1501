"""The guide's example of regrouping gains what the profiler says that it will."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.sweep
def test_the_regrouped_traversal_gains_what_was_estimated(profile):
    program = (ROOT / "examples/regroup.cu", "--max-launches", "1")
    [before] = profile(*program, "--regroup", "order.txt")["kernels"]
    [after] = profile(*program, "--", "order.txt")["kernels"]
    assert after["simt_efficiency"] == before["regrouping"]["simt_efficiency_regrouped"]
    assert after["simt_efficiency"] > 4 * before["simt_efficiency"]
