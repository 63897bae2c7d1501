"""`anywarp diff`: run a program at several warp sizes, and report where they part ways."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Final, NoReturn

from anywarp.cli.parser import Parser
from anywarp.cli.sanitizing import amount, make_parser, parse_files, parse_job, report
from anywarp.targets.devices import Device, find_targets, require_cpu
from anywarp.tools.sanitize.diff.elements import Tolerance
from anywarp.tools.sanitize.diff.verdict import diff
from anywarp.tools.sanitize.runs import Job

_EXAMPLES: Final = """\
  anywarp diff reduce.cu
  anywarp diff main.cpp kernels.cu --devices cpu16,cpu32,cpu64 -- input.txt
  anywarp diff reduce.cu --hip reduce.hip --devices cpu32,cpu64:gfx942
  anywarp diff --exec -- ctest
"""


def main(arguments: list[str]) -> NoReturn:
    parser = make_parser(
        "diff", "Run a program at several warp sizes, and name the line where they part.", _EXAMPLES
    )
    add = parser.add_argument
    add("--devices", metavar="D,D", default="cpu32,cpu64", help="(default: %(default)s)")
    add(
        "--hip",
        metavar="'WORDS'",
        help="other files or more flags, for the devices after the first",
    )
    add("--rtol", type=amount, metavar="R", help="relative tolerance (default: by the stored type)")
    add(
        "--atol",
        type=amount,
        metavar="A",
        help="absolute tolerance (default: by rounding)",
    )
    add("--strict", action="store_true", help="report data even if the host asks for the width")
    chosen, job = parse_job(parser, arguments)
    devices = tuple(require_cpu(device, "diff") for device in find_targets(chosen.devices))
    if len({device.width for device in devices}) < 2:
        parser.error("--devices needs two or more devices of different widths")
    if chosen.hip is not None:
        job = _with_port(parser, job, chosen.hip, devices[1:])
    builds = [job.options, *(options for _, options in job.ports.values())]
    if any(options.compile.mode not in (None, "native") for options in builds):
        parser.error("diff runs each device at its own width, so the warp size cannot be set")
    report(diff(job, devices, Tolerance(chosen.rtol, chosen.atol), chosen.strict), chosen)


def _with_port(parser: Parser, job: Job, words: str, devices: Sequence[Device]) -> Job:
    """The port's files take the place of the job's, and its flags follow the job's."""
    if not job.files:
        parser.error("--hip cannot go with --exec: let the command choose by ANYWARP_DEVICE")
    options = deepcopy(job.options)
    try:
        files = parse_files(parser, shlex.split(words), options) or job.files
    except ValueError as error:
        parser.error(f"cannot read --hip: {str(error).lower()}")
    return replace(job, ports=dict.fromkeys(devices, (files, options)))
