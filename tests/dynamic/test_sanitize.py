"""`anywarp sanitize` on faulty programs, and on correct ones that look faulty."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = "faults.cu"
HERE = Path(__file__).parent
PORTABLE = re.findall(r"^CASE\((\w+)\)", (HERE / "portable.cu").read_text(), re.MULTILINE)
IDIOMS = re.findall(r"^CASE\((\w+)\)", (HERE / "idioms.cu").read_text(), re.MULTILINE)

INLINED = """
__device__ void put(int* out, int at) { out[at] = 1; }
__global__ void fill(int* out) { put(out, threadIdx.x); }
int main() {
  int* out;
  cudaMalloc(&out, 40 * sizeof(int));
  for (int i = 0; i < 3; ++i) fill<<<1, 64>>>(out);
  cudaDeviceSynchronize();
  printf("done\\n");
}
"""


def test_fault_is_found_at_its_line(findings, marked):
    case, rule, line = marked
    first, *_ = findings("sanitize", "faults", case)
    sides = [first, *first["notes"][:1]] if rule.endswith("race") else [first]
    assert first["rule"] == rule
    assert line in [side["line"] for side in sides]


@pytest.mark.parametrize("device", ["cpu32", "cpu64"])
def test_correct_programs_are_clean(findings, device):
    assert findings("sanitize", "portable", *PORTABLE, flags=["--device", device]) == []


@pytest.mark.sweep
@pytest.mark.parametrize("case", IDIOMS)
def test_idioms_are_clean(findings, case):
    assert findings("sanitize", "idioms", case) == []


def test_program_sees_the_processors_of_a_plain_run(anywarp, checked):
    cases = [checked("portable"), "processor_count", "grid_barrier"]
    done = anywarp("sanitize", "--exec", "--", *cases, env={"ANYWARP_WORKERS": "5"})
    assert (done.returncode, done.stdout) == (0, "5 processors\n")


def test_report_names_thread_callers_allocation_and_count(anywarp, tmp_path):
    (tmp_path / "a.cu").write_text(INLINED)
    done = anywarp("sanitize", "a.cu", "--device", "cpu64", "--warp-size", "32")
    assert done.returncode == 1
    assert [line for line in done.stdout.splitlines() if " | " not in line] == [
        "done",
        (
            "a.cu:2:49: error: write of 4 bytes at offset 160 is outside an allocation of 160 "
            "bytes in device memory (kernel `fill`, block (0,0,0), thread (40,0,0), lane 8; "
            "72 times) [out-of-bounds]"
        ),
        "a.cu:3:34: note: `put` is called here, from `fill`",
        "a.cu:6:3: note: the memory is allocated here",
        "a.cu:7:35: note: launch 1 is `fill<<<1, 64>>>`",
    ]
    assert "checked 3 launches at warp size 32" in done.stderr


def test_race_names_both_sides(findings):
    (race,) = findings("sanitize", "faults", "between_blocks")[:1]
    assert "block (1,0,0)" in race["message"]
    assert "block (0,0,0)" in race["notes"][0]["message"]


def test_leaks_are_reported_only_on_request(findings):
    assert findings("sanitize", "faults", "leak") == []
    (leak,) = findings("sanitize", "faults", "leak", flags=["--leaks"])
    assert (leak["rule"], leak["message"]) == (
        "memory-leak",
        "40 bytes allocated here are never freed",
    )


def test_endless_loop_is_a_finding(findings):
    (hang,) = findings("sanitize", "faults", "hang", flags=["--timeout", "2"])
    assert hang["rule"] == "timeout"


def test_kernel_filter_and_launch_cap(findings):
    cases = "write_past_end", "write_past_end", "unwritten_sum"
    (only,) = findings("sanitize", "faults", *cases, flags=["--kernel", "^fill$"])
    assert "2 times" in only["message"]
    first, second = findings("sanitize", "faults", *cases, flags=["--max-launches", "1"])
    assert "times" not in first["message"]
    assert second["rule"] == "uninitialized-use"


def test_kernel_filter_knows_the_namesakes_of_a_device_link(anywarp, tmp_path):
    kernel = "__device__ int one(); static __global__ void fill(int* p) { *p = one(); }\n"
    other = "__device__ int one() { return 1; } void other(int* p) { fill<<<1, 1>>>(p); }"
    (tmp_path / "a.cu").write_text(kernel + other)
    (tmp_path / "b.cu").write_text(kernel + "int main() { fill<<<1, 1>>>(nullptr); }")
    done = anywarp("sanitize", "-rdc=true", "a.cu", "b.cu", "--kernel=^fill$", "--format=json")
    assert [f["rule"] for f in json.loads(done.stdout)["findings"]] == ["invalid-pointer"]
    assert "namesake" not in done.stdout


def test_baseline_hides_accepted_findings(anywarp, checked, findings):
    accept = ["--write-baseline", "accepted.json", "--", checked("faults"), "wide_shift"]
    assert anywarp("sanitize", "--exec", *accept).returncode == 0
    found = findings(
        "sanitize", "faults", "wide_shift", "after_free", flags=["--baseline=accepted.json"]
    )
    assert [finding["rule"] for finding in found] == ["use-after-free"]


def test_children_of_a_command_are_checked(anywarp, checked):
    script = '"$0" wide_shift; "$0" after_free'
    done = anywarp(
        "sanitize", "--exec", "--format=sarif", "--", "sh", "-c", script, checked("faults")
    )
    results = json.loads(done.stdout)["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["shift-too-wide", "use-after-free"]


def test_library_loaded_at_run_time_is_checked(anywarp, tmp_path):
    (tmp_path / "a.cu").write_text(INLINED.replace("int main()", 'extern "C" void work()'))
    driver = Path(sys.executable).with_name("anywarp-nvcc")
    build = [driver, "--checks", "--offload-arch=cpu32", "-shared", "a.cu", "-o", "a.so"]
    subprocess.run(build, cwd=tmp_path, check=True)
    script = "import ctypes; ctypes.CDLL('./a.so').work()"
    done = anywarp("sanitize", "--exec", "--", sys.executable, "-c", script)
    assert done.returncode == 1
    assert "a.cu:2:49: error: write of 4 bytes" in done.stdout


def test_checked_program_runs_on_its_own(checked):
    cases = [checked("portable"), "managed_scratch"]
    assert subprocess.run(cases, capture_output=True, text=True, check=True).stdout == "12341\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no file to check"),
        (["missing.cu"], "missing.cu"),
        (["--exec"], "put a command after `--`"),
        (["--exec", "--", "./missing"], "cannot start './missing'"),
        (["--exec", "--", "true"], "launched no kernel"),
        (["a.cu", "--timeout", "soon"], "'soon' is not a number"),
    ],
)
def test_bad_request_exits_2(anywarp, arguments, message):
    done = anywarp("sanitize", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
