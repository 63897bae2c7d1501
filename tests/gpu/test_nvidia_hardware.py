"""Programs print on an NVIDIA GPU what they print on the CPU."""

import ctypes.util
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TESTS = HERE.parent
WAITS = HERE / "waits.cu"
GPU = ("--device", "sm_80")

needs_gpu = pytest.mark.skipif(
    not (ctypes.util.find_library("cuda") and list(Path("/dev").glob("nvidia[0-9]*"))),
    reason="there is no NVIDIA GPU with a driver",
)


@needs_gpu
@pytest.mark.parametrize("program", sorted(TESTS.glob("programs/*.cu")), ids=lambda path: path.stem)
def test_program_prints_what_is_expected(run_cuda, program):
    result = run_cuda(program, *GPU)
    assert result.stdout == program.with_suffix(".expected").read_text("utf-8"), result.stderr


@pytest.mark.parametrize("program", sorted(HERE.glob("programs/*.cu")), ids=lambda path: path.stem)
@pytest.mark.parametrize(
    "where",
    [
        "--device cpu32",
        pytest.param("--device cpu64 --warp-size 32", marks=pytest.mark.sweep),
        pytest.param("--executor threads", marks=pytest.mark.sweep),
        pytest.param("--device sm_80", marks=needs_gpu),
    ],
)
def test_what_a_gpu_makes_hard(run_cuda, program, where):
    """Each `.expected` is what nvcc's build prints, with the flags on the program's first line."""
    flags = program.read_text("utf-8").splitlines()[0].removeprefix("// Flags:").split()
    result = run_cuda(program, *where.split(), *flags)
    assert result.stdout == program.with_suffix(".expected").read_text("utf-8"), result.stderr


@needs_gpu
@pytest.mark.parametrize("name", ["exited_threads", "shared_budget"])
@pytest.mark.parametrize("width", [8, 16])
def test_software_barriers_under_emulation(run_cuda, name, width):
    result = run_cuda(HERE / f"programs/{name}.cu", *GPU, "--warp-size", width)
    assert result.stdout == (HERE / f"programs/{name}.expected").read_text("utf-8"), result.stderr


@needs_gpu
@pytest.mark.parametrize("width", [8, 16, 32])
def test_agnostic_kernels(run_cuda, width):
    result = run_cuda(TESTS / "widths/agnostic.cu", *GPU, "--warp-size", width)
    assert result.stdout == f"{width} lanes, 0 failures\n", result.stderr


@pytest.mark.parametrize(
    ("device", "width"),
    [
        ("cpu32", 16),
        *(pytest.param("sm_80", width, marks=needs_gpu) for width in (8, 16, 32)),
        pytest.param("sm_75", 32, marks=needs_gpu),
    ],
)
def test_waits(run_cuda, device, width):
    result = run_cuda(WAITS, "--device", device, "--warp-size", width)
    assert result.stdout == f"{width} lanes, 0 failures, cudaSuccess\n", result.stderr


@needs_gpu
@pytest.mark.parametrize(
    ("fault", "error"),
    [("null", "IllegalAddress"), ("assert", "Assert"), ("trap", "LaunchFailure")],
)
def test_a_fault_is_returned(run_cuda, fault, error):
    assert f"cudaError{error}\n" in run_cuda(TESTS / "runtime/faults.cu", *GPU, "--", fault).stdout


@needs_gpu
def test_linked_functions_keep_their_widths(clang, tmp_path):
    command = [*clang, "--offload-arch=sm_80", "-fgpu-rdc"]
    narrow, wide = (TESTS / "driver/linking" / name for name in ("narrow.cu", "wide.cu"))
    subprocess.run([*command, "--warp-size=16", "-c", narrow], cwd=tmp_path, check=True)
    subprocess.run([*command, wide, "narrow.o"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(tmp_path / "a.out", text=True)
    assert printed.startswith("caller 16 16 16 16 16\ncallee 32 32 32 32 32\n")
