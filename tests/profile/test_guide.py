"""Each command in the guide and the manual prints the lines that are shown under it."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    pytest.param(command, shown, id=command)
    for page in ("warps.md", "profile.md")
    for command, shown in re.findall(
        r"(?m)^\$ anywarp (.*)\n((?:(?!\$|```).*\n)*)", (ROOT / "docs" / page).read_text()
    )
]


@pytest.mark.sweep
@pytest.mark.parametrize(("command", "shown"), EXAMPLES)
def test_example(anywarp, command, shown):
    done = anywarp(*shlex.split(command), cwd=ROOT)
    printed = " ".join((done.stdout + done.stderr).split())
    assert [line for line in shown.splitlines() if " ".join(line.split()) not in printed] == []


@pytest.mark.sweep
def test_the_regrouped_traversal_gains_what_was_estimated(profile):
    program = (ROOT / "examples/regroup.cu", "--max-launches", "1")
    [before] = profile(*program, "--regroup", "order.txt")["kernels"]
    [after] = profile(*program, "--", "order.txt")["kernels"]
    assert after["simt_efficiency"] == before["regrouping"]["simt_efficiency_regrouped"]
    assert after["simt_efficiency"] > 4 * before["simt_efficiency"]
