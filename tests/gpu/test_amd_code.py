"""What the AMD back end writes, and what it warns of or refuses."""

import re
import struct
import subprocess
from pathlib import Path

import pytest

from anywarp.objects import container
from anywarp.targets.devices import AMD_DEVICES

KERNELS = Path(__file__).with_name("amd_kernels.cu")
EVERY_TIME = {("gfx942", "32"), ("gfx1100", "native")}
TAKING_TURNS = {
    "barrier_after_exits",
    "barrier_in_each_warps_branch",
    "named_barriers",
    "named_barrier_after_exits",
    "tile_wider_than_a_warp",
    "branches_meet",
    "rounds_meet",
    "spin_lock",
    "wait_for_the_next_warp",
}
ACROSS_CALLS = """\
__device__ void acquire(int* lock) {
  while (atomicCAS(lock, 0, 1)) {}
}
__device__ int fold(int x, int n) { return n ? __shfl_xor_sync(~0ull, fold(x, n - 1), n) : x; }
__device__ void (*taker)(int*) = acquire;
__global__ void lock(int* p) { taker(p); atomicExch(p, 0); }
__global__ void meet(int* p) {
  if (threadIdx.x & 1) p[0] = fold(1, p[2]);
  else p[1] = fold(p[3], 2) * 3;
}
int main() {}
"""


@pytest.fixture
def build(clang, tmp_path):
    """`build(source, *flags)` compiles a Path or a text to `out`."""

    def run(source, *flags, device="gfx942"):
        if not isinstance(source, Path):
            (tmp_path / "a.cu").write_text(source, encoding="utf-8")
        name = source if isinstance(source, Path) else "a.cu"
        command = [*clang, name, "-o", tmp_path / "out", f"--offload-arch={device}", *flags]
        folder = source.parent if isinstance(source, Path) else tmp_path
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)

    return run


def every_mode():
    for device in AMD_DEVICES:
        for mode in ("native", str(device.width // 2)):
            marks = () if (device.name, mode) in EVERY_TIME else pytest.mark.sweep
            yield pytest.param(device.name, mode, marks=marks)


@pytest.mark.parametrize(("device", "mode"), list(every_mode()))
def test_kernels_compile_and_only_those_that_must_take_turns(build, tmp_path, device, mode):
    quiet = ["-w"] if mode == "native" else []  # looking for warp-size bugs takes long
    result = build(KERNELS, "-c", "--warp-size", mode, *quiet, device=device)
    assert (result.returncode, result.stderr) == (0, "")
    data = (tmp_path / "out").read_bytes()
    (image,) = container.unpack(data[data.index(container.MAGIC + b"\3\0\0\0") :])
    start, size = struct.unpack_from("<II", image.code, 16)
    code = image.code[start : start + size]
    assert code.startswith(b"\x7fELF")
    assert f"amdgcn-amd-amdhsa--{device}".encode() in code
    assert all(f"{kernel.symbol}.kd".encode() in code for kernel in image.kernels)
    assert {kernel.name for kernel in image.kernels if kernel.reason} == TAKING_TURNS


@pytest.mark.parametrize("flags", [["-c"], pytest.param(["-fgpu-rdc"], marks=pytest.mark.sweep)])
def test_waits_inside_calls_are_refused_unless_lockstep_is_assumed(build, tmp_path, flags):
    (source := tmp_path / "calls.cu").write_text(ACROSS_CALLS, encoding="utf-8")
    refused = build(source, *flags, "--warp-size=32")
    assert refused.returncode == 1
    assert re.search(r"calls\.cu:\d+:\d+: error: on an AMD GPU, (?s:.*)--assume-", refused.stderr)
    flags = [*flags, "--warp-size=32", "--assume-lockstep"]
    first, again = (build(source, *flags, device="gfx942,gfx906") for _ in range(2))
    assert (first.returncode, first.stderr) == (0, again.stderr)
    found = re.findall(r"(?m)calls\.cu:(\d+):\d+: warning: on an AMD GPU, .*, (.*)", first.stderr)
    assert len(found) == len(set(found))
    assert ("2", "this loop hangs if it waits for a lane of its own wave") in found
    assert any(line in "89" and "may miss other lanes" in text for line, text in found)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("__atomic_exchange_n((__int128*)p, 1, 0);", "gfx942 cannot update 16 bytes atomically"),
        ("int a[50000]; a[p[0]] = 1; p[1] = a[p[2]] + a[p[3]]++;", "bytes of local arrays"),
    ],
)
def test_what_the_hardware_cannot_do_is_refused_at_its_line(build, body, message):
    result = build(f"\n__global__ void k(int* p) {{ {body} }}", "-c")
    assert result.returncode == 1
    assert re.match(rf"a\.cu:2(:\d+)?: error: .*{message}", result.stderr), result.stderr
