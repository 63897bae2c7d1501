"""Programs with many cases, each built once with checks, and a way to run one case."""

import fcntl
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def checked(tmp_path_factory, worker_id):
    """`checked(name)` is the program built from `name.cu`, and `checked(name-MACRO)` the same
    with a macro defined. Parallel workers share it."""
    base = tmp_path_factory.getbasetemp()
    folder = base if worker_id == "master" else base.parent

    def build(name):
        program = folder / f"checked-{name}"
        with open(program.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not program.exists():
                driver = Path(sys.executable).with_name("anywarp-clang")
                stem, *macros = name.split("-")
                targets = "cpu32" if stem in ("faults", "idioms") else "cpu32,cpu64"
                flags = ["--checks", f"--offload-arch={targets}", "-O0", "-w"]
                flags += [f"-D{macro}" for macro in macros]
                subprocess.run([driver, *flags, HERE / f"{stem}.cu", "-o", program], check=True)
        return program

    return build


@pytest.fixture
def findings(anywarp, checked):
    """`findings(command, name, *cases)` runs the cases of a program, and gives what was found."""

    def run(command, name, *cases, flags=(), **settings):
        program = checked(name)
        done = anywarp(
            command, "--exec", "--format=json", *flags, "--", program, *cases, **settings
        )
        assert done.returncode in (0, 1), done.stderr
        found = json.loads(done.stdout)["findings"]
        assert done.returncode == bool(found)
        return found

    return run


def pytest_generate_tests(metafunc):
    """A test that takes `marked` is run for each `// case: rule` comment in its module's SOURCE."""
    if "marked" in metafunc.fixturenames:
        lines = enumerate((HERE / metafunc.module.SOURCE).read_text().splitlines(), 1)
        marks = [
            (case, mark[2], number)
            for number, line in lines
            if (mark := re.search(r";.*// ([\w, ]+): ([a-z-]+)$", line))
            for case in mark[1].split(", ")
        ]
        metafunc.parametrize("marked", marks, ids=[case for case, _, _ in marks])
