"""`anywarp check`: find and repair hard-coded warp sizes without running anything."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Final, NoReturn

from anywarp.cli.parser import Parser
from anywarp.driver.flags.table import parse_flags
from anywarp.driver.options import BuildOptions
from anywarp.support import outputs, terminal
from anywarp.support.toolchain import find_toolchain
from anywarp.support.toolchain.environment import tool_environment
from anywarp.tools.check import headers
from anywarp.tools.check.config import Config, load_config, require_rules
from anywarp.tools.check.inputs import gather_inputs
from anywarp.tools.check.project import Policy, Project
from anywarp.tools.check.rules import RULES
from anywarp.tools.check.syntax import libclang
from anywarp.tools.check.unit import Setting
from anywarp.tools.findings import Finding, Report, documents, text
from anywarp.tools.findings.baseline import Baseline, write_baseline
from anywarp.tools.findings.model import shown_path

_EPILOG: Final = """\
compiler flags, as for nvcc or clang:
  -I DIR, -D NAME[=VALUE], -U NAME, -include FILE, -std=c++NN, -arch=sm_NN

exit status: 0 if all was analysed and is clean, 1 with findings, 2 otherwise
"""
_DOCUMENTS: Final = {"json": documents.to_json, "sarif": documents.to_sarif}


def main(arguments: list[str]) -> NoReturn:
    parser = _parser()
    chosen, rest = parser.parse_known_args(arguments)
    if chosen.explain:
        require_rules([chosen.explain])
        print(f"{chosen.explain}\n\n{RULES[chosen.explain].manual}", flush=True)
        sys.exit(0)
    names = [word for word in parse_flags(rest, BuildOptions()) if word != "--"]
    if not names:
        parser.error("no file or folder to check")
    if chosen.jobs < 1:
        parser.error("--jobs must be at least 1")
    if chosen.diff and chosen.format != "text":
        parser.error(f"--diff and --format {chosen.format} would both write to stdout")
    status = _check(names, rest, chosen)
    sys.stdout.flush()
    sys.exit(status)


def _check(names: list[str], flags: list[str], chosen: argparse.Namespace) -> int:
    config = _config(chosen)
    rules, policy = config.rules, _policy(config, names, chosen)
    inputs = gather_inputs(names, flags, config)
    if chosen.write_baseline:
        outputs.check_output(chosen.write_baseline)  # before anything is fixed
    toolchain = find_toolchain()
    libclang.load(toolchain.clang)
    environment = tool_environment()  # libclang reads ours
    os.environ.clear()
    os.environ.update(environment)
    setting = Setting(toolchain, rules, headers.index(inputs.known_headers))
    with _progress(len(inputs.sources) + len(inputs.headers)) as tick:
        project = Project(setting, policy, chosen.jobs, tick)
        project.check(inputs)
        findings = tuple(project.findings())
        if chosen.fix or chosen.diff:
            project.repair(unsafe=chosen.unsafe_fixes)
    for path in dict.fromkeys(project.refused):
        _say(f"left out a fix after which {shown_path(path)} would not compile")
    if chosen.diff:
        terminal.write_data(b"".join(project.diff()))
        _say(f"{_count(len(project.texts), 'file')} would change")
    elif chosen.fix:
        project.write()
        _say(f"changed {_count(len(project.texts), 'file')}")
        findings = tuple(project.findings())
    if chosen.write_baseline:
        write_baseline(chosen.write_baseline, findings)
        _say(f"wrote {_count(len(findings), 'finding')} to {chosen.write_baseline}")
        findings = ()

    gaps = (*inputs.gaps, *project.gaps())
    report = Report(findings, gaps, {name: RULES[name].manual for name in rules})
    _print(report, chosen)
    _say(_summary(report, len(project.checked), chosen))
    if any(gap.whole for gap in gaps):
        return 2
    return 1 if findings else 2 if gaps and not config.allow_partial else 0


def _parser() -> Parser:
    parser = Parser(
        "anywarp check",
        "Find code that is right at only one of the warp sizes 32 and 64.\n"
        "A PATH is a file, a folder or a compile_commands.json.",
        usage="%(prog)s PATH... [options] [compiler flags]",
        epilog=_EPILOG,
    )
    add = parser.add_argument
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--unsafe-fixes", action="store_true", help="with --fix or --diff, the other fixes too")
    add("--diff", action="store_true", help="print the fixes as a patch, and change nothing")
    add("--format", choices=("text", *_DOCUMENTS), default="text")
    add("--explain", metavar="RULE", help="describe a rule")
    for name, purpose in (("select", "use only these"), ("ignore", "leave these out")):
        add(f"--{name}", metavar="RULE,...", action="extend", type=_listed, help=purpose)
    add("--exclude", metavar="GLOB", action="append", default=[], help="leave these files out")
    add("--config", metavar="FILE", help="default: the nearest anywarp.toml or pyproject.toml")
    add("--baseline", metavar="FILE", help="report only the findings that FILE lacks")
    add("--write-baseline", metavar="FILE", help="accept the present findings")
    add("--allow-partial", action="store_true", help="exit 0 even if some code does not parse")
    add(
        "-j",
        "--jobs",
        metavar="N",
        type=int,
        default=len(os.sched_getaffinity(0)),
        help="files to check at once",
    )
    return parser


def _listed(value: str) -> list[str]:
    return [name.strip() for name in value.split(",")]


def _config(chosen: argparse.Namespace) -> Config:
    config = load_config(chosen.config)
    if chosen.select:
        config.select, config.ignore = chosen.select, []
    config.ignore += chosen.ignore or []
    config.exclude += chosen.exclude
    config.baseline = chosen.baseline or config.baseline
    config.allow_partial |= chosen.allow_partial
    return config


def _policy(config: Config, names: list[str], chosen: argparse.Namespace) -> Policy:
    baseline = Baseline(config.baseline) if config.baseline and not chosen.write_baseline else None
    paths = [os.path.realpath(name) for name in (".", *names)]
    roots = tuple(os.path.join(p if os.path.isdir(p) else os.path.dirname(p), "") for p in paths)

    def reports(findings: Sequence[Finding]) -> list[Finding]:
        kept = [finding for finding in findings if not config.excludes(finding.place.file)]
        return baseline.new(kept) if baseline else kept

    return Policy(reports, lambda path: path.startswith(roots) and not config.excludes(path))


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], object]]:
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    # Without a thread to refresh it, since the workers are forked.
    with Progress(
        console=Console(file=sys.__stderr__), transient=True, auto_refresh=False
    ) as progress:
        task = progress.add_task("checking", total=total)
        yield lambda: progress.update(task, advance=1, refresh=True)


def _print(report: Report, chosen: argparse.Namespace) -> None:
    if chosen.format in _DOCUMENTS:
        sys.stdout.write(_DOCUMENTS[chosen.format](report))
    elif not chosen.diff:
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        output = "".join(text.render(finding, colour=colour) + "\n" for finding in report.findings)
        terminal.write_styled(output)
    sys.stdout.flush()
    sys.stderr.writelines(map(text.render_gap, report.gaps))


def _summary(report: Report, checked: int, chosen: argparse.Namespace) -> str:
    incomplete = len({gap.file for gap in report.gaps})
    parts = [f"{_count(len(report.findings), 'finding')} in {_count(checked, 'file')}"]
    if incomplete:
        parts.append(f"{incomplete} not fully analysed, which may hide more")
    if not (chosen.fix and chosen.unsafe_fixes):
        for kind, flags in (("safe", "--fix"), ("unsafe", "--fix --unsafe-fixes")):
            if fixable := sum(finding.fix == kind for finding in report.findings):
                parts.append(f"{flags} mends {fixable}{' more' * ('mends' in parts[-1])}")
    return "; ".join(parts)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _say(news: str) -> None:
    print(f"anywarp: {news}", file=sys.stderr)
