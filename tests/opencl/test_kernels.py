"""Whole kernels, their parameters, and the errors that an OpenCL source or launch can get."""

from pathlib import Path

import numpy as np
import pytest

import anywarp


@pytest.fixture(scope="module")
def module():
    return anywarp.Module(Path(__file__).with_name("kernels.cl"), flags=["-Wno-format"])


def test_work_item_functions(module):
    out = np.zeros((2, 6, 8, 4), np.uint64)
    module["where"][(2, 3), (4, 2, 2)](out)
    assert out[1, 5, 6].tolist() == [80106, 60205, 20001, 10000]


@pytest.mark.parametrize(("shared", "first"), [(0, 4 * 50), (4 * 50, None)])
def test_local_pointers_get_memory_of_their_own(module, shared, first):
    data = np.arange(100, dtype=np.int32)
    module["reverse"][2, 50, shared](data, first, 8 * 50, np.int32([3]))
    assert data.tolist() == [n + 1003 for start in (49, 99) for n in range(start, start - 50, -1)]


@pytest.mark.parametrize("size", [None, -1, 0, 2**40, np.zeros(4, np.int32)], ids=repr)
def test_a_local_pointer_needs_a_size(module, size):
    with pytest.raises(anywarp.ArgumentError, match=r"`first` of `reverse` is `local int\*`"):
        module["reverse"][1, 1](np.int32([0]), size, 8, np.int32([0]))


def test_copies_by_the_work_group(module):
    data = np.arange(80, dtype=np.float32).reshape(40, 2)
    expected = data[::2].tolist()
    module["gather"][1, 16](data)
    assert data[:20].tolist() == expected


def test_the_required_work_group_size_is_enforced(module):
    with pytest.raises(anywarp.ArgumentError, match=r"is \(16, 1, 1\), and the block is \(8, 2, 1"):
        module["gather"][1, (8, 2)](np.zeros(80, np.float32))


def test_atomics(module):
    old, modern, real = np.zeros(3, np.int32), np.zeros(1, np.uint32), np.zeros(1, np.float32)
    module["count"][3, 40](old, modern, real)
    assert [*old, *modern, *real] == [3 * sum(range(40)), -39, 240, 360, 60]


def test_a_generic_pointer_knows_its_space(module):
    module["spaces"][1, 1](out := np.zeros(3, np.int32))
    assert out.tolist() == [1, 2, 4]


def test_a_store_to_one_lane_leaves_the_others(module):
    module["lanes"][1, 2](out := np.zeros(2, np.int32), (1, 2))
    assert out.tolist() == [2, 1]
    module["calls_a_kernel"][1, 2](out)
    assert out.tolist() == [8, 7]


def test_printf(module, capfd):
    module["say"][1, 1]((1, 2, 3, 4), (-1, 2))
    assert capfd.readouterr().out == "1.0,2.0,3.0,4.0 -1,2 text 1% 1099511627776\n"


OLD = ["-cl-std=CL1.2"]


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        (
            "__attribute__((intel_reqd_sub_group_size(32))) kernel void k() {}",
            [],
            "sub-group size 32, which is wider than the 16 lanes",
        ),
        ("kernel void k(read_only image2d_t i) {}", [], "does not provide images"),
        (
            "kernel void k(read_only image2d_t i, global int* w) { *w = get_image_width(i); }",
            OLD,
            "`get_image_width` is not supported",
        ),
        ("kernel void k(read_only pipe int p) {}", [], "does not provide pipes"),
        ("kernel void k() { get_default_queue(); }", [], "does not provide device-side enqueue"),
        ("int f(int); kernel void k(global int* x) { *x = f(1); }", OLD, "`f` is not defined"),
        ('kernel void k() { printf("%v2d", 1); }', [], "is not a vector of 2"),
    ],
)
def test_what_cannot_be_compiled_is_refused_at_its_line(source, flags, message):
    with pytest.raises(anywarp.CompileError, match=r"source\.cl:2\b") as caught:
        anywarp.Module(f"\n{source}", "cpu16", "opencl", flags=flags)
    assert message in str(caught.value)
