"""Measure which branches of the CPU back end the fuzzer has reached."""

import json
from contextlib import contextmanager
from pathlib import Path

from coverage import Coverage

import anywarp

_PACKAGE = Path(anywarp.__file__).parent
_BACK_END = [str(_PACKAGE / "compiler" / part) for part in ("cpu", "analysis")]


def _coverage(folder, **settings):
    data = str(folder / "branches")
    return Coverage(data, branch=True, source=_BACK_END, config_file=False, **settings)


@contextmanager
def tracing(folder):
    """Each process leaves a file of its own in `folder`."""
    coverage = _coverage(folder, data_suffix=True)
    with coverage.collect():
        yield
    coverage.save()


def report(folder):
    """One line for the total. `missed.json` in `folder` has each branch that was missed."""
    coverage, path = _coverage(folder), folder / "missed.json"
    coverage.load()
    coverage.combine()
    coverage.json_report(outfile=str(path))
    totals = json.loads(path.read_text())["totals"]
    reached, count = totals["covered_branches"], totals["num_branches"]
    return f"{reached} of the CPU back end's {count} branches reached: {reached / count:.1%}"
