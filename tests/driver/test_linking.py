"""Relocatable device code, and objects of different modes in one program."""

import json
import lzma
import platform
import shutil
from pathlib import Path

import pytest

SOURCES = Path(__file__).parent / "linking"
LINKED = "1031 2 4 -9 120 11 20 20 18\n"
ACROSS = "caller 32 32 32 32 32\ncallee 64 64 64 64 64\n"
APART = "template 32 32 32 32 32\nhost 32\ntemplate 64 64 64 64 64\nhost 64\n"
RUNTIME = "-lcudadevrt -lcudart_static"

sweep = pytest.mark.sweep
needs_gcc = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
needs_cmake = pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it is x86-64 code")


@pytest.fixture
def build(shell, tmp_path):
    """`shell`, beside a copy of the sources, and building for `cpu64` alone."""
    shutil.copytree(SOURCES, tmp_path, dirs_exist_ok=True)
    return lambda script, status=0: shell(f"export ANYWARP_TARGETS=cpu64\n{script}", status)


@pytest.mark.parametrize(
    "flags", ["", *(pytest.param(f, marks=sweep) for f in ("--executor threads", "-G"))]
)
def test_files_share_functions_variables_and_pointers_but_not_statics(build, flags):
    assert build(f"anywarp run -rdc=true kernels.cu library.cu {flags}").stdout == LINKED


@sweep
@pytest.mark.parametrize("command", ["sanitize", "diff"])
def test_the_checks_follow_linked_code(build, write, command):
    write("a.cu", "__device__ int f(int*);\n__global__ void k(int* p) { p[threadIdx.x] = f(p); }\n"
          "int main() { int* p; cudaMalloc(&p, 256); k<<<1, 64>>>(p); }")  # fmt: skip
    write("b.cu", "__device__ int f(int* p) {\n  return __shfl_sync(~0u, p[64], 40);\n}")
    assert "b.cu:2:" in build(f"anywarp {command} -rdc=true a.cu b.cu", 1).stdout


@needs_gcc
def test_each_function_keeps_its_width(build):
    build("anywarp-nvcc -dc narrow.cu && anywarp-clang -fgpu-rdc -c wide.cu")
    unlinked = build(f'eval "$(anywarp env)"; g++ narrow.o wide.o {RUNTIME}', 1)
    assert "needs_the_device_link_of_nvcc_dlink" in unlinked.stderr
    result = build(f"""
        eval "$(anywarp env)"
        nvcc -dlink narrow.o wide.o -o link.o
        g++ wide.o narrow.o link.o {RUNTIME}
        ./a.out
    """)
    assert (result.stdout, result.stderr) == (ACROSS + APART, "")
    (image,) = json.loads(build("anywarp inspect a.out --format json").stdout)["images"]
    assert (image["form"], image["mode"]) == ("linked", "mixed")
    kernels = sorted((kernel["name"], kernel["warp_size"]) for kernel in image["kernels"])
    assert kernels == [("both", 32), ("report<int>", 32), ("report<int>", 64)]


@pytest.mark.parametrize("level", ["-O0", pytest.param("-O2", marks=sweep)])
def test_inline_host_code_keeps_its_width_without_rdc(build, level):
    result = build(f"""
        anywarp-nvcc {level} -c narrow.cu
        anywarp-clang {level} wide.cu narrow.o
        ./a.out
    """)
    assert result.stdout == APART


@sweep
def test_mixed_modes_on_threads_and_in_a_fat_binary(build):
    result = build("""
        export ANYWARP_TARGETS=cpu32,cpu64
        anywarp-nvcc -dc --warp-size 16 --executor threads narrow.cu
        anywarp-clang -fgpu-rdc wide.cu narrow.o
        ./a.out; ANYWARP_DEVICE=cpu64 ./a.out
    """)
    expected = (ACROSS + APART).replace("32", "16")
    assert result.stdout == expected.replace("64", "32") + expected


@sweep
def test_the_checks_refuse_a_kernel_of_two_widths(build):
    script = "anywarp-nvcc -dc --checks narrow.cu; anywarp-clang -fgpu-rdc wide.cu narrow.o"
    assert "which the checks cannot follow" in build(script, 1).stderr


@sweep
def test_each_function_keeps_its_rounding(build, write):
    write("exact.cu", "__device__ float exact(float a, float c) { return a * a + c; }")
    write(
        "a.cu",
        """
        __device__ float exact(float, float);
        __managed__ int differ;
        __global__ void k(float a, float b, float c) {
          differ = 2 * (a * a + c != 0) + (exact(b, c) != 0);
        }
        int main() {
          k<<<1, 1>>>(1 + 0x1p-12f, 1 + 0x1p-12f, -1 - 0x1p-11f);
          cudaDeviceSynchronize();
          return differ;
        }
        """,
    )
    build("anywarp-nvcc -dc --fmad=false exact.cu; anywarp-nvcc -rdc=true -run a.cu exact.o", 2)


@sweep
def test_inline_code_in_plain_files_keeps_its_width(build, write):
    write(
        "a.h",
        """
        #define WIDTH __ANYWARP_WARP_SIZE__
        template <class T> struct Box { Box() {} virtual T spelled() { return WIDTH; } };
        template struct Box<int>;
        inline int kept() { static int width = WIDTH; return width; }
        """,
    )
    write("b.cpp", '#include "a.h"\nint other() { kept(); return (new Box<int>)->spelled(); }')
    write("a.cpp", '#include "a.h"\nint other();\n'
          "int main() { kept(); return (new Box<int>)->spelled() + other(); }")  # fmt: skip
    result = build("anywarp-clang -c b.cpp; anywarp-nvcc -run a.cpp b.o", 32 + 64)
    assert "share one host variable `kept()::width`" in result.stderr


@sweep
@needs_gcc
def test_archives_give_only_the_members_that_are_needed(build, write):
    write("broken.cu", "__device__ void absent(); __global__ void unused() { absent(); }")
    write("rival.cu", "__device__ int counter = 5;")
    write("idle.cu", "extern __device__ int counter; __global__ void idle() { ++counter; }")
    result = build(f"""
        eval "$(anywarp env cpu64)"
        nvcc -dc kernels.cu library.cu broken.cu rival.cu idle.cu
        ar rcs libparts.a broken.o library.o rival.o idle.o
        nvcc kernels.o -L. -lparts -o direct && ./direct
        nvcc -dlink kernels.o libparts.a -o link.o
        g++ kernels.o link.o libparts.a {RUNTIME} && ./a.out
        nvcc kernels.o link.o libparts.a && ./a.out
        ar rcs liball.a kernels.o library.o && nvcc liball.a && ./a.out
        nvcc -shared kernels.o libparts.a -o libwhole.so
        g++ -L. -lwhole -Wl,-rpath,. && ./a.out
    """)
    assert (result.stdout, result.stderr) == (5 * LINKED, "")
    assert "idle" not in build("anywarp inspect direct").stdout
    assert "libparts.a(broken.o):" in build("anywarp inspect libparts.a").stdout


@sweep
@needs_gcc
def test_an_archives_device_link_is_found_and_can_be_extended(build, write):
    """Both members could run alone, but would then each have their own `count`."""
    write("a.h", "inline __device__ int count;\nint bump_a(), bump_b();\n")
    for name in "ab":
        write(
            f"{name}.cu",
            f"""
            #include "a.h"
            static __managed__ int seen;
            static __global__ void bump() {{ seen = ++count; }}
            int bump_{name}() {{ bump<<<1, 1>>>(); cudaDeviceSynchronize(); return seen; }}
            """,
        )
    write("main.cpp", "int bump_a(), bump_b(); int main() { bump_a(); return bump_b(); }")
    write("main.cu", '#include "a.h"\n__global__ void k() { count = 5; }\n'
          "int main() { k<<<1, 1>>>(); bump_a(); return bump_b(); }")  # fmt: skip
    build("anywarp-nvcc -dc a.cu b.cu; anywarp-nvcc -dlink a.o b.o; ar rcs libab.a *.o")
    build(f'eval "$(anywarp env)"; g++ main.cpp libab.a {RUNTIME}; ./a.out', 2)
    build("anywarp-nvcc -run main.cpp libab.a", 2)
    build("anywarp-nvcc -run -rdc=true main.cu libab.a", 7)
    build("anywarp-nvcc -run -rdc=true main.cu a.o b.o a_dlink.o", 7)


@sweep
@needs_gcc
def test_an_object_that_stands_alone_needs_no_device_link(build, write):
    write("a.cu", "__managed__ int n; __global__ void k() { n = 3; }\n"
          "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); return n; }")  # fmt: skip
    build(f'eval "$(anywarp env cpu64)"; nvcc -dc a.cu; g++ a.o {RUNTIME}; ./a.out', 3)


@sweep
@needs_gcc
@needs_cmake
def test_cmake_links_separable_code(build, write):
    write("empty.cpp", "")
    write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.18)
        project(linking CXX CUDA)
        set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
        add_library(library STATIC library.cu)
        add_executable(separable kernels.cu)
        target_link_libraries(separable library)
        add_library(whole STATIC kernels.cu library.cu)
        set_target_properties(whole PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
        add_executable(resolved empty.cpp)
        target_link_libraries(resolved whole)
        """,
    )
    build("cmake -B out -DCMAKE_CUDA_COMPILER=anywarp-nvcc && cmake --build out")
    assert build("out/separable && out/resolved").stdout == 2 * LINKED


PROVIDER = """\
struct Vote { cudaLaneMask_t mask; };
__device__ int count(cudaLaneMask_t mask) { return __popcll(mask); }
template <int Width> __device__ int sum() { return Width; }
template __device__ int sum<__ANYWARP_WARP_SIZE__>();
__device__ cudaLaneMask_t everyone() { return -1; }
__device__ void cast(Vote& vote) { vote.mask = 1; }
__device__ int partial[1024 / __ANYWARP_WARP_SIZE__];
__constant__ int limit;
__global__ void launch(cudaLaneMask_t) {}
void record(cudaLaneMask_t) {}
cudaLaneMask_t table[2];
"""
BOTH = "user.cu (warp size 32)", "provider.o (warp size 64)", "--warp-size 32"
MISMATCHES = {
    "device mask": (
        "__device__ int count(cudaLaneMask_t);\n__global__ void k(int* p) { *p = count(1); }",
        ("user.cu:2:", "`count(unsigned int)`", "`count(unsigned long long)`", "provider.cu:2:"),
    ),
    "host mask": (
        "void record(cudaLaneMask_t);\nvoid f() { record(1); }",
        ("`record(unsigned int)`", "`record(unsigned long long)`"),
    ),
    "device variable": (
        (
            "extern __device__ int partial[1024 / __ANYWARP_WARP_SIZE__];\n"
            "__global__ void k() { partial[31] = 1; }"
        ),
        ("provider.cu:7:", "`partial` has 128 bytes"),
    ),
    "device template": (
        (
            "template <int> __device__ int sum();\n"
            "__global__ void k(int* p) { *p = sum<__ANYWARP_WARP_SIZE__>(); }"
        ),
        ("`int sum<32>()`", "`int sum<64>()`"),
    ),
    "device result": (
        "__device__ cudaLaneMask_t everyone();\n__global__ void k(int* p) { *p = everyone(); }",
        ("`everyone()` returns 4 bytes",),
    ),
    "device reference": (
        (
            "struct Vote { cudaLaneMask_t mask; }; __device__ void cast(Vote&);\n"
            "__global__ void k(Vote* p) { cast(*p); }"
        ),
        ("refers to an object of 4 bytes",),
    ),
    "kernel": (
        "__global__ void launch(cudaLaneMask_t);\nvoid f() { launch<<<1, 1>>>(1); }",
        ("`launch(unsigned int)`",),
    ),
    "host variable": (
        "extern cudaLaneMask_t table[2];\nvoid f() { table[1] = 1; }",
        ("host variable `table` has 8 bytes",),
    ),
}
FAULTS = {
    "duplicate": (
        "\n__device__ int count(unsigned long long) { return 0; }",
        ("is defined in both user.cu and provider.o", "user.cu:2:", "provider.cu:2:"),
    ),
    "missing function": (
        "__device__ void absent();\n__global__ void k() { absent(); }",
        ("user.cu:2:23: error: undefined device function `absent()`, used by user.cu",),
    ),
    "missing variable": (
        "extern __device__ int absent;\n__global__ void k() { absent = 1; }",
        ("user.cu:2:30: error: undefined device variable `absent`",),
    ),
    "duplicate variable": ("\n__constant__ int limit;", ("user.cu:2:18", "provider.cu:8:18")),
    "other space": (
        "extern __device__ int limit;\n__global__ void k() { limit = 1; }",
        ("`limit` is __device__ in user.cu", "__constant__ in provider.o"),
    ),
}
IN_EVERY_RUN = ("device mask", "host mask", "device variable")


@pytest.fixture(scope="module")
def provider():
    """The object, once the first test has compiled it."""
    return bytearray()


@pytest.mark.parametrize(
    "case", [pytest.param(c, marks=() if c in IN_EVERY_RUN else sweep) for c in MISMATCHES | FAULTS]
)
def test_a_link_error_names_both_sides(build, write, tmp_path, provider, case):
    source, phrases = (MISMATCHES | FAULTS)[case]
    write("provider.cu", PROVIDER)
    if not provider:
        build("anywarp-clang -fgpu-rdc -c provider.cu")
        provider += (tmp_path / "provider.o").read_bytes()
    write("provider.o", provider)
    write("user.cu", f"{source}\nint main() {{}}")
    errors = build("anywarp-nvcc -rdc=true user.cu provider.o", 1).stderr
    for phrase in (*phrases, *BOTH * (case in MISMATCHES)):
        assert phrase in errors
    assert not (tmp_path / "a.out").exists()


@sweep
def test_objects_need_a_target_in_common(build):
    script = "anywarp-nvcc -dc --offload-arch=cpu32 library.cu; anywarp-nvcc -rdc=true kernels.cu"
    errors = build(f"{script} library.o", 1).stderr
    assert "library.o has device code for cpu32" in errors
    assert "was never linked" in build("anywarp-nvcc -rdc=true -nodlink kernels.cu", 1).stderr


@needs_x86
def test_an_object_of_another_version_is_refused(build, write):
    """It is `released.cu`, as `anywarp-nvcc -c --offload-arch=cpu64` made it at 21be5ce."""
    write("old.o", lzma.decompress((SOURCES / "released.o.xz").read_bytes()))
    message = "was built by another version of anywarp\nhelp: build it again\n"
    assert message in build("! anywarp-nvcc old.o").stderr
    by_hand = build('eval "$(anywarp env)"; g++ old.o -lcudart; ./a.out || true')
    assert message in by_hand.stderr
    assert "released 32" not in by_hand.stdout


@sweep
def test_a_device_link_warns_of_the_host_symbols_that_will_be_missing(build, write):
    write("provider.cu", PROVIDER)
    write("user.cpp", f"#include <cuda_runtime.h>\n{MISMATCHES['host mask'][0]}")
    script = "anywarp-clang -c provider.cu; anywarp-nvcc -c user.cpp; anywarp-nvcc -dlink *.o"
    assert "warning: user.o (warp size 32) uses `record(unsigned int)`" in build(script).stderr


@sweep
def test_a_variable_that_differs_between_host_and_image_is_reported(build, write):
    write(
        "a.cu",
        "__managed__ cudaLaneMask_t seen[2]; __device__ cudaLaneMask_t own;\n"
        "int main() { return seen[1]; }",
    )
    errors = build("anywarp-clang --offload-arch=cpu32,cpu64 -c a.cu").stderr
    assert "`seen` has 16 bytes in host code, at warp size 64, and 8 at warp size 32" in errors
    assert "`own`" not in errors


def test_a_truncated_object_is_named(build, tmp_path):
    build("anywarp-nvcc -dc library.cu")
    (tmp_path / "cut.o").write_bytes((tmp_path / "library.o").read_bytes()[:-200])
    assert "'cut.o' is truncated" in build("anywarp-nvcc library.o cut.o", 1).stderr
