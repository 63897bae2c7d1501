"""The headers and the runtime are data to Python's tools, and easy to leave out of a release."""

import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
        entry_points = wheel.read(next(n for n in packed if n.endswith("entry_points.txt")))
    files = {
        path.relative_to(ROOT / "src").as_posix()
        for path in (ROOT / "src/anywarp").rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert "anywarp/include/cuda_runtime.h" in files
    assert files <= packed
    assert b"[pytest11]\nanywarp = anywarp.pytest_plugin" in entry_points
