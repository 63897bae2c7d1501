"""Libraries of which we keep one folder of one conda-forge package, fetched on first use."""

from __future__ import annotations

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from anywarp.support.cache import directories
from anywarp.support.diagnostics import AnywarpError


@dataclass(frozen=True, slots=True)
class Package:
    title: str
    name: str
    version: str
    kept: str  # the folder
    purpose: str
    advice: str  # for when it cannot be fetched
    build: str = "*"

    @property
    def folder(self) -> Path:
        """Where it is, or will be once it has been fetched."""
        places = [root / f"{self.name}-{self.version}" for root in directories.readable_roots()]
        return next((place for place in places if place.is_dir()), places[-1])

    def install(self) -> Path:
        """The folder appears all at once."""
        if not (folder := self.folder).is_dir():
            with directories.exclusive(folder.name):
                if not folder.is_dir():
                    self._fetch(folder)
        return folder

    def _fetch(self, folder: Path) -> None:
        from anywarp.support.toolchain import conda

        news = f"fetching {self.title} from conda-forge into {folder} (only this once)"
        print(f"anywarp: {news}", file=sys.stderr, flush=True)
        aside = folder.with_name(f"{folder.name}.partial")
        try:
            conda.install([f"{self.name} {self.version}.* {self.build}"], aside, only=self.name)
        except conda.InstallError as error:
            raise AnywarpError(
                f"{self.purpose} comes from {self.name}, which could not be fetched: {error}",
                help=self.advice,
            ) from error
        os.rename(aside / self.kept, folder)
        shutil.rmtree(aside, ignore_errors=True)
