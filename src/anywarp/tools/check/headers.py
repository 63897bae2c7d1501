"""Find the headers that no flag points to: the project's own, and PyTorch's and Python's."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.toolchain import cccl

FROM_PYTHON: Final = ("torch/", "ATen/", "c10/", "THC/", "pybind11/", "Python.h")
_ASK_PYTHON: Final = """
import importlib.util, sysconfig
torch = importlib.util.find_spec("torch")
print(sysconfig.get_path("include"))
print(torch.submodule_search_locations[0] if torch else "")
"""


class HeaderSearch:
    """Looks for missing headers, and collects in `flags` what clang needs to find them."""

    def __init__(self, project: dict[str, list[str]], system_dirs: Sequence[str]) -> None:
        self._project = project
        self._system_dirs = system_dirs
        self.flags: list[str] = []

    def find(self, name: str, includer: str) -> str | None:
        if any(os.path.exists(os.path.join(folder, name)) for folder in self._system_dirs):
            return None
        if name.startswith(FROM_PYTHON) and python_flags():
            self._add(*python_flags())
            return None
        if name.partition("/")[0] in cccl.FOLDERS and not cccl.is_installed():
            with suppress(AnywarpError):  # it is then reported as a header that is missing
                cccl.install()
                return None
        known = self._project.get(os.path.basename(name), [])
        candidates = [*_above(includer, name), *(p for p in known if p.endswith(f"/{name}"))]
        if not candidates:
            return None
        nearest = max(candidates, key=lambda path: len(os.path.commonpath([path, includer])))
        self._add(f"-I{nearest.removesuffix(name)}")
        return nearest

    def _add(self, *flags: str) -> None:
        self.flags += (flag for flag in flags if flag not in self.flags)


def index(headers: Iterable[str]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for path in headers:
        by_name.setdefault(os.path.basename(path), []).append(path)
    return by_name


def _above(includer: str, name: str) -> list[str]:
    """Find `name` in the includer's parent folders or their `include/`, within its repository."""
    found: list[str] = []
    folder = os.path.dirname(includer)
    for _ in range(4):
        found += filter(os.path.isfile, (f"{folder}/{name}", f"{folder}/include/{name}"))
        if os.path.exists(f"{folder}/.git"):
            break
        folder = os.path.dirname(folder)
    return found


@cache
def python_flags() -> tuple[str, ...]:
    """Include flags for Python's and torch's headers, from the first Python that has torch.

    Ours may not: it can be in an environment of its own.
    """
    answers = []
    for python in filter(None, dict.fromkeys((sys.executable, shutil.which("python3")))):
        with suppress(OSError, subprocess.SubprocessError):
            # From "/", so that no module of the user's is imported in place of a standard one.
            command = [python, "-c", _ASK_PYTHON]
            answer = subprocess.check_output(command, text=True, cwd="/", timeout=30)
            answers.append(answer.split("\n"))
    include, torch, *_ = max(answers, key=lambda answer: bool(answer[1]), default=["", ""])
    flags = [f"-isystem{include}"] if include else []
    if torch:
        flags += [f"-isystem{torch}/include", f"-isystem{torch}/include/torch/csrc/api/include"]
        flags += ["-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE", "-DTORCH_EXTENSION_NAME=extension"]
    return tuple(flags)
