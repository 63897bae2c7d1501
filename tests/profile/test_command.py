"""`anywarp profile` on a program that the drivers built, and on bad input."""

import json
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("cases.cu")


def line_of(mark):
    return next(
        n for n, text in enumerate(SOURCE.read_text().splitlines(), 1) if f"// {mark}" in text
    )


@pytest.fixture
def launches(profile, cases):
    def run(*names, flags=""):
        return profile("--exec", *flags.split(), "--", cases, *names)["kernels"]

    return run


def test_counts_by_launch_and_line(launches):
    names = ["copy", "shifted", "banks", "broadcast", "atomics", "rows", "either_space"]
    copy, shifted, banks, broadcast, atomics, rows, either = launches(*names)
    assert (copy["global_load_sectors"], copy["advice"], copy["sampled"]) == (16, [], False)
    assert (shifted["global_load_sectors"], shifted["global_load_ideal_sectors"]) == (20, 16)
    assert banks["name"] == "tiles::banks<float, 8>"
    assert (banks["shared_bytes"], banks["barriers"]) == (4096, 1)
    [line] = [line for line in banks["lines"] if "shared_load_passes" in line]
    assert (line["line"], line["shared_load_passes"]) == (line_of("banks"), 8)
    assert [(a["kind"], a["line"]) for a in banks["advice"]] == [("bank-conflict", line["line"])]
    assert (broadcast["shared_load_passes"], broadcast["shared_store_passes"]) == (1, 2)
    assert (atomics["global_atomic_requests"], atomics["atomic_collisions"]) == (2, 56)
    assert (rows["global_store_requests"], rows["global_store_sectors"]) == (2, 10)
    assert rows["active_lanes"] == 30
    assert (either["shared_store_requests"], either["global_store_sectors"]) == (1, 3)


def test_threads_with_paths_of_their_own_are_counted_as_warps(launches):
    recursion, spin = launches("recursion", "spin")
    assert recursion["global_load_requests"] == 1 + 2 + 4
    assert recursion["global_store_requests"] == 1
    [loop] = [line for line in spin["lines"] if line["line"] == line_of("loop")]
    assert loop["active_lanes"] == pytest.approx(24, abs=0.01)


@pytest.mark.parametrize(
    ("arch", "sectors", "passes"), [("sm_10", [16, 128], 16), ("sm_20", [16, 32], 8)]
)
def test_older_memory_rules(launches, arch, sectors, passes):
    *copies, banks = launches("copy", "shifted", "banks", flags=f"--arch {arch}")
    assert [copy["global_load_sectors"] for copy in copies] == sectors
    assert banks["shared_load_passes"] == passes


def test_emulation_shows_where_logical_warps_part(launches):
    [native], [emulated] = launches("by_warp"), launches("by_warp", flags="--arch gfx942")
    assert (native["divergent_branches"], native["active_lanes"]) == (0, 32)
    assert (emulated["width"], emulated["warp_size"], emulated["logical_warps_parted"]) == (
        64,
        32,
        2,
    )
    assert emulated["advice"][0]["line"] == line_of("by warp")


def test_sampled_counts_are_scaled_and_say_so(profile, cases):
    document = profile("--exec", "--sample", "64", "--", cases, "million")
    [launch] = document["kernels"]
    assert (launch["sampled"], launch["counted_blocks"]) == (True, 65)
    assert launch["global_load_sectors"] == 4099 * 8 * 5
    assert "65 of 4,099 blocks" in document["remarks"][0]


def test_regrouping(launches, tmp_path):
    _, launch = launches("copy", "mixed", flags="--regroup order.txt")
    assert launch["regrouping"]["simt_efficiency"] == pytest.approx(launch["simt_efficiency"])
    assert launch["simt_efficiency"] < 0.3
    assert launch["regrouping"]["simt_efficiency_regrouped"] == 1
    order = list(map(int, (tmp_path / "order.txt").read_text().split()))
    assert sorted(order) == list(range(128))
    assert all(len({thread % 4 == 0 for thread in order[n : n + 32]}) == 1 for n in (0, 32, 64, 96))


@pytest.mark.parametrize(("end", "remark"), [("fault", "faulted"), ("abort", "signal 6")])
def test_launches_before_a_failure_are_kept(profile, cases, end, remark):
    document = profile("--exec", "--", cases, "banks", end, "atomics", status=1)
    assert [launch["name"] for launch in document["kernels"]] == ["tiles::banks<float, 8>"]
    assert remark in document["remarks"][0]


def test_a_block_that_does_not_fit(launches):
    [launch] = launches("million", flags="--arch sm_10 --registers 64")
    assert not launch["registers_estimated"]
    assert (launch["occupancy"]["occupancy"], launch["occupancy"]["limited_by"]) == (0, "registers")


def test_exec_takes_the_device_that_programs_are_built_for(anywarp):
    done = anywarp("profile", "--exec", "--", "true", env={"ANYWARP_TARGETS": "sm_90,cpu64"})
    assert "launched no kernel on cpu64" in done.stderr


def test_text_over_several_processes(anywarp, cases):
    script = f"{cases} strided strided banks && {cases} strided"
    done = anywarp(
        "profile", "--exec", "--kernel=copy", "--max-launches=1", "--", "sh", "-c", script
    )
    assert done.returncode == 0
    assert ["copy", "2"] in [line.split()[:2] for line in done.stdout.splitlines()]
    assert f"cases.cu:{line_of('copy')}: uncoalesced in `copy`" in done.stdout
    assert "--max-launches: 2 launches" in done.stderr


@pytest.mark.sweep
def test_the_sweep(profile):
    sweep = profile(SOURCE, "--sweep", "--", "copy", "by_warp")["sweep"]
    assert [run["width"] for run in sweep] == [8, 16, 32, 64]
    assert [run["kernels"][0]["global_load_requests"] for run in sweep] == [16, 8, 4, 2]
    assert [round(run["kernels"][1]["simt_efficiency"], 1) for run in sweep] == [1, 1, 1, 0.5]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "no file to profile"),
        ("missing.cu", "missing.cu"),
        ("a.cu --arch sm_7", "unknown architecture"),
        ("a.cu --device sm_90", "runs on CPU devices"),
        ("a.cu --html a.cu", "would overwrite"),
        ("a.cu --html no/such/folder.html", "a folder that exists"),
        ("a.cu --sample 0", "above zero"),
        ("--exec -- no-such-command", "cannot start"),
    ],
)
def test_bad_input(anywarp, tmp_path, flags, words):
    (tmp_path / "a.cu").touch()
    done = anywarp("profile", *flags.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_refused_launch_is_named(anywarp, tmp_path):
    (tmp_path / "a.cu").write_text("__global__ void big() {}\nint main() { big<<<1, 2048>>>(); }")
    (remark,) = json.loads(anywarp("profile", "a.cu", "--format", "json").stdout)["remarks"]
    assert remark.startswith("left out: 1 launch that the runtime refused")
    assert remark.endswith("(big)")
