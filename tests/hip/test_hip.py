"""HIP through each command, and a CPU that poses as an AMD target."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from anywarp import Module
from anywarp.compiler.ptx import amdgcn, syntax
from anywarp.compiler.ptx.instructions import find_form
from anywarp.compiler.ptx.registers import PtxError
from anywarp.frontend import hip
from anywarp.frontend.language import settle_language
from anywarp.frontend.options import CompileOptions, Source
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.paths import INCLUDE_DIR
from anywarp.support.toolchain import find_toolchain
from anywarp.targets.devices import find_device

HERE = Path(__file__).parent
sweep = pytest.mark.sweep

SUM = """\
__global__ void total(int* sum) {
  int v = 1;
  for (int step = 16; step > 0; step /= 2) v += __shfl_down(v, step);
  if (threadIdx.x % warpSize == 0) atomicAdd(sum, v);
}
int main() {
  int *sum, result;
  hipMalloc(&sum, 4);
  hipMemset(sum, 0, 4);
  hipLaunchKernelGGL(total, 1, 128, 0, 0, sum);
  hipMemcpy(&result, sum, 4, hipMemcpyDeviceToHost);
  printf("%d\\n", result);
}
"""


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    "flags",
    [
        "--device cpu64",
        pytest.param("--device cpu32 --executor threads", marks=sweep),
        pytest.param("--device cpu64 --warp-size 16", marks=sweep),
        pytest.param("--device cpu8", marks=sweep),
    ],
)
def test_lanes(anywarp, flags):
    assert output(anywarp("run", HERE / "lanes.hip", "-w", *flags.split())) == "52 expectations\n"


def test_names_that_mean_something_else_in_rocm(anywarp):
    assert output(anywarp("run", HERE / "meanings.hip", "-w")) == "11 expectations\n"


@pytest.mark.parametrize(
    ("device", "identity"),
    [("cpu64:gfx90a", "gfx90a 9.0"), pytest.param("cpu32", "gfx10-3-generic 10.3", marks=sweep)],
)
def test_language_and_host_api(anywarp, device, identity):
    result = anywarp("run", HERE / "language.hip", "-w", "--device", device)
    assert output(result) == f"{identity}\n49 expectations\n"


@sweep
@pytest.mark.parametrize(("device", "count"), [("cpu64:gfx942", 4), ("cpu32:gfx1100", 3)])
def test_matrices(anywarp, device, count):
    result = anywarp("run", HERE / "matrix.hip", "-w", "--device", device)
    assert output(result) == f"{count} expectations\n"


@pytest.mark.parametrize(
    ("device", "width", "names"),
    [
        ("cpu64:gfx906", 64, {"__gfx906__", "__GFX9__"}),
        ("cpu64:gfx90a", 32, {"__gfx90a__", "__GFX9__"}),
        ("gfx1201", 32, {"__gfx1201__", "__GFX12__"}),
        ("cpu64", 64, {"__gfx9_generic__", "__GFX9__"}),
        ("cpu64", 32, {"__gfx10_3_generic__", "__GFX10__"}),
        ("cpu16", 16, set()),
    ],
)
def test_a_targets_macros(device, width, names):
    flags = hip.device_macros(find_device(device), width)
    assert {flag[2:] for flag in flags if flag.lower().startswith("-d__gfx")} == names


def test_the_headers_and_the_driver_agree_on_the_version():
    text = (INCLUDE_DIR / "hip/hip_version.h").read_text(encoding="utf-8")
    assert ".".join(re.findall(r"_(?:MAJOR|MINOR|PATCH) (\d+)", text)) == hip.VERSION


BOTH_VENDORS = "#ifdef __HIPCC__\n#include <hip/hip_runtime.h>\n#endif\n"


@pytest.mark.parametrize(
    ("given", "text", "device", "settled"),
    [
        ("cuda", '#include "port.h"\n', "cpu32", "hip"),
        ("c++", "#include <hip/hip_runtime.h>\n", "cpu32", "hip"),
        ("c++", "#include <hip/hip_runtime_api.h>\n", "cpu32", "c++"),
        ("cuda", BOTH_VENDORS, "cpu64", "cuda"),
        ("cuda", BOTH_VENDORS, "cpu64:gfx906", "hip"),
        ("cuda", "__global__ void k() {}\n", "cpu64:gfx906", "cuda"),
    ],
)
def test_a_file_is_hip_by_what_it_includes(tmp_path, given, text, device, settled):
    (tmp_path / "port.h").write_text("#include <hip/hip_fp16.h>\n")
    (tmp_path / "source").write_text(text)
    options = CompileOptions(targets=(find_device(device),))
    source, _ = settle_language(Source(str(tmp_path / "source"), given), options, find_toolchain())
    assert source.language == settled


@pytest.mark.parametrize("opcodes", amdgcn.INSTRUCTIONS)
def test_each_of_amds_instructions_is_ptx_that_we_have(opcodes):
    count = len(set(re.findall(r"\{\d\}", amdgcn.INSTRUCTIONS[opcodes])))
    for opcode in opcodes.split():
        text = f"{opcode} {', '.join(f'${n}' for n in range(count))}"
        assert amdgcn.is_amds(text)
        parsed = syntax.parse(amdgcn.as_ptx(text), "$")
        found = [s for s in parsed if isinstance(s, syntax.PtxInstruction)]
        assert [find_form(s.opcode, s.modifiers, len(s.operands)) for s in found]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v_add_f32 $0, $1, $1 row_shr:1", "the operand `.1 row_shr:1`"),
        ("v_add_f32 $0, 1, $1", "the operand `1`"),
        ("v_mov_b32 v0, $0", "the operand `v0`"),
        ("v_mov_b32 $0", "takes 2 operands"),
        ("ds_read_b128 $0, $1", "`ds_read_b128` is not supported"),
    ],
)
def test_other_assembly_is_refused(text, message):
    with pytest.raises(PtxError, match=message):
        amdgcn.as_ptx(text)


def test_an_unknown_pose_is_refused():
    with pytest.raises(AnywarpError, match="unknown device 'cpu64:gfx999'"):
        find_device("cpu64:gfx999")


@sweep
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("#include <hiprand/hiprand.h>", "belongs to hipRAND"),
        ("void f() { hipIpcMemHandle_t h; }", "belongs to a part of HIP"),
        ('__global__ void k(int* p) { asm("ds_nop %0" : "=v"(*p)); }', "`ds_nop` is not supported"),
        ("__device__ int f() { return __builtin_amdgcn_mov_dpp(1, 0x1ff, 1, 1, 0); }", "DPP"),
        ("__global__ void k(int i) { __shared__ volatile char c[65537]; c[i] = 0; }", "is 65536"),
    ],
)
def test_what_is_lacking_is_named_at_its_line(anywarp, tmp_path, line, message):
    (tmp_path / "a.hip").write_text(f"\n{line}\n")
    result = anywarp("run", "a.hip")
    assert result.returncode != 0
    assert "a.hip:2:" in result.stderr
    assert message in result.stderr


@sweep
@pytest.mark.parametrize("separate", [True, False], ids=["two files", "one file"])
def test_diff_holds_a_port_against_its_original(anywarp, tmp_path, separate):
    original = re.sub(r"hipLaunchKernelGGL.*", "total<<<1, 128>>>(sum);", SUM)
    (tmp_path / "sum.cu").write_text(original.replace("hip", "cuda"))
    (tmp_path / "sum.hip").write_text(SUM)
    words = "sum.hip" if separate else "-x hip"
    flags = ["--devices", "cpu32,cpu64:gfx942", "--format", "json"]
    result = anywarp("diff", "sum.cu", "--hip", words, *flags)
    assert result.returncode == 1, result.stderr
    (finding,) = json.loads(result.stdout)["findings"]
    assert "128 at warp size 32 but 64 at warp size 64" in finding["message"]
    assert (finding["file"], finding["line"]) == ("sum.hip" if separate else "sum.cu", 4)
    assert (finding["file"], 3) in {(note["file"], note["line"]) for note in finding["notes"]}


@sweep
def test_sanitize_names_hips_calls(anywarp, tmp_path):
    (tmp_path / "a.hip").write_text(SUM.replace("printf", "hipFree(sum), hipFree(sum), printf"))
    result = anywarp("sanitize", "a.hip", "--format", "json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert finding["line"] == 12
    assert "`hipFree` fails with hipErrorInvalidValue" in finding["message"]


@sweep
def test_profile_takes_the_rules_of_the_pose(anywarp, tmp_path):
    (tmp_path / "a.hip").write_text(SUM)
    result = anywarp("profile", "a.hip", "--device", "cpu64:gfx942", "--format", "json")
    document = json.loads(output(result))
    assert [kernel["name"] for kernel in document["kernels"]] == ["total"]
    assert document["device"] == "cpu64:gfx942"


@sweep
def test_a_module_in_hip():
    total = np.zeros(1, np.int32)
    Module(SUM, language="hip", device="cpu32:gfx1100")["total"][1, 128](total)
    assert total[0] == 128


@sweep
def test_thrust_stands_in_for_rocthrust(anywarp, tmp_path):
    (tmp_path / "a.hip").write_text(
        "#include <thrust/device_vector.h>\n#include <thrust/reduce.h>\n"
        "int main() {\n  thrust::device_vector<int> v(20, 2);\n"
        "  return thrust::reduce(v.begin(), v.end());\n}\n"
    )
    result = anywarp("run", "a.hip")
    assert result.returncode == 40, result.stderr
