"""cuBLAS. The `.expected` files are what cuBLAS 13.1 printed on an H200, less its complaints."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from anywarp.driver.toolkit import cublas
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import find_toolchain, openblas

HERE = Path(__file__).parent
CHECKED = HERE / "checked.cu"
DOT = """
    #include <cublas_v2.h>
    #include <cuda_runtime.h>
    #include <stdio.h>
    int main(void) {
      cublasHandle_t handle;
      float *x, result;
      if (cublasCreate(&handle) || cudaMallocManaged((void**)&x, 8, 1)) return 3;
      x[0] = 3, x[1] = 4;
      cublasSdot(handle, 2, x, 1, x, 1, &result);
      printf("%g", result);
    }"""


def command(name):
    return Path(sys.executable).with_name(name)


def marked_lines():
    lines = enumerate(CHECKED.read_text().splitlines(), 1)
    return {mark[1]: number for number, line in lines if (mark := re.search(r";  // (\S+)$", line))}


@pytest.mark.parametrize("name", ["answers", "statuses"])
def test_prints_what_the_real_library_does(run_cuda, name):
    result = run_cuda(HERE / f"{name}.cpp", "-O0", "-lcublas", "-lcublasLt")
    assert result.stdout == (HERE / f"{name}.expected").read_text(), result.stderr
    assert "left out" not in result.stderr


def test_long_sums_are_as_accurate_as_the_real_librarys(run_cuda):
    result = run_cuda(HERE / "long_sums.cpp", "-lcublas")
    assert result.stdout.splitlines() == [
        "dot 1, strided 1, reversed 1, asum 1, nrm2 1",
        "gemv 1; reversed 1; transposed 1; gemm 1; transposed 1; ",
    ], result.stderr


def test_bad_handles_lacking_functions_and_hipblas(run_cuda):
    result = run_cuda(HERE / "limits.cpp", "-O0")
    assert result.stdout.splitlines() == [
        "1 1 1 0 15 15 15 7 untouched",
        "HIPBLAS_STATUS_SUCCESS same",
        "cudaErrorIllegalAddress",
    ], result.stderr
    assert result.returncode == 0
    for said in ("`cublasSsyr2k` is not", "`cublasSscal_64` is not", "tiled", "pointer for `x`"):
        assert said in result.stderr


def test_on_a_gpu_it_says_to_take_a_cpu_device(anywarp, tmp_path):
    (tmp_path / "dot.c").write_text(DOT)
    assert anywarp("run", "dot.c", "-o", "dot").stdout == "25"
    settings = {"env": {"ANYWARP_DEVICE": "sm_90"}, "capture_output": True, "text": True}
    result = subprocess.run(tmp_path / "dot", check=False, **settings)
    assert result.returncode == 3
    assert "cuBLAS is for CPU devices, and this is sm_90" in result.stderr


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    program = tmp_path_factory.mktemp("cublas") / "checked"
    subprocess.run([command("anywarp-clang"), "--checks", CHECKED, "-o", program], check=True)
    return program


def test_sanitize_and_diff_follow_data_through_a_routine(anywarp, checked):
    def found(tool, case):
        result = anywarp(tool, "--exec", "--format=json", "--", checked, case)
        assert result.returncode in (0, 1), result.stderr
        return {f["rule"]: f["line"] for f in json.loads(result.stdout)["findings"]}

    marks = marked_lines()
    assert found("diff", "narrow") == {"different-data": marks.pop("different-data")}
    assert found("sanitize", "faults") == marks
    assert found("diff", "portable") == found("sanitize", "alone") == {}


def test_cublas_without_openblas_says_how_to_get_it(tmp_path, monkeypatch, capsys):
    toolchain = replace(find_toolchain(), library_dirs=[])
    monkeypatch.setenv("ANYWARP_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("ANYWARP_CONDA_CHANNEL", (tmp_path / "no-channel").as_uri())
    with pytest.raises(AnywarpError, match=r"could not be fetched(?s:.*)libopenblas0"):
        openblas.install(toolchain)
    monkeypatch.setattr(cublas, "objects", lambda _: {})
    assert b"anywarp setup" in dict(cublas.toolkit_files(toolchain))["lib64/libcublas.so"]
    assert "warning" in capsys.readouterr().err


@pytest.mark.sweep
def test_cmake_finds_it_and_the_program_needs_no_cache(tmp_path):
    (tmp_path / "dot.c").write_text(DOT)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.18)
        project(dot C CXX)
        find_package(CUDAToolkit REQUIRED)
        add_library(dot SHARED dot.c)
        target_link_libraries(dot PRIVATE CUDA::cudart CUDA::cublas CUDA::cublasLt)
        file(WRITE ${CMAKE_BINARY_DIR}/empty.c "")
        add_executable(shared ${CMAKE_BINARY_DIR}/empty.c)
        target_link_libraries(shared dot)
        add_executable(static dot.c)
        target_link_libraries(static CUDA::cudart_static CUDA::cublas_static)""")
    script = f"""
        eval "$('{command("anywarp")}' env)"
        (cmake -B build . && cmake --build build && cc dot.c -lcudart -lcublas -o plain) >&2
        build/shared; build/static; ./plain; ldd build/shared build/static plain"""
    environment = os.environ | {"ANYWARP_DEVICE": "cpu64"}
    result = subprocess.run(
        ["sh", "-ec", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.stdout.startswith("252525"), result.stderr
    assert "anywarp" not in result.stdout.replace(str(tmp_path), "")
