"""What the libraries do beyond printing a GPU's answers: other widths, switches and refusals."""

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")
GROUPS = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\n"


def launching(body, prelude="", threads=64):
    """A program that runs `body` in one block, and prints how the launch ended."""
    return f"""{prelude}
        __global__ void kernel() {{ {body} }}
        int main() {{
          kernel<<<1, {threads}>>>();
          puts(cudaGetErrorName(cudaDeviceSynchronize()));
        }}"""


@pytest.mark.parametrize(
    "device",
    ["cpu8", *(pytest.param(name, marks=pytest.mark.sweep) for name in ("cpu16", "cpu64"))],
)
def test_tiles_mean_the_same_at_every_width(run_cuda, device):
    program = PROGRAMS / "lib_cg_tiles.cu"
    result = run_cuda(program, "--device", device)
    assert result.stdout == program.with_suffix(".expected").read_text(encoding="utf-8")


def test_wide_tile_does_not_wait_for_threads_that_have_left(run_cuda):
    body = """
        auto tile = cg::tiled_partition<32>(cg::this_thread_block());
        if (tile.thread_rank() >= 11) return;
        unsigned there = tile.ballot(1);
        if (threadIdx.x == 32) printf("%x\\n", there);"""
    assert run_cuda(launching(body, GROUPS), "--device", "cpu8").stdout == "7ff\ncudaSuccess\n"


@pytest.mark.sweep
def test_coalesced_group_has_all_64_lanes(run_cuda):
    body = """
        if (threadIdx.x % 8 == 0) return;
        auto group = cg::coalesced_threads();
        auto votes = group.ballot(threadIdx.x > 32);
        unsigned last = group.shfl(threadIdx.x, group.size() - 1);
        if (group.thread_rank() == 0) printf("%u %llx %u\\n", group.size(), votes, last);"""
    result = run_cuda(launching(body, GROUPS), "--device", "cpu64", "--executor", "simd")
    assert result.stdout == "56 fffffff0000000 63\ncudaSuccess\n", result.stderr


@pytest.mark.sweep
def test_partition_of_a_tile_wider_than_the_warp_is_refused(run_cuda):
    body = "cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), true);"
    result = run_cuda(launching(body, GROUPS), "--device", "cpu16")
    assert result.returncode != 0
    assert "a coalesced group lies within one warp" in result.stderr


def test_grid_sync_needs_a_cooperative_launch(run_cuda):
    result = run_cuda(launching("cg::this_grid().sync();", GROUPS, threads=1))
    assert result.stdout == "cudaErrorAssert\n"
    assert "cudaLaunchCooperativeKernel" in result.stderr


def test_wmma_at_64_lanes_names_the_flag(run_cuda):
    body = "nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sums;"
    result = run_cuda(launching(body, "#include <mma.h>"), "--device", "cpu64")
    assert result.returncode != 0
    assert "--warp-size 32" in result.stderr


@pytest.mark.sweep
def test_switches_leave_operators_and_conversions_to_the_program(run_cuda):
    prelude = """
        #include <cooperative_groups/reduce.h>
        #include <cuda_fp4.h>
        #include <mma.h>
        #include <type_traits>
        static_assert(!std::is_constructible_v<half, float>);
        static_assert(!std::is_convertible_v<nv_bfloat16, float>);
        __device__ half operator+(const half& a, const half& b) { return __hsub(a, b); }"""
    body = 'printf("%g\\n", __half2float(__float2half(5) + __int2half_rn(2)));'
    parts = ("_OPERATORS", "2_OPERATORS", "_CONVERSIONS")
    switches = [type + part for type in ("HALF", "BFLOAT16") for part in parts]
    result = run_cuda(launching(body, prelude, 1), *(f"-D__CUDA_NO_{name}__" for name in switches))
    assert result.stdout == "3\ncudaSuccess\n", result.stderr


def test_host_headers_serve_c_and_plain_cpp(anywarp, tmp_path):
    (tmp_path / "graph.c").write_text("""
        #include <cuda.h>
        #include <cuda_fp4.h>
        #include <cuda_runtime.h>
        #include <nvToolsExt.h>
        int make_graph(void) { cudaGraph_t graph; return cudaGraphCreate(&graph, 0); }""")
    (tmp_path / "main.cpp").write_text("""
        #include <cuda_fp8.h>
        #include <cstdio>
        extern "C" int make_graph();
        int main() { printf("%d %g\\n", make_graph(), float(__nv_fp8_e4m3(half(19) + half(2)))); }
        """)
    result = anywarp("run", "main.cpp", "graph.c")
    assert result.stdout == "0 20\n", result.stderr


def test_texture_setting_that_we_lack_is_refused(run_cuda):
    result = run_cuda("""
        int main() {
          cudaResourceDesc resource = {cudaResourceTypeArray};
          const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
          cudaMallocArray(&resource.res.array.array, &format, 4, 4);
          cudaTextureDesc settings = {};
          settings.sRGB = 1;
          cudaTextureObject_t made;
          puts(cudaGetErrorName(cudaCreateTextureObject(&made, &resource, &settings, nullptr)));
        }""")
    assert result.stdout == "cudaErrorNotSupported\n"
    assert "sRGB" in result.stderr


@pytest.mark.sweep
@pytest.mark.parametrize("flags", [(), ("-G",)])
def test_groups_update_atomics(run_cuda, flags):
    prelude = f"""{GROUPS}
        #include <cooperative_groups/reduce.h>
        #include <cooperative_groups/scan.h>
        #include <cuda/atomic>
        __device__ int total, next, largest;"""
    body = """
        using Atomic = cuda::atomic_ref<int, cuda::thread_scope_device>;
        auto tile = cg::tiled_partition<16>(cg::this_thread_block());
        int rank = tile.thread_rank();
        cg::reduce_store_async(tile, &largest, rank, cg::greater<int>());
        int start = cg::exclusive_scan_update(tile, Atomic(next), 2);
        int end = cg::inclusive_scan_update(tile, Atomic(next), 2, cg::plus<int>());
        cg::reduce_update_async(tile, Atomic(total), end - start, cg::plus<int>());
        tile.sync();
        if (rank == 3) printf("%d %d %d %d %d\\n", largest, start, end, next, total);"""
    result = run_cuda(launching(body, prelude, threads=16), *flags)
    assert result.stdout == "15 6 40 64 544\ncudaSuccess\n", result.stderr
