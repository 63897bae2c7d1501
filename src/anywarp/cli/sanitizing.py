"""What `anywarp sanitize` and `anywarp diff` share: their options, and how they report."""

from __future__ import annotations

import argparse
import math
import os
import sys
from typing import NoReturn

from anywarp.cli.parser import Parser, positive_number
from anywarp.driver.flags.table import parse_flags
from anywarp.driver.options import BuildOptions
from anywarp.support.outputs import check_output
from anywarp.support.terminal import write_styled
from anywarp.tools.findings import Report
from anywarp.tools.findings.baseline import Baseline, write_baseline
from anywarp.tools.findings.documents import to_json, to_sarif
from anywarp.tools.findings.text import render
from anywarp.tools.sanitize.problems import RULES, Verdict
from anywarp.tools.sanitize.runs import Job
from anywarp.tools.sanitize.wording import counted


def make_parser(command: str, description: str, examples: str) -> Parser:
    parser = Parser(
        f"anywarp {command}",
        f"{description}\nExits with 0 when clean, 1 with findings, and 2 if it cannot do the job.",
        usage="%(prog)s FILE... [options] [compiler flags] [-- ARGS]\n"
        "       %(prog)s --exec [options] -- COMMAND...",
        epilog=f"compiler flags are those of `anywarp run`.\n\nexamples:\n{examples}",
    )
    add = parser.add_argument
    add("--exec", action="store_true", help="run a command that was built with --checks or --jit")
    add("--format", choices=("text", "json", "sarif"), default="text")
    add(
        "--timeout",
        type=seconds,
        default=300,
        metavar="SECONDS",
        help="a run that takes longer is a finding (default: %(default)s)",
    )
    add("--kernel", metavar="REGEX", help="check only the kernels whose names match")
    add(
        "--max-launches",
        type=positive_number,
        default=0,
        metavar="N",
        help="check N of each kernel",
    )
    add("--baseline", metavar="FILE", help="report only the findings that FILE does not hold")
    add("--write-baseline", metavar="FILE", help="accept the present findings into FILE")
    return parser


def parse_program(
    parser: Parser, arguments: list[str], verb: str
) -> tuple[argparse.Namespace, list[str], BuildOptions, list[str]]:
    """Our own options, the files, the compiler's options, and what follows `--`."""
    split = arguments.index("--") if "--" in arguments else len(arguments)
    chosen, others = parser.parse_known_args(arguments[:split])
    options, command = BuildOptions(), arguments[split + 1 :]
    if chosen.exec and (others or not command):
        parser.error("with --exec, put a command after `--`, and give no files or compiler flags")
    files = parse_files(parser, others, options)
    if not files and not chosen.exec:
        parser.error(f"no file to {verb}")
    return chosen, files, options, command


def parse_files(parser: Parser, words: list[str], options: BuildOptions) -> list[str]:
    """The files among `words`. The rest are compiler flags, and go to `options`."""
    files = parse_flags(words, options)
    if unknown := [word for word in files if word.startswith("-") and not os.path.isfile(word)]:
        parser.error(f"unknown flag '{unknown[0]}'")
    return files


def parse_job(parser: Parser, arguments: list[str]) -> tuple[argparse.Namespace, Job]:
    chosen, files, options, command = parse_program(parser, arguments, "check")
    if chosen.write_baseline:
        check_output(chosen.write_baseline)  # before the run, which may be long
    chosen.accepted = Baseline(chosen.baseline) if chosen.baseline else None
    is_document = chosen.format != "text"
    job = Job(
        files, options, command, chosen.timeout, chosen.kernel, chosen.max_launches, is_document
    )
    return chosen, job


def built_cpus() -> list[str]:
    """After `anywarp env cpu64`, programs hold no other image."""
    names = (name.strip() for name in os.environ.get("ANYWARP_TARGETS", "").split(","))
    return [name for name in names if name.startswith("cpu")]


def report(verdict: Verdict, chosen: argparse.Namespace) -> NoReturn:
    findings, remarks = verdict.findings, list(verdict.remarks)
    if chosen.write_baseline:
        write_baseline(chosen.write_baseline, findings)
        remarks.append(f"{counted(len(findings), 'finding')} written to {chosen.write_baseline}")
        findings = []
    elif chosen.accepted:
        findings = chosen.accepted.new(findings)
        remarks.append(
            f"{counted(len(verdict.findings) - len(findings), 'finding')} in the baseline"
        )

    if chosen.format == "text":
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        write_styled("\n".join(render(finding, colour=colour) for finding in findings))
    else:
        write = to_json if chosen.format == "json" else to_sarif
        sys.stdout.write(write(Report(tuple(findings), rules=RULES)))
    sys.stdout.flush()
    summary = counted(len(findings), "finding") if findings else "no findings"
    sys.stderr.writelines(f"anywarp: {line}\n" for line in (summary, *remarks))
    sys.exit(1 if findings else 0)


def amount(text: str) -> float:
    try:
        if 0 <= (number := float(text)) < math.inf:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number of zero or more")


def seconds(text: str) -> float:
    if not (number := amount(text)):
        raise argparse.ArgumentTypeError("it must be more than zero")
    return number
