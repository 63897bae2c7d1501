"""`anywarp run` as a command: what goes in, what comes out, and how it ends."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

import anywarp as package
from anywarp.objects import container

DEMO = Path(__file__).parents[2] / "examples" / "reduce.cu"

REPORT_WIDTHS = """
#include <cstdio>
__global__ void report() {
#ifdef __CUDA_ARCH__
  printf("device %d %d %d %d %d\\n", warpSize, __ANYWARP_WARP_SIZE__, (int)sizeof(cudaLaneMask_t),
         __CUDA_ARCH__, __CUDA_ARCH_LIST__);
#endif
}
int main() {
  int width;
  cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
  printf("host %d %d %d\\n", width, __SCALE_WARP_SIZE__, __CUDA_ARCH_LIST__);
  report<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
"""


@pytest.mark.parametrize(
    ("flags", "width", "arch"),
    [
        pytest.param("", 32, 800, marks=pytest.mark.sweep),
        pytest.param(
            "--device cpu64 -DSCALE_WARP_SIZE=SCALE_WARP_SIZE_NATIVE -arch=sm_75",
            64,
            750,
            marks=pytest.mark.sweep,
        ),
        ("--device=cpu64 -DSCALE_WARP_SIZE=16 -gencode arch=compute_90,code=sm_90", 16, 900),
    ],
)
def test_host_and_device_agree_on_the_mode(run_cuda, flags, width, arch):
    result = run_cuda(REPORT_WIDTHS, *flags.split())
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [
        f"host {width} {width} {arch}",
        f"device {width} {width} {8 if width == 64 else 4} {arch} {arch}",
    ]


def test_the_demo_passes_fails_and_is_rescued(run_cuda):
    modes = ([], ["--device", "cpu64"], ["--device", "cpu64", "--warp-size", "32"])
    assert [(done.returncode, done.stdout) for done in (run_cuda(DEMO, *m) for m in modes)] == [
        (0, "warp size 32: the sum is 65536 of 65536: PASS\n"),
        (1, "warp size 64: the sum is 32768 of 65536: FAIL\n"),
        (0, "warp size 32: the sum is 65536 of 65536: PASS\n"),
    ]


def test_arguments_stdio_and_status_are_the_programs(anywarp, write):
    write(
        "echo.c",
        """
        #include <stdio.h>
        int main(int argc, char** argv) {
          for (int i = 0; i < argc; ++i) printf("[%s]", argv[i]);
          for (int c; (c = getchar()) != EOF;) fputc(c, stderr);
          return 42;
        }
        """,
    )
    result = anywarp("run", "echo.c", "--", "-v", "$HOME *", "", "--", input="typed")
    assert result.stdout == "[./echo][-v][$HOME *][][--]"
    assert (result.returncode, result.stderr) == (42, "typed")


@pytest.mark.parametrize("cause", [signal.SIGPIPE, signal.SIGABRT])
def test_a_signal_kills_the_command_as_it_would_the_program(anywarp, write, cause):
    write("die.c", f"#include <signal.h>\nint main() {{ raise({cause.name}); }}")
    assert anywarp("run", "die.c").returncode == -cause


def test_a_closed_pipe_is_no_traceback():
    command = [sys.executable, "-m", "anywarp", "devices"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_kept_program_stands_alone(run_cuda, tmp_path):
    built = run_cuda(DEMO, "-o", "kept", "--device", "cpu64", "--warp-size", "32")
    alone = subprocess.run(tmp_path / "kept", env={}, capture_output=True, text=True, check=True)
    assert alone.stdout == built.stdout
    binary = (tmp_path / "kept").read_bytes()
    (image,) = container.unpack(binary[binary.index(container.MAGIC + b"\3\0\0\0\1\0\0\0") :])
    assert (image.device, image.warp_size, image.kernels[0].name) == ("cpu64", 32, "sum")


def test_verbose_says_why_a_kernel_needs_threads(run_cuda):
    result = run_cuda(
        """__global__ void plain(int* p) { p[threadIdx.x] = 1; }
        __global__ void grows(int* p) {
          *(int**)p = (int*)alloca(*p);
        }
        int main() {}
        """,
        "-v",
    )
    assert (result.returncode, result.stdout) == (0, "")
    assert "kernel plain: simd" in result.stderr
    assert "kernel grows: threads (test.cu:3" in result.stderr


def test_files_of_every_kind_link_together(anywarp, write, toolchain, tmp_path):
    for number, name in enumerate(["a", "b"], 1):
        write(
            f"{name}.cu",
            f"""
            static __global__ void k(int* p) {{ *p += {number}; }}
            void {name}(int* p) {{ k<<<1, 1>>>(p); }}
            """,
        )
    write("plain.c", "int class(void) { return 10; }\nint ten(void) { return class(); }")
    write("built.c", "int hundred(void) { return 100; }")
    subprocess.run([*toolchain.compiler, "-c", "-xc", "built.c"], cwd=tmp_path, check=True)
    write(
        "main.cpp",
        """
        #include <cuda_runtime.h>
        void a(int*), b(int*);
        extern "C" int ten(), hundred();
        int main() {
          int* p;
          cudaMallocManaged(&p, sizeof *p);
          *p = ten() + hundred();
          a(p), b(p), cudaDeviceSynchronize();
          return *p;
        }
        """,
    )
    result = anywarp("run", "main.cpp", "a.cu", "-lcudart", "b.cu", "plain.c", "built.o")
    assert (result.returncode, result.stderr) == (113, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run a.cu --warp-size 64", "warp size 64 is wider than the 32 lanes of device cpu32"),
        ("run a.cu --device cpu8 -DSCALE_WARP_SIZE=16", "16 is wider than the 8 lanes"),
        ("sanitize a.cu --device sm_90", "runs on CPU devices, and sm_90 is a GPU"),
        ("run a.cu --devcie cpu64", "unknown flag '--devcie'"),
        ("run a.cu --executor fast", "invalid choice"),
        ("run a.cu -o ./a.cu", "would overwrite"),
        ("run", "no file to run"),
        ("setup gfx9", "unknown device"),
        ("walk", "invalid choice"),
    ],
)
def test_a_bad_command_line_is_explained(anywarp, write, arguments, message):
    write("a.cu", "int main() {}")
    result = anywarp(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("anywarp: error: ")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("", "devices"),
        ("--version", package.__version__),
        ("run --help", "--warp-size"),
        ("devices", "cpu64   64     8, 16, 32, 64"),
        ("setup", "clang"),
    ],
)
def test_commands_that_only_inform(anywarp, arguments, text):
    result = anywarp(*arguments.split())
    assert result.returncode == 0
    assert text in result.stdout
