"""Matrix operations on each path. `programs/` has the results that were recorded on a GPU."""

import re
from pathlib import Path

import pytest

FUSED_PRODUCTS = Path(__file__).with_name("fused_products.cu")
PROGRAMS = Path(__file__).parents[1] / "programs"
HAS_AVX2 = "avx2" in Path("/proc/cpuinfo").read_text()


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("ptx_matrix", "--device cpu64 --warp-size 32 --executor threads"),
        ("ptx_matrix", "--device cpu64 --warp-size 32"),
        pytest.param(
            "ptx_matrix_rounding",
            "--processor x86-64-v3",
            marks=pytest.mark.skipif(not HAS_AVX2, reason="it needs AVX2"),
        ),
    ],
)
def test_results_are_a_gpus(run_cuda, name, flags):
    done = run_cuda(PROGRAMS / f"{name}.cu", *flags.split())
    assert done.stdout == (PROGRAMS / f"{name}.expected").read_text(), done.stderr


def test_the_tools_form_gives_the_same_results(anywarp):
    done = anywarp("sanitize", PROGRAMS / "ptx_matrix.cu")
    assert (done.returncode, done.stdout) == (0, (PROGRAMS / "ptx_matrix.expected").read_text())


@pytest.mark.parametrize("flags", ["", "--ftz=true"])
def test_only_what_cannot_round_is_a_chain_of_fused_multiply_adds(run_cuda, flags):
    assert run_cuda(FUSED_PRODUCTS, *flags.split()).stdout.splitlines() == [
        "fractions: differs differs",
        "integers: same same",
        "large integers: differs differs",
        "subnormal sums: same same",
    ]


@pytest.mark.parametrize("executor", ["simd", "threads"])
def test_fast_math_makes_every_product_such_a_chain(run_cuda, executor):
    done = run_cuda(FUSED_PRODUCTS, "--use_fast_math", "--ftz=false", "--executor", executor)
    assert done.stdout.count(": same same\n") == 4, done.stdout + done.stderr


def test_a_form_is_compiled_once_however_often_it_is_used(run_cuda):
    source = """
        #include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void powers(const signed char* in, int* out) {
          fragment<matrix_a, 16, 16, 16, signed char, row_major> left;
          fragment<matrix_b, 16, 16, 16, signed char, col_major> right;
          fragment<accumulator, 16, 16, 16, int> sums;
          fill_fragment(sums, 0);
          load_matrix_sync(left, in, 16);
          load_matrix_sync(right, in, 16);
          for (int i = 0; i < 3; i++) mma_sync(sums, left, right, sums);
          store_matrix_sync(out, sums, 16, mem_row_major);
        }
        int main() { return powers == nullptr; }
    """
    printed = run_cuda(source, "-w", "--print-after=describe").stderr
    routine = r"@\"?anywarp\.multiply\.\w+\.32\b"
    assert len(re.findall(rf"define .*{routine}", printed)) == 1
    assert len(re.findall(rf"call .*{routine}", printed)) >= 3


def test_halves_leave_flushing_to_the_processor_and_keep_their_subnormals(run_cuda):
    source = """
        #include <cuda_fp16.h>
        __global__ void scale(half* x, float* y) {
          x[0] = __hmax(__hmul_rn(x[0], x[1]), __hdiv(__float2half(y[0] * y[0]), x[1]));
          y[1] = y[0] * y[1];
        }
        int main() {
          half* x;
          float* y;
          cudaMallocManaged(&x, 4), cudaMallocManaged(&y, 8);
          x[0] = 0x1p-20f, x[1] = 0.5f, y[0] = 1e-10f, y[1] = 1e-30f;
          scale<<<1, 1>>>(x, y);
          cudaDeviceSynchronize();
          printf("%a %g", float(x[0]), y[1]);
        }
    """
    done = run_cuda(source, "--ftz=true", "--print-after=flush")
    assert done.stdout == "0x1p-21 0"
    assert "fmul float" in done.stderr
    assert str(0x7F800000) not in done.stderr  # the mask with which arithmetic would flush


@pytest.mark.parametrize("executor", ["simd", "threads"])
def test_a_warp_may_wait_for_another_by_loading_a_fragment(run_cuda, executor):
    source = """
        #include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void hand_over(int* tile) {
          fragment<accumulator, 16, 16, 16, int> part;
          fill_fragment(part, 7);
          if (blockIdx.x == 0) {
            do __threadfence(), load_matrix_sync(part, tile, 16, mem_row_major);
            while (__any_sync(~0u, part.x[7] == 0));
          }
          store_matrix_sync(blockIdx.x ? tile : tile + 256, part, 16, mem_row_major);
        }
        int main() {
          int* tile;
          cudaMallocManaged(&tile, 2048), cudaMemset(tile, 0, 2048);
          hand_over<<<2, 32>>>(tile);
          cudaDeviceSynchronize();
          printf("%d", tile[511]);
        }
    """
    done = run_cuda(source, "--executor", executor, env={"ANYWARP_WORKERS": "1"}, timeout=60)
    assert done.stdout == "7", done.stderr


def test_the_layout_may_be_chosen_at_run_time(run_cuda):
    source = """
        #include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void copy(int* tile, layout_t layout) {
          fragment<accumulator, 16, 16, 16, int> part;
          load_matrix_sync(part, tile, 16, layout);
          __syncthreads();
          store_matrix_sync(tile, part, 16, mem_row_major);
        }
        int main() {
          int* tile;
          cudaMallocManaged(&tile, 1024);
          for (int i = 0; i < 256; i++) tile[i] = i;
          for (layout_t layout : {mem_row_major, mem_col_major}) {
            copy<<<1, 32>>>(tile, layout);
            cudaDeviceSynchronize();
            printf("%d ", tile[0x2b]);
          }
        }
    """
    done = run_cuda(source)
    assert done.stdout == f"{0x2B} {0xB2} ", done.stderr
