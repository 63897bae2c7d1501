"""What the runtime promises beyond the CUDA API, which the `api_` programs cover."""

import os
import struct
import subprocess
from pathlib import Path

import pytest

from anywarp.objects.container import MAGIC, VERSION

SCENES = Path(__file__).with_name("runtime") / "scenes.cu"
THREADS = ("--executor", "threads")


@pytest.fixture
def scene(run_cuda):
    def run(name, *flags, workers=3):
        # One working directory for all, so that they share one build.
        settings = {"cwd": SCENES.parent, "env": {"ANYWARP_WORKERS": workers}}
        result = run_cuda(SCENES, *flags, "--", name, **settings)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_device_output_waits_for_a_synchronisation(scene):
    assert scene("print-order") == "host 1\ndevice 1\nhost 2\n"


def test_printf_takes_star_fields_sizes_and_null(scene):
    assert scene("formats") == f"[   42] [0.50    ] [8] [44] [(null)] [{1:100}]\n"


def test_static_destructor_may_launch_and_output_survives_exit(scene):
    assert scene("exit") == "device 1\ndevice 2\ncudaSuccess\n"


def test_memory_grows_with_neither_grid_nor_launch_count(scene):
    blocks_counted, growth_in_kibibytes = map(int, scene("memory").split())
    assert blocks_counted == 1 + 1024 + 100_000
    assert growth_in_kibibytes < 16 * 1024


@pytest.mark.parametrize("workers", [1, 3])
def test_host_rounding_mode_and_device_code_leave_each_other_alone(scene, workers):
    assert scene("rounding", workers=workers) == "0x1.555556p-2 1\n"


def test_properties_name_the_device_its_architecture_and_its_workers(scene):
    assert scene("properties", workers=5) == "anywarp cpu32, 8.0, 5 workers\n"


def test_bad_worker_count_is_ignored_with_a_warning(run_cuda):
    result = run_cuda(SCENES, "--", "formats", cwd=SCENES.parent, env={"ANYWARP_WORKERS": "many"})
    assert result.returncode == 0
    assert "ignoring ANYWARP_WORKERS=many" in result.stderr


def test_heap_has_the_size_that_was_set_before_its_first_use(scene):
    assert scene("heap") == "80 cudaErrorInvalidValue\n"


def test_destroyed_handles_are_errors(scene):
    assert scene("stale-handles") == "400 400 400\n"


def test_callback_may_not_call_cuda(scene):
    assert scene("callback") == "cudaErrorNotPermitted\n"


def test_threads_run_in_ascending_order(scene):
    expected = [f"{b}.{t}{after}" for b in (0, 1) for after in ("", "'") for t in (0, 31, 62)]
    assert scene("order", *THREADS, workers=1).split() == expected


@pytest.mark.parametrize("workers", [1, 3])
def test_blocks_that_wait_for_later_blocks_finish(scene, workers):
    assert scene("meet", workers=workers) == ""


def test_a_lane_that_polls_a_volatile_does_not_starve_the_rest_of_its_warp(scene):
    assert scene("relay") == f"{sum(range(48))}\n"


def test_lanes_with_mismatched_masks_go_on_and_unnamed_sources_give_zero(scene):
    assert scene("mismatched", *THREADS).split() == ["103", "0", "103"]


ASKS_FOR_WIDTH = """
#include <cuda_runtime.h>
int NAME(void) {
  struct cudaDeviceProp properties;
  cudaError_t (*by_address)(int*, enum cudaDeviceAttr, int) = cudaDeviceGetAttribute;
  int width;
  by_address(&width, cudaDevAttrWarpSize, 0);
  cudaGetDeviceProperties(&properties, 0);
  return width == properties.warpSize ? width : -1;
}
"""


def test_each_unit_is_told_its_own_warp_size(run_cuda, tmp_path):
    modes = {"no_mode": None, "eight": 8, "widest": 64}
    for name, width in modes.items():
        mode = f"#define __ANYWARP_WARP_SIZE__ {width}" if width else ""
        text = f"#undef __ANYWARP_WARP_SIZE__\n{mode}" + ASKS_FOR_WIDTH.replace("NAME", name)
        (tmp_path / f"{name}.c").write_text(text)
    main = ASKS_FOR_WIDTH.replace("NAME", "own").replace("= cuda", "= ::cuda")
    main += """
        #include <cstdio>
        extern "C" int no_mode(), eight(), widest();
        __global__ void kernel() {}
        int main() { printf("%d %d %d %d", own(), no_mode(), eight(), widest()); }
    """
    result = run_cuda(main, *(f"{name}.c" for name in modes), "--warp-size", "16")
    assert result.stdout == "16 16 8 32", result.stderr


TWO_UNITS_HEADER = """
template <class T> __global__ void twice(T* value) { *value *= 2; }
static __device__ int own = UNIT;
static __global__ void add_own(int* value) { *value += own; }
"""


def test_units_keep_their_own_statics_and_share_templates(run_cuda, tmp_path):
    launches = "add_own<<<1, 1>>>(value); twice<<<1, 1>>>(value);"
    (tmp_path / "other.cu").write_text(
        f"#define UNIT 100\n{TWO_UNITS_HEADER} void other(int* value) {{ {launches} }}"
    )
    main = f"""#define UNIT 1\n{TWO_UNITS_HEADER}
        #include <cstdio>
        __managed__ int value[1];
        void other(int*);
        int main() {{ {launches} other(value); cudaDeviceSynchronize(); printf("%d", *value); }}
    """
    result = run_cuda(main, "other.cu")
    assert result.stdout == "204", result.stderr


@pytest.fixture
def launcher(run_cuda, tmp_path):
    """A built program that prints the result of one launch."""
    source = """
        #include <cstdio>
        __global__ void kernel() {}
        int main() { kernel<<<1, 1>>>(); puts(cudaGetErrorName(cudaGetLastError())); }
    """
    assert run_cuda(source, "-o", "launcher").stdout == "cudaSuccess\n"
    return tmp_path / "launcher"


def launch(program, device=""):
    environment = os.environ | {"ANYWARP_DEVICE": device}
    return subprocess.run(
        [program], env=environment, capture_output=True, text=True, timeout=120, check=True
    )


def test_device_without_an_image_is_told_what_the_program_holds(launcher):
    assert launch(launcher, "cpu32").stdout == "cudaSuccess\n"
    result = launch(launcher, "cpu64")
    assert result.stdout == "cudaErrorNoKernelImageForDevice\n"
    assert "no code for the device `cpu64`; it holds cpu32" in result.stderr


def test_damaged_containers_are_refused(launcher):
    original = launcher.read_bytes()
    start = original.index(MAGIC + struct.pack("<II", VERSION, 1))
    damages = {
        "not compiled by anywarp": (0, b"X"),
        "built by another version of anywarp": (8, struct.pack("<I", 1)),
        "its table of images is cut short": (12, struct.pack("<I", 1 << 30)),
        "an image is cut short": (16, struct.pack("<Q", 200)),
        "not a whole ELF file": (24 + 48, struct.pack("<Q", 1000)),
    }
    for message, (offset, patch) in damages.items():
        at = start + offset
        launcher.write_bytes(original[:at] + patch + original[at + len(patch) :])
        result = launch(launcher)
        assert result.stdout == "cudaErrorInvalidKernelImage\n"
        assert message in result.stderr
