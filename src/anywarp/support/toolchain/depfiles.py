"""Read clang's dependency files, and find the names by which it sought its headers."""

from __future__ import annotations

import os
import re
from pathlib import Path


def read_dependency_file(path: Path) -> list[str]:
    """The prerequisites of the first rule in a Makefile fragment."""
    rule = os.fsdecode(path.read_bytes()).replace("\\\n", " ").partition("\n")[0]
    words = re.findall(r"(?:\\[ #]|[^ ])+", rule.partition(": ")[2])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def names_within(files: set[str], folders: set[str]) -> set[str]:
    """Every name by which an include could have reached one of `files` from one of `folders`."""
    absolute = [os.path.abspath(file) for file in files]
    names = {file for file in files if not os.path.isabs(file)}
    for folder in folders:
        # clang leaves the ".." of `#include "../x.h"` in the path, so the plain text counts too.
        for prefix, paths in ((folder, files), (os.path.abspath(folder), absolute)):
            start = prefix.removeprefix("./").rstrip("/") + "/"
            names.update(path[len(start) :] for path in paths if path.startswith(start))
    return names
