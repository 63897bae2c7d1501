"""A kernel, and a kernel with the shape of a launch."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Final, SupportsIndex

from anywarp.api import native
from anywarp.api.arguments import Pointers
from anywarp.api.building import Recipe
from anywarp.api.dtypes import DType, dtype_of
from anywarp.api.errors import ArgumentError, CompileError, FindingsError, KernelError
from anywarp.api.program import Call, LaunchShape, LoadedKernel, Program, users_frame
from anywarp.api.subject import Subject
from anywarp.support.diagnostics import Location

#: One to three sizes, x first.
Size = SupportsIndex | Sequence[SupportsIndex]

_LARGEST: Final = 2**32 - 1
_MOST_REPORTED_LINES: Final = 12  # every thread of a block may fail an assertion
# The launch itself raises the usual exception for these.
_SELF_EVIDENT: Final = ("launch-refused", "kernel-trap")

__tracebackhide__ = True  # pytest then ends a failure at the user's own line
_sanitizes = False


def sanitize_launches(is_on: bool) -> None:
    """Whether every launch goes through the sanitizer first. This is pytest's option."""
    global _sanitizes  # noqa: PLW0603
    _sanitizes = is_on


class Kernel:
    """What `module["name"]` gives. `kernel[grid, block]` makes a `Launch` of it."""

    def __init__(
        self, program: Program, name: str, functions: list[LoadedKernel], cooperative: bool = False
    ) -> None:
        self._program, self._functions, self._is_cooperative = program, functions, cooperative
        self.name: Final = name

    def __getitem__(self, shape: tuple[Size, Size] | tuple[Size, Size, SupportsIndex]) -> Launch:
        """The grid in blocks, the block in threads, and perhaps bytes of dynamic shared memory."""
        if type(shape) is not tuple or not 2 <= len(shape) <= 3:
            raise ArgumentError(
                f"the brackets of `{self.name}` take [grid, block] or [grid, block, shared bytes]"
            )
        if len(shape) == 2 and type(shape[0]) is type(shape[1]) is int:
            return Launch(self, _usual_shape(shape[0], shape[1], self._is_cooperative))
        grid, block = _sizes(shape[0], "grid"), _sizes(shape[1], "block")
        shared = _number(shape[2], "size of shared memory") if len(shape) == 3 else 0
        return Launch(self, LaunchShape(grid, block, shared, self._is_cooperative))

    def __call__(self, /, *arguments: object, **named: object) -> None:
        raise ArgumentError(f"`{self.name}` needs a shape first, as in kernel[grid, block](...)")

    def __repr__(self) -> str:
        return f"<anywarp.Kernel {' | '.join(str(f.signature) for f in self._functions)}>"

    @property
    def cooperative(self) -> Kernel:
        """The same kernel, launched so that it may call `this_grid().sync()`."""
        return Kernel(self._program, self.name, self._functions, cooperative=True)

    @property
    def dtypes(self) -> dict[str, DType]:
        """The NumPy type of each parameter, or of what it points to."""
        if len(self._functions) > 1:
            raise self._ambiguous(self._functions)
        parameters = self._functions[0].signature.parameters
        pointees = (None if p.type.kind == "array" else p.type.element for p in parameters)
        return {p.name: dtype_of(t or p.type) for p, t in zip(parameters, pointees, strict=True)}

    def _bind(
        self, arguments: Sequence[object], named: Mapping[str, object]
    ) -> tuple[LoadedKernel, bytearray, Pointers]:
        """The one overload that takes the arguments, and their bytes."""
        if len(self._functions) == 1:
            only = self._functions[0]
            data, pointers = only.packer.pack(arguments, named)
            return only, data, pointers
        fitting, objections = [], []
        for function in self._functions:
            try:
                fitting.append((function, *function.packer.pack(arguments, named)))
            except ArgumentError as error:
                objections.append(f"\n  {error}")
        if not fitting:
            raise ArgumentError(f"no `{self.name}` takes these arguments:{''.join(objections)}")
        if len(fitting) > 1:
            raise self._ambiguous([function for function, *_ in fitting])
        return fitting[0]

    def _ambiguous(self, functions: Sequence[LoadedKernel]) -> ArgumentError:
        names = "".join(f'\n  "{function.signature}"' for function in functions)
        return ArgumentError(f"`{self.name}` is ambiguous. Ask the module for one of:{names}")


class Launch(Subject):
    """What `kernel[grid, block]` gives. It can be kept, and called any number of times."""

    __slots__ = ("_kernel", "_shape")

    def __init__(self, kernel: Kernel, shape: LaunchShape) -> None:
        self._kernel, self._shape = kernel, shape

    def __call__(self, /, *arguments: object, **named: object) -> None:
        """Run the kernel and wait for it. It changes the arrays in place."""
        if _sanitizes:
            found = self.sanitize(*arguments, **named)
            if any(finding.rule not in _SELF_EVIDENT for finding in found):
                raise FindingsError(str(found))
        kernel = self._kernel
        function, data, _kept_alive = kernel._bind(arguments, named)
        request = self._shape.fitted(function.signature, data).request(function.handle) + data
        news = kernel._program.launch(function.image, request)
        if news and news.status != native.Status.DONE:
            raise _failure(function.signature.name, news)

    def __repr__(self) -> str:
        grid, block, shared, _ = self._shape
        return f"<anywarp.Launch {self._kernel.name}[{grid}, {block}, {shared}]>"

    @property
    def _recipe(self) -> Recipe:
        return self._kernel._program.recipe

    def _run(self, arguments: Sequence[object], named: Mapping[str, object]) -> Call:
        function, data, pointers = self._kernel._bind(arguments, named)
        frame, _ = users_frame()
        caller = Location(os.path.abspath(frame.f_code.co_filename), frame.f_lineno)
        shape = self._shape.fitted(function.signature, data)
        return Call(self._kernel._program, function, shape, data, pointers, caller)


def _failure(name: str, news: native.News) -> Exception:
    if news.status == native.Status.NOT_COMPILED:
        return CompileError(news.report.rstrip())
    lines = news.report.replace("anywarp: error: ", "").splitlines()
    if news.status == native.Status.REFUSED:
        return ArgumentError(f"cannot launch `{name}`: {lines[0]}")
    if news.status == native.Status.INTERRUPTED:
        return KernelError(f"kernel `{name}` was stopped by SIGINT")
    if len(lines) > _MOST_REPORTED_LINES:
        lines[_MOST_REPORTED_LINES:] = [f"and {len(lines) - _MOST_REPORTED_LINES} more lines"]
    return KernelError("\n".join(lines))


@lru_cache(maxsize=256)
def _usual_shape(blocks: int, threads: int, is_cooperative: bool) -> LaunchShape:
    return LaunchShape(_sizes(blocks, "grid"), _sizes(threads, "block"), 0, is_cooperative)


def _sizes(value: Any, what: str) -> tuple[int, ...]:
    if type(value) is int and 0 <= value <= _LARGEST:
        return value, 1, 1
    sizes = value if isinstance(value, tuple | list) else [value]
    if not 1 <= len(sizes) <= 3:
        raise ArgumentError(f"the {what} has {len(sizes)} dimensions, and may have one to three")
    return (*(_number(size, what) for size in sizes), 1, 1)[:3]


def _number(value: Any, what: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ArgumentError(f"the {what} must be given in integers, not {value!r}") from None
    if not 0 <= number <= _LARGEST:
        raise ArgumentError(f"the {what} cannot be {number}")
    return number
