"""Which executor a kernel gets, and what the compiler refuses."""

import re
from pathlib import Path

import pytest

CHOICES = Path(__file__).with_name("choices.cu")


def test_each_kernel_gets_the_executor_in_its_name(run_cuda):
    lines = CHOICES.read_text().splitlines()
    reports = re.findall(r"kernel (\w+): (\w+)(.*)", run_cuda(CHOICES, "-w", "-v").stderr)
    assert len(reports) == sum("__global__" in line for line in lines)
    for name, executor, detail in reports:
        assert name.startswith(executor), detail
        if executor == "threads":
            assert lines[int(re.search(r"\.cu:(\d+)", detail)[1]) - 1].endswith(f"// {name}")


@pytest.mark.parametrize(
    "flags",
    [
        "-v",
        "--executor threads",
        "-G",
        pytest.param("--device cpu64 --warp-size 32", marks=pytest.mark.sweep),
    ],
)
@pytest.mark.parametrize("workers", [1, 3])
def test_each_kernel_ends_with_the_right_result(run_cuda, flags, workers):
    result = run_cuda(CHOICES, "-w", *flags.split(), env={"ANYWARP_WORKERS": workers})
    kernels = re.findall(r"__global__ void (\w+)", CHOICES.read_text())
    assert sorted(result.stdout.splitlines()) == sorted(f"{name}: right" for name in kernels)


def test_forcing_simd_is_refused_where_it_cannot_be_had(run_cuda):
    result = run_cuda(CHOICES, "--executor", "simd")
    assert result.returncode == 2
    assert re.search(r"cu:\d+:\d+: error: `threads_\w+` cannot run in lockstep", result.stderr)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("out[0] = far::away(1);", "the device function `far::away` is not defined"),
        ("__shared__ int s[20000]; s[*out] = 1; out[1] = s[2];", "80000 bytes of shared memory"),
        ("int a[200000]; a[*out] = 1; out[1] = a[out[2]];", "800000 bytes of local arrays"),
    ],
)
def test_refusal_has_the_line(run_cuda, body, complaint):
    result = run_cuda(
        "namespace far { __device__ int away(int); }\n"
        f"__global__ void k(int* out) {{ {body} }}\n"
        "int main() {}\n"
    )
    assert result.returncode == 2
    assert re.search(rf"test\.cu:2(:\d+)?: error: .*{complaint}", result.stderr), result.stderr


@pytest.mark.parametrize("executor", ["simd", "threads"])
def test_warp_functions_that_wait_for_each_other_are_reported(run_cuda, executor):
    result = run_cuda(
        """__global__ void k(int* p) {
          if (threadIdx.x & 1) p[0] = __ballot_sync(~0u, p[1]);
          else p[2] = __shfl_sync(~0u, p[1], 0);
        }
        int main() {
          int* p;
          cudaMalloc(&p, 256);
          k<<<1, 64>>>(p);
          puts(cudaGetErrorName(cudaDeviceSynchronize()));
        }""",
        f"--executor={executor}",
    )
    assert result.stdout == "cudaErrorLaunchFailure\n"
    assert set(re.findall(r"test\.cu:(\d+):", result.stderr)) == {"2", "3"}
