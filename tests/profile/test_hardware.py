"""Counts and the scheduler model, against what Nsight Compute and `clock64` gave on Hopper GPUs."""

import csv
from operator import itemgetter
from pathlib import Path

import pytest

from anywarp.targets.gpus.architectures import ARCHITECTURES, ExecutionUnit
from anywarp.targets.gpus.scheduler import TracedInstruction, simulate

FOLDER = Path(__file__).with_name("hardware")
#: Where nvcc emits other accesses than the profiler expects. docs/profile.md says why.
KNOWN_TO_DIFFER = {
    "accumulate_in_memory": {"global_load_requests", "global_load_sectors"},
    "read_twice": {"global_load_requests", "global_load_sectors"},
    "arms_store_apart": {"global_store_requests"},
    "long_sparse_rows": {"global_load_requests"},
    "row_per_warp": {"global_load_requests"},
}


def measured(name):
    with open(FOLDER / f"{name}.csv") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("name", "executor"),
    [
        ("access_patterns", "auto"),
        ("request_patterns", "auto"),
        pytest.param("access_patterns", "threads", marks=pytest.mark.sweep),
        pytest.param("everyday", "auto", marks=pytest.mark.sweep),
        pytest.param("textbook", "auto", marks=pytest.mark.sweep),
        pytest.param("textbook", "threads", marks=pytest.mark.sweep),
    ],
)
def test_counters(profile, name, executor):
    rows = measured(name)
    launches = profile(FOLDER / f"{name}.cu", "--executor", executor)["kernels"]
    for entries, key in ((rows, "kernel"), (launches, "name")):
        entries.sort(key=itemgetter(key))
    for row, launch in zip(rows, launches, strict=True):
        assert launch["name"] == row.pop("kernel")
        if (lanes := row.pop("active_lanes", "")) and launch["name"].startswith("branch_"):
            assert launch["active_lanes"] == pytest.approx(float(lanes), abs=1), launch["name"]
        differing = {column for column, count in row.items() if launch[column] != int(count)}
        assert differing == KNOWN_TO_DIFFER.get(launch["name"], set()), launch["name"]


@pytest.mark.sweep
def test_latency_hiding(profile):
    launches = profile(FOLDER / "latency_hiding.cu", "--latency")["kernels"]
    models = {x["name"]: x["latency_model"] for x in launches if "latency_model" in x}
    for row in measured("latency_hiding"):
        warps = int(row.pop("warps"))
        for name, cycles in row.items():
            [point] = [point for point in models[name]["points"] if point["warps"] == warps]
            assert point["cycles"] / 4096 == pytest.approx(float(cycles), rel=0.1), (name, warps)


def chain(*units, steps=200):
    return [TracedInstruction(unit, (n - 1,) if n else ()) for n, unit in enumerate(units * steps)]


def test_the_model_alone_on_those_chains():
    chains = {
        "fma_chain": chain(ExecutionUnit.ALU),
        "sfu_chain": chain(ExecutionUnit.SPECIAL),
        "shared_chain": chain(ExecutionUnit.ALU, ExecutionUnit.SHARED),
        "global_chain": chain(ExecutionUnit.ALU, ExecutionUnit.GLOBAL),
    }
    for row in measured("latency_hiding"):
        for name, trace in chains.items():
            outcome = simulate(trace, ARCHITECTURES["sm_90"].timing, int(row["warps"]), 1)
            assert outcome.cycles / 200 == pytest.approx(float(row[name]), rel=0.1)


def test_g80_needs_six_warps_and_issues_special_functions_beside_them():
    timing = ARCHITECTURES["sm_10"].timing
    busy = [simulate(chain(ExecutionUnit.ALU), timing, warps, 1).utilization for warps in (3, 6)]
    assert busy == pytest.approx([0.5, 1], abs=0.01)
    both = [
        TracedInstruction(unit) for unit in (*[ExecutionUnit.ALU] * 4, ExecutionUnit.SPECIAL) * 100
    ]
    assert simulate(both, timing, 8, 1).cycles == pytest.approx(8 * 400 * 4, rel=0.05)
