"""The files that a build step read, and those whose absence it relied on.

Running the preprocessor to key the cache would cost more than all the rest of a hit. So a step
records what it looked at, and a later run only checks that none of that has changed.
"""

from __future__ import annotations

import hashlib
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import Final, NotRequired, TypedDict

# A file this young could be written again with no change to its time stamps.
_SETTLING_NS: Final = 2_000_000_000


class Inputs(TypedDict):
    files: dict[str, tuple[str | None, str]]  # path: signature if it can be trusted, and digest
    absent: dict[str, list[str]]  # folder: names that it does not hold
    aliases: NotRequired[list[list[str]]]  # paths that are one file, as `#pragma once` can tell


#: For a product that its key alone decides.
NONE: Final[Inputs] = {"files": {}, "absent": {}}


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=20).hexdigest()


def signature(path: str | os.PathLike[str]) -> str | None:
    """A cheap value that changes whenever the file does, or None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def record(read: Iterable[str], sought: Iterable[str], since_ns: int) -> Inputs | None:
    """Describe the inputs of a step that began at `since_ns`, or None if they changed under it.

    `sought` holds each path at which a new file could change the result.
    """

    def is_new(status: os.stat_result) -> bool:
        return since_ns <= status.st_ctime_ns <= time.time_ns()

    files: dict[str, tuple[str | None, str]] = {}
    absent, exists = defaultdict(set), cache(_exists)
    try:
        for path in read:
            if not os.path.isfile(path):  # a pipe gives other bytes each time
                return None
            content, status = _digest_file(path), os.stat(path)
            if is_new(status):
                return None
            settled = status.st_ctime_ns < since_ns - _SETTLING_NS
            files[path] = signature(path) if settled else None, content
        for path in sought:
            if not exists(path):
                folder, name = os.path.split(_first_missing_part(path, exists))
                absent[folder].add(name)
            elif os.path.isfile(path) and is_new(os.stat(path)):
                return None
        aliases = _aliases(files)
    except OSError:
        return None
    missing = {folder: sorted(names) for folder, names in absent.items()}
    return {"files": files, "absent": missing, "aliases": aliases}


def unchanged(inputs: Inputs) -> bool:
    files = inputs["files"]
    try:
        touched = [
            path for path, (known, _) in files.items() if not known or signature(path) != known
        ]
        if any(_digest_file(path) != files[path][1] for path in touched):
            return False
        # A signature holds the inode, so only a file that was touched can have become another.
        if touched and _aliases(files) != inputs.get("aliases", []):
            return False
        return not any(
            _exists(f"{folder or '.'}/{name}")
            for folder, names in inputs["absent"].items()
            for name in names
        )
    except OSError:
        return False


def _aliases(paths: Iterable[str]) -> list[list[str]]:
    by_file = defaultdict(list)
    for path in sorted(paths):
        status = os.stat(path)
        by_file[status.st_dev, status.st_ino].append(path)
    return [names for names in by_file.values() if len(names) > 1]


def _first_missing_part(path: str, exists: Callable[[str], bool]) -> str:
    """Where `path` leaves the file system: one absent `bits` covers a hundred headers."""
    while (folder := os.path.dirname(path)) not in ("", path) and not exists(folder):
        path = folder
    return path


def _exists(path: str) -> bool:
    return os.access(path, os.F_OK)


def _digest_file(path: str) -> str:
    with open(path, "rb") as file:
        return digest(file.read())
