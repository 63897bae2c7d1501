"""`check`, `diff`, `sanitize` and `profile`, called on a module or a launch."""

import html
import re
from pathlib import Path

import numpy as np
import pytest

import anywarp

SOURCE = Path(__file__).with_name("sum.cu")


@pytest.fixture
def module():
    return anywarp.Module(SOURCE, "cpu32", warp_size="native")


def arrays(count=64):
    return np.ones(count, np.float32), np.zeros(1, np.float32)


def test_check(module):
    found = module.check()
    assert {finding.place.line for finding in found} == {11}
    assert "__ballot_sync(0xffffffff, 1)" in str(found)


def test_a_wrong_option_of_a_tool(module):
    with pytest.raises(anywarp.ArgumentError, match=r"^unknown device"):
        module.diff(devices=["cpu32", "cpu48"])
    with pytest.raises(anywarp.ArgumentError, match=r"^unknown architecture"):
        module.profile(arch="h100")
    with pytest.raises(anywarp.ArgumentError, match="`device` is not an option"):
        module.diff(device="cpu64")


def test_sanitize_names_the_array_and_the_call(module):
    launch, (values, out) = module["total"][1, 64], arrays()
    assert not launch.sanitize(values, out, 0)
    assert out[0] == 0
    module.variables["first"] = 1
    [finding] = launch.sanitize(values, out, 0)
    assert (finding.rule, finding.place.line) == ("out-of-bounds", 5)
    assert "outside the array `values` of 256 bytes" in finding.message
    assert "launch.sanitize(values, out, 0)" in finding.notes[0].place.source


def test_sanitize_sees_that_arrays_overlap(module):
    values, _ = arrays(128)
    assert "data-race" in {f.rule for f in module["total"][2, 64].sanitize(values, values[99:], 0)}


def test_diff(module):
    launch = module["total"][1, 64]
    assert not launch.diff(*arrays(), 0)
    [finding] = launch.diff(*arrays(), 32)
    assert re.search("`out`.* 64 at warp size 32 but 32 at warp size 64", finding.message)


def test_a_profile_draws_itself(module):
    profile = module["total"][2, 64].profile(*arrays(128), 0)
    [kernel] = profile.kernels
    assert (kernel["name"], kernel["grid"]) == ("total", [2, 1, 1])
    assert "SIMT" in str(profile)
    page = html.unescape(re.fullmatch(r'<iframe .*?srcdoc="([^"]*)".*', profile._repr_html_())[1])
    assert "Profile of <code>total</code>" in page
    assert "__shfl_down_sync" in page


@pytest.mark.sweep
def test_a_profile_of_each_width(module):
    profile = module["total"][1, 64].profile(*arrays(), 0, sweep=True)
    assert [run["width"] for run in profile.document["sweep"]] == [8, 16, 32, 64]


@pytest.mark.sweep
def test_a_modules_tools_run_its_main(module):
    assert "out-of-bounds" not in str(module.sanitize())
    assert "out-of-bounds" in str(module.sanitize("one more block"))
    assert module.profile().kernels[0]["name"] == "total"
    assert "at warp sizes 32 and 64" in str(module.diff())
    with pytest.raises(anywarp.CompileError, match="call the tool on module"):
        anywarp.Module("__global__ void k() {}").sanitize()
