"""Profiles that several tests read, each made once."""

import fcntl
import json
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def cases(tmp_path_factory, worker_id):
    """`cases.cu` as the drivers build it, with no flag for profiling. Parallel workers share it."""
    base = tmp_path_factory.getbasetemp()
    program = (base if worker_id == "master" else base.parent) / "profile-cases"
    with open(program.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            driver = Path(sys.executable).with_name("anywarp-nvcc")
            subprocess.run([driver, HERE / "cases.cu", "-o", program], check=True)
    return program


@pytest.fixture
def profile(anywarp):
    """`profile(*arguments)` is the JSON document, of a run that must end with `status`."""

    def run(*arguments, status=0, **settings):
        done = anywarp("profile", "--format=json", *arguments, **settings)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    return run
