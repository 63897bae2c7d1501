"""The code handed to LLVM grows in proportion to a kernel, and still computes the same."""

import pytest

from anywarp.compiler.analysis.variants import Variant
from anywarp.compiler.cpu.abi import Stop
from anywarp.compiler.cpu.simd.regions import split_at_barriers
from anywarp.compiler.cpu.simd.shared_tails import share_tails
from anywarp.compiler.cpu.tuning import Tuning
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.long_blocks import split_long_blocks
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.types import I32, I64, PTR, VOID
from anywarp.compiler.ir.values import Argument, Block, Function, Int, Module
from anywarp.compiler.ir.verifier import verify

EAGER = Tuning(most_tail_copies=0, most_copied=0)


@pytest.fixture
def builder():
    return new_kernel()


def new_kernel():
    kernel = Function("k", VOID, [Argument(PTR), Argument(I32)], is_kernel=True)
    builder = Builder(Module(), kernel, Block())
    builder.start(builder.block)
    return builder


def barrier_if_above(builder, bound):
    out, n = builder.function.arguments
    with builder.when(builder.compare("sgt", n, bound)):
        builder.store(Int(I32, bound), out)
        ops.BARRIER(builder, *(Int(I32, number) for number in (0, 0, 0, 1)))
    builder.store(n, out)


def cut(builder, tuning):
    builder.finish()
    normalize(builder.function)
    share_tails(builder.module, builder.function, Variant(32), tuning)
    verify(builder.function)
    return split_at_barriers(builder.function)


def test_regions_grow_in_proportion_to_conditional_barriers():
    def size(barriers):
        builder = new_kernel()
        for bound in range(barriers):
            barrier_if_above(builder, bound)
        return sum(len(list(region.instructions())) for region in cut(builder, Tuning()).functions)

    assert size(400) < 11 * size(40)


def shared_tails(regions):
    return sum(cause.stop is Stop.IMPLICIT_BARRIER for cause in regions.causes.values())


def test_a_short_tail_is_copied(builder):
    for bound in range(5):
        barrier_if_above(builder, bound)
    assert shared_tails(cut(builder, Tuning())) == 0


@pytest.mark.parametrize(("observes", "tails"), [(False, 2), (True, 1)])
def test_lanes_are_separated_only_if_the_program_cannot_tell(builder, observes, tails):
    with builder.when(builder.compare("ult", ops.THREAD_INDEX[0](builder), 5)):
        barrier_if_above(builder, 0)
    builder.store(ops.ACTIVE(builder) if observes else Int(I64, 0), builder.function.arguments[0])
    assert shared_tails(cut(builder, EAGER)) == tails


def test_a_collective_that_lacks_lanes_stays_in_the_region_of_the_next_barrier(builder):
    barrier_if_above(builder, 0)
    with builder.when(builder.compare("ult", ops.THREAD_INDEX[0](builder), 5)):
        ops.BALLOT(builder, Int(I32, 0), Int(I64, -1), Int(I32, 1))
    barrier_if_above(builder, 1)
    assert shared_tails(cut(builder, EAGER)) == 1


def test_long_blocks_are_split_and_keep_their_stack_slots(builder):
    out, value = builder.function.arguments
    for _ in range(500):
        value = builder.mul(value, 3)
    builder.store(value, builder.alloca(I32))
    builder.store(value, out)
    builder.finish()
    split_long_blocks(builder.module, builder.function, 100)
    verify(builder.function)
    entry, *others = builder.function.blocks
    assert max(len(block.body) for block in (entry, *others)) <= 110
    assert not [inst for block in others for inst in block if inst.op == "alloca"]


def test_many_conditional_barriers_give_the_result_of_threads(run_cuda, tmp_path):
    steps = "".join(
        f"if (on >> {n} & 1) {{ s[t] = v; __syncthreads(); v += s[(t + {n + 1}) % 96];"
        f" __syncthreads(); }} v += __shfl_xor_sync(~0u, v * 3, {n + 1});\n"
        for n in range(24)
    )
    source = tmp_path / "steps.cu"
    source.write_text(f"""#include <cstdio>
        __global__ void k(unsigned* out, unsigned on) {{
            __shared__ unsigned s[96]; unsigned t = threadIdx.x, v = t; {steps} out[t] = v; }}
        int main() {{
            unsigned* out; cudaMallocManaged(&out, 96 * 4);
            for (unsigned on : {{0u, ~0u, 0x9E3779u, 0x800001u}}) {{
                k<<<1, 96>>>(out, on); cudaDeviceSynchronize();
                for (int t = 0; t < 96; t++) printf("%u\\n", out[t]); }} }}""")
    fast, plain = (run_cuda(source, "--executor", executor) for executor in ("simd", "threads"))
    assert len(set(plain.stdout.split())) > 100, plain.stderr
    assert fast.stdout == plain.stdout, fast.stderr


def test_each_lane_prints_the_arguments_that_it_stored(run_cuda, tmp_path):
    source = tmp_path / "prints.cu"
    source.write_text(r"""#include <cstdio>
        __global__ void k(int n) {
            int t = threadIdx.x, squares[8] = {};
            squares[t % n] = t * t;
            if (t % 3) printf("%d %s %.1f %lld %d\n", t, t & 1 ? "odd" : "even", t / 2.0, 1ll << t,
                              squares[t & 7]); }
        int main() { k<<<1, 20>>>(8); cudaDeviceSynchronize(); }""")
    done = run_cuda(source, "--executor", "simd")
    lines = (f"{t} {('even', 'odd')[t & 1]} {t / 2} {1 << t} {t * t}" for t in range(20) if t % 3)
    assert done.stdout.splitlines() == list(lines), done.stderr
