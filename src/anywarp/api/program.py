"""A source's images in this process, and the one value of each of its variables.

The first image has the kernels that the source defines. Each template that is asked for later adds
an image, with its own copy of the variables. A value moves to whichever image is about to run.
"""

from __future__ import annotations

import ctypes
import os
import re
import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import FrameType
from typing import NamedTuple

from anywarp.api import native, work_groups
from anywarp.api.arguments import Packer, Pointers
from anywarp.api.building import Recipe
from anywarp.api.catalogue import DeviceVariable, Signature, bare_name, find_by_name
from anywarp.api.errors import CompileError, CompileWarning, NotFoundError
from anywarp.support.diagnostics import Location
from anywarp.support.paths import PACKAGE_DIR
from anywarp.support.terminal import printable


@dataclass(frozen=True)
class LoadedKernel:
    """One compiled kernel."""

    signature: Signature
    image: native.LoadedImage
    wanted: str  # what its image was built for, as in `Recipe.build`

    @cached_property
    def handle(self) -> int:
        return self.image.kernel(self.signature.symbol)

    @cached_property
    def packer(self) -> Packer:
        return Packer(self.signature)


class LaunchShape(NamedTuple):
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_bytes: int
    is_cooperative: bool

    def fitted(self, signature: Signature, data: bytearray) -> LaunchShape:
        """With room for the `local` buffers in `data`, whose sizes there become offsets."""
        if signature.block:
            work_groups.require_block(signature, self.block)
        if not signature.has_local_pointers:
            return self
        end = work_groups.place_buffers(signature, data, self.shared_bytes)
        return self._replace(shared_bytes=end)

    def request(self, kernel: int) -> bytes:
        (gx, gy, gz), (bx, by, bz), shared_bytes, is_cooperative = self
        return native.REQUEST.pack(kernel, gx, gy, gz, bx, by, bz, shared_bytes, is_cooperative)


class Call(NamedTuple):
    """All that makes one launch."""

    program: Program
    function: LoadedKernel
    shape: LaunchShape
    data: bytearray  # the packed parameters
    pointers: Pointers
    caller: Location

    @property
    def recipe(self) -> Recipe:
        return self.program.recipe


class Main(NamedTuple):
    """A whole program, with its arguments."""

    recipe: Recipe
    arguments: Sequence[object]


class Program:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.variables: dict[str, DeviceVariable] = {}  # by symbol
        self.pointers: dict[str, Pointers] = {}  # the arrays that each was made to point to
        self._holders: dict[str, native.LoadedImage] = {}  # the image that has each one's value
        self._last_run: native.LoadedImage | None = None
        self._warned = ""
        self.base = self._load("")

    def find(self, name: str) -> list[LoadedKernel]:
        """The overloads or instances that `name` stands for. It may take a new image."""
        build = self.base.build
        found = find_by_name(build.kernels, name)
        if len({re.sub(r"<.*", "", signature.name) for signature in found}) > 1:
            raise NotFoundError(f"`{name}` could be {' or '.join(f'`{s.name}`' for s in found)}")
        if found:
            return [LoadedKernel(signature, self.base, "") for signature in found]
        if reason := build.left_out.get(bare_name(name)):
            raise CompileError(reason)
        if self.recipe.source.language == "opencl":  # it has no templates
            raise missing("kernel", name, (signature.name for signature in build.kernels))
        if not re.fullmatch(r"[\w: ]+[<(][^\n;{}#\\]*[>)] *", name):
            hint = f'\nhelp: a template needs its arguments: if this is one, ask for "{name}<...>"'
            raise missing("kernel", name, (signature.name for signature in build.kernels), hint)
        image = self._load(name.strip())
        return [LoadedKernel(signature, image, name.strip()) for signature in image.build.kernels]

    def address(self, variable: DeviceVariable) -> int:
        """Of its present value, for as long as the caller has the turn."""
        return self._holders[variable.symbol].addresses[variable.symbol]

    def launch(self, image: native.LoadedImage, request: bytes) -> native.News | None:
        with native.turn:
            if image is not self._last_run:
                self._move_variables(image)
            return image.launch(request)

    def _move_variables(self, image: native.LoadedImage) -> None:
        self._last_run = None
        for symbol, address in image.addresses.items():
            variable = self.variables[symbol]
            if variable.is_writable and self._holders[symbol] is not image:
                ctypes.memmove(address, self.address(variable), variable.type.size)
                self._holders[symbol] = image
        self._last_run = image

    def _load(self, wanted: str) -> native.LoadedImage:
        build = self.recipe.build(wanted)
        if build.warnings not in self._warned:
            self._warned += build.warnings
            text = printable(build.warnings.rstrip())
            warnings.warn(text, CompileWarning, stacklevel=users_frame()[1])
        image = native.LoadedImage(build)
        with native.turn:
            for variable in (v for v in build.variables if v.symbol in image.addresses):
                self.variables.setdefault(variable.symbol, variable)
                self._holders.setdefault(variable.symbol, image)
        return image


def missing(what: str, name: str, known: Iterable[str], hint: str = "") -> NotFoundError:
    import difflib

    names = list(dict.fromkeys(known))
    close = difflib.get_close_matches(name, names, n=8, cutoff=0)
    others = f"it has {', '.join(close)}{', and more' * (len(names) > len(close))}"
    return NotFoundError(f"the module has no {what} `{name}`{f'; {others}' if close else ''}{hint}")


def users_frame() -> tuple[FrameType, int]:
    """The nearest caller that is not ours, and its `stacklevel` for the caller of this."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_code.co_filename.startswith(f"{PACKAGE_DIR}{os.sep}"):
        frame, level = frame.f_back, level + 1
    return frame, level
