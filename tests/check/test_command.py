"""`anywarp check` as a user meets it, and its findings as a compiler's warnings."""

import json
import os
import re
from pathlib import Path

import pytest

BUG = "__global__ void k(int* p) { p[0] = __any_sync(0xffffffff, p[1]); }\n"
MENDED = BUG.replace("0xffffffff", "-1")
UNSAFE = "__global__ void u(int* p) { unsigned m = __activemask(); p[0] = m != 0; }\n"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def places(result):
    return [(f["file"], f["line"]) for f in json.loads(result.stdout)["findings"]]


def test_text_shows_the_line_the_width_and_the_remedy(anywarp, write):
    write("a.cu", "/* é */ " + BUG)
    result = anywarp("check", "a.cu")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        (
            "a.cu:1:55: warning: at warp size 64, this mask leaves out lanes 32 to 63, "
            "which run `__any_sync` too [literal-mask]"
        ),
        f"    1 | /* é */ {BUG.strip()}",
        f"      | {' ' * 54}^~~~~~~~~~",
        "help: write `-1`, which names every lane",
        "",
    ]


def test_sarif_links_results_to_rules(anywarp, write):
    write("a b.cu", BUG)
    document = json.loads(anywarp("check", "a b.cu", "--format", "sarif").stdout)
    [run] = document["runs"]
    [result] = run["results"]
    assert document["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "literal-mask"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b.cu"


def test_folder_reports_a_header_once_and_finds_it_unasked(anywarp, write):
    write("common/warp.cuh", BUG)
    write("common/alone.cuh", BUG)
    write("vendor/theirs.cu", BUG)
    for name in "ab":
        write(f"{name}/main.cu", "#include <warp.cuh>\n")
    write("anywarp.toml", '[check]\nexclude = ["vendor"]\n')
    result = anywarp("check", ".", "--format", "json")
    assert places(result) == [("common/alone.cuh", 1), ("common/warp.cuh", 1)]
    assert "analysed" not in result.stderr


def test_database_gives_each_file_its_flags(anywarp, write, tmp_path):
    write("src/a.cu", f"#ifdef ON\n{BUG}#endif\n")
    write("build/flags.rsp", "-DON")
    others = "-stdlib=libc++ -include-pch a.pch -iquote. -arch=gfx942 -std=c++17"
    command = f"nvcc --options-file flags.rsp {others} --threads 2 -x cu -c ../src/a.cu -o a.o"
    entry = {"directory": str(tmp_path / "build"), "file": "../src/a.cu", "command": command}
    write("build/compile_commands.json", json.dumps([entry]))
    result = anywarp("check", "build/compile_commands.json", "--format", "json")
    assert places(result) == [("src/a.cu", 2)]


def test_torch_is_found_unasked(anywarp, write, tmp_path):
    write("site/torch/__init__.py", "")
    write(
        "site/torch/include/torch/extension.h",
        "#if !C10_CUDA_NO_CMAKE_CONFIGURE_FILE\n#error\n#endif\n",
    )
    write("a.cu", f"#include <torch/extension.h>\n{MENDED}")
    assert anywarp("check", "a.cu", env={"PYTHONPATH": tmp_path / "site"}).returncode == 0


def test_file_that_was_not_all_read_is_never_clean(anywarp, write):
    write("a.cu", f'#include "absent.h"\n{MENDED}')
    write("b.cu", f'#include "absent.h"\n{BUG}')
    partial = anywarp("check", "a.cu")
    assert partial.returncode == 2
    assert "a.cu: not fully analysed: a.cu:1:10: 'absent.h' file not found" in partial.stderr
    assert places(anywarp("check", "b.cu", "--format", "json", "--allow-partial")) == [("b.cu", 2)]


def test_comments_waive_findings(anywarp, write):
    kernels = [BUG.replace(" k(", f" k{n}(").strip() for n in range(3)]
    lines = [
        f"{kernels[0]}  // anywarp: ignore",
        "// anywarp: ignore[literal-mask]",
        kernels[1],
        f"{kernels[2]}  // anywarp: ignore[narrow-mask]",
    ]
    write("a.cu", "\n".join(lines))
    assert places(anywarp("check", "a.cu", "--format", "json")) == [("a.cu", 4)]


def test_a_string_waives_nothing_and_a_comment_makes_no_file_cuda(anywarp, write):
    write("a.cu", f'const char* advice = "// anywarp: ignore-file";\n{BUG}')
    write("host.cpp", '#include "absent.h"  // for the __global__ functions\n')
    result = anywarp("check", ".", "--format", "json")
    assert (result.returncode, places(result)) == (1, [("a.cu", 2)])


def test_a_fix_does_not_take_an_else_from_behind_a_comment(anywarp, write):
    loop = "for (int d = 16; d > 0; d /= 2) x += __shfl_down_sync(-1, x, d);"
    body = f"int x = p[threadIdx.x]; if (n) {loop} %s p[threadIdx.x / warpSize] = x;"
    kernel = f"__global__ void k(int* p, int n) {{ {body} }}\n"
    plain, with_else = write("a.cu", kernel % ""), write("b.cu", kernel % "/* or */ else x = 0;")
    anywarp("check", ".", "--fix", "--unsafe-fixes")
    assert "if (d < warpSize)" in plain.read_text()
    assert "if (d < warpSize)" not in with_else.read_text()


def test_baseline_survives_moved_lines(anywarp, write):
    write("a.cu", BUG)
    assert anywarp("check", "a.cu", "--write-baseline", "known.json").returncode == 0
    write("a.cu", UNSAFE + BUG)
    result = anywarp("check", "a.cu", "--baseline", "known.json", "--format", "json")
    assert places(result) == [("a.cu", 1)]


def test_fix_keeps_encodings_line_ends_and_unsafe_code(anywarp, write):
    def encoded(code, encoding):
        return f"/* größe é° */ {code}{UNSAFE}".replace("\n", "\r\n").encode(encoding)

    paths = {e: write(f"{e}.cu", encoded(BUG, e)) for e in ("latin-1", "utf-16", "utf-8-sig")}
    assert anywarp("check", ".", "--fix").returncode == 1
    for encoding, path in paths.items():
        assert path.read_bytes() == encoded(MENDED, encoding)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_fix_reaches_a_header_that_a_macro_names(anywarp, write, encoding):
    header = write("bug.h", BUG.encode(encoding))
    write("a.cu", '#define NAME "bug.h"\n#include NAME\n')
    assert anywarp("check", "a.cu", "--fix").returncode == 0
    assert header.read_bytes() == MENDED.encode(encoding)


def test_fix_keeps_the_file_itself(anywarp, write, tmp_path):
    path = write("a.cu", BUG)
    path.chmod(0o640)
    os.link(path, twin := tmp_path / "twin")
    before = path.stat()
    assert anywarp("check", "a.cu", "--fix").returncode == 0
    assert twin.read_text() == MENDED
    assert path.stat()[:6] == before[:6]  # the mode, inode, device, links and owners
    assert sorted(tmp_path.iterdir()) == [path, twin]


def test_a_fix_is_safe_only_if_no_result_can_change(anywarp, write):
    code = Path(__file__).with_name("safe_fixes.cu").read_text()
    path = write("a.cu", code)
    anywarp("check", "a.cu", "--fix")
    pairs = zip(code.splitlines(), path.read_text().splitlines(), strict=True)
    assert [old for old, new in pairs if old != new] == re.findall(r".*// safe", code)


def test_diff_changes_nothing(anywarp, write):
    path = write("a.cu", BUG)
    result = anywarp("check", "a.cu", "--diff")
    assert result.stdout == f"--- a/a.cu\n+++ b/a.cu\n@@ -1 +1 @@\n-{BUG}+{MENDED}"
    assert path.read_text() == BUG


def test_explain_prints_the_manual(anywarp):
    assert "__popcll" in anywarp("check", "--explain", "narrow-bit-count").stdout


@pytest.mark.parametrize(
    ("name", "content", "arguments", "message"),
    [
        ("a.cu", BUG, ["b.cu"], "there is no such file"),
        ("a.cu", b"\0\1", ["a.cu"], "binary file"),
        ("a.cu", BUG, ["a.cu", "--frob"], "unknown flag '--frob'"),
        ("a.cu", BUG, ["a.cu", "--select", "literal-masks"], "did you mean 'literal-mask'"),
        ("a.txt", "", ["."], "there is no CUDA source"),
        ("anywarp.toml", "[check]\nselect = 1", ["."], "must be a list of strings"),
        ("anywarp.toml", "[check]\nversion = 2", ["."], "has version 2"),
        ("pyproject.toml", "[tool]\nanywarp = 1", ["."], "'anywarp' must be a table"),
        ("known.json", "[]", [".", "--baseline", "known.json"], "is not a baseline"),
        ("compile_commands.json", "{", ["compile_commands.json"], "not a compilation database"),
    ],
)
def test_bad_input_is_explained(anywarp, write, name, content, arguments, message):
    write(name, content)
    result = anywarp("check", *arguments)
    assert result.returncode == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr


PROGRAM = BUG + "int main() {}\n"


def test_native_build_warns_and_the_cache_replays_it(anywarp, write):
    write("a.cu", PROGRAM)
    for _ in range(2):
        result = anywarp("run", "a.cu", "-Werror")
        assert (result.returncode, result.stdout) == (0, "")
        assert "[-Wliteral-mask]" in result.stderr


def test_flag_makes_a_rule_an_error(run_cuda):
    result = run_cuda(PROGRAM, "-Werror=literal-mask")
    assert result.returncode == 2
    assert "error: at warp size 64" in result.stderr


@pytest.mark.parametrize(
    "flags", [["-Wno-literal-mask"], pytest.param(["--warp-size", "32"], marks=pytest.mark.sweep)]
)
def test_build_is_quiet_if_told_or_emulated(run_cuda, flags):
    result = run_cuda(PROGRAM, *flags)
    assert (result.returncode, result.stderr) == (0, "")
