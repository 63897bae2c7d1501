"""Turn files, folders and compilation databases into the units to check."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Final

from anywarp.driver.flags.table import parse_flags
from anywarp.driver.options import BuildOptions
from anywarp.frontend.includes import read_text
from anywarp.support.cpp_lexer import code_only
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.outputs import protect
from anywarp.support.sources import decode
from anywarp.tools.check.config import Config
from anywarp.tools.check.unit import CheckedUnit
from anywarp.tools.findings import Gap

_HEADERS: Final = (".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc")
_MAYBE_CUDA: Final = (".cpp", ".cc", ".cxx")
_DEVICE_CODE: Final = re.compile(r"\b__(?:global|device)__\b")
# The flags of a build that change what its source means. The value follows, joined or apart.
_MEANINGFUL: Final = re.compile(
    r"(-[DUI]|-isystem|-iquote|(?:-include|--?std|--include-path|--pre-include|--define-macro"
    r"|-arch|--gpu-architecture)(?==|$))(.*)",
    re.DOTALL,
)


@dataclass(slots=True)
class CheckInputs:
    sources: list[CheckedUnit] = field(default_factory=list)
    headers: list[CheckedUnit] = field(
        default_factory=list
    )  # checked alone if no source includes them
    known_headers: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)


def gather_inputs(names: Sequence[str], flags: Sequence[str], config: Config) -> CheckInputs:
    inputs, seen = CheckInputs(), set()
    unit_at = _units_with((config.folder, config.flags), (os.getcwd(), flags))
    for name in names:
        if not os.path.lexists(name):
            raise AnywarpError(f"cannot read '{name}': there is no such file or folder")
        if os.path.isdir(name):
            units = [unit_at(path) for path in _walk(name, config, inputs)]
        elif name.endswith(".json"):
            units = list(_database(name, flags, config))
        else:
            units = [unit_at(os.path.realpath(name))]
        if not units and not config.exclude:
            raise AnywarpError(f"there is no CUDA source in '{name}'")
        for unit in units:
            identity = unit.path, repr(unit.options)
            if identity not in seen and not config.excludes(unit.path):
                seen.add(identity)
                (inputs.headers if unit.path.endswith(_HEADERS) else inputs.sources).append(unit)
    return inputs


def _units_with(*groups: tuple[str, Sequence[str]]) -> Callable[[str], CheckedUnit]:
    """Makes units with these flags. Each group comes with the folder that its paths start from."""
    build = BuildOptions()
    options = build.compile
    for folder, flags in groups:
        for word in parse_flags(flags, build):
            if word.startswith("-") and word != "--" and not os.path.exists(word):
                raise AnywarpError(f"unknown flag '{word}'", help="see `anywarp check --help`")
        options.include_dirs = [(f, os.path.join(folder, path)) for f, path in options.include_dirs]
        with suppress(OSError), chdir(folder):
            options.included_files = [
                os.path.abspath(name) if os.path.exists(name) else name
                for name in options.included_files
            ]
    return lambda path: CheckedUnit(path, options, "hip" if build.language == "hip" else "cuda")


def _walk(root: str, config: Config, inputs: CheckInputs) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        inputs.gaps.append(Gap(error.filename, f"cannot read it: {error.strerror}", whole=True))

    for folder, folders, names in os.walk(os.path.realpath(root), onerror=unreadable):
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "site-packages")
        for path in (os.path.join(folder, name) for name in sorted(names)):
            if path.endswith(_HEADERS):
                inputs.known_headers.append(path)
            if not config.excludes(path) and _is_cuda(path):
                yield os.path.realpath(path)


def _is_cuda(path: str) -> bool:
    if path.lower().endswith((".cu", ".cuh", ".hip", ".cl")):
        return True
    try:
        text = read_text(path) if path.endswith(_HEADERS + _MAYBE_CUDA) else ""
    except AnywarpError:  # it is reported when its turn comes
        return True
    return bool(_DEVICE_CODE.search(text) and _DEVICE_CODE.search(code_only(text)))


def _database(name: str, flags: Sequence[str], config: Config) -> Iterator[CheckedUnit]:
    protect([name])
    try:
        for entry in json.loads(Path(name).read_bytes()):
            folder = os.path.join(os.path.dirname(os.path.abspath(name)), entry["directory"])
            path = os.path.realpath(os.path.join(folder, entry["file"]))
            words = entry.get("arguments") or shlex.split(entry["command"])
            if _is_cuda(path):
                own = list(_meaningful(iter(words[1:]), folder))
                own += ["-xhip"] * _is_for_hip(words)
                groups = (config.folder, config.flags), (folder, own), (os.getcwd(), flags)
                yield _units_with(*groups)(path)
    except OSError as error:
        raise AnywarpError(f"cannot read '{error.filename}': {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        raise AnywarpError(
            f"'{name}' is not a compilation database",
            help="it must be a JSON list of entries with `directory`, `file` and `command`",
        ) from error


def _is_for_hip(words: Sequence[str]) -> bool:
    return words[0].endswith("hipcc") or "-xhip" in words or ("-x", "hip") in pairwise(words)


def _meaningful(words: Iterator[str], folder: str) -> Iterator[str]:
    for word in words:
        if word in {"--options-file", "-optf"} or word.startswith("@"):  # CMake puts -I in one
            listed = Path(folder, word[1:] if word.startswith("@") else next(words, ""))
            protect([str(listed)])
            yield from _meaningful(iter(shlex.split(decode(listed.read_bytes()))), folder)
        elif found := _MEANINGFUL.fullmatch(word):
            flag, value = found[1], found[2].removeprefix("=") if found[2] else next(words, "")
            # The checker chooses its own targets.
            if not (flag in {"-arch", "--gpu-architecture"} and value.startswith(("gfx", "cpu"))):
                yield from (flag, value)
