"""Sub-group and work-group functions, against what the standard says of each."""

from functools import cache, reduce
from operator import xor
from pathlib import Path

import numpy as np
import pytest

import anywarp

SOURCE = Path(__file__).with_name("sub_groups.cl")
SWEEP = pytest.mark.sweep
COUNT = 76  # a partial last sub-group at each width
VALUES = (np.arange(COUNT, dtype=np.int32) * 37 + 11) % 101 - 50

load = cache(anywarp.Module)


@pytest.fixture(
    params=[
        ("cpu16", "native"),
        *(pytest.param((f"cpu{n}", "native"), marks=SWEEP) for n in (8, 32, 64)),
        pytest.param(("cpu64", 16), marks=SWEEP),
    ],
    ids=str,
)
def module(request):
    device, warp_size = request.param
    return load(SOURCE, device, None, warp_size)


def rows(module, name, block, columns, dtype, *inputs):
    out = np.zeros((np.prod(block), columns), dtype)
    module[name][1, block](*inputs, out, columns)
    return out.tolist()


def work_items(values, width):
    """The lane of each, and the values of its sub-group."""
    values = values.tolist()
    return [(n % width, values[n - n % width :][:width]) for n in range(len(values))]


@pytest.mark.parametrize("width", [8, *(pytest.param(n, marks=SWEEP) for n in (16, 32)), 64])
def test_warp_sum(width):
    source = """
    kernel void total(global const float* values, global float* out) {
        float sum = sub_group_reduce_add(values[get_global_id(0)]);
        if (get_sub_group_local_id() == 0) out[get_sub_group_id()] = sum;
    }"""
    module = anywarp.Module(source, f"cpu{width}", language="opencl")
    out = np.zeros(-(-COUNT // width), np.float32)
    module["total"][1, COUNT](VALUES.astype(np.float32), out)
    assert out.tolist() == np.add.reduceat(VALUES, range(0, COUNT, width)).tolist()


@pytest.mark.parametrize("block", [(COUNT,), (5, 3, 5), (64, 2)])
def test_each_kernel_has_its_own_size_and_all_share_variables(module, block):
    count, before = int(np.prod(block)), module.variables["launches"]
    for name, width in ("places", module.warp_size), ("places_at_8", 8):
        expected = [
            [width, len(group), -(-count // width), group[0] // width, lane, len(group)]
            for lane, group in work_items(np.arange(count), width)
        ]
        assert rows(module, name, block, 6, np.int32) == expected
    assert module.variables["launches"] == before + 2 * count


def test_uniform_functions(module):
    expected = [
        [
            *(min(group), max(group), sum(group[: lane + 1]) << 32),
            *(min(group[:lane], default=2**31 - 1), group[2], max(group) < 0, -50 in group),
            *(group[lane ^ 1], VALUES.max(), VALUES[:n].sum(), VALUES[5], -50 in VALUES),
        ]
        for n, (lane, group) in enumerate(work_items(VALUES, module.warp_size))
    ]
    assert rows(module, "uniform", (COUNT,), 12, np.int64, VALUES) == expected


def test_shuffles(module):
    values, width = np.arange(128, dtype=np.uint32), module.warp_size
    expected = [
        [
            group[3 * lane % width],
            group[lane - 2 if lane >= 2 else lane],
            group[lane + 2 if lane + 2 < width else lane],
            group[(lane + 3) % width],
            group[(lane + 3) % width] + 1000 * (lane + 3 >= width),
            group[lane - 3] + 1000 * (lane < 3),
        ]
        for lane, group in work_items(values, width)
    ]
    assert rows(module, "moves", (128,), 6, np.uint32, values) == expected


def test_non_uniform_functions_take_the_active_lanes(module):
    def row(lane, group):
        active = {n: x for n, x in enumerate(group) if x % 3}
        if lane not in active:
            return [0] * 11
        earlier = [x for n, x in active.items() if n < lane]
        positive = sum(1 << n for n, x in active.items() if x > 0)
        return [
            (positive + 2**63) % 2**64 - 2**63,
            *(positive.bit_count(), sum(x > 0 for x in earlier), max(active), not earlier),
            *(active[min(active)], 1, reduce(xor, active.values()), sum(earlier) + active[lane]),
            all(x > 0 for x in earlier),
            max(x for n, x in active.items() if n // 4 == lane // 4),
        ]

    expected = [row(*item) for item in work_items(VALUES, module.warp_size)]
    assert rows(module, "divergent", (COUNT,), 11, np.int64, VALUES) == expected


def test_a_loop_whose_length_differs_between_sub_groups(module):
    width = module.warp_size
    rounds, out = np.arange(128, dtype=np.int32) // width + 2, np.zeros(128, np.int32)
    module["ragged"][1, 128](rounds, out)
    assert out.tolist() == (width * rounds * (rounds - 1) // 2).tolist()
