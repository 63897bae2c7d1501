"""Take device code from a file whose host code needs headers that are not here.

Such a header is read as empty. Then each declaration at namespace scope that fails to compile is
left out. A function becomes deleted and a class incomplete, so that what uses them fails in turn,
and cannot quietly pick another overload or specialisation.
"""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

from anywarp.api.conditionals import SKIPPED, Branch
from anywarp.api.declarations import Declaration, declarations
from anywarp.frontend import nvidia
from anywarp.frontend.includes import read_with_includes
from anywarp.frontend.source_rewriting import Overlay, offset_of
from anywarp.support.cpp_lexer import directives_only
from anywarp.tools.check.headers import FROM_PYTHON

# What PyTorch's headers bring in, and kernels take for granted.
_FOR_PYTORCH: Final = """\
#include <algorithm>
#include <cassert>
#include <cfloat>
#include <cstdint>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <limits>
#include <type_traits>
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_ALWAYS_INLINE __forceinline__
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
"""
# The names that those libraries keep for their macros.
_LIBRARY_MACRO: Final = re.compile(
    r"(?:TORCH|C10|AT|ATEN|CAFFE2|THC?|PYBIND11|PY|CUDA|CU[A-Z]*|NCCL|NPP|NV[A-Z]*|WARP_SHFL)_\w+"
    r"|Py[A-Z_]\w+|\w*VERSION\w*"
)
_UNKNOWN_MACRO: Final = re.compile(r"unknown type name '[A-Z][A-Z\d]*_[A-Z\d_]+'")
_NOT_FOUND: Final = re.compile(r"error: '([\w+-][\w./+-]*)' file not found")
_ERROR: Final = re.compile(r"(?m)^(.+?):(\d+):(\d+): error: .*")

#: An error, after its offset in the file.
_Place = tuple[int, re.Match[str]]


class Pruner:
    """An `Editor` that prunes what needs missing headers. Their empty stand-ins go in `folder`.

    It also appends `ending` to the file `name`.
    """

    def __init__(
        self,
        name: str,
        ending: str,
        folder: Path,
        users_dirs: Sequence[str],
        system_dirs: Sequence[str],
    ) -> None:
        self._name, self._ending, self._folder, self._users_dirs = name, ending, folder, users_dirs
        self._system_dirs = tuple(f"{path}/" for path in system_dirs)
        self._errors: dict[str, list[str]] = {}  # by name, the first of each one left out
        self._kernels: set[str] = set()
        self._texts: dict[str, str] = {}  # of the files that have been pruned
        self._branch: Branch | None = None
        self._required: set[str] = set()  # the missing headers that clang surely included
        self.missing: list[str] = []

    def prepare(self, overlay: Overlay) -> None:
        if self._ending:
            overlay.replace(self._name, overlay.read(self._name) + self._ending)
        for file, text in self._texts.items():
            overlay.replace(file, text)
        if self._branch:
            file = self._branch.file
            overlay.cover(file)
            overlay.replace(file, self._branch.force(overlay.read(file)))

    def taking(self, branch: Branch) -> Pruner:
        """A copy of this pruner that also forces the preprocessor to take `branch`."""
        other = copy.deepcopy(self)
        other._branch = branch
        return other

    def may_define(self, macro: str) -> bool:
        """Whether a missing header may define `macro`. Names with `_` first are the compiler's."""
        if macro.startswith("_"):
            return False
        return bool(_LIBRARY_MACRO.fullmatch(macro)) or not all(map(_is_for_hosts, self.missing))

    def may_have(self, header: str) -> bool:
        """Whether `header` may or may not come with a library that is being done without."""
        folders = [*self._users_dirs, *self._system_dirs, os.path.dirname(self._name)]
        if header in self._required or any(Path(f, header).exists() for f in folders):
            return False
        return _library(header) in map(_library, self.missing)

    def leave_out(self, kernel: str, error: str) -> None:
        self._kernels.add(kernel)
        self._errors.setdefault(kernel, []).append(error)

    def mend(self, messages: str, overlay: Overlay, *, last_resort: bool) -> bool:
        """Stand in for a missing header, or prune what fails. Device code is the last resort."""
        if found := _NOT_FOUND.search(messages):
            return self._stand_in(found[1], messages)
        errors = [e for e in _ERROR.finditer(messages) if not e[1].startswith(self._system_dirs)]
        pruned = [
            self._prune(file, [e for e in errors if e[1] == file], overlay, last_resort)
            for file in dict.fromkeys(error[1] for error in errors)
            if self.missing
        ]
        return any(pruned)

    def left_out(self) -> dict[str, str]:
        """For each kernel that was left out, the errors that explain why."""
        headers = ", ".join(f"<{name}>" for name in self.missing)
        advice = [f"note: the file was compiled without {headers}, which could not be found"]
        advice += (
            f"help: {lack}" for name in self.missing if (lack := nvidia.lacking_header(name))
        )
        return {name: "\n".join([*self._causes(name, set()), *advice]) for name in self._kernels}

    def warnings(self) -> str:
        return "".join(
            f"{self._name}: warning: <{name}> is not found, so whatever needs it is left out\n"
            for name in self.missing
            if not _is_for_hosts(name)
        )

    def _causes(self, name: str, seen: set[str]) -> Iterator[str]:
        if name in self._errors and name not in seen:
            seen.add(name)
            yield from self._errors[name]
            for used in re.findall(r"'(?:\w+::)*(\w+)", " ".join(self._errors[name])):
                yield from self._causes(used, seen)

    def _stand_in(self, name: str, messages: str) -> bool:
        """Replace a library's missing header by an empty one. One in quotes needs `-I` instead."""
        is_library = _is_for_hosts(name) or f"<{name}>" in messages
        if not is_library or name in self.missing or ".." in name:
            return False
        self._required.add(name)
        self._do_without(name)
        read_with_includes([self._name], self._users_dirs, missing=self._foresee)
        return True

    def _foresee(self, name: str, _includer: str) -> None:
        """Stand in for PyTorch's other missing headers now: clang reports only one in a run."""
        is_there = any(os.path.exists(folder + name) for folder in self._system_dirs)
        if name.startswith(FROM_PYTHON) and not (is_there or name in self.missing or ".." in name):
            self._do_without(name)

    def _do_without(self, name: str) -> None:
        self.missing.append(name)
        content = _FOR_PYTORCH if name.startswith(FROM_PYTHON) else ""
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / name).write_text(f"#define {SKIPPED}\n{content}")

    def _prune(
        self, file: str, errors: Sequence[re.Match[str]], overlay: Overlay, device_too: bool
    ) -> bool:
        text = before = overlay.read(file)
        offsets = ((offset_of(text, int(e[2]), int(e[3])), e) for e in errors)
        places = [(at, error) for at, error in offsets if at is not None]
        found = list(declarations(text))
        for declaration in reversed(found):
            own = [(at, e) for at, e in places if declaration.start <= at < declaration.end]
            own = own or _lost_overloads(declaration, found, places)
            if own and (
                device_too or not declaration.is_for_device or _UNKNOWN_MACRO.search(own[0][1][0])
            ):
                self._errors.setdefault(declaration.name, []).append(own[0][1][0])
                if declaration.is_kernel:
                    self._kernels.add(declaration.name)
                text = _without(text, declaration, min(at for at, _ in own))
        if text != before:
            overlay.replace(file, text)
            self._texts[file] = text
        return text != before


def _is_for_hosts(header: str) -> bool:
    return header.startswith(FROM_PYTHON) or nvidia.owner(header) is not None


def _library(header: str) -> str:
    """A name that the headers of one library share. Those in no folder may all be of one."""
    if header.startswith(FROM_PYTHON):
        return "PyTorch"
    return nvidia.owner(header) or header.rpartition("/")[0].partition("/")[0]


def _lost_overloads(
    function: Declaration, others: Sequence[Declaration], places: Sequence[_Place]
) -> list[_Place]:
    """Errors that make `function` go because an overload of it has an unknown macro in its head.

    That overload cannot be declared deleted, so a call to it would quietly pick this one.
    """
    if function.is_kernel or not function.is_function:
        return []
    return [
        (function.end - 1, error)
        for at, error in places
        if _UNKNOWN_MACRO.search(error[0])
        for other in others
        if other.start <= at < (other.body or other.end) and other.name == function.name
    ]


def _without(text: str, declaration: Declaration, first_error: int) -> str:
    start, rest = declaration.start, ""
    if declaration.body is not None and first_error > declaration.body:
        if declaration.is_function:
            start, rest = declaration.body, "= delete;"
        elif " = " not in f"{declaration.head} " and not declaration.head.startswith("typedef"):
            start, rest = declaration.body, ";"
    rest += directives_only(text[start : declaration.end])
    return text[:start] + rest + text[declaration.end :]
