"""Compile a source's device code, and find its kernels."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence

from anywarp.api.building import Recipe, make_recipe
from anywarp.api.catalogue import find_by_name
from anywarp.api.errors import ArgumentError
from anywarp.api.kernels import Kernel
from anywarp.api.program import Main, Program
from anywarp.api.subject import Subject
from anywarp.api.variables import Variables
from anywarp.targets.devices import WarpSizeChoice


class Module(Subject):
    """The device code of one source, loaded into this process.

    >>> module = Module("__global__ void fill(float* x, float v) { x[threadIdx.x] = v; }")
    >>> module["fill"][1, 64](values, 2.5)

    Args:
        source: The text, or the path of a file.
        device: `cpu8`, `cpu16`, `cpu32` or `cpu64`. The default is ANYWARP_DEVICE, else `cpu32`.
        language: `cuda`, `hip` or `opencl`. The default follows a path's suffix, else is `cuda`.
        warp_size: The width that kernels see: `native`, the default, or a narrower one to emulate.
        flags: The compiler flags of `anywarp run`, such as `-DN=4` and `-Iinclude`.

    Raises:
        CompileError: With the compiler's messages.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        device: str | None = None,
        language: str | None = None,
        warp_size: WarpSizeChoice | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        self._program = Program(make_recipe(source, device, language, warp_size, flags))
        self._kernels: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> Kernel:
        """The kernel `total`, `ns::total`, `total<float, 4>` or `total(float*, int)`.

        A template is compiled when it is first asked for.
        """
        if not isinstance(name, str):
            raise ArgumentError(f"a kernel is found by its name, not by {name!r}")
        if (kernel := self._kernels.get(name)) is None:
            kernel = self._kernels[name] = Kernel(self._program, name, self._program.find(name))
        return kernel

    def __iter__(self) -> Iterator[str]:
        """The names of the kernels that the source itself defines or instantiates."""
        return iter(dict.fromkeys(kernel.name for kernel in self._program.base.build.kernels))

    def __contains__(self, name: str) -> bool:
        return bool(find_by_name(self._program.base.build.kernels, name))

    def __repr__(self) -> str:
        source = self._recipe.source.name
        return f"<anywarp.Module {source!r} on {self.device}, warp size {self.warp_size}>"

    @property
    def device(self) -> str:
        return self._recipe.device.name

    @property
    def warp_size(self) -> int:
        """The width that the kernels see."""
        return self._recipe.options.warp_size

    @property
    def variables(self) -> Variables:
        """The `__device__`, `__constant__` and `__managed__` variables, to read and to assign."""
        return Variables(self._program)

    @property
    def _recipe(self) -> Recipe:
        return self._program.recipe

    def _run(self, arguments: Sequence[object], named: Mapping[str, object]) -> Main:
        if named:
            raise ArgumentError(
                f"`{next(iter(named))}` is not an option of this tool, and `main` takes its "
                "arguments by position\n"
                'help: to watch one kernel, call the tool on module["name"][grid, block]'
            )
        return Main(self._recipe, arguments)
