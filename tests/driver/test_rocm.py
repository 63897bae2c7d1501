"""The toolkit's folder as ROCm: hipcc, hipconfig and CMake's packages."""

import shlex
import shutil

import pytest

from anywarp.driver.flags.invocation import parse_invocation

REPORT = r"""
#include <hip/hip_runtime.h>
__global__ void report() {
#if defined(__gfx906__)
  printf("gfx906 ");
#elif defined(__gfx1100__)
  printf("gfx1100 ");
#endif
  printf("%d\n", warpSize);
}
extern "C" int launch() {
  report<<<1, 1>>>();
  return hipDeviceSynchronize();
}
"""
HOST = r"""
#include <hip/hip_runtime_api.h>
#include <stdio.h>
int launch(void);
int main(void) {
  hipDeviceProp_t properties;
  hipGetDeviceProperties(&properties, 0);
  printf("%s %d ", properties.gcnArchName, properties.warpSize);
  fflush(stdout);
  return launch() != hipSuccess;
}
"""


@pytest.mark.parametrize(
    ("compiler", "usual", "flags", "targets"),
    [
        ("hipcc", "", "", "cpu32 cpu64"),
        ("hipcc", "", "--offload-arch=gfx90a:xnack+", "cpu64:gfx90a"),
        ("hipcc", "", "--amdgpu-target=gfx942,gfx908,gfx1101", "cpu32:gfx1101 cpu64:gfx942"),
        ("hipcc", "cpu32", "--offload-arch=gfx942", "cpu32"),
        ("amdclang", "cpu64:gfx906", "--offload-arch=gfx1100 --cuda-host-only", "cpu64:gfx906"),
        ("hipcc", "gfx906", "--offload-arch=gfx942", "gfx942"),
        ("clang", "", "--offload-arch=gfx906", "gfx906"),
        ("clang", "cpu64:gfx906", "--offload-arch=gfx906", "cpu64:gfx906"),
    ],
)
def test_when_an_amd_target_is_a_pose(monkeypatch, compiler, usual, flags, targets):
    monkeypatch.setenv("ANYWARP_TARGETS", usual)
    invocation = parse_invocation(shlex.split(flags), compiler)
    assert [target.name for target in invocation.compile.targets] == targets.split()


@pytest.mark.sweep
@pytest.mark.parametrize("compile_it", ["hipcc -c report.cpp", "anywarp-nvcc -x hip -c report.cpp"])
def test_one_program_holds_two_poses(shell, write, compile_it):
    write("report.cpp", REPORT)
    write("host.c", HOST)
    result = shell(
        f"""eval "$(anywarp env cpu64:gfx906,cpu32:gfx1100)"
        {compile_it} && cc $(hipconfig --cpp_config) host.c report.o -lamdhip64
        ./a.out && ANYWARP_DEVICE=cpu32 ./a.out && anywarp inspect a.out"""
    )
    assert result.stdout.splitlines()[:2] == ["gfx906 64 gfx906 64", "gfx1100 32 gfx1100 32"]
    assert "cpu32:gfx1100: " in result.stdout


@pytest.mark.sweep
@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
def test_cmake_finds_the_language_and_the_packages(shell, write):
    write("report.hip", REPORT)
    write("host.c", HOST)
    write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.21)
        project(report LANGUAGES C HIP)
        find_package(hip 6.1 REQUIRED)
        find_package(hipblas REQUIRED)
        add_library(report SHARED report.hip)
        add_executable(host host.c)
        target_link_libraries(host report hip::host roc::hipblas)
        """,
    )
    shell('eval "$(anywarp env cpu64:gfx906)" && cmake -B build')
    shell("cmake --build build")  # the folder remembers the pose
    assert shell("build/host").stdout == "gfx906 64 gfx906 64\n"
