"""Compiling a source, and finding its kernels and variables."""

import subprocess
import sys

import numpy as np
import pytest

import anywarp
from anywarp import ArgumentError, CompileError, Module, NotFoundError

FOR_PYTORCH = """
#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>

namespace ops {
__global__ void C10_LAUNCH_BOUNDS_1(32) relu(half* x, int64_t n) {
  if (threadIdx.x < n && x[threadIdx.x] < half(0)) x[threadIdx.x] = 0;
}
template <class T> __global__ void negate(T* x) { *x = -*x; }

#define CHECK(x) TORCH_CHECK(x.is_cuda(), "}")
torch::Tensor forward(torch::Tensor x) {
  CHECK(x);
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "f", [&] {
    negate<scalar_t><<<1, 1>>>(x.data_ptr<scalar_t>());
  });
  return x;
}
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &ops::forward); }
"""


def test_importing_anywarp_and_its_plugin_loads_nothing_heavy():
    code = "import sys, anywarp.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "anywarp.compiler.ir.llvm", "anywarp.api"}.isdisjoint(loaded)


def test_every_public_name_is_there():
    assert all(getattr(anywarp, name).__doc__ for name in anywarp.__all__)


def test_kernels_are_found_by_their_names(module):
    assert {"fill", "one::inner", "plain"} <= set(module)
    assert "inner" in module
    x = np.zeros(1, np.int32)
    for name, value in (("inner", 1), ("twice", 2), ("plain", 3), ("twice( int * )", 6)):
        module[name][1, 1](x)
        assert x[0] == value
    module["set"][1, 1](y := np.zeros(1, np.float32), 1.5)
    module["twice"][1, 1](y)
    module["two::same"][1, 1]()
    assert y[0] == -3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fil", "no kernel `fil`; it has fill"),
        ("add", "a template needs its arguments"),
        ("same", "could be `one::same` or `two::same`"),
        ("add<int>; int x<1>", "no kernel"),
    ],
)
def test_a_name_that_finds_nothing(module, name, message):
    with pytest.raises(NotFoundError, match=message):
        module[name]


def test_pointers_to_pointers_keep_their_names(module):
    assert "tables(const float**, Node**, void**)" in repr(module["tables"])


def test_variables(module, kernels_path):
    variables, seen = module.variables, np.zeros(1, np.float32)
    assert variables["weights"].tolist() == [[1, 2], [3, 4]]
    variables["weights"] = [[0, 0], [100, 0]]
    variables["origin"] = {"x": 0, "id": 20}
    variables["target"] = seen
    module["count"][1, 1]()
    assert variables["calls"] == seen[0] == 125
    assert Module(kernels_path, device="cpu32").variables["calls"] == 0
    with pytest.raises(ValueError, match="read-only"):
        variables["weights"][0] = 1
    with pytest.raises(ArgumentError, match="variable `calls` is `int`"):
        variables["calls"] = 0.5


def test_a_template_shares_the_variables_of_its_module(module):
    x = np.zeros(1, np.int64)
    module["count"][1, 1]()
    module["add<long, 2 * 50>"][1, 1](x)
    module["count"][1, 1]()
    assert (x[0], module.variables["calls"]) == (115, 31)


@pytest.mark.sweep
def test_more_ways_to_name_a_template(module):
    module["deep::add<float>"][1, 1](x := np.zeros(1, np.float32))
    module["set(float *const, signed)"][1, 1](y := np.zeros(1, np.float32), 4)
    assert (x[0], y[0]) == (2, 4)
    with pytest.raises(CompileError, match="nonsense"):
        module["deep::add<nonsense>"]


def test_a_compile_error_is_the_compilers_message():
    with pytest.raises(CompileError, match=r"source.cu:2:23: error: expected expression"):
        Module("\n__global__ void k() { = }")


def test_opencl_that_is_taken_for_cuda_is_named():
    with pytest.raises(CompileError, match='language="opencl"'):
        Module("__kernel void k() {}")


def test_kernels_are_taken_from_a_file_for_pytorch():
    module, values = Module(FOR_PYTORCH), np.float16([-1, 2])
    module["relu"][1, 32](values, 2)
    assert values.tolist() == [0, 2]


@pytest.mark.sweep
def test_a_kernel_that_needs_pytorch_does_not_fall_back_on_another_overload():
    module = Module(f"""{FOR_PYTORCH}
        __device__ float widen(double x) {{ return -1; }}
        __device__ float widen(float x) {{ return x * C10_WARP_SIZE; }}
        __device__ float widen(at::Half x) {{ return x; }}
        __global__ void needs_more(float* x) {{ *x = widen(*x); }}
        __device__ float scale(double x) {{ return -1; }}
        SOME_QUALIFIER float scale(float x) {{ return x; }}
        __global__ void needs_a_macro(float* x) {{ *x = scale(*x); }}""")
    assert list(module) == ["ops::relu"]
    with pytest.raises(CompileError, match=r"(?s)widen.*C10_WARP_SIZE.*<torch/extension.h>"):
        module["needs_more"]


VERSIONED = """
#ifndef BLOCK
#define BLOCK 7
#endif
#include <torch/extension.h>
#ifndef TORCH_CHECK  // which only the host uses
#define TORCH_CHECK AT_CHECK
#endif
#define AT_LEAST(major) (TORCH_VERSION_MAJOR >= major)
__device__ int which(double) { return 1; }
#if AT_LEAST(2)
__device__ int which(float) { return 2; }
#endif
__global__ void doubtful(int* x) { *x = which(1.f); }
#if __has_include(<torch/version.h>)
#define RELEASE 2
#else
#define RELEASE 1
#endif
__global__ void asks(int* x) { *x = RELEASE; }
__global__ void certain(int* x) {
#if !__has_include(<torch/extension.h>) || __has_include(<unrelated/library.h>)
  printf("there");
#endif
#ifdef DEBUG
  printf("here");
#endif
  *x = BLOCK;
}
"""


def test_a_macro_of_a_skipped_header_does_not_choose_a_branch_in_silence():
    module, x = Module(VERSIONED), np.zeros(1, np.int32)
    module["certain"][1, 1](x)
    assert x[0] == 7
    with pytest.raises(CompileError, match=r":11: error: .*`TORCH_VERSION_MAJOR`.*<torch/ext"):
        module["doubtful"]
    with pytest.raises(CompileError, match=r":15: error: .*whether <torch/version.h> exists"):
        module["asks"]


@pytest.mark.sweep
@pytest.mark.parametrize(("flag", "value"), [("-D{}=2", 2), ("-U{}", 1)])
def test_a_flag_settles_such_a_macro(flag, value):
    module = Module(VERSIONED, flags=[flag.format("TORCH_VERSION_MAJOR")])
    module["doubtful"][1, 1](x := np.zeros(1, np.int32))
    assert x[0] == value


@pytest.mark.sweep
def test_a_template_is_taken_from_a_file_for_pytorch():
    Module(FOR_PYTORCH)["negate<double>"][1, 1](values := np.ones(1))
    assert values[0] == -1


@pytest.mark.sweep
def test_other_missing_headers():
    with pytest.warns(anywarp.CompileWarning, match="<absent/library.h> is not found"):
        assert list(Module("#include <absent/library.h>\nT f();\n__global__ void k() {}")) == ["k"]
    with pytest.raises(CompileError, match=r"'mine\.h' file not found"):
        Module('#include "mine.h"\n__global__ void k() {}')


@pytest.mark.sweep
def test_flags_and_an_edited_header(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "include").mkdir()
    (tmp_path / "k.cu").write_text('#include "n.h"\n__global__ void k(int* x) { *x = N * M; }')
    for n in (1, 2):
        (tmp_path / "include/n.h").write_text(f"#define N {n}")
        module = Module("k.cu", "cpu64", warp_size=16, flags=["-Iinclude", "-DM=warpSize"])
        module["k"][1, 1](x := np.zeros(1, np.int32))
        assert x[0] == 16 * n


@pytest.mark.sweep
def test_a_template_in_hip():
    source = """#include <hip/hip_runtime.h>
        template <class T> __global__ void vote(T* x) { *x = __ballot(1); }"""
    Module(source, "cpu64", "hip")["vote<uint64_t>"][1, 64](x := np.zeros(1, np.uint64))
    assert x[0] == 2**64 - 1


@pytest.mark.sweep
def test_a_cooperative_launch():
    kernel = Module("""
        #include <cooperative_groups.h>
        __global__ void k(int* x) {
          atomicAdd(x, 1);
          cooperative_groups::this_grid().sync();
          x[1 + blockIdx.x] = *x;
        }""")["k"].cooperative
    kernel[4, 32](x := np.zeros(5, np.int32))
    assert x.tolist() == [128] * 5
    with pytest.raises(ArgumentError, match="blocks that must run at once"):
        kernel[10**6, 32](x)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "absent.cu"}, "cannot read 'absent.cu'"),
        ({"source": b"text"}, "text or a path"),
        ({"device": "cpu48"}, "unknown device"),
        ({"device": "sm_90"}, "runs on CPU devices"),
        ({"device": "cpu16", "warp_size": 32}, "wider than the 16 lanes"),
        ({"device": "cpu32", "warp_size": 64}, 'help: pass device="cpu64", or a warp_size of 32'),
        ({"warp_size": 48}, "warp size is 48"),
        ({"language": "fortran"}, "language is 'fortran'"),
        ({"flags": "-DA -DB"}, "must be a list"),
        ({"flags": ["--nonsense"]}, "unknown flag"),
    ],
)
def test_a_wrong_option(options, message):
    with pytest.raises(ArgumentError, match=message):
        Module(**{"source": "__global__ void k() {}"} | options)
