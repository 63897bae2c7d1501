"""What the NVIDIA back end writes, and what its programs do without a GPU."""

import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from anywarp.objects import container

WAITS = Path(__file__).with_name("waits.cu")
REPORT = """
#include <cstdio>
__global__ void width(int* out) { *out = warpSize; }
int main() {
  int* out;
  cudaMallocManaged(&out, 4);
  width<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("%s %d\\n", cudaGetErrorName(cudaGetLastError()), *out);
}
"""


def images_of(path):
    data = path.read_bytes()
    return container.unpack(data[data.index(container.MAGIC + b"\3\0\0\0") :])


@pytest.fixture
def build(clang, tmp_path):
    """`build(source, *flags)` compiles for sm_90, unless the flags say otherwise."""

    def run(source, *flags):
        (tmp_path / "a.cu").write_text(source, encoding="utf-8")
        targets = [] if any("offload-arch" in flag for flag in flags) else ["--offload-arch=sm_90"]
        command = [*clang, "-w", "a.cu", "-o", "out", *targets, *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def ptx(build, tmp_path):
    def run(source, *flags, linked=False):
        result = build(source, *flags, *["-c"] * (not linked))
        assert (result.returncode, result.stderr) == (0, "")
        (image,) = images_of(tmp_path / "out")
        start, size = struct.unpack_from("<II", image.code, 16)
        return image.code[start : start + size].decode()

    return run


def kernel(text, name):
    return re.search(rf"(?s)\.entry _Z\d+{name}\w*\(.*?\n}}", text)[0]


def test_shorts_are_negated_in_a_way_that_the_assembler_wraps(ptx):
    text = ptx("""
        __global__ void k(short* p, unsigned* q) { p[0] = abs(p[1]); q[0] = __vnegss2(q[1]); }
    """)
    assert "mul.lo.s16" in text
    assert not re.search(r"(neg|abs)\.s16\s", text)


def test_kernels_get_the_code_that_makes_them_fast(ptx):
    text = ptx("""
    struct Table { int rows[64]; };
    __global__ void copy(float4* to, const float4* from) { to[threadIdx.x] = from[threadIdx.x]; }
    __global__ void pick(Table table, int* out) {
      asm volatile("membar.gl;");
      *out = table.rows[threadIdx.x];
    }
    __global__ void promise(int* __restrict__ to, const int* __restrict__ from) {
      to[threadIdx.x] += from[threadIdx.x];
    }
    __global__ void unrolled(float* values, int n) {
      float kept[96];
      #pragma unroll
      for (int i = 0; i < 96; ++i) kept[i] = values[i * n] / values[i * 3] + values[i + n];
      #pragma unroll
      for (int i = 0; i < 96; ++i) values[i * n] = kept[95 - i] / kept[i] * kept[i ^ 1];
      #pragma unroll
      while (n--) __syncthreads();
    }
    """)
    assert "ld.global.v4" in kernel(text, "copy")
    assert "fence.sc.gpu" in kernel(text, "pick")
    assert re.findall(r"ld\.global(\.nc)?", kernel(text, "promise")) in ([".nc", ""], ["", ".nc"])
    assert ".local" not in text


@pytest.mark.parametrize(("device", "width"), [("sm_90", "32"), ("sm_75", "16")])
def test_what_the_hardware_lacks_is_built(ptx, tmp_path, device, width):
    text = ptx(WAITS.read_text(), f"--offload-arch={device}", "--warp-size", width)
    assert ("redux.sync" in text) == (device == "sm_90")
    assert ("barrier.arrive" in kernel(text, "named_barriers")) == (width == "32")
    if assembler := shutil.which("ptxas"):
        (tmp_path / "a.ptx").write_text(text)
        subprocess.run([assembler, f"-arch={device}", "a.ptx"], cwd=tmp_path, check=True)


def test_emulation_uses_one_mask_only_where_the_whole_warp_comes(ptx):
    source = """
    __global__ void together(int* v, int n) {
      if (threadIdx.x >= n) return;
      v[threadIdx.x] = __shfl_xor_sync(~0u, v[threadIdx.x], 1);
    }
    __global__ void apart(int* v) {
      if (threadIdx.x / warpSize % 2) v[threadIdx.x] = __shfl_xor_sync(~0u, v[threadIdx.x], 1);
      __syncthreads();
    }
    """
    text = ptx(source, "--warp-size", "16")
    assert re.search(r"shfl\.sync.*, -1;", kernel(text, "together"))
    assert re.search(r"shfl\.sync.*, %r\d+;", kernel(text, "apart"))


ACCESSES = {
    "*p = p[1]": ["ld.global.b32", "st.global.b32"],
    "__stcg(p, __ldcg(p + 1))": ["ld.volatile.global.b32", "st.volatile.global.b32"],
    "__stwt((int4*)p, __ldcv((int4*)p + 1))": [
        "ld.volatile.global.v2.b64",
        "st.volatile.global.v2.b64",
    ],
    "__stcs(p, __ldca(p + 1))": ["ld.relaxed.cta.global.b32", "st.global.b32"],
    'int v; asm("ld.cg.s32 %0, [%1]; st.wt.s32 [%1], %0;" : "=r"(v) : "l"(p) : "memory")': [
        "ld.volatile.global.b32",
        "st.volatile.global.b32",
    ],
    "atomicAdd(p, 1)": ["atom.global.add.u32"],
    "atomicSub_system(p, 1)": ["atom.relaxed.sys.add.u32"],
    "atomicMax_system((unsigned long long*)p, 1ull)": ["atom.relaxed.sys.max.u64"],
    "atomicAdd_system((float2*)p, float2{1, 2})": ["atom.relaxed.sys.add.f32"] * 2,
    "atomicCAS_block(p, 0, 1)": ["atom.relaxed.cta.global.cas.b32"],
    "atomicCAS(p, 0, 1)": ["atom.relaxed.gpu.global.cas.b32"],
    "atomicCAS_system(p, 0, 1)": ["atom.relaxed.sys.global.cas.b32"],
    "__atomic_fetch_or(p, 1, __ATOMIC_RELEASE)": ["fence.acq_rel.sys", "atom.relaxed.sys.or.b32"],
    'asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(p))': [
        "fence.acq_rel.gpu",
        "atom.global.add.u32",
    ],
    'asm volatile("red.sys.inc.u32 [%0], 9;" ::"l"(p))': ["atom.relaxed.sys.inc.u32"],
    "__threadfence_block(); __threadfence(); __threadfence_system()": [
        f"fence.sc.{scope}" for scope in ("cta", "gpu", "sys")
    ],
}


def accesses(text):
    return re.findall(r"\b(?:ld|st|atom|fence)\.(?!param)[\w.]+", text)


def test_each_access_keeps_its_cache_operator_and_scope(ptx):
    kernels = (f"__global__ void k{n}_(int* p) {{ {body}; }}\n" for n, body in enumerate(ACCESSES))
    text = ptx("".join(kernels))
    assert {body: accesses(kernel(text, f"k{n}_")) for n, body in enumerate(ACCESSES)} == ACCESSES


@pytest.mark.parametrize("linked", [False, True])
def test_the_assemblers_options_are_defaults_for_what_the_source_leaves_open(ptx, linked):
    source = """
    __global__ void plain(int* p, const int* __restrict__ constant) {
      __shared__ int cells[9];
      cells[p[0]] = *constant;
      p[1] = cells[0];
    }
    template <int n> __global__ void __maxnreg__(2 * n) attribute() {}
    __global__ void __launch_bounds__(256, 4) bounds() {}
    int main() { attribute<20><<<1, 1>>>(); }
    """
    flags = "-maxrregcount=64", "-Xptxas", "-dlcm=cg,-dscm=wt", *["-rdc=true"] * linked
    text = ptx(source, *flags, linked=linked)
    assert {name.rpartition(".")[0] for name in accesses(kernel(text, "plain"))} == {
        *("ld.global.cg", "ld.global.nc", "st.global.wt", "ld.shared", "st.shared")
    }
    limits = [
        re.findall(r"\.m\w+ \d+", kernel(text, name)) for name in ("plain", "attribute", "bounds")
    ]
    assert limits == [[".maxnreg 64"], [".maxnreg 40"], [".maxntid 256", ".minnctapersm 4"]]


def test_our_shared_memory_leaves_a_kernel_all_of_its_own(ptx):
    text = ptx((WAITS.parent / "programs/shared_budget.cu").read_text())
    assert re.findall(r"\.shared .*\[(\d*)\]", text) in (["49152", ""], ["", "49152"])


def test_a_fat_binary_reaches_managed_variables_on_the_cpu_too(build, tmp_path):
    program = WAITS.parent / "programs/managed_variables.cu"
    assert build(program.read_text(), "--offload-arch=sm_90,cpu32").stderr == ""
    printed = subprocess.check_output(tmp_path / "out", env={"ANYWARP_DEVICE": "cpu32"}, text=True)
    assert printed == program.with_suffix(".expected").read_text()


@pytest.mark.sweep
def test_math_comes_from_libdevice(anywarp, ptx):
    assert anywarp("setup", "sm_90").returncode == 0
    text = ptx(
        "__global__ void k(float* x) { x[0] = rsqrtf(x[1]) + __sinf(x[2]) + erf(x[3] * .1); }"
    )
    assert "rsqrt.approx" in text
    assert "sin.approx" in text
    assert ".extern" not in text


def test_too_much_constant_memory_is_refused(build):
    result = build("__constant__ char a[70000]; __global__ void k(char* c) { *c = a[*c]; }", "-c")
    assert "take 70000 bytes, and a GPU has 65536" in result.stderr


def test_a_fat_binary_falls_back_to_the_cpu_and_explains_a_missing_gpu(build, tmp_path):
    assert build(REPORT, "--offload-arch=sm_90,cpu64").returncode == 0
    assert [image.device for image in images_of(tmp_path / "out")] == ["sm_90", "cpu64"]

    def run(**settings):
        hidden = {"CUDA_VISIBLE_DEVICES": "", **settings}
        return subprocess.run(
            tmp_path / "out", env=hidden, capture_output=True, text=True, check=True
        )

    assert run().stdout == "cudaSuccess 64\n"
    refused = run(ANYWARP_DEVICE="sm_90")
    assert refused.stdout == "cudaErrorNoKernelImageForDevice 0\n"
    assert re.search(r"`sm_90` cannot be used: .*driver.* holds sm_90, cpu64", refused.stderr)
