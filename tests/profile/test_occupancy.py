"""The calculator, against an H100's answers, the textbook cases and the runtime's own."""

import csv
import json
from pathlib import Path

import pytest

from anywarp.targets.devices import AMD_DEVICES
from anywarp.targets.gpus.architectures import ARCHITECTURES, find_architecture
from anywarp.targets.gpus.occupancy import best_block_size, occupancy

H100 = ARCHITECTURES["sm_90"]


def test_every_answer_of_an_h100():
    with open(Path(__file__).parent / "hardware/occupancy.csv") as file:
        rows = [tuple(map(int, row)) for row in list(csv.reader(file))[1:]]
    assert [(*row[:3], occupancy(H100, *row[:3]).blocks_per_sm) for row in rows] == rows


@pytest.mark.parametrize(
    ("arch", "threads", "registers", "shared", "warps", "limit"),
    [
        ("sm_20", 512, 64, 0, 16, "registers"),
        ("sm_20", 256, 20, 0, 48, "threads"),
        ("sm_20", 32, 20, 0, 8, "blocks"),
        ("sm_10", 256, 10, 0, 24, "threads"),
        ("sm_10", 256, 11, 0, 16, "registers"),
        ("sm_86", 256, 32, 40000, 16, "shared_memory"),
        ("sm_90a", 1024, 32, 0, 64, "threads"),
        ("gfx906", 64, 25, 0, 36, "registers"),
        ("gfx90a", 256, 129, 0, 12, "registers"),
        ("gfx942", 256, 32, 32768, 8, "shared_memory"),
        ("gfx1100", 128, 97, 0, 48, "registers"),
    ],
)
def test_documented_limits(arch, threads, registers, shared, warps, limit):
    found = occupancy(find_architecture(arch), threads, registers, shared)
    assert (found.warps_per_sm, found.limited_by) == (warps, limit)


def test_every_amd_device_is_described():
    assert all(ARCHITECTURES[device.name].warp_size == device.width for device in AMD_DEVICES)


def test_the_best_block_size():
    assert best_block_size(H100, 32, 0) == 64
    assert best_block_size(H100, 32, 120000) == 1024
    assert best_block_size(H100, 256, 0) == 0


@pytest.mark.parametrize(
    ("flags", "limit", "words"),
    [
        ("--threads 1025", "threads", "limit is 1,024"),
        ("--threads 32 --registers 256", "registers", "limit is 255"),
        ("--threads 1024 --registers 65", "registers", "room for 896"),
        ("--threads 32 --shared-bytes 232449", "shared_memory", "limit is 232,448"),
    ],
)
def test_a_block_that_does_not_fit(anywarp, flags, limit, words):
    done = anywarp("occupancy", "--arch", "sm_90", "--format", "json", *flags.split())
    found = json.loads(done.stdout)
    assert done.returncode == found["blocks_per_sm"] == found["warps_per_sm"] == 0
    assert (found["occupancy"], found["limited_by"]) == (0, limit)
    assert words in found["problem"]


@pytest.mark.parametrize("flags", ["--threads 0", "--threads 1 --registers -1", "--arch sm_9"])
def test_bad_input(anywarp, flags):
    done = anywarp("occupancy", "--threads", "32", *flags.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("anywarp: error: ")


def test_the_runtime_agrees(run_cuda):
    done = run_cuda(r"""
        #include <cstdio>
        __global__ void kernel() {}
        int main() {
          cudaFuncAttributes facts;
          cudaFuncGetAttributes(&facts, kernel);
          cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * 1024);
          for (int threads = 1, blocks; threads < 1100; threads += 31)
            for (int shared = 0; shared < 240000; shared += 97 + shared / 8) {
              cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared);
              printf("%d %d %d %d\n", threads, facts.numRegs, shared, blocks);
            }
        }
    """)
    rows = [tuple(map(int, line.split())) for line in done.stdout.splitlines()]
    assert rows, done.stderr
    assert [(*row[:3], occupancy(H100, *row[:3]).blocks_per_sm) for row in rows] == rows
