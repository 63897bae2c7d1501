"""Kernels are compiled and cached one by one: at build time, or at their first launch."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from anywarp.support.cache import directories

UNITS = Path(__file__).with_name("units.cu")
TABLE = """#include <utility>
template <int n> __global__ void entry(unsigned* p) {
  unsigned sum = threadIdx.x + n + NONCE;
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  if (threadIdx.x == 0) *p = sum - 32u * NONCE;
}
template <int... n> auto pick(int i, std::integer_sequence<int, n...>) {
  void (*table[])(unsigned*) = {entry<n>...};
  return table[i];
}
unsigned launch(int i) {
  unsigned *p, result;
  cudaMalloc(&p, 4);
  pick(i, std::make_integer_sequence<int, 100>())<<<1, 32>>>(p);
  if (cudaError_t error = cudaGetLastError()) puts(cudaGetErrorName(error));
  cudaMemcpy(&result, p, 4, cudaMemcpyDefault);
  return result - 496;
}
"""


def fresh(source):
    """With a constant that no cached kernel has."""
    return source.replace("NONCE", f"{uuid.uuid4().int % 2**31}u")


def cached_units(word):
    """The entries of the cache that are objects with `word` in a symbol."""
    found = set()
    for path in (directories.user_root() / "builds-1").iterdir():
        if len(path.name) == 40 and (data := _read(path))[:200].count(b'"notes": {"lines"'):
            found |= {path.name} if word.encode() in data else set()
    return found


def _read(path):
    try:
        return path.read_bytes() if path.stat().st_size < 100_000 else b""
    except FileNotFoundError:
        return b""


@pytest.mark.parametrize(
    "command",
    [
        "anywarp run -w",
        "anywarp run -w --jit",
        "anywarp-nvcc --jit -o a && ANYWARP_DEVICE=cpu64 ./a",
        "anywarp-nvcc --jit -o a && anywarp sanitize --exec -- ./a",
        "anywarp-nvcc -o a && anywarp profile --exec -- ./a",
        pytest.param("anywarp-nvcc --jit -rdc=true -run", marks=pytest.mark.sweep),
    ],
)
def test_units_share_variables_and_function_addresses(shell, command):
    build, joint, rest = command.partition(" &&")
    lines = shell(f"{build} {UNITS}{joint}{rest}").stdout.splitlines()
    # A reset gives every variable its first value, but for the managed one.
    assert lines[:2] == [f"cudaSuccess: 100 101 {n} 1 1 4 50 260" for n in (33, 34)]


def test_an_edit_compiles_only_its_kernel_and_the_others_keep_their_lines(shell, write):
    name = f"k{uuid.uuid4().hex}"
    kernels = [
        f'__global__ void {name}{n}(int* p) {{ printf("{n}"); if (!p) __trap(); }}\n'
        for n in range(5)
    ]
    main = f"int main() {{ {name}4<<<1, 1>>>(0); cudaDeviceSynchronize(); }}"
    write("a.cu", "".join(kernels) + main)
    assert "a.cu:5:" in shell("anywarp run a.cu -o a").stderr
    before = cached_units(name)
    kernels[1] = kernels[1].replace("if (", '\n\nprintf("more");\nif (')
    write("a.cu", "".join(kernels) + main)
    assert "a.cu:8:" in shell("anywarp run a.cu -o a").stderr
    assert (len(before), len(cached_units(name) - before)) == (5, 1)
    write("b.cu", "".join(kernels[3:]) + main)
    assert "b.cu:2:" in shell("anywarp run b.cu -o b").stderr


def test_run_compiles_only_what_a_large_file_launches(shell, write):
    name = f"k{uuid.uuid4().hex}"
    main = 'int main() { printf("%u %u", launch(3), launch(70)); }'
    write("a.cu", fresh(TABLE.replace("entry", name) + main))
    assert shell("anywarp run -w a.cu").stdout == "96 2240"
    assert len(cached_units(name)) == 2


def test_a_program_says_that_it_needs_anywarp_unless_its_kernels_are_cached(shell, write, tmp_path):
    write("a.cu", fresh(TABLE) + "int main(int n, char**) { launch(n); }")
    shell("anywarp-nvcc --jit --offload-arch=cpu32 a.cu -o a && ./a")
    assert "jit" in shell("anywarp inspect a").stdout
    program, python = tmp_path / "a", os.fsencode(sys.executable)
    program.write_bytes(program.read_bytes().replace(python, b"/" * len(python)))
    assert not shell("PATH=/nowhere ./a").stderr
    refused = shell("PATH=/nowhere ./a 1")
    assert refused.stdout == "cudaErrorInvalidPtx\n"
    assert "install anywarp" in refused.stderr
    assert not shell("./a 1").stdout  # from the PATH


def test_threads_forks_and_processes_compile_side_by_side(shell, write):
    main = """#include <sys/wait.h>
    #include <unistd.h>
    #include <thread>
    int main() {
      for (int n = 0; n < 2; n++) if (!fork()) _exit(launch(1) + launch(2) != 96);
      unsigned a, b;
      std::thread other([&] { a = launch(1); });
      b = launch(3);
      other.join();
      for (int file = 3; file < 64; file++) close(file);
      int status, failures = 0;
      while (wait(&status) > 0) failures += status != 0;
      printf("%u %u %u %d", a, b, launch(4), failures);
    }"""
    write("a.cu", fresh(TABLE) + main)
    assert shell("anywarp run -w --jit a.cu").stdout == "32 96 128 0"


def test_a_kernel_that_cannot_be_compiled_is_an_error_at_its_line(shell, write):
    kernel = '__global__ void k() {\n  asm("tcgen05.wait::ld.sync.aligned;");\n}\n'
    main = (
        "int main() { k<<<1, 1>>>(); k<<<1, 1>>>(); puts(cudaGetErrorName(cudaGetLastError())); }"
    )
    write("a.cu", kernel + main)
    result = shell("anywarp-nvcc --jit a.cu -run")
    assert result.stdout == "cudaErrorInvalidPtx\n"
    assert len(re.findall(r"a\.cu:2:\d+: error", result.stderr)) == 1
    assert "a.cu:2:" in shell("anywarp run --jit a.cu", status=2).stderr
    write("b.cu", "__device__ void f();\n__global__ void k() { f(); }")
    assert "b.cu:2:" in shell("anywarp-nvcc --jit -c b.cu", status=1).stderr


def test_a_kernel_that_cannot_be_compiled_invalidates_a_capture(shell, write):
    source = """__global__ void k() { asm("tcgen05.wait::ld.sync.aligned;"); }
    int main() {
      cudaGraph_t graph;
      cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
      k<<<1, 1, 0, cudaStreamPerThread>>>();
      puts(cudaGetErrorName(cudaStreamEndCapture(cudaStreamPerThread, &graph)));
    }"""
    write("a.cu", source)
    assert shell("anywarp-nvcc --jit a.cu -run").stdout == "cudaErrorStreamCaptureInvalidated\n"


def test_a_launch_says_that_it_installs_clang(shell, write, tmp_path):
    write("a.cu", fresh(TABLE) + "int main() { launch(1); }")
    shell("anywarp-nvcc --jit --offload-arch=cpu32 a.cu -o a")
    bare = f"ANYWARP_CACHE_DIR={tmp_path}/cache ANYWARP_TOOLCHAIN=managed"
    result = shell(f"{bare} ANYWARP_CONDA_CHANNEL={tmp_path.as_uri()}/empty ./a")
    assert re.search(r"anywarp: installing clang.*could not fetch", result.stderr, re.DOTALL)
    assert result.stdout == "cudaErrorInvalidPtx\n"


SLOW_COMPILER = """#!/bin/sh
sleep 2.5; exec {python} "$@"
"""


def test_a_long_wait_is_explained_and_is_no_part_of_event_times(shell, write):
    write("slow", SLOW_COMPILER.format(python=sys.executable)).chmod(0o755)
    main = """int main() {
      cudaEvent_t start, end;
      cudaEventCreate(&start), cudaEventCreate(&end);
      timespec before, after;
      clock_gettime(CLOCK_MONOTONIC, &before);
      cudaEventRecord(start);
      launch(1);
      cudaEventRecord(end);
      cudaEventSynchronize(end);
      clock_gettime(CLOCK_MONOTONIC, &after);
      float events;
      cudaEventElapsedTime(&events, start, end);
      double clock = (after.tv_sec - before.tv_sec) * 1e3 + (after.tv_nsec - before.tv_nsec) / 1e6;
      printf("%d", events >= 0 && clock - events > 2500);
    }"""
    write("a.cu", fresh(TABLE) + main)
    result = shell("ANYWARP_PYTHON=./slow anywarp run -w --jit a.cu")
    assert (result.stdout, result.stderr) == ("1", "anywarp: compiling kernel `entry<1>`\n")


def processes_with(variable):
    found = []
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [int(path.parent.name)] * (variable.encode() in path.read_bytes())
        except OSError:
            continue
    return found


def wait_until(condition):
    """The limit only guards against a hang."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("flag", ["--jit", "-oa"])
def test_no_compiler_outlives_a_killed_parent(write, tmp_path, flag):
    write(
        "a.cu",
        fresh(TABLE)
        + 'int main() { for (int n = 0; ; n++) dprintf(1, "%u\\n", launch(n % 100)); }',
    )
    mark, name = uuid.uuid4().hex, "jit-server" if flag == "--jit" else "image.building"

    def compilers():
        return [pid for pid in processes_with(mark) if name in _read_command(pid)]

    command = [sys.executable, "-m", "anywarp", "run", "-w", "a.cu", flag]
    settings = {"cwd": tmp_path, "env": os.environ | {"MARK": mark}, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **settings) as parent:
        wait_until(lambda: parent.stdout.readline() if flag == "--jit" else len(compilers()) > 1)
        for pid in compilers():  # or they might end by themselves
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGSTOP)
        parent.send_signal(signal.SIGKILL)
    wait_until(lambda: not compilers())


def _read_command(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return ""


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_workers_take_their_slots_from_make_and_give_them_back(shell, write):
    write(
        "count.py",
        """import os
from anywarp.support.job_slots import find_job_slots
from anywarp.support.processes import fork_map
os.sched_getaffinity = lambda _: range(8)
print(len({pid for _, pid in fork_map(lambda _: os.getpid(), range(20), find_job_slots())}))
""",
    )
    write("Makefile", f"all:\n\t+@{sys.executable} count.py\n\t+@{sys.executable} count.py\n")
    result = shell("make -s -j3")
    assert (result.stdout, result.stderr) == ("3\n3\n", "")


def test_the_ir_is_printed_after_the_passes_that_are_named(shell, write):
    write("a.cu", "__global__ void k(int* p) { p[threadIdx.x] = 1; }")
    command = "anywarp-nvcc -c a.cu --offload-arch=cpu32 --print-after="
    printed = shell(command + "inline,executors").stderr
    assert re.findall(r"; \*\*\* IR after (.*) \*\*\*", printed) == ["inline: k", "executors: k"]
    assert " x i32>" in printed.partition("after executors")[2]
    assert "executors" in shell(command + "widen", status=1).stderr
