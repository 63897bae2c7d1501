"""Every option in the help of nvcc 13.0, by both of its names."""

import shlex

import pytest

from anywarp.driver.flags.invocation import parse_invocation
from anywarp.support.diagnostics import AnywarpError

# The long name, the short one, and a value if it takes one.
WITH_EFFECT = """
cuda cuda | preprocess E | generate-dependencies M | generate-nonsystem-dependencies MM
generate-dependencies-with-compile MD | generate-nonsystem-dependencies-with-compile MMD
dependency-output MF a.d | generate-dependency-targets MP | dependency-target-name MT a.o
compile c | device-c dc | device-w dw | device-link dlink | lib lib | run run | shared shared
output-file o a | pre-include include a.h | library l m | define-macro D A | undefine-macro U A
include-path I a | system-include isystem a | library-path L a | output-directory odir a
profile pg | debug g | device-debug G | optimize O 2 | dlink-time-opt dlto | lto lto
ftemplate-backtrace-limit ftemplate-backtrace-limit 5 | ftemplate-depth ftemplate-depth 2000
no-exceptions noeh | x x cu | std std c++20 | compiler-options Xcompiler -mavx2
linker-options Xlinker -z,now | ptxas-options Xptxas -dlcm=cg | maxrregcount maxrregcount 32
static-global-template-stub static-global-template-stub false
device-entity-has-hidden-visibility device-entity-has-hidden-visibility false
forward-unknown-to-host-compiler forward-unknown-to-host-compiler
forward-unknown-to-host-linker forward-unknown-to-host-linker
forward-unknown-opts forward-unknown-opts | dryrun dryrun | verbose v | run-args run-args a,b
no-device-link nodlink | gpu-architecture arch sm_86 | relocatable-device-code rdc true
generate-code gencode arch=compute_86,code=sm_86 | use_fast_math use_fast_math | ftz ftz true
prec-div prec-div true | fmad fmad false | default-stream default-stream per-thread
disable-warnings w | Wreorder Wreorder | Wno-deprecated-declarations Wno-deprecated-declarations
Werror Werror all-warnings | extensible-whole-program ewp | list-gpu-code code-ls
list-gpu-arch arch-ls | help h | version V | options-file optf flags
"""
HARMLESS = """
link link | objdir-as-tempdir objtemp | compiler-bindir ccbin g++ | archiver-binary arbin ar
allow-unsupported-compiler allow-unsupported-compiler | cudart cudart shared
cudadevrt cudadevrt none | libdevice-directory ldir a | target-directory target-dir a
use-local-env use-local-env | force-cl-env-setup force-cl-env-setup | generate-line-info lineinfo
optimization-info opt-info inline | Ofast-compile Ofc max | dopt dopt on | gen-opt-lto gen-opt-lto
no-host-device-initializer-list nohdinitlist | no-host-device-move-forward nohdmoveforward
expt-relaxed-constexpr expt-relaxed-constexpr | extended-lambda extended-lambda
expt-extended-lambda expt-extended-lambda | machine m 64 | m64 m64 | archive-options Xarchive -D
nvlink-options Xnvlink -v | dont-use-profile noprof | threads t 4 | split-compile split-compile 2
split-compile-extended split-compile-extended 2 | fdevice-syntax-only fdevice-syntax-only
fdevice-time-trace fdevice-time-trace a | keep keep | keep-dir keep-dir a | save-temps save-temps
time time a.csv | input-drive-prefix idp / | dependency-drive-prefix ddp / | drive-prefix dp /
no-align-double no-align-double | gpu-code code sm_80 | entries e k | prec-sqrt prec-sqrt false
extra-device-vectorization extra-device-vectorization | keep-device-functions keep-device-functions
source-in-ptx src-in-ptx | restrict restrict | Wdefault-stream-launch Wdefault-stream-launch
Wmissing-launch-bounds Wmissing-launch-bounds | Wext-lambda-captures-this Wext-lambda-captures-this
Wno-deprecated-gpu-targets Wno-deprecated-gpu-targets | resource-usage res-usage
no-compress no-compress | display-error-number err-no | no-display-error-number no-err-no
diag-error diag-error 177 | diag-suppress diag-suppress 177 | diag-warn diag-warn 177
host-linker-script hls use-lcs | brief-diagnostics brief-diag true | jump-table-density jtd 50
relocatable-ptx reloc-ptx | device-stack-protector device-stack-protector true
compress-mode compress-mode size | frandom-seed frandom-seed 1 | sanitize sanitize memcheck
jobserver jobserver
"""
REFUSED = """
cubin cubin | fatbin fatbin | ptx ptx | optix-ir optix-ir | ltoir ltoir | clean-targets clean
qpp-config qpp-config a | compile-as-tools-patch astoolspatch | relocatable-link r
augment-host-linker-script aug-hls | host-linker-script hls gen-lcs
"""


def rows(table):
    return [row.split() for line in table.strip().splitlines() for row in line.split("|")]


def spellings(long, short, value=None):
    names = [f"--{long}", f"-{short}"]
    return [f"{name}{gap}{value}" for name in names for gap in " ="] if value else names


def nvcc(line):
    return parse_invocation([*shlex.split(line), "a.cu"], "nvcc")


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path, write):
    for name in ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    write("flags", "-DA")


@pytest.mark.parametrize("row", rows(WITH_EFFECT), ids=lambda row: row[0])
def test_an_option_has_one_effect_however_it_is_spelled(row):
    first, *others = map(nvcc, spellings(*row))
    assert first != nvcc("")
    assert first.files == ["a.cu"]
    assert others == [first] * len(others)


@pytest.mark.parametrize("row", rows(HARMLESS), ids=lambda row: row[0])
def test_a_harmless_option_changes_nothing(row):
    assert all(nvcc(line) == nvcc("") for line in spellings(*row))


@pytest.mark.parametrize("row", rows(REFUSED), ids=lambda row: row[0])
def test_any_other_option_is_refused_by_name(row):
    for line in spellings(*row):
        with pytest.raises(AnywarpError, match=f"{row[0]}|-{row[1]} "):
            nvcc(line)
