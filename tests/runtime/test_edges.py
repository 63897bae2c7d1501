"""The runtime and cuBLAS at their edges, held to what a GPU printed. `edges/README.md` has more."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from anywarp.support.paths import INCLUDE_DIR
from anywarp.support.toolchain import find_toolchain

HERE = Path(__file__).parent
EDGES = HERE / "edges"
PER_THREAD = ("--default-stream", "per-thread")
BLAS = ("-lcublas", "-lcublasLt")

# Each recording, with its program, the flags that build it, and its situation and environment.
RECORDINGS = {
    "memory": ("memory", (), "", {}),
    "execution": ("execution", (), "", {}),
    "graphs": ("graphs", (), "", {}),
    "arrays": ("arrays", (), "", {}),
    "sequences": ("sequences", (), "", {}),
    "blas": ("blas", BLAS, "", {}),
    "calls.plain": ("calls", (), "plain", {}),
    "calls.busy": ("calls", (), "busy", {}),
    "calls.captured": ("calls", (), "captured", {}),
    "calls.failed": ("calls", (), "failed", {}),
    "calls.zero": ("calls", (), "zero", {}),
    "calls.per_thread": ("calls", PER_THREAD, "zero", {}),
    "calls.blocking": ("calls", (), "blocking", {"CUDA_LAUNCH_BLOCKING": "1"}),
    "calls.hidden": ("calls", (), "hidden", {"CUDA_VISIBLE_DEVICES": ""}),
}

NOT_PROBED = {
    r"cublasLtGet(Status(Name|String)|Property|CudartVersion)": "they are other names of cuBLAS's",
    r"cudaThread(Synchronize|Exit|[GS]et(Limit|CacheConfig))": "CUDA 13 has dropped them",
    r"cuMem(Create|Release|Address\w+|Map|Unmap|SetAccess|GetAllocationGranularity)": (
        "the device says that it has no virtual memory management"
    ),
}


def compile_with(driver, *arguments):
    command = [Path(sys.executable).with_name(driver), "-w", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def execute(*command, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "ANYWARP_DEVICE"} | variables
    settings = {"capture_output": True, "text": True, "timeout": 600}
    return subprocess.run(command, env=environment, check=False, **settings)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def build(name, flags):
        program = tmp_path_factory.mktemp("edges") / name
        source = EDGES / f"{name}.cu"
        compile_with("anywarp-nvcc", "--offload-arch=cpu32", "-O0", source, *flags, "-o", program)
        return program

    return build


def deliberate_differences(recording):
    lines = (EDGES / "deliberate.txt").read_text().splitlines()
    own = (
        line.removeprefix(f"{recording}: ") for line in lines if line.startswith(f"{recording}: ")
    )
    return {line.rpartition(" ->")[0]: line for line in own}


@pytest.mark.parametrize("recording", RECORDINGS)
def test_prints_what_a_gpu_does(built, recording):
    name, flags, situation, variables = RECORDINGS[recording]
    path = EDGES / f"{recording}.expected"
    result = execute(built(name, flags), situation, path, **variables)
    printed, recorded = result.stdout.splitlines(), path.read_text().splitlines()
    assert len(printed) == len(recorded), result.stderr

    deliberate = deliberate_differences(recording)
    assert not set(deliberate.values()) & set(recorded), "these no longer differ"
    wrong = []
    for ours, theirs in zip(printed, recorded, strict=True):
        case, _, outcome = theirs.rpartition(" ->")
        if "CRASHES" in outcome:  # any answer will do, but there has to be one
            is_right = ours.startswith(case) and not re.search("CRASHES|HANGS", ours)
        else:
            is_right = ours == deliberate.get(case, theirs)
        if not is_right:
            wrong.append(f"    GPU: {theirs}\nanywarp: {ours}")
    assert not wrong, "\n".join(wrong)


@cache
def declared_functions():
    """The C functions. Those that cuBLAS lacks are declared with an ellipsis, and left out."""
    headers = ("cuda_runtime_api.h", "cuda_profiler_api.h", "cuda.h", "cublas_v2.h", "cublasLt.h")
    source = "".join(f"#include <{header}>\n" for header in headers)
    command = [*find_toolchain().compiler, "-E", "-P", "-x", "c++", "-I", INCLUDE_DIR, "-"]
    text = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    pattern = r"(?:cudaError_t|CUresult|cublasStatus_t|char\*|size_t|Desc)\s+(cu\w+)\s*\(([^;{]*);"
    found = re.findall(pattern, text)
    return {name.removesuffix("_v2") for name, parameters in found if "..." not in parameters}


def test_every_function_is_probed():
    recorded = "".join(path.read_text() for path in EDGES.glob("*.expected"))
    called = set(re.findall(r"\bcu\w+", recorded + (EDGES / "blas.cu").read_text()))
    assert len(declared_functions()) > 400
    left = [name for name in declared_functions() if name not in called]
    assert [name for name in left if not re.fullmatch("|".join(NOT_PROBED), name)] == []
    assert all(any(re.fullmatch(pattern, name) for name in left) for pattern in NOT_PROBED)


@pytest.mark.parametrize(
    ("driver", "language", "per_thread"),
    [
        ("anywarp-nvcc", "cu", "--default-stream=per-thread"),
        ("anywarp-clang", "hip", "-fgpu-default-stream=per-thread"),
        pytest.param(
            "anywarp-clang", "cuda", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM", marks=pytest.mark.sweep
        ),
        pytest.param(
            "anywarp-clang", "hip", "-DHIP_API_PER_THREAD_DEFAULT_STREAM", marks=pytest.mark.sweep
        ),
    ],
)
def test_each_file_has_its_own_default_stream(tmp_path, driver, language, per_thread):
    """An H200 printed the same."""
    build = (
        driver,
        "--offload-arch=cpu32",
        "-O0",
        "-c",
        "-x",
        language,
        HERE / "default_streams.cu",
    )
    compile_with(*build, "-DUNIT=legacy", "-DMAIN", "-o", tmp_path / "a.o")
    compile_with(*build, "-DUNIT=per_thread", per_thread, "-o", tmp_path / "b.o")
    compile_with(driver, tmp_path / "a.o", tmp_path / "b.o", "-o", tmp_path / "both")
    legacy = "legacy: 0 0 0 0 0 0\n"
    assert execute(tmp_path / "both").stdout == f"{legacy}per-thread: 1 1 1 1 2 0\n{legacy}"


@pytest.mark.parametrize(
    ("language", "outcomes"),
    [
        (
            "cuda",
            {
                "CUDA_LAUNCH_BLOCKING=1": "waits",
                "CUDA_LAUNCH_BLOCKING=2": "returns",
                "HIP_LAUNCH_BLOCKING=1": "returns",
                "CUDA_VISIBLE_DEVICES=-1": "no device",
                "CUDA_VISIBLE_DEVICES=none,0": "no device",
                "CUDA_VISIBLE_DEVICES=3,-1": "returns",
                "HIP_VISIBLE_DEVICES=-1": "returns",
            },
        ),
        (
            "hip",
            {
                "HIP_LAUNCH_BLOCKING=1": "waits",
                "AMD_SERIALIZE_KERNEL=3": "waits",
                "HIP_VISIBLE_DEVICES=-1": "no device",
                "ROCR_VISIBLE_DEVICES=": "no device",
                "HIP_VISIBLE_DEVICES=1": "returns",
            },
        ),
    ],
)
def test_variables_that_main_sets_count(tmp_path, language, outcomes):
    program = tmp_path / "variables"
    source = HERE / "variables.cu"
    compile_with("anywarp-clang", "--offload-arch=cpu32", "-x", language, source, "-o", program)
    results = {setting: execute(program, setting) for setting in outcomes}
    assert {setting: result.stdout.strip() for setting, result in results.items()} == outcomes
    for setting, result in results.items():
        is_explained = f"{setting.partition('=')[0]} hides every device" in result.stderr
        assert is_explained == (outcomes[setting] == "no device")
