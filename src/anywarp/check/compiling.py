"""The findings as a compiler's warnings, for a build in native mode."""

from __future__ import annotations

import pickle
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

from anywarp.check.texts import WARP_WORDS, read_with_includes
from anywarp.driver.options import CompileOptions, Source
from anywarp.toolchain import Toolchain
from anywarp.toolchain.environment import tool_environment

_PATIENCE_SECONDS = 120


class Warnings(NamedTuple):
    text: str = ""
    fatal: bool = False  # only if a flag names the rule: `-Werror` alone never makes it so


def warp_warnings(source: Source, options: CompileOptions, toolchain: Toolchain) -> Warnings:
    """Runs in another process, so that it neither holds up the back end nor can crash the build."""
    native = options.mode == "native" or not (options.mode or options.as_nvcc)
    if not native or options.checks or "-w" in options.common_flags:
        return Warnings()
    folders = [folder for _, folder in options.include_dirs]
    texts = read_with_includes([source.name, *options.included_files], folders)
    if not any(map(WARP_WORDS.search, texts.values())):
        return Warnings()
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((source.name, options, toolchain)),
            env=tool_environment(),
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return Warnings(f"anywarp: warning: {source.name} was not checked for warp-size bugs\n")
    return Warnings(*pickle.loads(done.stdout))


def _levels(flags: Sequence[str], rules: Sequence[str]) -> dict[str, str]:
    """The severity of each rule that is on. The name `warp-size` stands for them all."""
    enabled, fatal = dict.fromkeys(rules, True), dict.fromkeys(rules, False)
    for flag in flags:
        for name in rules:
            match (
                flag.replace("warp-size", name)
                if flag.endswith("warp-size") and not flag.endswith(tuple(rules))
                else flag
            ):
                case given if given == f"-Werror={name}":
                    enabled[name] = fatal[name] = True
                case given if given == f"-Wno-error={name}":
                    fatal[name] = False
                case given if given in {f"-W{name}", f"-Wno-{name}"}:
                    enabled[name] = given == f"-W{name}"
    return {name: "error" if fatal[name] else "warning" for name in rules if enabled[name]}


def _main() -> None:
    import os
    from dataclasses import replace

    from anywarp.check import symptoms
    from anywarp.check.rules import RULES
    from anywarp.check.unit import Setting, Unit, check_unit
    from anywarp.findings.text import render

    name, options, toolchain = pickle.load(sys.stdin.buffer)
    levels = _levels([*options.common_flags, *options.host_flags], list(RULES))
    outcome = check_unit(Unit(os.path.realpath(name), options), Setting(toolchain, levels))
    text, fatal = "", False
    for members in symptoms.group(outcome.sightings):
        members.sort(key=lambda member: levels[member.rule] != "error")
        finding = symptoms.finding(members)
        if levels[finding.rule] == "error":
            finding, fatal = replace(finding, severity="error"), True
        text += render(finding, tag="-Werror=" if finding.severity == "error" else "-W")
    pickle.dump((text, fatal), sys.stdout.buffer)


if __name__ == "__main__":
    _main()
