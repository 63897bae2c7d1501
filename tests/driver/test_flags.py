import shlex

import pytest

from anywarp.driver.flags.table import parse_flags
from anywarp.driver.options import BuildOptions
from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.devices import Device, find_device


def parse(line):
    options = BuildOptions()
    assert parse_flags(shlex.split(line), options) == []
    return options


@pytest.mark.parametrize(
    "spellings",
    [
        ["-Iinc", "-I inc", "-I=inc", "--include-path inc", "-Xcompiler -Iinc"],
        ["-DN=4", "-D N=4", "--define-macro=N=4"],
        ["-std=c++20", "-std c++20", "--std=c++20"],
        ["--warp-size 16", "--warp-size=16", "-DSCALE_WARP_SIZE=16", "-D SCALE_WARP_SIZE=16"],
        ["--warp-size native", "-DSCALE_WARP_SIZE=SCALE_WARP_SIZE_NATIVE"],
        ["-arch=sm_75", "-arch compute_75", "-gencode arch=compute_75,code=sm_75"],
        ["--fmad=false", "-fmad false"],
        ["-Xptxas -v,-dlcm=cg", "--ptxas-options=-flcm=cg", "-Xptxas -dlcm -Xptxas cg"],
        ["-maxrregcount=32", "--maxrregcount 32", "-Xptxas '-v --maxrregcount=32'"],
        ["-lm -lz", "-l m,z", "-lm -lcudart -lz"],
        ["-Wl,-z,now", "-Xlinker -z,now", r"-Xcompiler '-Wl\,-z\,now'"],
        ["-Wno-unused -pthread", "-Xcompiler -Wno-unused,-pthread"],
        ["-Xcompiler -Wall,-pthread", "--compiler-options '-Wall -pthread'"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_of_a_flag_agree(spellings):
    first, *others = map(parse, spellings)
    assert first != BuildOptions()
    assert others == [first] * len(others)


def test_flags_that_only_tune_nvcc_change_nothing():
    line = "-lineinfo -m64 -Xptxas -v,--fmad=false --expt-relaxed-constexpr -arch=native"
    assert parse(line) == BuildOptions()


def test_other_arguments_come_back_in_order():
    arguments = ["a.cu", "-I", "b.cu", "--device", "cpu8", "-O3", "--nonsense"]
    assert parse_flags(arguments, BuildOptions()) == ["a.cu", "--device", "cpu8", "--nonsense"]


@pytest.mark.parametrize(
    ("line", "arch"),
    [
        ("", 800),
        ("-arch=sm_90a", 900),
        ("-arch=sm_120", 900),
        ("-gencode arch=compute_86,code=sm_86 -gencode=arch=compute_100,code=sm_100", 860),
    ],
)
def test_cuda_arch_is_the_highest_up_to_90(line, arch):
    assert parse(line).compile.cuda_arch == arch


def test_only_device_flags_reach_the_back_end():
    assert parse("-O0 -g").compile.image_options() == parse("").compile.image_options()
    image = parse("-G --fmad=false").compile.image_options()
    assert (image.optimize, image.fuse_multiply_add) == (False, False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--warp-size 48", "--warp-size takes 8, 16, 32, 64 or native, not '48'"),
        ("-DSCALE_WARP_SIZE=7", "SCALE_WARP_SIZE must be 8, 16, 32, 64 or"),
        ("-I", "-I needs a value"),
        ("-Xptxas -dlcm=wt", "-dlcm takes ca, cg, cs, lu or cv, not 'wt'"),
        ("-maxrregcount=few", "takes a number"),
        ("-Xptxas --entry=k", "not supported"),
        ("--ftz=yes", "takes true or false"),
        ("-arch=pentium", "such as sm_80"),
        ("-Xcompiler '\"-O2'", "quotes"),
    ],
)
def test_bad_values_are_explained(line, message):
    with pytest.raises(AnywarpError, match=message):
        parse(line)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cpu48", "unknown device 'cpu48'"),
        ("cpu64:", "unknown device"),
        ("sm_70", "cannot be built for sm_70(?s:.*)sm_75"),
        ("cpu32:gfx906", "gfx906 has 64 lanes, but cpu32 has 32"),
    ],
)
def test_devices_that_cannot_be_used_are_explained(name, message):
    with pytest.raises(AnywarpError, match=message):
        find_device(name)


def test_a_cpu_that_shows_an_amd_target_is_that_cpu():
    assert find_device("cpu64:gfx906") == Device("cpu64:gfx906", 64, "cpu")
