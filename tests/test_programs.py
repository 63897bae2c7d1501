"""Each program in `programs/` prints its `.expected`, on both executors and under emulation."""

from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.cu"))

EMULATED = ("--device", "cpu64", "--warp-size", "32")
THREADS = ("--executor", "threads")
SETTINGS = {
    "native": (),
    "emulated": EMULATED,
    "native-threads": THREADS,
    "emulated-threads": (*EMULATED, *THREADS),
}
# Between them these two take each program through both modes and both executors.
EVERY_TIME = {"native", "emulated-threads"}
# Where lanes must be kept apart inside one vector, emulation is checked on SIMD every time too.
WARP_HEAVY = {"core_shuffle", "core_partial_masks", "core_barrier_exit", "app_radix_sort"}
WARP_HEAVY |= {"its_rejoining"}

# PTX is translated before modes and executors part, so one way is enough, for most of its programs.
PTX_IN_SWEEP = {"ptx_approximate", "ptx_blocks", "ptx_carry", "ptx_cvt", "ptx_sweep_video"}
PTX_IN_SWEEP |= {"ptx_shfl", "ptx_special_registers", "ptx_sweep_convert"}

# The libraries are slow to compile. These run natively every time, and the rest only in a sweep.
LIBRARY_SAMPLE = {"lib_fp16", "lib_cg_grid_sync", "lib_graphs", "lib_textures", "lib_wmma_formats"}


def cases():
    for program in PROGRAMS:
        for name, flags in SETTINGS.items():
            quick = name in EVERY_TIME or (name == "emulated" and program.stem in WARP_HEAVY)
            if program.stem.startswith(("api_", "device_")):  # no warp operation decides these
                quick = name == "native"
            if program.stem.startswith("ptx_"):
                quick = name == "native" and program.stem not in PTX_IN_SWEEP
            if program.stem.startswith("lib_"):
                quick = name == "native" and program.stem in LIBRARY_SAMPLE
            marks = () if quick else pytest.mark.sweep
            yield pytest.param(program, flags, id=f"{program.stem}-{name}", marks=marks)


@pytest.mark.parametrize(("program", "flags"), list(cases()))
def test_program_prints_what_is_expected(run_cuda, program, flags):
    result = run_cuda(program, *flags)
    assert result.returncode == 0, result.stderr
    assert "of shared memory races" not in result.stderr
    assert result.stdout == program.with_suffix(".expected").read_text(encoding="utf-8")
