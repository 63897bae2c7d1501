"""The loader over HIP, and the runtime's GPU device, against a stand-in for AMD's library."""

import struct
import subprocess
from pathlib import Path

import pytest

import anywarp
from anywarp.objects import container
from anywarp.support.toolchain import find_toolchain

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def folder(clang, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hip")
    library = ["-std=c++17", "-shared", "-fPIC", HERE / "hip_stand_in.cpp", "-o", "libamdhip64.so"]
    subprocess.run([*find_toolchain().linker, *library], cwd=folder, check=True)
    client = [HERE / "hip_client.cu", HERE / "hip_kernels.cpp", "-I", Path(anywarp.__file__).parent]
    targets = "--offload-arch=gfx942,gfx1100,cpu16"
    subprocess.run([*clang, "-w", *client, targets, "-o", folder / "client"], cwd=HERE, check=True)
    return folder


@pytest.fixture
def run(folder):
    def run(scenario, gpus="gfx942", program=folder / "client", **settings):
        environment = {"LD_LIBRARY_PATH": folder, "STAND_IN_GPUS": gpus, **settings}
        result = subprocess.run(
            [program, scenario],
            env=environment,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines(), result.stderr

    return run


@pytest.mark.parametrize(
    ("gpus", "chosen", "described"),
    [
        ("gfx906,gfx942:sramecc+:xnack-", "", "Stand-in 1, 64 lanes, capability 8.0, 65536 shared"),
        ("gfx1100", "", "Stand-in 0, 32 lanes"),
        ("gfx942,gfx1100", "gfx1100", "Stand-in 1, 32 lanes"),
        ("gfx942", "cpu16", "16 lanes"),
        ("gfx906", "", "16 lanes"),
        ("", "", "16 lanes"),
    ],
)
def test_a_binary_takes_a_gpu_that_it_has_code_for_else_the_cpu(run, gpus, chosen, described):
    (launch, device), errors = run("device", gpus, ANYWARP_DEVICE=chosen)
    assert (launch, errors) == ("launch: cudaSuccess", "")
    assert described in device


@pytest.mark.parametrize(
    ("gpus", "chosen", "why"),
    [
        ("gfx906", "gfx942", "this machine's GPU is gfx906"),
        ("", "gfx942", "HIP runtime did not start"),
        ("gfx906", "gfx906", "no code for the device `gfx906`"),
    ],
)
def test_a_gpu_that_is_asked_for_and_cannot_be_used_is_explained(run, gpus, chosen, why):
    lines, errors = run("device", gpus, ANYWARP_DEVICE=chosen)
    assert lines == ["launch: cudaErrorNoKernelImageForDevice"]
    assert why in errors
    assert "holds gfx942, gfx1100, cpu16" in errors


def test_a_launch_brings_its_parameters_and_shape(run):
    assert run("launches")[0] == [
        "a 2.5 9 in 22 bytes, <<<(2 3 4), (8 4 2), 100>>>, cooperative 0, stack 1024",
        "a 2.5 9 in 22 bytes, <<<(2 1 1), (64 1 1), 0>>>, cooperative 1, stack 1024",
        "launches: cudaSuccess",
        "too many threads: cudaErrorInvalidValue",
        "a 2.5 9 in 22 bytes, <<<(1 1 1), (1 1 1), 0>>>, cooperative 0, stack 4096",
        "larger stack: cudaSuccess",
    ]


def test_variables_and_memory(run):
    assert run("memory")[0] == [
        "1 2 30, total 38",
        "xooxxoox",
        "too much: cudaErrorMemoryAllocation",
    ]


def test_the_gpu_is_opened_on_first_use_and_a_managed_variable_outlasts_a_reset(run):
    assert run("managed")[0] == ["opened 0", "total 12"]


def test_streams_keep_their_order_on_any_thread(run):
    assert run("streams", "gfx906,gfx942")[0] == ["after the event 20", "timed 1, from a thread 3"]


def test_a_fault_stays_until_the_reset(run):
    lines, errors = run("faults")
    assert lines == [
        line
        for error in ("cudaErrorAssert", "cudaErrorLaunchFailure", "cudaErrorIllegalAddress")
        for line in (f"fault: {error}", f"still: {error}", "after the reset 1 4")
    ]
    assert errors.splitlines() == [
        "a.cu:9: fail: block: [1,2,3], thread: [4,5,6] Assertion `how` failed.",
        "a.cu:3: error: bad free in block (1,2,3)",
    ]


def test_printf_says_when_its_buffer_overflows_and_then_goes_on(run):
    lines, errors = run("printing")
    first, done = "0% gone 0.5", "printed: cudaSuccess"
    kept = [f"{line}% gone 0.5" for line in range(8192)]  # 64 bytes each
    assert lines == [first, *kept, done, first, done]
    assert errors.count("the rest is lost") == 1


def test_the_heap_is_shared_by_threads_and_used_again(run):
    assert run("heap")[0] == [
        "before use: cudaSuccess",
        "all is free again 1, and no more 1",
        "churned: cudaSuccess",
        "after use: cudaErrorInvalidValue",
    ]


@pytest.mark.parametrize(
    ("call", "why"), [("hipModuleLoadData", "refused this program"), ("hipHostMalloc", "no room")]
)
def test_a_module_that_does_not_load_is_reported(run, call, why):
    (launch,), errors = run("device", STAND_IN_REFUSES=call)
    assert launch != "launch: cudaSuccess"
    assert why in errors


@pytest.mark.parametrize(("offset", "why"), [(0, "image version 999"), (8, "damaged")])
def test_a_newer_or_damaged_image_is_refused(run, folder, tmp_path, offset, why):
    data = bytearray((folder / "client").read_bytes())
    images = container.unpack(bytes(data[data.index(container.MAGIC + b"\3\0\0\0") :]))
    struct.pack_into("<I", data, data.index(images[0].code) + offset, 999)
    (program := tmp_path / "changed").write_bytes(data)
    program.chmod(0o755)
    lines, errors = run("device", program=program)
    assert lines == ["launch: cudaErrorInvalidKernelImage"]
    assert why in errors
