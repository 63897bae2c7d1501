"""CUB, Thrust and hipCUB give the same answers at every warp size."""

from pathlib import Path

import pytest

HERE = Path(__file__).parent
CHECKS = {"warp.cu": 15, "block.cu": 8, "device.cu": 8}
DEVICES = ("cpu8", "cpu16", "cpu32", "cpu64")
THREADS = ("--executor", "threads")  # it builds fastest, and these test the headers

sweep = pytest.mark.sweep


def cases():
    for name in CHECKS:
        for device in DEVICES:
            marks = () if (name, device) == ("warp.cu", "cpu64") else sweep
            yield pytest.param(name, device, marks=marks)


@pytest.mark.parametrize(("name", "device"), list(cases()))
def test_every_check_is_reached_and_right(run_cuda, name, device):
    result = run_cuda(HERE / name, "--device", device, "-w", *THREADS)
    assert result.stdout == f"{CHECKS[name]} checks, cudaSuccess\n", result.stderr


@sweep
@pytest.mark.parametrize("device", ["cpu8", "cpu64"])
def test_warp_collectives_run_in_lockstep(run_cuda, device):
    result = run_cuda(HERE / "warp.cu", "--device", device, "--executor", "simd")
    assert (result.stdout, result.stderr) == (f"{CHECKS['warp.cu']} checks, cudaSuccess\n", "")


@sweep
@pytest.mark.parametrize("device", ["cpu8", "cpu16", "cpu64"])
def test_device_wide_algorithms_print_what_a_gpu_does(run_cuda, device):
    program = HERE.parent / "programs" / "lib_cub_device.cu"
    result = run_cuda(program, "--device", device, "-w", *THREADS)
    assert result.stdout == program.with_suffix(".expected").read_text(), result.stderr


@sweep
def test_hipcub_serves_a_port(run_cuda):
    result = run_cuda(HERE / "port.hip", "--device", "cpu64:gfx942", "-w")
    assert result.stdout == "5 checks, cudaSuccess\n", result.stderr


@sweep
def test_diff_finds_a_32_assumed_beside_a_device_wide_scan(anywarp):
    result = anywarp("diff", HERE / "assumes_32.cu")
    assert result.returncode == 1, result.stderr
    assert "assumes_32.cu:9:" in result.stdout + result.stderr
    assert "different-data" in result.stdout + result.stderr


@sweep
def test_what_needs_32_lanes_is_refused(run_cuda):
    source = """
        #include <cub/block/block_radix_rank.cuh>
        __global__ void k(unsigned (&keys)[1], int (&ranks)[1]) {
          __shared__ cub::WarpScan<int, 32>::TempStorage storage;
          cub::WarpScan<int, 32>(storage).Broadcast(1, 0);
          const cub::BFEDigitExtractor<unsigned> digit;
          cub::BlockRadixRankMatch<64, 4, false>().RankKeys(keys, ranks, digit);
        }"""
    errors = run_cuda(source, "--device", "cpu16", "-w").stderr
    assert "wider than the warp: give CUB __ANYWARP_WARP_SIZE__" in errors
    assert "ranking by matches needs 32 lanes" in errors
