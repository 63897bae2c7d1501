"""`anywarp-nvcc`, `anywarp-clang` and the toolkit's folder, as builds use them."""

import re
import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "ctest"

needs_gcc = pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
needs_cmake = pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")

WIDTHS = """
#include <cstdio>
__global__ void report() { printf("%d %d", warpSize, __ANYWARP_WARP_SIZE__); }
int main() {
#ifdef __NVCC__
  printf("nvcc ");
#endif
  printf("%d ", __ANYWARP_WARP_SIZE__);
  report<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
"""


@pytest.mark.parametrize(
    ("compiler", "expected"),
    [("nvcc", ["nvcc 32 32 32", "nvcc 32 32 32"]), ("clang", ["64 32 32", "64 64 64"])],
)
def test_one_program_holds_both_devices(shell, write, compiler, expected):
    write("a.cu", WIDTHS)
    script = f"anywarp-{compiler} a.cu; env -i ./a.out; echo; ANYWARP_DEVICE=cpu64 ./a.out"
    assert shell(script).stdout.splitlines() == expected


@pytest.mark.parametrize(
    "kernel",
    [
        "struct P { cudaLaneMask_t mask; }; __global__ void k(P) {}",
        pytest.param("__global__ void k(cudaLaneMask_t*) {}", marks=pytest.mark.sweep),
    ],
)
def test_a_kernel_must_look_the_same_to_the_host_and_every_image(shell, write, kernel):
    write("a.cu", kernel)
    assert "kernel `k` depends on the warp size" in shell("anywarp-clang -c a.cu", 1).stderr


def test_rules_list_what_either_pass_reads(shell, write, tmp_path):
    write("src/a.cu", '#ifdef __CUDA_ARCH__\n#include "my $device.h"\n#endif\n')
    write("src/my $device.h", "int VALUE;")
    rule = "src/a.cu \\\n  src/my\\ $$device.h\n"
    assert shell("anywarp-nvcc -MM src/a.cu").stdout == f"a.o: {rule}"
    shell("anywarp-nvcc -c src/a.cu -MMD -MP -o src/b.o")
    assert (tmp_path / "src/b.d").read_text() == f"src/b.o: {rule}src/my\\ $$device.h:\n"
    shell("anywarp-nvcc -c src/a.cu -MD -MT x -MF all.d")
    listed = (tmp_path / "all.d").read_text().split()
    assert listed[:2] == ["x:", "src/a.cu"]
    assert any(name.endswith("/stdio.h") for name in listed)
    assert not any(name.endswith((".pch", "/null")) for name in listed)
    assert "int four;" in shell("anywarp-nvcc -E -DVALUE=four src/a.cu").stdout


def test_archives_keep_their_place_among_the_linkers_flags(shell, write):
    write("hello.c", '#include <stdio.h>\n__attribute__((constructor)) void f() { puts("in"); }')
    write("main.cpp", "int main() {}")
    result = shell("""
        anywarp-nvcc -lib hello.c -o libhello.a
        anywarp-nvcc -run main.cpp libhello.a -lcufft
        anywarp-nvcc -run main.cpp -Xlinker --whole-archive libhello.a -Wl,--no-whole-archive
    """)
    assert result.stdout == "in\n"
    assert "does not provide cuFFT, so -lcufft is left out" in result.stderr


@needs_gcc
def test_a_cuda_file_is_translated_for_the_hosts_compiler(shell, write):
    write("a.cu", WIDTHS.replace("nvcc ", r"\"n\\??/\" "))
    result = shell("""
        eval "$(anywarp env cpu32)"
        nvcc -cuda -g a.cu
        g++ -g -O2 a.cu.cpp.ii -lcudart -o by-gcc && ./by-gcc
        nvcc -run a.cu.cpp.ii
    """)
    assert result.stdout == 2 * r'"n\??/" 32 32 32'


def test_a_syntax_check_writes_nothing(shell, write, tmp_path):
    write("a.c", "#warning seen")
    assert "seen" in shell("anywarp-clang -fsyntax-only -c a.c").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.c"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no input files"),
        ("-c a.c b.c -o a.o", "an object for each source"),
        ("-cuda a.c", "only CUDA sources"),
        ("a.c -o a.c", "would overwrite"),
        ("-c a.c -o absent/a.o", "cannot write 'absent/a.o'"),
        ("-dc child.cu", "dynamic parallelism"),
        ("-c split.cu", "`f` is not defined in this file"),
    ],
)
def test_a_failure_is_explained_and_leaves_no_object(shell, write, tmp_path, arguments, message):
    write("a.c", "")
    write("b.c", "")
    write("child.cu", "__global__ void child() {}\n__global__ void k() { child<<<1, 1>>>(); }")
    write("split.cu", "__device__ void f();\n__global__ void k() { f(); }")
    assert message in shell(f"anywarp-nvcc --offload-arch=cpu32 {arguments}", 1).stderr
    assert not list(tmp_path.glob("*.o"))


def test_libcudacxx_warns_at_another_width_only_where_it_assumes_32(shell, write):
    write("a.cu", "#include <cuda/std/version>\n#include <cuda/warp>")
    (warning,) = re.findall("warning: .*", shell("anywarp-clang -E a.cu -o a.i").stderr)
    assert "<cuda/warp> assumes a warp size of 32: build with --warp-size 32" in warning
    assert "warp size" not in shell("anywarp-nvcc -E a.cu -o a.i").stderr


def test_a_projects_own_cub_is_used_and_another_version_is_held_to_32_lanes(shell, write):
    write("vendor/cub/config.cuh", "int vendored;")
    write("a.cu", "#include <cub/config.cuh>")
    assert "int vendored;" in shell("anywarp-nvcc -E -pedantic -Werror -Ivendor a.cu").stdout
    assert "--warp-size 32" in shell("anywarp-clang -E -Ivendor a.cu", 1).stderr


@pytest.mark.sweep
@pytest.mark.parametrize("compiler", ["anywarp-nvcc", "anywarp-clang --warp-size 32"])
def test_thrust_builds_under_both_compilers(shell, compiler):
    program = Path(__file__).parents[1] / "programs" / "lib_thrust.cu"
    result = shell(f"{compiler} -O2 --offload-arch=cpu64 -run '{program}'")
    assert result.stdout == program.with_suffix(".expected").read_text()


@needs_gcc
def test_libraries_that_hide_their_runtimes_still_share_one(shell, write):
    write(
        "library.cu",
        """
        static __global__ void add(int* p) { ++*p; }
        extern "C" void launch(int* p, cudaStream_t stream, int threads) {
          add<<<1, threads, 0, stream>>>(p);
        }
        """,
    )
    write("exports", "{ global: launch; local: *; };")
    write(
        "main.c",
        """
        #include <cuda_runtime.h>
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int argc, char** argv) {
          int *p, count = 0;
          cudaStream_t stream;
          cudaStreamCreate(&stream);
          cudaMalloc((void**)&p, sizeof *p);
          cudaMemset(p, 0, sizeof *p);
          for (int i = 1; i < argc; ++i) {
            void* library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
            void (*launch)(int*, cudaStream_t, int) = dlsym(library, "launch");
            launch(p, stream, 1);
            launch(p, stream, 5000);
            printf("%d ", cudaGetLastError() != cudaSuccess);
            dlclose(library);
          }
          cudaMemcpy(&count, p, sizeof count, cudaMemcpyDeviceToHost);
          printf("%d", count);
        }
        """,
    )
    result = shell("""
        eval "$(anywarp env cpu64)"
        nvcc -dc library.cu
        nvcc -dlink library.o -o joined.o
        nvcc -shared library.o -Xlinker --version-script=exports -o one.so
        g++ -shared library.o joined.o -Wl,--version-script=exports -o two.so \\
            -L"$CUDA_HOME/lib64" -lcudart_static -lcudadevrt
        gcc main.c -I"$CUDA_PATH/include" -lcuda -lcudart
        env -i ANYWARP_DEVICE=cpu64 ./a.out ./one.so ./two.so
    """)
    assert result.stdout == "1 1 2"


@needs_gcc
def test_libcuda_alone_describes_a_device_without_virtual_memory(shell, write):
    write(
        "main.c",
        """
        #include <cuda.h>
        #include <stdio.h>
        int main() {
          int width, has = 1;
          CUdeviceptr start;
          cuInit(0);
          cuDeviceGetAttribute(&width, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0);
          cuDeviceGetAttribute(&has, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0);
          printf(" %d %d %d", width, has, cuMemAddressReserve(&start, 1 << 21, 0, 0, 0));
        }
        """,
    )
    result = shell("""
        eval "$(anywarp env)"
        __nvcc_device_query
        gcc main.c -L"$CUDA_HOME/lib64/stubs" -lcuda && ANYWARP_DEVICE=cpu64 ./a.out
        nvcc main.c && ANYWARP_DEVICE=cpu64 ./a.out
    """)
    assert result.stdout == "80 64 0 801 32 0 801"


def test_the_host_compiler_answers_questions_sent_through_nvcc(shell):
    assert "clang version 22." in shell("anywarp-nvcc .c -Xcompiler --version").stdout
    numbers = shell("anywarp-nvcc .c -Xcompiler '-dumpfullversion -dumpversion'").stdout
    assert numbers.startswith("22.")


def test_what_env_prints_is_quoted(shell, monkeypatch, tmp_path, capsysbinary):
    from anywarp.cli import env

    top = tmp_path / "it's $(a) folder"
    monkeypatch.setattr(env.toolkit, "prepare", lambda _: top)
    env.main(["cpu64,cpu8"])
    script = capsysbinary.readouterr().out.decode()
    result = shell(f'unset CPATH\n{script}echo "$CUDA_HOME|$CPATH|$ANYWARP_TARGETS"')
    assert result.stdout == f"{top}|{top}/include|cpu64,cpu8\n"


@needs_gcc
@needs_cmake
@pytest.mark.parametrize(
    "settings",
    [
        "-DCMAKE_CUDA_COMPILER=anywarp-nvcc -DCMAKE_CUDA_FLAGS=--warp-size=native",
        pytest.param(
            "-DCMAKE_CUDA_COMPILER=anywarp-nvcc -DCMAKE_CUDA_FLAGS=--warp-size=native "
            "-DCMAKE_CUDA_SEPARABLE_COMPILATION=ON -DCMAKE_CUDA_ARCHITECTURES=native "
            "-DCMAKE_BUILD_TYPE=Release",
            marks=pytest.mark.sweep,
        ),
    ],
    ids=["plain", "separable"],
)
def test_cmake_builds_static_and_shared_libraries_for_both_widths(shell, settings):
    shell(f"cmake -S '{EXAMPLE}' -B build {settings} && cmake --build build")
    for width in (32, 64):
        result = shell(f"cd build && ANYWARP_DEVICE=cpu{width} ctest --verbose")
        assert f"warp size {width}: sum 400500, 900 positive" in result.stdout


@pytest.mark.sweep
def test_cubs_dependent_launches_work_for_sm_90(shell, write):
    write(
        "a.cu",
        """
        #include <thrust/device_vector.h>
        #include <thrust/sort.h>
        struct Later { __host__ __device__ bool operator()(int a, int b) const { return a > b; } };
        int main() {
          thrust::device_vector<int> values{1, 3, 2};
          thrust::sort(values.begin(), values.end(), Later());
          return 10 * values[0] + values[2];
        }
        """,
    )
    shell("anywarp-nvcc -arch=sm_90 --offload-arch=cpu32 -run a.cu", 31)


def test_the_hosts_warning_flags_leave_device_code_alone(shell, write):
    many = "".join(f"int unused{n};" for n in range(25))  # more than clang's limit of errors
    device = (
        f"__global__ void kernel(int idle) {{ /* }} */ {many} }}\n"
        "template <class F> void take(F) {}\n"
        "void host() { take([] __device__(int spare) { return '}'; }); }\n"
    )
    build = (
        "anywarp-nvcc -c a.cu --offload-arch=cpu32 -Xcompiler -Wall,-Wextra,-Wlogical-op,-Werror"
    )
    write("a.cu", device)
    assert shell(build).stderr == ""
    write("a.cu", device + "__device__ __host__ void both(int neglected) {}")
    assert re.findall("error: (.*) ", shell(build, 1).stderr) == ["unused parameter 'neglected'"]


def test_a_header_for_both_vendors_decides_the_language(shell, write):
    write("vendor.h", "#ifdef FOR_AMD\n#include <hip/hip_runtime.h>\n#endif\n")
    check = "#if defined(FOR_AMD) != defined(__HIP__)\n#error wrong language\n#endif\n"
    write("a.cu", f'#include "vendor.h"\n{check}')
    shell("anywarp-nvcc -c a.cu && anywarp-nvcc -c a.cu -DFOR_AMD")
