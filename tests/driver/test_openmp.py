"""OpenMP in host code runs on several threads, and the program needs nothing from the cache."""

import pytest

from anywarp.frontend import openmp

TEAM = """
#include <omp.h>
int team(void) {
  int seen = 0;
  long double members = 0;  // too wide for an atomic instruction
#pragma omp parallel num_threads(3) reduction(| : seen) reduction(+ : members)
  seen |= 1 << omp_get_thread_num(), members += 1;
  return members == 3 ? seen : -1;
}
"""
MAIN = """
#include <omp.h>
extern "C" int team(), other_team();
__global__ void add(int* total, int amount) { atomicAdd(total, amount); }
int main() {
  int* total;
  cudaMallocManaged(&total, sizeof *total);
  *total = 0;
  omp_set_num_threads(4);
#pragma omp parallel for schedule(static, 1)
  for (int i = 0; i < 4; ++i) add<<<1, 1>>>(total, 1 << omp_get_thread_num());
  cudaDeviceSynchronize();
  printf("%d %d %d", *total, team(), other_team());
}
"""


@pytest.fixture
def objects(shell, write):
    write("team.c", TEAM)
    write("main.cu", MAIN)
    shell("anywarp-nvcc --offload-arch=cpu32 -Xcompiler -fopenmp -c main.cu team.c")


def test_a_program_and_its_library_share_one_copy(shell, objects, toolchain):
    shell("anywarp-nvcc -Xcompiler -fopenmp -shared -Dteam=other_team team.c -o libother.so")
    shell("anywarp-nvcc -Xcompiler -fopenmp main.o team.o ./libother.so")
    assert shell("./a.out").stdout == "15 7 7"
    if openmp.install(toolchain):
        assert "omp" not in shell("ldd a.out").stdout


def test_gcc_links_it_with_code_of_its_own(shell, objects, toolchain):
    if not openmp.install(toolchain):
        pytest.skip("the system's library has to be named on the link line")
    shell("gcc -fopenmp -fPIC -shared -Dteam=other_team team.c -o libother.so")
    shell('eval "$(anywarp env)"; g++ -fopenmp main.o team.o ./libother.so -lcudart')
    assert shell("./a.out").stdout == "15 7 7"
