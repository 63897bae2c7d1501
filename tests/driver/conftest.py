import os
import subprocess
import sys

import pytest

from anywarp.support.toolchain import find_toolchain


@pytest.fixture
def write(tmp_path):
    """`write(name, content)` makes a file in the folder that commands run in."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def shell(tmp_path):
    """`shell(script)` runs it with the installed commands on the PATH, and checks its status."""

    def run(script, status=0):
        chosen = ("ANYWARP_DEVICE", "ANYWARP_TARGETS")
        environment = {name: value for name, value in os.environ.items() if name not in chosen}
        environment["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        result = subprocess.run(
            ["sh", "-ec", script],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def toolchain():
    return find_toolchain()
