"""Fixtures for running anywarp as a user does, in a process of its own."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

# Only a guard against hangs. The first command may have to install clang and build the runtime.
TIMEOUT_SECONDS = 600

os.environ["ANYWARP_VERIFY"] = (
    "1"  # every compiler that a test starts checks its IR after each pass
)


@pytest.fixture
def anywarp(tmp_path):
    """`anywarp(*arguments)` runs the command in `tmp_path`, and returns a CompletedProcess.

    `env` adds to the environment. Other keywords, such as `input`, go to `subprocess.run`.
    """

    def run(*arguments, env=None, **settings):
        environment = {k: v for k, v in os.environ.items() if k != "ANYWARP_DEVICE"}
        environment.update({name: str(value) for name, value in (env or {}).items()})
        defaults = {"cwd": tmp_path, "timeout": TIMEOUT_SECONDS}
        if "input" not in settings:
            defaults["stdin"] = subprocess.DEVNULL
        return subprocess.run(
            [sys.executable, "-m", "anywarp", *map(str, arguments)],
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
            **defaults | settings,
        )

    return run


@pytest.fixture
def run_cuda(anywarp, tmp_path):
    """`run_cuda(source, *flags)` is `anywarp run` on a Path, or on text saved as `test.cu`."""
    names = itertools.chain(["test.cu"], (f"test{n}.cu" for n in itertools.count(2)))

    def run(source, *flags, **settings):
        if isinstance(source, Path):
            return anywarp("run", source.absolute(), *flags, **settings)
        name = next(names)
        (tmp_path / name).write_text(source, encoding="utf-8")
        return anywarp("run", name, *flags, **settings)

    return run
