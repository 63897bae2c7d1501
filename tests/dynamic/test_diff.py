"""`anywarp diff` on programs that depend on the warp size, and on portable ones."""

import json
import re
from pathlib import Path

import pytest

SOURCE = "widths.cu"
HERE = Path(__file__).parent
PORTABLE = re.findall(r"^CASE\((\w+)\)", (HERE / "portable.cu").read_text(), re.MULTILINE)
PORTS = (HERE / "ports.cu").read_text()
WARP_BUGS = sorted((HERE.parent / "warp_bugs").glob("*/*.cu"))


def lines_named(finding):
    return {finding["line"], *(note["line"] for note in finding["notes"])}


def test_dependence_is_traced_to_its_line(findings, marked):
    case, rule, line = marked
    first, *_ = findings("diff", "widths", case)
    assert first["rule"] == rule
    assert line in lines_named(first)


def test_portable_programs_are_clean(findings):
    cases = [case for case in PORTABLE if not case.startswith("host_asks")]
    assert findings("diff", "portable", *cases) == []


@pytest.mark.parametrize("case", ["host_asks", "host_asks_a_kernel"])
def test_data_is_only_a_remark_if_the_host_asks_for_the_width(anywarp, checked, findings, case):
    done = anywarp("diff", "--exec", "--", checked("portable"), case)
    assert done.returncode == 0
    assert "The host asks for the warp size" in done.stderr
    (strict,) = findings("diff", "portable", case, flags=["--strict"])
    assert strict["rule"] == "different-data"


def test_tolerances_can_be_set(findings):
    assert findings("diff", "widths", "float_sum", flags=["--atol", "1"]) == []
    assert findings("diff", "widths", "close_but_never_rounded", flags=["--rtol", "1e-4"]) == []
    assert findings("diff", "portable", "cancellation", flags=["--rtol", "0"]) != []


def test_verdict_says_what_it_let_pass(anywarp, checked):
    done = anywarp("diff", "--exec", "--", checked("portable"), "rounding_however_it_is_stored")
    assert done.returncode == 0
    for reason in ("the tolerance of the stored type", "what other roundings do"):
        example = r"at worst \S+ against \S+, written at \S*portable.cu:\d+"
        assert re.search(f"let pass [0-9,]+ differences? within {reason}.*{example}", done.stderr)


@pytest.mark.parametrize("command", ["diff", "sanitize"])
def test_a_program_that_fails_is_a_finding(anywarp, checked, command):
    failing = ["--exec", "--", "sh", "-c", '"$0" rounding; exit 3', checked("portable")]
    done = anywarp(command, *failing)
    assert done.returncode == 1
    assert re.search(r"portable.cu:\d+:\d+: error: .* status 3 .*\[exit-status\]", done.stdout)
    assert anywarp(command, "--write-baseline", "known.json", *failing).returncode == 0
    assert anywarp(command, "--baseline", "known.json", *failing).returncode == 0
    other = [str(word).replace("exit 3", "exit 7") for word in failing]
    assert anywarp(command, "--baseline", "known.json", *other).returncode == 1


def test_a_baseline_knows_a_crash_by_its_signal_if_it_names_one(anywarp, checked, tmp_path):
    def status(option, signal):
        script = ["sh", "-c", f'"$0" rounding; kill -{signal} $$', checked("portable")]
        return anywarp("sanitize", option, "known.json", "--exec", "--", *script).returncode

    status("--write-baseline", "TERM")
    assert (status("--baseline", "TERM"), status("--baseline", "KILL")) == (0, 1)
    document = json.loads((tmp_path / "known.json").read_text())
    del document["findings"][0]["outcome"]
    (tmp_path / "known.json").write_text(json.dumps(document))
    assert status("--baseline", "KILL") == 0


def test_nothing_but_noise_is_not_clean(anywarp, checked):
    done = anywarp("diff", "--exec", "--", checked("widths"), "only_noise")
    assert done.returncode == 2
    assert "nothing could be compared: all 8 bytes" in done.stderr


def test_every_run_gets_the_same_input(findings):
    (found,) = findings("diff", "widths", "reads_input", input="21\n")
    assert "42 at warp size 32 but 21 at warp size 64" in found["message"]


def test_hang_at_one_width(findings):
    (found,) = findings("diff", "widths", "hangs_at_64", flags=["--timeout", "3"])
    assert found["rule"] == "timeout"
    assert "at warp size 64 only" in found["message"]


def test_verdict_says_what_was_compared(anywarp, checked):
    done = anywarp("diff", "--exec", "--", checked("portable"), "scratch_for_each_warp")
    assert done.returncode == 0
    assert "compared 2 launches and 4 bytes" in done.stderr
    assert re.search(r"never ran: \S*portable.cu:\d+", done.stderr)


def test_a_build_that_cannot_show_both_widths_is_refused(anywarp, checked):
    case = [checked("portable"), "scratch_for_each_warp"]
    done = anywarp("diff", "--exec", "--devices=cpu16,cpu32", "--", *case)
    assert done.returncode == 2
    assert "no code for cpu16\nhelp: build with" in done.stderr
    # As under emulation, but with a status that differs.
    script = 'ANYWARP_DEVICE=cpu32 "$0" "$1"; test $ANYWARP_DEVICE = cpu32'
    done = anywarp("diff", "--exec", "--", "sh", "-c", script, *case)
    assert done.returncode == 2
    assert "see warp size 32 on every device" in done.stderr


def test_trace_that_cannot_be_written_is_explained_and_removed(anywarp, checked, tmp_path):
    (tmp_path / "traces").mkdir()
    script = 'trap "" XFSZ; ulimit -f 8192; exec "$0" large_result'
    command = ["diff", "--exec", "--", "sh", "-c", script, checked("widths")]
    done = anywarp(*command, env={"TMPDIR": tmp_path / "traces"})
    assert done.returncode == 2
    assert "cannot write the trace in" in done.stderr
    assert list((tmp_path / "traces").iterdir()) == []


def test_example_is_explained_with_a_picture(anywarp):
    done = anywarp("diff", HERE.parent / "warp_bugs" / "reduce_from_16" / "bug.cu")
    assert done.returncode == 1
    assert "warp size 32  W####### ######## S####### ########\n" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.cu", "--devices", "cpu32"], "two or more devices"),
        (["a.cu", "--warp-size", "32"], "cannot be set"),
        (["a.cu", "--rtol", "-1"], "not a number of zero or more"),
        (["--exec", "--", "true"], "launched no kernel"),
    ],
)
def test_bad_request_exits_2(anywarp, arguments, message):
    done = anywarp("diff", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.sweep
@pytest.mark.parametrize("case", re.findall(r"^CASE\((\w+)\)", PORTS, re.MULTILINE))
def test_ported_bug_is_traced_and_its_repair_is_clean(findings, case):
    assert findings("diff", "ports-REPAIRED", case) == []
    if lines := {n for n, line in enumerate(PORTS.splitlines(), 1) if f"// {case}:" in line}:
        assert lines & lines_named(findings("diff", "ports", case)[0])


@pytest.mark.sweep
@pytest.mark.parametrize("source", WARP_BUGS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_warp_bugs(anywarp, source):
    done = anywarp("diff", source, "--format=json")
    assert done.returncode == (source.stem == "bug"), done.stdout + done.stderr
    assert bool(json.loads(done.stdout)["findings"]) == (source.stem == "bug")
