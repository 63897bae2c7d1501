"""The device library's accuracy, and what it allows beyond nvcc.

Its exact results and special values are checked against a GPU by `programs/device_*.cu`.
"""

import platform
import re
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
MANUAL = TESTS.parent / "docs" / "libraries.md"


def documented_bounds():
    """The manual's accuracy table, as the largest error in ulp by function name."""
    bounds = {}
    row = re.compile(r"^\| (`.+`) \| (\d+) \| (\d+) \|$", re.MULTILINE)
    for names, single, double in row.findall(MANUAL.read_text(encoding="utf-8")):
        for name in re.findall(r"`(\w+)`", names):
            bounds |= {f"{name}f": int(single), name: int(double)}
    return bounds


def measure(run_cuda, *flags):
    """Each function's name, its largest error, the hash of its results, and where that error is."""
    result = run_cuda(TESTS / "device_math" / "accuracy.cu", *flags)
    assert result.returncode == 0, result.stderr
    return [line.split(maxsplit=3) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("samples", [4096, pytest.param(131072, marks=pytest.mark.sweep)])
def test_errors_are_within_the_documented_bounds(run_cuda, samples):
    bounds, reports = documented_bounds(), measure(run_cuda, f"-DSAMPLES={samples}")
    assert {name for name, *_ in reports} == set(bounds)
    assert [
        (name, error, at) for name, error, _, at in reports if float(error) > bounds[name]
    ] == []


def test_both_executors_give_the_same_bits(run_cuda):
    simd = measure(run_cuda, "-DSAMPLES=4096")
    assert measure(run_cuda, "-DSAMPLES=4096", "--executor", "threads") == simd


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.parametrize(
    "processor", ["x86-64-v3", pytest.param("x86-64", marks=pytest.mark.sweep)]
)
def test_processors_give_the_same_bits(run_cuda, processor):
    here, there = (
        [report for report in measure(run_cuda, "-DSAMPLES=4096", *flags) if report[0] != "rsqrtf"]
        for flags in ([], ["--processor", processor])
    )
    assert here == there


def assert_in_kernel(run_cuda, body, *flags, before=""):
    """Run `body` in 64 threads, with `t` the thread's index, and require that its asserts hold."""
    source = f"""
        #include <cassert>
        {before}
        __global__ void kernel() {{
          const int t = threadIdx.x;
          {body}
          if (t == 0) printf("ran");
        }}
        int main() {{
          kernel<<<1, 64>>>();
          return cudaDeviceSynchronize();
        }}
    """
    result = run_cuda(source, *flags)
    assert (result.returncode, result.stdout) == (0, "ran"), result.stderr


def test_easy_cases_are_exact(run_cuda):
    assert_in_kernel(
        run_cuda,
        """
        const int n = t % 11, octaves = 4 * t - 140;
        float ten_to_n = 1;
        for (int i = 0; i < n; i++) ten_to_n *= 10;
        assert(powf(10, n) == ten_to_n && exp10f(n) == ten_to_n);
        assert(log10f(ten_to_n) == n && log10(double(ten_to_n)) == n);
        assert(exp2f(octaves) == ldexpf(1, octaves) && log2f(ldexpf(1, octaves)) == octaves);
        assert(exp2(7.0 * octaves) == ldexp(1.0, 7 * octaves));
        assert(log2(ldexp(1.0, 7 * octaves)) == 7 * octaves);
        assert(powf(-t, 3) == -t * t * t && powf(t * t, 0.5f) == t && powf(t, 1) == t);
        assert(cbrtf(t * t * t) == t && cbrt(double(t * t * t)) == t);
        assert(hypotf(3 * t, 4 * t) == 5 * t && norm3d(2.0 * t, 3.0 * t, 6.0 * t) == 7 * t);
        """,
    )


@pytest.mark.parametrize("flags", [["--device", "cpu8"], ["--device", "cpu64"], ["--jit"]])
def test_exact_powers_of_doubles_are_exact(run_cuda, flags):
    """The loop leaves some lanes idle, and the zeros and infinities send some to the slow path."""
    assert_in_kernel(
        run_cuda,
        """
        const double base = t - 31;
        double power = 1;
        for (int n = 0; n < 60 && fabs(power) < 0x1p53; n++, power *= base) {
          assert(pow(base, n) == power);
          assert(fabs(power) > 0x1p26 || pow(power * power, 0.5) == fabs(power));
          assert(pow(ldexp(1.0, t - 31), -n) == ldexp(1.0, (31 - t) * n));
          assert(base != 10 || exp10(double(n)) == power);
        }
        """,
        *flags,
    )


def test_fast_intrinsics_keep_their_absolute_bounds(run_cuda):
    assert_in_kernel(
        run_cuda,
        """
        for (int i = t - 3141; i <= 3141; i += 64) {
          const float x = i * 0.001f;
          assert(fabs(__sinf(x) - sin(double(x))) < 0x1p-22);
          assert(fabs(__cosf(x) - cos(double(x))) < 0x1p-22);
          assert(fabs(__sinf(1000 * x) - sin(double(1000 * x))) < 0x1p-22);
          assert(fabsf(__sinf(1e30f * x)) <= 1);
        }
        """,
    )


def test_complex_arithmetic_keeps_range_and_infinities(run_cuda):
    assert_in_kernel(
        run_cuda,
        """
        using Complex = std::complex<float>;
        const Complex z(t + 1, 2), huge = z * 0x1p100f, endless(INFINITY, t ? NAN : INFINITY);
        assert(z * conj(z) == norm(z) && huge / z == 0x1p100f && z / huge == 0x1p-100f);
        assert(isinf((endless * z).real()) || isinf((endless * z).imag()));
        assert(z / endless == 0.0f && isinf((z / Complex(0)).real()));
        """,
        before="#include <complex>",
    )


def test_new_honours_a_large_alignment(run_cuda):
    assert_in_kernel(
        run_cuda,
        """
        Page *volatile one = new Page{t}, *volatile several = new Page[3];
        assert(size_t(one) % 1024 == 0 && size_t(several) % 1024 == 0 && one->value == t);
        delete one;
        delete[] several;
        """,
        before="struct alignas(1024) Page { int value; };",
    )


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_a_programs_own_definitions_win(run_cuda, standard):
    assert_in_kernel(
        run_cuda,
        """
        double cell = 0;
        assert(atomicAdd(&cell, t) == -1 && min(t, 0) == -2 && rsqrtf(t) == -3);
        assert(max(t, 70) == 70 && sqrt(t * t) == t);
        """,
        f"-std={standard}",
        before="""
        __device__ double atomicAdd(double*, double) { return -1; }
        __device__ int min(int, int) { return -2; }
        __host__ __device__ float rsqrtf(float) { return -3; }
        int max(int, int) { return -4; }
        """,
    )
