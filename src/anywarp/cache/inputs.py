"""The files that a build step read, and those whose absence it relied on.

Running the preprocessor to key the cache would cost more than all the rest of a hit. So a step
records what it looked at, and a later run only checks that none of that has changed.
"""

from __future__ import annotations

import hashlib
import os
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Final, TypedDict

# A file this young could be written again with no change to its time stamps.
_SETTLING_NS: Final = 2_000_000_000


class Inputs(TypedDict):
    files: dict[str, tuple[str | None, str]]  # path: signature if it can be trusted, and digest
    absent: dict[str, list[str]]  # folder: names that it does not hold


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


def record(read: Iterable[str], sought: Iterable[tuple[str, str]], since_ns: int) -> Inputs | None:
    """Describe the inputs of a step that began at `since_ns`, or None if they changed under it.

    `sought` holds each folder and relative name at which a new file could change the result.
    """
    files: dict[str, tuple[str | None, str]] = {}
    for path in read:
        try:
            content = _digest_file(path)
            changed_ns = os.stat(path).st_ctime_ns
        except OSError:
            return None
        if since_ns <= changed_ns <= time.time_ns():
            return None
        settled = changed_ns < since_ns - _SETTLING_NS
        files[path] = signature(path) if settled else None, content
    return {"files": files, "absent": _first_missing_parts(sought)}


def unchanged(inputs: Inputs) -> bool:
    try:
        return all(
            (known and signature(path) == known) or _digest_file(path) == content
            for path, (known, content) in inputs["files"].items()
        ) and all(_listing(folder).isdisjoint(names) for folder, names in inputs["absent"].items())
    except OSError:
        return False


def _first_missing_parts(sought: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Stop each path where it leaves the file system: one absent `bits` covers a hundred files."""
    listing = cache(_listing)
    absent = defaultdict(set)
    for start, name in sought:
        folder = start
        for part in name.split("/"):
            if part not in {"", ".", ".."} and part not in listing(folder):
                absent[folder].add(part)
                break
            folder = f"{folder}/{part}"
    return {folder: sorted(names) for folder, names in absent.items()}


def _listing(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder))
    except OSError:
        return set()


def _digest_file(path: str) -> str:
    with open(path, "rb") as file:
        return digest(file.read())
