"""The rules find what they should and nothing else, and their fixes work."""

import json
import re
import shutil
from pathlib import Path

import pytest

from anywarp.tools.check import manual
from anywarp.tools.check.rules import RULES

CASES = Path(__file__).with_name("cases")
SOURCES = sorted([*CASES.glob("*.c[ul]"), *CASES.glob("*.hip")])
BUGS = Path(__file__).parents[1] / "warp_bugs"
LABELS = {
    path.parent.name: json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(BUGS.glob("*/case.json"))
}
STATIC = [name for name, label in LABELS.items() if label["static"]]
# These need the host to ask for the warp size, or a choice that only the author can make.
WITHOUT_A_FIX = {
    "ballot_bitpack_word",
    "block32_missing_lanes",
    "dim3_32_row_per_warp",
    "host_counts_warps_by_32",
    "host_device_macro",
    "named_constant_vote",
    "too_many_warps_per_block",
}


def sliced(names, quick):
    return [pytest.param(name, marks=() if name in quick else pytest.mark.sweep) for name in names]


def findings(anywarp, path):
    result = anywarp("check", path, "--format", "json")
    document = json.loads(result.stdout)
    assert document["not_analysed"] == []
    assert result.returncode == bool(document["findings"])
    return document["findings"]


def marked(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return [(n, found[1]) for n, line in lines if (found := re.search(r"// finds (\S+)$", line))]


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_findings_are_on_the_marked_lines(anywarp, path):
    assert [(f["line"], f["rule"]) for f in findings(anywarp, path)] == marked(path)


def test_every_rule_has_a_case():
    covered = {rule for path in CASES.glob("*.cu") for _, rule in marked(path)}
    assert set(RULES) - covered == {"host-device-mismatch"}  # which is among the bugs below


@pytest.mark.parametrize("name", sliced(STATIC, {"host_device_macro"}))
def test_bug_is_one_finding_at_its_cause(anywarp, name):
    [finding] = findings(anywarp, BUGS / name / "bug.cu")
    assert {entry["line"] for entry in (finding, *finding["notes"])} & {*LABELS[name]["lines"]}
    assert f"at warp size {LABELS[name]['fails_at']}" in finding["message"]


@pytest.mark.parametrize("name", sliced(LABELS, ()))
def test_repaired_or_innocent_program_is_clean(anywarp, name):
    assert findings(anywarp, BUGS / name / "fixed.cu") == []


@pytest.mark.parametrize("name", sliced([name for name in STATIC if name not in WITHOUT_A_FIX], ()))
def test_fix_makes_the_program_pass_at_both_widths(anywarp, run_cuda, tmp_path, name):
    path = Path(shutil.copy(BUGS / name / "bug.cu", tmp_path))
    assert anywarp("check", path, "--fix", "--unsafe-fixes").returncode == 0
    for device in ("cpu32", "cpu64"):
        assert run_cuda(path, "--device", device).stdout == "PASS\n"


@pytest.mark.parametrize("name", sliced(["masks", "lanes", "storage", "idioms"], {"masks"}))
def test_fixes_settle_in_one_pass(anywarp, tmp_path, name):
    path = Path(shutil.copy(CASES / f"{name}.cu", tmp_path))
    assert "changed 1 file" in anywarp("check", path, "--fix", "--unsafe-fixes").stderr
    again = anywarp("check", path, "--diff", "--unsafe-fixes")
    assert again.stdout == ""
    assert "analysed" not in again.stderr


def test_advice_and_fixes_for_opencl_are_in_opencl(anywarp, tmp_path):
    path = Path(shutil.copy(CASES / "sub_groups.cl", tmp_path))
    result = anywarp("check", tmp_path, "--fix", "--unsafe-fixes")
    assert "i += get_max_sub_group_size()" in path.read_text(encoding="utf-8")
    assert "intel_reqd_sub_group_size" in result.stdout
    assert "warpSize" not in result.stdout


def test_manual_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "rules.md"
    assert page.read_text(encoding="utf-8") == manual.page()
