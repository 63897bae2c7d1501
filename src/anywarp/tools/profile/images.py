"""The sites of a counted image, as `compiler/instrument/profiler/sites.py` described them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final, NamedTuple

from anywarp.compiler.instrument.profiler.abi import SiteKind
from anywarp.support.toolchain import cccl
from anywarp.targets.gpus.architectures import ExecutionUnit

_STANDARD_HEADERS: Final = ("/include/c++/", "/lib/clang/", "/usr/include/")


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


NOWHERE: Final = Line("<unknown>", 0)


class CountedOperation(NamedTuple):
    number: int
    units: tuple[ExecutionUnit, ...]  # a chain of machine instructions, perhaps of none
    inputs: list[int]
    role: str  # "phi", "barrier", "local" or nothing
    site: int | None  # of a request that is counted
    line: Line


@dataclass(frozen=True)
class CountedSite:
    kind: SiteKind
    line: Line
    size: int  # of a request
    code: tuple[CountedOperation, ...]  # of a segment
    issuer: int | None  # the segment whose whole warp issues this one, under a predicate
    arms: tuple[int, ...]  # the segments of which this is the issuer
    dominator: int | None  # the segment that lanes must have come through
    exits: tuple[int, ...]  # of the loop that this segment starts
    is_library: bool  # a branch inside one of our own functions

    @cached_property
    def instructions(self) -> Counter[Line]:
        return Counter(operation.line for operation in self.code for _ in operation.units)

    @cached_property
    def roles(self) -> Counter[tuple[str, Line]]:
        return Counter((operation.role, operation.line) for operation in self.code)


class CountedImage:
    """Sites are decoded when they are first asked for: most of a library's kernels never run."""

    def __init__(self, description: dict[str, Any]) -> None:
        self._description = description
        self._libraries = (*_STANDARD_HEADERS, str(cccl.include_dir()))
        self._lines = [self._users_line(chain) for chain in description["places"]]
        self._sites: dict[int, CountedSite] = {}

    def __getitem__(self, number: int) -> CountedSite:
        if number not in self._sites:
            facts = self._description["sites"][number]
            code = tuple(
                CountedOperation(
                    own, tuple(map(ExecutionUnit, units)), inputs, role, site, self._line(place)
                )
                for own, units, inputs, role, site, place in facts.get("code", ())
            )
            self._sites[number] = CountedSite(
                SiteKind(facts["kind"]),
                self._line(facts["place"]),
                facts.get("size", 0),
                code,
                facts.get("issuer"),
                tuple(facts.get("arms", ())),
                facts.get("dominator"),
                tuple(facts.get("exits", ())),
                facts.get("is_library", False),
            )
        return self._sites[number]

    def registers(self, symbol: str) -> int:
        return int(self._description["kernels"][symbol]["registers"])

    def declaration(self, symbol: str) -> Line:
        return self._line(self._description["kernels"][symbol]["place"])

    def _line(self, place: int | None) -> Line:
        return NOWHERE if place is None else self._lines[place]

    def _users_line(self, chain: list[tuple[str, int]]) -> Line:
        """The innermost line of an inlining chain that is not in CUB or another library."""
        own = (at for at in chain if not any(folder in at[0] for folder in self._libraries))
        return Line(*next(own, chain[0]))
