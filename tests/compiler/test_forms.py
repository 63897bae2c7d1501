"""The forms that exist only for speed compute what the threads executor does."""

import re
from pathlib import Path

import pytest

FORMS = Path(__file__).with_name("forms.cu")


def test_faster_forms_agree_with_threads(run_cuda):
    fast, plain = run_cuda(FORMS, "-v"), run_cuda(FORMS, "--executor", "threads")
    assert len(set(plain.stdout.split())) > 20, plain.stderr
    assert fast.stdout == plain.stdout
    assert fast.stderr.count(": simd") == 7
    assert "kernel gathers: simd, 1 lanes" in fast.stderr


def test_large_outputs_arrive_whole(run_cuda):
    done = run_cuda(FORMS.with_name("streams.cu"), env={"ANYWARP_WORKERS": "1"})
    assert done.stdout == "0 wrong\n", done.stderr


@pytest.mark.parametrize("executor", ["simd", "threads"])
def test_a_warp_stays_in_step_around_shared_memory(run_cuda, executor):
    done = run_cuda(FORMS.with_name("handovers.cu"), "--executor", executor)
    assert done.stdout == "0 wrong\n", done.stderr


EVERY_WAY = pytest.mark.parametrize("flags", ["-O2", "--executor=threads", "-G"])


@EVERY_WAY
def test_a_block_reads_a_result_before_its_place_is_used_again(run_cuda, flags):
    done = run_cuda(FORMS.with_name("broadcasts.cu"), flags)
    assert done.stdout == "0 wrong\n" * 4, done.stderr


@EVERY_WAY
def test_a_hidden_race_gives_the_gpus_result_and_a_warning(run_cuda, flags):
    source = FORMS.with_name("hidden_races.cu")
    done = run_cuda(source, flags)
    assert done.stdout == "0 wrong\n" * 11, done.stderr
    lines = enumerate(source.read_text().splitlines(), 1)
    warned = re.findall(r"cu:(\d+):\d+: warning: this \w+ of shared memory races", done.stderr)
    assert sorted(map(int, warned)) == [n for n, line in lines if line.endswith("// races")]


def test_an_atomic_in_a_vector_of_one_lane_runs_once(run_cuda):
    done = run_cuda(FORMS.with_name("one_lane.cu"), "-v")
    assert "kernel rows: simd, 1 lanes" in done.stderr
    assert done.stdout == "128 128 32 64\n"


def test_an_added_barrier_is_no_deadlock(run_cuda):
    done = run_cuda(FORMS.with_name("added_barrier.cu"), "-w")
    assert done.stdout == "cudaSuccess 8 999\n", done.stderr


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_a_waiting_launch_gives_way_to_other_streams(run_cuda, workers):
    done = run_cuda(FORMS.with_name("other_streams.cu"), "-w", env={"ANYWARP_WORKERS": workers})
    assert done.stdout == "1024\n" * 4, done.stderr


def test_a_value_that_lanes_mostly_share_passes_a_join(run_cuda):
    done = run_cuda(FORMS.with_name("mostly_shared.cu"))
    assert done.stdout == "0 wrong\n", done.stderr


def test_one_lane_unlocks_what_its_warp_wrote(run_cuda):
    done = run_cuda(FORMS.with_name("warp_lock.cu"))
    assert done.stdout == "unlocked 1, 0 wrong\n" * 3, done.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ("--device", "cpu16"),
        pytest.param(("--device", "cpu64", "--warp-size", "32"), marks=pytest.mark.sweep),
    ],
)
def test_wide_tiles_run_in_lockstep(run_cuda, flags):
    done = run_cuda(FORMS.with_name("wide_tiles.cu"), "-v", *flags)
    assert done.stdout == "0 wrong\n" * 5, done.stderr
    assert re.findall(r"kernel \w+: (\w+)", done.stderr) == ["simd"] * 5


@pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="it needs AVX2")
def test_a_lane_is_not_read_ahead_of_the_test_that_there_is_one(run_cuda):
    done = run_cuda(FORMS.with_name("one_writer.cu"), "--processor", "x86-64-v3")
    assert done.stdout == "cudaSuccess 77 205\n", done.stderr
