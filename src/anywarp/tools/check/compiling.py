"""The findings as a compiler's warnings. `driver.warp_warnings` runs this apart."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from anywarp.frontend.options import CompileOptions, Source
from anywarp.support.toolchain import Toolchain
from anywarp.tools.check import symptoms
from anywarp.tools.check.rules import RULES
from anywarp.tools.check.unit import CheckedUnit, Setting, check_unit
from anywarp.tools.findings.text import render

_FLAG: Final = re.compile(r"-W(?P<no>no-)?(?P<error>error=)?(?P<name>.+)")


def _levels(flags: Sequence[str], rules: Sequence[str]) -> dict[str, str]:
    """The severity of each rule that is on. The name `warp-size` stands for them all."""
    enabled, fatal = dict.fromkeys(rules, True), dict.fromkeys(rules, False)
    for found in filter(None, map(_FLAG.fullmatch, flags)):
        for name in (rule for rule in rules if found["name"] in {rule, "warp-size"}):
            if found["error"]:
                fatal[name] = not found["no"]
            if not (found["error"] and found["no"]):
                enabled[name] = not found["no"]
    return {name: "error" if fatal[name] else "warning" for name in rules if enabled[name]}


def as_warnings(source: Source, options: CompileOptions, toolchain: Toolchain) -> tuple[str, bool]:
    """Their text, and whether a flag has made one of them an error."""
    levels = _levels([*options.common_flags, *options.host_flags], list(RULES))
    unit = CheckedUnit(os.path.realpath(source.name), options, source.language)
    outcome = check_unit(unit, Setting(toolchain, levels))
    text, fatal = "", False
    for members in symptoms.group(outcome.sightings):
        members.sort(key=lambda member: levels[member.rule] != "error")
        finding = symptoms.finding(members)
        if levels[finding.rule] == "error":
            finding, fatal = replace(finding, severity="error"), True
        text += render(finding, tag="-Werror=" if finding.severity == "error" else "-W")
    return text, fatal
