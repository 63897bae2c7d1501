"""Keep each unit's object, under a key of its own text.

An edit moves the lines of all that follows it, so the key leaves line numbers out. The object holds
none. Each place that goes with it is stored as the metadata node that gave its line, and is read
from that node again. Warnings and the tools' tables do hold lines, so those need the same lines.
"""

from __future__ import annotations

import os
import pickle
import re
from dataclasses import replace
from typing import Final

from anywarp.compiler.cpu.abi import UNIT_SYMBOL
from anywarp.compiler.cpu.compilation import BlockShape
from anywarp.compiler.cpu.target import find_target
from anywarp.compiler.image.unit_code import UnitCode, generate_code, run_cpu_passes
from anywarp.compiler.ir.locations import place_of
from anywarp.compiler.ir.text_module import TextModule
from anywarp.compiler.ir.values import Module
from anywarp.compiler.options import ImageOptions
from anywarp.compiler.units import Unit
from anywarp.support.cache import inputs, store
from anywarp.support.diagnostics import Location

_LINE: Final = re.compile(r"[lL]ine: (\d+)")


def compile_unit(
    unit: Unit, options: ImageOptions, setting: str, shape: BlockShape | None = None
) -> UnitCode:
    """`setting` stands for anywarp's version and the processor. The caller trims the cache."""
    code, _, metadata = unit.text.partition("\n!llvm.module.flags")
    kernels = tuple(replace(kernel, location=None) for kernel in unit.interface.kernels)
    has_tables = options.checks or options.counters
    key = store.key(
        inputs.digest((code + _LINE.sub("", metadata)).encode()),
        (replace(unit.interface, kernels=kernels), unit.defines, options, shape, setting),
        os.getcwd() if has_tables else "",
    )
    lines = inputs.digest(" ".join(_LINE.findall(metadata)).encode())
    if found := store.load(key):
        stored: tuple[UnitCode, dict[Location, str] | None] = pickle.loads(found.data)
        made, anchors = stored
        if found.notes["lines"] == lines:
            return made
        if anchors is not None:
            return _moved(made, anchors, _nodes(metadata))
    target, symbol = find_target(options.processor), f"{UNIT_SYMBOL}_{key}"
    made = generate_code(run_cpu_passes(unit, options, target, symbol, shape))
    holds_lines = has_tables or made.warnings or made.dumps
    anchors = None if holds_lines else _anchors(made, _nodes(metadata))
    store.add(key, store.Product(pickle.dumps((made, anchors)), {"lines": lines}), inputs.NONE)
    return made


def _nodes(metadata: str) -> Module:
    return Module(metadata=TextModule(metadata).metadata())


def _anchors(made: UnitCode, nodes: Module) -> dict[Location, str] | None:
    """A node on the line of each of the unit's places, or None if one of them has none."""
    wanted = {*(place for place, _ in made.sites), *(report.location for report in made.reports)}
    lines = {str(place.line) for place in wanted if place}
    found: dict[Location, str] = {}
    for node, text in nodes.metadata.items():
        if (line := _LINE.search(text)) and line[1] in lines:
            place = place_of(nodes, node)
            found.setdefault(place, node)
            found.setdefault(replace(place, column=0), node)  # where the optimiser merged two
    anchors = {place: found.get(place, "") for place in wanted if place}
    return anchors if all(anchors.values()) else None


def _moved(made: UnitCode, anchors: dict[Location, str], nodes: Module) -> UnitCode:
    def moved(place: Location | None) -> Location | None:
        return place and replace(place, line=place_of(nodes, anchors[place]).line)

    return replace(
        made,
        sites=tuple((moved(place), order) for place, order in made.sites),
        reports=tuple(replace(report, location=moved(report.location)) for report in made.reports),
    )
