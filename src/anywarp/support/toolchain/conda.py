"""Install packages from conda-forge into a folder, without root and without conda."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from anywarp.support.processes import ChildDiedError, ChildPython


class InstallError(Exception):
    """Says why the packages could not be had."""


def is_installed(prefix: Path) -> bool:
    return os.path.isfile(_marker(prefix))


def install(specs: Sequence[str], prefix: Path, only: str | None = None) -> None:
    """Fill `prefix`. It counts as installed only at the very end, so an interruption is harmless.

    The caller keeps other processes out. Finished downloads are kept for another attempt.
    With `only`, that package comes without those that it depends on.
    """
    downloads = prefix.with_name(f"{prefix.name}.downloads")
    shutil.rmtree(prefix, ignore_errors=True)
    # rattler's threads outlive the call, and can crash a Python that is shutting down.
    with ChildPython("anywarp.support.toolchain.conda_client") as client:
        try:
            problem = client.call("try_install", specs, prefix, downloads, only)
        except ChildDiedError as error:
            problem = f"the installer {error.how}"
    if problem is not None:
        raise InstallError(problem)
    shutil.rmtree(downloads, ignore_errors=True)
    _marker(prefix).touch()


def _marker(prefix: Path) -> Path:
    return prefix / "installed"
