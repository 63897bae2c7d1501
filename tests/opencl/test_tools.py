"""The tools follow an OpenCL launch, and name the user's lines."""

import numpy as np
import pytest

import anywarp

pytestmark = pytest.mark.sweep

SOURCE = """\
kernel void racy(global int* out, local int* box) {
    int t = get_local_id(0);
    box[t] = t;
    out[t] = box[63 - t];
}
kernel void last_lanes(global float* out, global const float* in) {
    out[get_global_id(0)] = vload4(get_global_id(0), in).w;
}
kernel void ladder(global float* out) {
    float v = 1;
    for (int d = 16; d > 0; d /= 2) v += sub_group_shuffle_xor(v, d);
    if (get_sub_group_local_id() == 0) atomic_fetch_add((global atomic_float*)out, v);
}
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("opencl") / "kernels.txt"
    path.write_text(SOURCE, encoding="utf-8")
    return anywarp.Module(path, language="opencl")


def lines(finding):
    return {finding.place.line, *(note.place.line for note in finding.notes)}


def floats(count):
    return np.zeros(count, np.float32)


def test_check(module):
    assert [(found.rule, found.place.line) for found in module.check()] == [("shuffle-ladder", 11)]


def test_sanitize_finds_a_race_in_a_local_buffer(module):
    found = module["racy"][1, 64].sanitize(np.zeros(64, np.int32), 256)
    assert any("race" in finding.rule and lines(finding) >= {3, 4} for finding in found)


def test_sanitize_follows_a_built_in(module):
    assert not module["last_lanes"][1, 8].sanitize(floats(8), floats(32))
    assert lines(module["last_lanes"][1, 9].sanitize(floats(9), floats(32))[0]) >= {7}


def test_a_module_has_no_main(module):
    with pytest.raises(anywarp.CompileError, match="call the tool on"):
        module.sanitize()


def test_diff(module):
    [finding] = module["ladder"][1, 64].diff(floats(1))
    assert "64 at warp size 32 but 32 at warp size 64" in finding.message


def test_profile(module):
    [kernel] = module["ladder"][1, 64].profile(floats(1)).kernels
    assert (kernel["name"], kernel["divergent_branches"]) == ("ladder", 2)
