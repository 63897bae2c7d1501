"""Solve, download and unpack conda packages. `conda.py` calls this in a process of its own."""

from __future__ import annotations

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import rattler
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeElapsedColumn


def try_install(
    specs: Sequence[str], prefix: Path, downloads: Path, only: str | None
) -> str | None:
    """Returns what went wrong, if anything did."""
    try:
        asyncio.run(_install(specs, prefix, downloads, only))
    except Exception as error:  # rattler's exceptions have no base class of their own
        return str(error).strip().partition("\n")[0]
    return None


async def _install(specs: Sequence[str], prefix: Path, downloads: Path, only: str | None) -> None:
    console = Console(file=sys.__stderr__)  # `sys.stderr` lets no control character through
    columns = (TextColumn("{task.description}"), BarColumn(), DownloadColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        reporter = _Reporter(progress)  # type: ignore[abstract]  # the other hooks do nothing
        records = await rattler.solve(
            [os.environ.get("ANYWARP_CONDA_CHANNEL") or "conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        records = [record for record in records if only in (None, record.name.normalized)]
        reporter.expect({record.name.normalized: record.size or 0 for record in records})
        await rattler.install(records, prefix, cache_dir=downloads / "packages", reporter=reporter)


class _Reporter(rattler.InstallerReporter):
    """One bar for all packages. rattler passes each hook the token that the one before returned."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._task = progress.add_task("choosing packages", total=None)
        self._sizes: dict[str, int] = {}
        self._names: dict[int, str] = {}
        self._received: dict[int, int] = {}

    def expect(self, sizes: dict[str, int]) -> None:
        self._sizes = sizes
        self._progress.update(self._task, description="installing", total=sum(sizes.values()))

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        self._names[operation] = package_name
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress
        self._progress.update(self._task, completed=sum(list(self._received.values())))

    def on_populate_cache_complete(self, cache_entry: int) -> None:
        size = self._sizes.get(self._names.get(cache_entry, ""), 0)
        self.on_download_progress(cache_entry, size, size)
