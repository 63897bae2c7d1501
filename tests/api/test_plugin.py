"""The plugin, in a pytest of its own."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = f"""
import numpy as np, pytest

@pytest.fixture(scope="module")
def total(warp):
    module = warp.module({str(Path(__file__).with_name("sum.cu"))!r})
    assert (module.warp_size, module.device) == (warp.size, warp.device)
    return module["total"]

def test_sum(total):
    total[4, 128](np.arange(512, dtype=np.float32), out := np.zeros(1, np.float32), 0)
    assert out[0] == 511 * 256

@pytest.mark.anywarp(sizes=[32], modes="native")
def test_overrun(total):
    total[1, 64](np.ones(64, np.float32)[:60], np.zeros(1, np.float32), 0)
"""


@pytest.fixture
def run_pytest(tmp_path):
    def run(*options, tests=TESTS):
        (tmp_path / "test_it.py").write_text(tests)
        plugins = ["-p", "anywarp.pytest_plugin", "-p", "xdist.plugin"]
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *plugins, "-rA", "--strict-markers", *options],
            cwd=tmp_path,
            env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            text=True,
            check=False,
        )
        return done.stdout + done.stderr

    return run


def outcomes(output, word):
    return sorted(re.findall(rf"(?m)^{word} test_it.py::(\S+)", output))


def test_a_warp_sum_is_right_on_each_device(run_pytest):
    passed = outcomes(run_pytest("--anywarp-modes=native"), "PASSED")
    sums = [f"test_sum[native{size}]" for size in (16, 32, 64, 8)]
    assert passed == ["test_overrun[native32]", *sums]


def test_findings_are_the_failure(run_pytest, tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\nanywarp_sizes = 32\nanywarp_modes = emulated")
    output = run_pytest("--anywarp-sanitize", "--anywarp-modes=native")
    assert outcomes(output, "PASSED") == ["test_sum[native32]"]
    assert outcomes(output, "FAILED") == ["test_overrun[native32]"]
    assert re.search(r"E .*sum.cu:5:\d+: error: .* outside the array `values`", output)
    assert "kernels.py" not in output


@pytest.mark.sweep
def test_every_width_and_mode_under_xdist(run_pytest):
    output = run_pytest("-n2", "--anywarp-sanitize")
    assert len(outcomes(output, "PASSED")) == 7
    assert "test_sum[emulated8]" in output
    assert outcomes(output, "FAILED") == ["test_overrun[native32]"]
    assert "[out-of-bounds]" in output


@pytest.mark.sweep
def test_a_projects_own_fixture_of_that_name_wins(run_pytest):
    tests = "import pytest\n@pytest.fixture\ndef warp(): return 9\ndef test(warp): assert warp == 9"
    assert outcomes(run_pytest(tests=tests), "PASSED") == ["test"]


@pytest.mark.sweep
def test_a_wrong_option_is_a_usage_error(run_pytest):
    assert "--anywarp-sizes takes 8, 16, 32, 64, not '48'" in run_pytest("--anywarp-sizes=32,48")
