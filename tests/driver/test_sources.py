"""Source files as people save and write them, and files that are no program at all."""

import pytest

from anywarp.frontend.source_rewriting import Overlay

GREETING = """// größe
#include <cstdio>
#include "text.h"
#warning here
__global__ void greet() { printf("%s %s:%d é\\n", TEXT, __FILE__, __LINE__); }
int main() { greet<<<1, 1>>>(); return cudaDeviceSynchronize(); }
"""


@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [
        pytest.param("my prógram $HOME.CU", "utf-8-sig", "\r\n", marks=pytest.mark.sweep),
        ("-dash.cu", "utf-8", "\r"),
        ("sub dir/wide é.cu", "utf-16", "\r\n"),
    ],
)
def test_encodings_and_names_make_no_difference(anywarp, write, name, encoding, newline):
    source = write(name, GREETING.replace("\n", newline).encode(encoding))
    write(source.with_name("text.h"), f'#define TEXT "süß"{newline}'.encode(encoding))
    result = anywarp("run", name)
    assert (result.returncode, result.stdout) == (0, f"süß {name}:5 é\n"), result.stderr
    assert result.stderr.startswith(f"{name}:4:2: warning: here")


def test_literals_keep_the_bytes_of_a_legacy_encoding(anywarp, write):
    """The spaced launch and the missing `template` make the compiler rewrite the file."""
    write("text.h", '#define TEXT "日本"  // 語'.encode("shift_jis"))
    source = """
        #include <cstdio>
        #include "text.h"
        struct Box { template <int n> int get() { return n; } };
        template <class T> int size(T box) { /* é, é */ return box.get<sizeof "café">(); }
        __global__ void k() { printf("%x %x ", "é"[0] & 255, TEXT[0] & 255); }
        int main() {
          k << <1, 1>> >();
          cudaDeviceSynchronize();
          printf("%d %zu %d", size(Box()), sizeof TEXT, 'é' & 255);
        }"""
    write("a.cu", source.encode("latin-1"))
    result = anywarp("run", "a.cu", "-Werror")
    assert (result.stdout, result.stderr) == ("e9 93 5 5 233", "")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read 'a.cu': No such file"),
        (b"", "there is no `main` function to run: 'a.cu' is empty"),
        (b"\x7fELF\2\1\1\0\0", "'a.cu' is a binary file"),
        (b"\xff\xfea", "'a.cu' is not valid UTF-16"),
        (b"int main() {\n  return 1 +;\n}", "a.cu:2:13: error: expected expression"),
    ],
)
def test_a_file_that_is_no_program_gets_one_message(anywarp, write, content, message):
    if content is not None:
        write("a.cu", content)
    result = anywarp("run", "a.cu")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert result.stderr.count("error") == 1


@pytest.mark.parametrize(("name", "message"), [("inner", "folder"), ("inner/a.txt", "-x cu")])
def test_other_things_than_sources_are_explained(anywarp, write, name, message):
    write("inner/a.txt", "")
    result = anywarp("run", name)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("#include <cudnn.h>", "<cudnn.h> belongs to cuDNN, which anywarp does not provide"),
        ("int main() { cudaGLSetGLDevice(0); }", "`cudaGLSetGLDevice` belongs to OpenGL interop"),
        pytest.param(
            "__global__ void k() { __cluster_barrier_wait(); }",
            "`__cluster_barrier_wait` is not",
            marks=pytest.mark.sweep,
        ),
    ],
)
def test_what_anywarp_lacks_is_named_as_such(run_cuda, source, message):
    result = run_cuda(f"\n{source}\n")
    assert result.returncode == 2
    assert result.stderr.startswith("test.cu:2:")
    assert message in result.stderr


def test_an_undefined_symbol_is_named_with_its_user(run_cuda):
    result = run_cuda("int helper(int);\nint main() { return helper(1); }")
    assert result.returncode == 2
    assert "undefined symbol `helper(int)`, used by `main` in test.cu" in result.stderr


def test_a_toolkit_on_the_include_path_is_not_used(run_cuda, write):
    write("toolkit/crt/host_config.h", "")
    toolkit = write("toolkit/cuda_runtime.h", "#error NVIDIA's").parent
    result = run_cuda("int main() { return cudaSuccess; }", "-Itoolkit", env={"CPATH": toolkit})
    assert (result.returncode, result.stderr) == (0, "")


def test_only_the_portable_full_mask_narrows_silently(run_cuda):
    result = run_cuda("__global__ void k() { __syncwarp(~0ull); __syncwarp(~1ull); } int main() {}")
    assert result.stderr.count("warning:") == 1
    assert "4294967294" in result.stderr


def test_nvccs_dialect_is_accepted(run_cuda, write):
    write("launch.h", "inline void launch(int* p) { k << <1, 1 >> > (p); }")
    result = run_cuda("""
        #include <algorithm>
        #include <complex>
        template <class T> struct Base { T kept = 3; using Type = T; };
        template <class T> struct Derived : Base<T> {
          __device__ Base<T>::Type get(Base<T>::Type none = 0) { return kept + none; }
        };
        template <class T> void never_used() { no_such_name; }
        __device__ int forgets_to_return(int* p) { *p = 1; }
        __global__ void k(int* p) {
          register int n = Derived<int>().get();
          forgets_to_return(p);
          std::complex<float> z(n, *p);
          *p += std::max(n, 2) + (int)(z * z).real();
        }
        #include "launch.h"
        int main() {
          int* p;
          cudaMallocManaged(&p, sizeof *p);
          launch(p);
          cudaDeviceSynchronize();
          return *p;
        }
    """)
    assert result.returncode == 12, result.stderr


@pytest.mark.parametrize(
    "text",
    [
        'puts("k << <1, 1>> >()");',
        "// k << <1, 1>> >()",
        "friend S& operator<< <A<B<T>> >(S&, T);",
        "k<<<n, sizeof(A<B<int>>)>>>();",
        "k<<<1, Size<Box<int> >>>>();",
    ],
)
def test_only_spaced_launches_are_respelled(write, tmp_path, text):
    assert not Overlay(tmp_path / "overlay").cover(str(write("a.cu", text)))


def test_a_dependent_template_needs_no_keyword(run_cuda):
    result = run_cuda("""
        template <class T> struct Box {
          template <int n> static T times(T x) { return n * x; }
          template <int n> T plus(T x) { return n + x; }
          template <class U> U as() { return 4; }
          T size = 1;
        };
        template <class T, int n> T all(Box<T> box, Box<T>* pointer) {
          T sum = Box<T>::times<n>(10);
          sum += box.plus<(n + 1)>(pointer->as<int>());
          return sum + (box.size < n);
        }
        int main() { return all<int, 2>({}, new Box<int>); }
    """)
    assert result.returncode == 28, result.stderr


SHARED_OBJECTS = """
#include <cstdio>
struct Loud {
  int x;
  __device__ Loud() : x(5) { printf("made "); }
  __device__ ~Loud() { printf("ended "); }
};
template <class T, int n> __device__ int through(int value) {
  /* é */ static __shared__ __align__(64) T first[n], *link,
      last;  // one declaration of three
  if (threadIdx.x == 0) [=] { first[n - 1].x = value, last.x = 1, link = &last; }();
  __syncthreads();
  return first[n - 1].x + link->x + (size_t)first % 64 + sizeof first;
}
__global__ void k() {
  /* A comment that says
     __shared__ is no part of it. */
  Loud __shared__ own;
  own.x = through<Loud, 2>(100) + through<Loud, 3>(1000);
  if (threadIdx.x == 39) printf("%d %d", own.x, __isShared(&own));
}
int main() { k<<<1, 40>>>(); return cudaDeviceSynchronize(); }
"""


def test_a_shared_variable_is_neither_constructed_nor_destroyed(run_cuda):
    result = run_cuda(SHARED_OBJECTS)
    assert result.stdout == "1122 1"
    warned = [line.split(":")[1] for line in result.stderr.splitlines() if "are not run" in line]
    assert warned == ["9", "18"]


@pytest.mark.parametrize("declarators", ["a = A()", "*first, a"])
def test_a_shared_variable_that_cannot_be_left_unconstructed_is_refused(run_cuda, declarators):
    result = run_cuda(
        f"struct A {{ int x = 1; }};\n__global__ void k() {{ __shared__ A {declarators}; }}"
    )
    assert "test.cu:2:" in result.stderr
    assert "error: initialization is not supported" in result.stderr


def test_host_code_is_optimised_but_not_fused(anywarp, write):
    write(
        "a.c",
        """
        volatile double a = 1 + 0x1p-30, c = -(1 + 0x1p-29);
        #if defined(__x86_64__)
        __attribute__((target("fma")))
        #endif
        int main() { return __OPTIMIZE__ + 2 * (a * a + c != 0); }
        """,
    )
    assert anywarp("run", "a.c").returncode == 1


def test_host_integers_wrap_as_they_do_under_gcc(anywarp, write):
    write("a.c", "int main(int argc, char** argv) { return 0x7fffffff + argc < 0x7fffffff; }")
    assert anywarp("run", "a.c").returncode == 1
