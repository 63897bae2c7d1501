"""The checked places of a program, as `compiler/instrument/sanitizer/sites.py` described them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from anywarp.support.diagnostics import Location


class FileNames:
    """Turns a trace's absolute paths into the names that the user gave, or relative ones."""

    def __init__(self, given: Iterable[str]) -> None:
        self._given = {os.path.abspath(name): name for name in given}
        self._here = os.path.join(os.getcwd(), "")

    def locate(self, path: str, line: int, column: int) -> Location:
        return Location(self._given.get(path) or path.removeprefix(self._here), line, column)


@dataclass(frozen=True, slots=True)
class Frame:
    location: Location
    function: str


@dataclass(frozen=True, slots=True)
class Site:
    kind: str = "unknown"
    chain: tuple[Frame, ...] = ()  # the line, and then its inlined callers
    function: str = ""  # of the CUDA API, if the line calls one to get here
    variable: str = ""
    space: str = ""
    type: str = "raw"  # of what a write stores
    purpose: str = ""  # of a use
    primitive: str = ""  # of a collective
    bits: int = 0  # of what a shift shifts
    number: int = 0  # of lanes, that the site fixes
    fed_by: tuple[int, ...] = ()  # the sites that depend on the warp size and may feed this one

    @property
    def location(self) -> Location | None:
        return self.chain[0].location if self.chain else None

    @property
    def operation(self) -> str:
        return f"`{self.function}`" if self.function else "this warp operation"


def read_sites(
    first: int, description: dict[str, Any], names: FileNames
) -> Iterator[tuple[int, Site]]:
    frames = [Frame(names.locate(*place[:3]), place[3]) for place in description["places"]]
    for number, facts in enumerate(description["sites"], first):
        facts["chain"] = tuple(frames[index] for index in facts.get("chain", ()))
        facts["fed_by"] = tuple(first + index for index in facts.get("fed_by", ()))
        yield number, Site(**facts)
