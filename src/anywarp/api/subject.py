"""The tools, as the methods that a module and a launch both have."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from anywarp.api.building import Recipe
    from anywarp.api.program import Call, Main
    from anywarp.api.results import Findings, Profile

__tracebackhide__ = True  # pytest then ends a failure at the user's own line


class Subject(ABC):
    """A `Launch` runs on copies of its arrays. A `Module` runs its source's own `main`."""

    __slots__ = ()

    @property
    @abstractmethod
    def _recipe(self) -> Recipe: ...

    @abstractmethod
    def _run(self, arguments: Sequence[object], named: Mapping[str, object]) -> Call | Main:
        """What a tool is to watch."""

    def check(self) -> Findings:
        """Find code that is right at only one of the warp sizes 32 and 64, without running it."""
        from anywarp.api import tools

        return tools.check(self._recipe)

    def sanitize(self, /, *arguments: object, **named: object) -> Findings:
        """Look for bad accesses, races and misuse of warps.

        A launch runs on copies of the arrays, and a module runs its source's own `main`.
        """
        from anywarp.api import tools

        return tools.sanitize(self._run(arguments, named))

    def diff(
        self,
        /,
        *arguments: object,
        devices: Sequence[str] = ("cpu32", "cpu64"),
        rtol: float | None = None,
        atol: float | None = None,
        timeout: float = 300,
        **named: object,
    ) -> Findings:
        """Run as `sanitize` does, at each device's own width, and say where results part.

        A run that takes more than `timeout` seconds is a finding.
        """
        from anywarp.api import tools

        return tools.diff(self._run(arguments, named), devices, rtol, atol, timeout)

    def profile(
        self, /, *arguments: object, arch: str | None = None, sweep: bool = False, **named: object
    ) -> Profile:
        """Run as `sanitize` does, and count what the warps do on each line.

        `arch` is the GPU to count for, and `sweep` adds the other widths.
        """
        from anywarp.api import tools

        return tools.profile(self._run(arguments, named), arch, sweep)
