"""Flags that change what a program means, and the two passes' one view of it."""

from pathlib import Path

import pytest

FLAGS = Path(__file__).with_name("flags")
SWEEP = pytest.mark.sweep


@pytest.mark.parametrize(
    ("expected", "flags"),
    [
        ("ftz", "-ftz=true"),
        ("fast_math", "--use_fast_math --executor threads"),
        pytest.param("ftz", "-ftz=true --executor threads -G", marks=SWEEP),
        pytest.param("fast_math", "--use_fast_math --device cpu64 --warp-size 32", marks=SWEEP),
        pytest.param("fast_math", "--use_fast_math -rdc=true --processor x86-64-v2", marks=SWEEP),
        pytest.param("default", "", marks=SWEEP),
    ],
)
def test_subnormals_are_flushed_as_on_a_gpu(run_cuda, expected, flags):
    result = run_cuda(FLAGS / "subnormals.cu", *flags.split())
    assert result.stdout == (FLAGS / f"{expected}.expected").read_text(), result.stderr


def test_each_file_keeps_its_own_flags_when_linked(shell, write):
    write("keeps.cu", "__device__ float keeping(float a, float b) { return a * b; }")
    write(
        "flushes.cu",
        """
        __device__ float keeping(float, float);
        __device__ float flushing(float a, float b) { return a * b; }
        __global__ void mixed(float a, float b) {
          printf("%d %d ", __float_as_int(keeping(a, b)) != 0, __float_as_int(flushing(a, b)));
        }
        __global__ void folded() { printf("%d", __float_as_int(flushing(1e-30f, 1e-10f))); }
        __global__ void fused(float a) { printf(" %d", flushing(a, a) - (1 + 0x1p-12f) != 0); }
        int main() {
          mixed<<<1, 1>>>(1e-30f, 1e-10f);
          folded<<<1, 1>>>();
          fused<<<1, 1>>>(1 + 0x1p-13f);
          return cudaDeviceSynchronize();
        }
        """,
    )
    nvcc = "anywarp-nvcc --offload-arch=cpu32"
    shell(f"{nvcc} -dc --use_fast_math -ftz=false keeps.cu; {nvcc} -dc -ftz=true flushes.cu")
    assert shell(f"{nvcc} keeps.o flushes.o -run").stdout == "1 0 0 1"


# Each is compared between the passes, so none needs a known value.
LAYOUTS = """
#include <cfloat>
#include <cstddef>
#include <new>
#define TEXT(macro) #macro
#define VALUE(macro) sizeof TEXT(macro)
enum Small { only };
struct Bits { char a : 3; int b : 5; char c; };
struct Mixed { char a; long double b; __int128 c; wchar_t d; };
struct __attribute__((aligned)) Largest { char a; };
#define FACTS                                                                                     \\
  sizeof(Small), sizeof(Bits), sizeof(Mixed), alignof(Mixed), sizeof(Largest), char(-1) < 0,      \\
      sizeof(std::max_align_t), alignof(std::max_align_t), __BIGGEST_ALIGNMENT__, LDBL_MANT_DIG,  \\
      __STDCPP_DEFAULT_NEW_ALIGNMENT__, VALUE(__OPTIMIZE__), VALUE(__SSE4_2__), VALUE(_OPENMP),   \\
      VALUE(__FAST_MATH__), VALUE(_REENTRANT), VALUE(__PIC__), VALUE(__EXCEPTIONS),               \\
      VALUE(__GXX_RTTI), VALUE(__NO_MATH_ERRNO__), VALUE(__SSP_STRONG__), VALUE(FROM_HOST)
__global__ void tell(size_t* out) {
  for (size_t fact : (size_t[]){FACTS}) *out++ = fact;
}
int main() {
  size_t* seen;
  cudaMallocManaged(&seen, 1024);
  tell<<<1, 1>>>(seen);
  cudaDeviceSynchronize();
  for (size_t fact : (size_t[]){FACTS}) putchar(fact == *seen++ ? '=' : 'x');
}
"""


@pytest.mark.parametrize(
    "flags",
    [
        (
            "-O0 -Xcompiler -fshort-enums,-mms-bitfields,-fno-exceptions,-fno-rtti,-funsigned-char "
            "-Xcompiler -ffast-math,-pthread,-fopenmp,-fstack-protector-strong,-DFROM_HOST"
        ),
        pytest.param("-Xcompiler -march=native,-fpack-struct=2,-fnew-alignment=32", marks=SWEEP),
        pytest.param("-Xcompiler -mlong-double-64", marks=SWEEP),
        pytest.param("", marks=SWEEP),
    ],
)
def test_the_device_sees_the_hosts_macros_and_layouts(run_cuda, flags):
    result = run_cuda(LAYOUTS, *flags.split())
    assert result.stdout == "=" * 22, result.stderr


OWN_KERNELS = """
static __device__ int number = %d;
template <class T> __global__ void instance() { printf("%%d", number); }
__global__ void plain() { printf("%%d", number); }
void launch%d() { instance<int><<<1, 1>>>(); plain<<<1, 1>>>(); cudaDeviceSynchronize(); }
"""


def test_a_file_launches_its_own_kernels(shell, write):
    write("one.cu", OWN_KERNELS % (1, 1))
    write("two.cu", OWN_KERNELS % (2, 2) + "void launch1(); int main() { launch1(); launch2(); }")
    nvcc = "anywarp-nvcc --offload-arch=cpu32"
    shell(f"{nvcc} -shared one.cu -o libone.so; {nvcc} two.cu ./libone.so")
    assert shell("./a.out").stdout == "1122"


def test_a_quotient_in_range_is_finite(run_cuda):
    result = run_cuda("""
        #include <cuComplex.h>
        int main() {
          printf("%g %g", cuCdivf({3e38f, 3e38f}, {4, 4}).x, cuCdivf({3e38f, 0}, {.5f, .5f}).y);
        }
    """)
    assert result.stdout == "7.5e+37 -3e+38"
