"""Inline PTX in whole programs: other warp sizes, errors, and clang's builtins."""

import pytest

# `check` gives each thread's verdict, and the program prints how many were wrong.
PROGRAM = """
#include <cstdio>
__managed__ int wrong;
__device__ bool check(unsigned t, unsigned lane) { %s }
__global__ void kernel() { atomicAdd(&wrong, !check(threadIdx.x, threadIdx.x %% warpSize)); }
int main() {
  kernel<<<1, 128>>>();
  const cudaError_t status = cudaDeviceSynchronize();
  printf("%%s", cudaGetErrorName(status));
  if (!status) printf(" %%d", wrong);
}
"""
RIGHT = "cudaSuccess 0"

ANY_WIDTH = r"""
  cudaLaneMask_t below, above, odd, active;
  unsigned id, size, last, next, inside, quarter, total;
  asm("mov.u32 %0, %%laneid; mov.u32 %1, WARP_SZ;" : "=r"(id), "=r"(size));
  asm("mov.u32 %0, %%lanemask_lt; mov.u32 %1, %%lanemask_ge;" : "=r"(below), "=r"(above));
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; vote.sync.ballot.b32 %0, p, -1;"
               "activemask.b32 %1; }" : "=r"(odd), "=r"(active) : "r"(t & 1));
  asm volatile("shfl.sync.idx.b32 %0, %1, WARP_SZ - 1, WARP_SZ - 1, %2;"
               : "=r"(last) : "r"(t), "r"(active));
  asm volatile("{ .reg .pred p; shfl.sync.down.b32 %0|p, %2, 1, 63, -1; selp.u32 %1, 1, 0, p; }"
               : "=r"(next), "=r"(inside) : "r"(t));
  asm volatile("shfl.sync.idx.b32 %0, %1, 1, (WARP_SZ - 4) << 8 | 63, -1;"
               : "=r"(quarter) : "r"(t));
  asm volatile("redux.sync.add.u32 %0, 1, -1;" : "=r"(total));
  const cudaLaneMask_t all = ~0ull >> (64 - warpSize);
  return id == lane && size == warpSize && below == (1ull << lane) - 1 && above == (all ^ below) &&
         odd == all / 3 * 2 && active == all && last == t - lane + size - 1 &&
         inside == (lane + 1 < size) && next == t + inside && quarter == (t & ~3) + 1 &&
         total == size;
"""


@pytest.mark.parametrize(
    "flags",
    [
        "--device cpu64",
        pytest.param("--device cpu64 --warp-size 16 --executor threads", marks=pytest.mark.sweep),
        pytest.param("--device cpu64 --executor threads", marks=pytest.mark.sweep),
        pytest.param("--device cpu32 --warp-size 8", marks=pytest.mark.sweep),
        pytest.param("--device cpu32 -G", marks=pytest.mark.sweep),
    ],
)
def test_masks_and_shuffles_follow_the_warp(run_cuda, flags):
    result = run_cuda(PROGRAM % ANY_WIDTH, *flags.split())
    assert result.stdout == RIGHT, result.stderr


def test_a_mask_of_32_bits_names_half_of_64_lanes(run_cuda):
    body = r"""
      unsigned literal, operand, narrow;
      asm volatile("redux.sync.add.u32 %0, 1, 0xffffffff;" : "=r"(literal));
      asm volatile("redux.sync.add.u32 %0, 1, %1;" : "=r"(operand) : "r"(0xffffffff));
      asm("mov.u32 %0, %%lanemask_eq;" : "=r"(narrow));
      return literal == (lane < 32 ? 32 : 0) && operand == literal && !narrow == (lane > 31);
    """
    result = run_cuda(PROGRAM % body, "--device", "cpu64")
    assert result.stdout == RIGHT, result.stderr


def test_builtins_fusion_and_unreached_mistakes(run_cuda):
    body = r"""
      if (warpSize > 64) asm volatile("frob.u32 %0;" :: "r"(t));
      if (t > 5000) asm volatile("no sense at all");
      float fused, x = 1 + (t + 1) * 0x1p-20f;
      asm("mul.f32 %0, %1, %1; sub.f32 %0, %0, 1.0;" : "=f"(fused) : "f"(x));
      long long wide;
      asm("mov.s64 %0, %1;" : "=l"(wide) : "n"(-5));
      __shared__ int cell;
      __nvvm_bar_sync(0);
      __nvvm_membar_gl();
      return fused == fmaf(x, x, -1) && __nvvm_read_ptx_sreg_tid_x() == t &&
             __nvvm_read_ptx_sreg_lanemask_eq() == 1u << lane && __nvvm_bar0_popc(t < 5) == 5 &&
             __nvvm_shfl_sync_bfly_i32(-1, t, 3, 31) == (t ^ 3) && __nvvm_isspacep_shared(&cell) &&
             __nvvm_vote_ballot_sync(-1, lane < 3) == 7 && __nvvm_redux_sync_umax(lane, -1) == 31 &&
             __nvvm_add_rp_f(x, 1e-30f) > x && __nvvm_ldg_i(&wrong) >= 0 && wide == -5;
    """
    result = run_cuda(PROGRAM % body)
    assert result.stdout == RIGHT, result.stderr


def test_bulk_copy_completes_a_phase(run_cuda):
    body = r"""
      static __device__ __align__(16) unsigned far[256];
      __shared__ __align__(16) unsigned near[128];
      __shared__ unsigned long long state;
      const unsigned to = __cvta_generic_to_shared(near), at = __cvta_generic_to_shared(&state);
      far[t] = t * 3 + 1;
      if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(at) : "memory");
      __syncthreads();
      if (t == 127)
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 512;"
                     "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                     "  [%0], [%1], 512, [%2];" :: "r"(to), "l"(far), "r"(at) : "memory");
      asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], 0;"
                   "@!p bra AGAIN; }" :: "r"(at) : "memory");
      if (t == 9)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0+512], [%1], 512;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                     :: "l"(far), "r"(to) : "memory");
      __syncthreads();
      return near[t] == t * 3 + 1 && far[128 + t] == near[t];
    """
    result = run_cuda(PROGRAM % body)
    assert result.stdout == RIGHT, result.stderr


def test_trap_ends_the_launch(run_cuda):
    result = run_cuda(PROGRAM % 'if (t == 70) asm("trap;"); return true;')
    assert result.stdout == "cudaErrorLaunchFailure", result.stderr


def test_unknown_instruction_is_an_error_at_its_line(run_cuda):
    result = run_cuda(PROGRAM % 'asm("frob.u32 %0, 1;" : "=r"(t)); return t;')
    assert result.returncode != 0
    assert result.stderr.startswith("test.cu:4:")
    assert "in the PTX `frob.u32 %0, 1`, the instruction `frob` is not supported" in result.stderr
    assert "#ifdef __ANYWARP__" in result.stderr


def test_matrix_instruction_at_64_names_the_flag(run_cuda):
    body = 'asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(t)); return t;'
    result = run_cuda(PROGRAM % body, "--device", "cpu64")
    assert result.returncode != 0
    assert "the warp size is 64" in result.stderr
    assert "--warp-size 32" in result.stderr
