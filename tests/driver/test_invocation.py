"""How the two compilers read a command line, without running any tool."""

import shlex

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anywarp.driver.flags.invocation import Goal, parse_invocation
from anywarp.driver.flags.table import FLAGS
from anywarp.frontend import nvidia
from anywarp.support.diagnostics import AnywarpError


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    for name in ("ANYWARP_TARGETS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


def nvcc(line):
    return parse_invocation(shlex.split(line), compiler="nvcc")


def clang(line):
    return parse_invocation(shlex.split(line), compiler="clang")


def widths(invocation):
    options = invocation.compile
    return {target.name: options.for_target(target).warp_size for target in options.targets}


def test_nvcc_emulates_32_and_clang_is_native():
    assert widths(nvcc("")) == widths(clang("--warp-size 32")) == {"cpu32": 32, "cpu64": 32}
    assert widths(clang("")) == widths(nvcc("--warp-size=native")) == {"cpu32": 32, "cpu64": 64}
    assert clang("").compile.warp_size == 64


def test_targets_come_from_the_flag_before_the_environment(monkeypatch):
    monkeypatch.setenv("ANYWARP_TARGETS", "cpu16")
    assert list(widths(clang("-arch=sm_90"))) == ["cpu16"]
    assert list(widths(clang("--offload-arch=cpu64,cpu8 --offload-arch cpu8"))) == ["cpu64", "cpu8"]
    with pytest.raises(AnywarpError, match="32 is wider than the 16 lanes"):
        widths(nvcc(""))
    monkeypatch.setenv("ANYWARP_TARGETS", "cpu")
    with pytest.raises(AnywarpError, match="in ANYWARP_TARGETS, unknown device 'cpu'"):
        nvcc("")


def test_flags_come_from_files_and_the_environment(write, monkeypatch):
    write("outer", "-DB --options-file inner,inner 'my file.cu'")
    write("inner", '-DC="1 + 1"')
    monkeypatch.setenv("NVCC_PREPEND_FLAGS", "-DA")
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-UA")
    invocation = nvcc("@outer")
    assert invocation.compile.macros == ["-DA", "-DB", "-DC=1 + 1", "-DC=1 + 1", "-UA"]
    assert invocation.files == ["my file.cu"]
    assert clang("").compile.macros == []


@pytest.mark.parametrize(
    ("line", "same_as"),
    [
        ("-DA=1,B -Ia,b", "-DA=1 -DB -Ia -Ib"),
        (r"'-DPAIR=1\,2'", "-DPAIR=1,2"),
        ("-Werror all-warnings a.cu", "-Werror a.cu"),
        ("-Werror=cross-execution-space-call,reorder", "-Werror reorder"),
        ("-Xcompiler -Wl,-rpath,/a", "-Xlinker -rpath -Xlinker /a"),
        ("-Xcompiler '\"-O2 -g\"'", "-O2 -g"),
        ("-Xcompiler=-MMD,-MP", "-MMD -MP"),
        ("-dc -dlto --keep --keep-dir tmp -ccbin g++ -t0", "-c -rdc=true"),
        ("-arch=all -Xcompiler -fno-gnu-unique", ""),
        ("-E -c", "-c -E"),
    ],
)
def test_nvccs_spellings(line, same_as):
    assert nvcc(line) == nvcc(same_as)


def test_the_earliest_stage_wins():
    assert [nvcc(line).goal for line in ("", "-c -E", "-c -MM")] == [
        Goal.LINKED,
        Goal.PREPROCESSED,
        Goal.RULES,
    ]


def test_only_clang_means_the_device_by_fp_contract():
    assert nvcc("-Xcompiler -ffp-contract=off").compile.fuse_multiply_add
    assert not clang("-ffp-contract=off").compile.fuse_multiply_add


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--no-such-flag", "unknown flag '--no-such-flag'"),
        ("-m32", "unknown flag '-m32'"),
        ("-fgpu-no-such-flag", "unknown flag"),
        ("-ptx", "-ptx is not supported"),
        ("-arch=gfx1", "unknown device 'gfx1'"),
        ("@absent", "cannot read the response file 'absent'"),
        ("@loop", "includes itself"),
        ("@unclosed", "no closing quotation"),
        ("-o", "-o needs a value"),
    ],
)
def test_what_cannot_be_done_is_explained(write, line, message):
    write("loop", "@loop")
    write("unclosed", "'-DA")
    with pytest.raises(AnywarpError, match=message):
        nvcc(line)


@pytest.mark.parametrize(
    ("header", "name", "part"),
    [
        ("cublasXt.h", "cublasXtSgemm", "a part of cuBLAS"),
        ("cufft.h", "CUFFT_FORWARD", "cuFFT"),
        ("curand_kernel.h", "curandState", "cuRAND"),
        ("cudaTypedefs.h", "cuModuleLoad", "the CUDA driver API beyond its queries"),
        ("cuda_gl_interop.h", "cudaGraphicsMapResources", "OpenGL interop"),
        ("cuda_device_runtime_api.h", "cudaStreamTailLaunch", "dynamic parallelism"),
    ],
)
def test_a_missing_part_of_the_toolkit_is_named(header, name, part):
    assert f"belongs to {part}," in nvidia.lacking_header(header)
    assert f"belongs to {part}," in nvidia.lacking_name(name)
    assert nvidia.lacking_header("cubes.h") is nvidia.lacking_name("current") is None


NAMES = st.sampled_from([name for flag in FLAGS for name in flag.names.split()])
VALUES = st.text(st.characters(min_codepoint=1), max_size=6) | st.sampled_from(
    ["sm_", "sm_99999", "arch=,", "cpu64:", "'", "\\", "-", ",", "²", "1" * 5000, "true"]
)
WORDS = NAMES | VALUES | st.builds(str.join, st.sampled_from(["", "="]), st.tuples(NAMES, VALUES))


@given(st.lists(WORDS, max_size=5), st.booleans())
@settings(max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
def test_any_command_line_gives_options_or_a_clear_error(words, as_nvcc):
    try:
        outcome = parse_invocation(words, "nvcc" if as_nvcc else "clang").compile.targets
    except AnywarpError as error:
        outcome = str(error)
    assert outcome
