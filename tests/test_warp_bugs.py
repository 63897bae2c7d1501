"""Warp-size bugs behave as they would on hardware of each width, and emulation hides them.

Each folder of `warp_bugs/` has a self-checking `fixed.cu`, and most have the `bug.cu` that it
repairs. `case.json` gives the cause and the width at which the bug bites; its `lines` and `static`
are model-labelled. The results at width 32 were confirmed on an NVIDIA H100.
"""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).with_name("warp_bugs")
FAILS_AT = {
    path.parent.name: json.loads(path.read_text(encoding="utf-8"))["fails_at"]
    for path in sorted(CASES.glob("*/case.json"))
}
BUGS = [name for name, width in FAILS_AT.items() if width]

# One of each kind: masks, lane arithmetic, shuffles, the host's view, launches, lockstep.
TYPICAL = {
    "ballot_in_u32",
    "lane_and31_shift5",
    "reduce_from_16",
    "host_device_macro",
    "too_many_warps_per_block",
    "volatile_tail_32",
    "wave64_lockstep_shared",
}
# Most of the others are undefined at the wrong width, so they may pass by luck.
SURE_TO_FAIL = ["ballot_in_u32", "reduce_from_16", "too_many_warps_per_block", "wave64_lane_loop"]
SURE_TO_FAIL += ["ptx_lanemask_lt", "ptx_shfl_clamp_31"]


def sliced(names, quick):
    return [pytest.param(name, marks=() if name in quick else pytest.mark.sweep) for name in names]


def assert_passes(result):
    assert (result.returncode, result.stdout) == (0, "PASS\n"), result.stderr


@pytest.mark.parametrize("name", sliced(FAILS_AT, quick=()))
def test_fixed_program_passes_at_32(run_cuda, name):
    assert_passes(run_cuda(CASES / name / "fixed.cu", "--device", "cpu32"))


@pytest.mark.parametrize("name", sliced(FAILS_AT, quick=TYPICAL))
def test_fixed_program_passes_at_64(run_cuda, name):
    assert_passes(run_cuda(CASES / name / "fixed.cu", "--device", "cpu64"))


@pytest.mark.parametrize("name", sliced(BUGS, quick={"volatile_tail_32", "wave64_lockstep_shared"}))
def test_bug_passes_at_the_width_it_assumes(run_cuda, name):
    device = "cpu32" if FAILS_AT[name] == 64 else "cpu64"
    assert_passes(run_cuda(CASES / name / "bug.cu", "--device", device))


@pytest.mark.parametrize("name", sliced((n for n in BUGS if FAILS_AT[n] == 64), quick=TYPICAL))
def test_emulation_rescues_a_bug_that_assumes_32(run_cuda, name):
    assert_passes(run_cuda(CASES / name / "bug.cu", "--device", "cpu64", "--warp-size", "32"))


@pytest.mark.parametrize("name", SURE_TO_FAIL)
def test_bug_is_shown_at_the_other_width(run_cuda, name):
    result = run_cuda(CASES / name / "bug.cu", "--device", f"cpu{FAILS_AT[name]}")
    assert (result.returncode, result.stdout[:4]) == (1, "FAIL"), result.stderr
