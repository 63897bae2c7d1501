"""What nvcc takes and clang does not is repaired in place, and nothing else changes."""

from pathlib import Path

import pytest

from anywarp.frontend.dialect import long_double
from anywarp.frontend.dialect.reports import ClangError, RepairContext
from anywarp.frontend.source_rewriting import Overlay

DIALECT = Path(__file__).with_name("dialect")


def test_what_nvcc_takes_gives_what_nvcc_gives(run_cuda):
    result = run_cuda(DIALECT / "accepted.cu")
    assert result.stdout == (DIALECT / "accepted.expected").read_text(), result.stderr
    assert "nvcc-compat" not in result.stderr


def test_clangs_overloads_for_each_side_stay_two_functions(run_cuda):
    result = run_cuda(
        """
        __host__ int side();
        __device__ int side();
        __host__ int side() { return 1; }
        __device__ int side() { return 2; }
        __global__ void k() { printf("%d", side()); }
        int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); return side(); }
        """,
        "-Werror",
    )
    assert (result.returncode, result.stdout, result.stderr) == (1, "2", "")


def test_silencing_warnings_hides_no_redeclaration(run_cuda):
    result = run_cuda(
        """
        __device__ int f();
        int f() { return __popc(7); }
        __global__ void k() { int unused; printf("%d", f()); }
        int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }
        """,
        "-w",
        "-Wall",
    )
    assert (result.stdout, result.stderr) == ("3", "")


def test_comments_and_literals_do_not_mislead_a_repair(run_cuda):
    result = run_cuda("""
        struct Cell { int value; __device__ Cell() : value(1) {} };
        __global__ void k(int n) {
          __shared__ /* one; no more */ Cell cell /* { */;
          long double half = 0.5L;
          cell.value = n;
          printf(R"(%d %.1f " 1.5L)", cell.value, (double)(half * n));
        }
        int main() { k<<< /* x; y */ {1, 1}, {1, 1}>>>(1'000); return cudaDeviceSynchronize(); }
        """)
    assert result.stdout == '1000 500.0 " 1.5L', result.stderr


REFUSED = {
    "used template": (
        "template <class T> __device__ void f() {\nnope; }\n__global__ void k() { f<int>(); }",
        "use of undeclared identifier 'nope'",
    ),
    "host call from a kernel": (
        "int f(); __global__ void k() {\nf(); }",
        "no matching function for call to 'f'",
    ),
    "device call from the host": (
        "__device__ int f() { return 1; } int g() {\nreturn f(); }",
        "no matching function for call to 'f'",
    ),
    "host call that a kernel reaches": (
        "int f(); __host__ __device__ int g() {\nreturn f(); }\n__global__ void k() { g(); }",
        "reference to __host__ function 'f'",
    ),
    "late declaration": (
        "template <class T> int f(T x) {\nreturn g(x); }\nint g(int); int h() { return f(1); }",
        "neither visible in the template definition",
    ),
    "shared long double": (
        "__global__ void k(long double x, double* p) {\n*p = x * 2; }",
        "help: a GPU has no such type",
    ),
    "long double whose type a template can tell": (
        """template <class T> __device__ int size(T) { return sizeof(T); }
        __global__ void k(int* p) { long double x = 1; *p = size(x); }""",
        "help: a GPU has no such type",
    ),
    "block size": ("\n__block_size__((32, 1, 1)) __global__ void k() {}", "give the block's size"),
}


@pytest.mark.parametrize(
    "name", [n if "template" in n else pytest.param(n, marks=pytest.mark.sweep) for n in REFUSED]
)
def test_a_real_error_is_reported_as_the_user_wrote_it(run_cuda, name):
    source, message = REFUSED[name]
    result = run_cuda(source)
    assert result.returncode == 2
    assert "test.cu:2:" in result.stderr
    assert message in result.stderr
    assert "static_assert" not in result.stderr


@pytest.mark.parametrize(
    ("body", "is_respelled"),
    [
        ("long double x = a, y = x * 2; out[threadIdx.x] = a > y ? x : std::sqrt(y);", True),
        ("long double x = a; x *= 3; f((double)x, int(x + 1), sizeof(long double));", True),
        ("if (a * THIRD > M_PIl) { return a * 0.5L; }", True),
        ("long double x = a; return sizeof(x);", False),
        ("long double x = a; return sizeof x;", False),
        ("long double x = a; return W<decltype(x)>::v;", False),
        ("long double x = a; return int(f(x));", False),
        ("long double x = a, y = 1; auto z = y;", False),
        ("long double x = a; Wide w{x};", False),
        ("long double x = a; { Wide a; a = x; }", False),
        ("long double x = a; { Box<int> a; a = x; }", False),
        ("long double x = a; f(Wide{}, x);", False),
        ("long double x = a; f(({ x; }));", False),
        ("long double x = a; wide += x;", False),
        ("long double x = a; out = (double*)&x;", False),
        ("long double x[2]; out = (double*)x;", False),
        ("long double* x = (long double*)out; a = *x * 2;", False),
        ("long double hidden = a; return SIZE;", False),
        ("struct S { long double x; }; return a * 1.0L;", False),
        ("return f(a * 1.0L);", False),
        ("return f(THIRD);", False),
    ],
)
def test_long_double_is_respelled_only_where_nothing_can_tell(write, tmp_path, body, is_respelled):
    macros = "#define THIRD 0.3L\n#define SIZE sizeof(hidden)\n"
    path = write(
        "a.cu", f"{macros}__device__ int g(double a, double* out, Wide wide) {{\n{body} }}"
    )
    report = ClangError(str(path), 4, 1, f"'long double' {long_double.REFUSAL}")
    context = RepairContext(Overlay(tmp_path / "copies"), [], for_device=True, merges_spaces=True)
    assert bool(list(long_double.treat_as_double(report, context))) == is_respelled


def test_the_checker_takes_the_dialect_and_fixes_the_users_text(anywarp, write):
    source = """
        struct S { __device__ int f(int); };
        /* é */ int S::f(int x) { return __any_sync(0xffffffff, x); }
        __global__ void k(int* p) { *p = S().f(*p); }
        int main() { k<<<{1, 1}, {64}>>>(nullptr); }
    """
    path = write("a.cu", source)
    found = anywarp("check", "a.cu")
    assert "a.cu:3:53" in found.stdout
    assert "not fully analysed" not in found.stdout + found.stderr
    anywarp("check", "--fix", "a.cu")
    before, _, after = source.partition("0xffffffff")
    fixed = path.read_text(encoding="utf-8")
    assert fixed != source
    assert (fixed[: len(before)], fixed[-len(after) :]) == (before, after)


def test_a_standard_that_is_too_old_is_named(run_cuda):
    assert "need C++11, not c++03" in run_cuda("int main() {}", "-std=c++03").stderr
