"""`anywarp diff`: run a program at several warp sizes, and report where they part ways."""

from __future__ import annotations

from typing import Final, NoReturn

from anywarp.cli.dynamic import amount, make_parser, parse_job, report
from anywarp.devices import find_targets, require_cpu
from anywarp.dynamic.diff import diff
from anywarp.dynamic.elements import Tolerance

_EXAMPLES: Final = """\
  anywarp diff reduce.cu
  anywarp diff main.cpp kernels.cu --devices cpu16,cpu32,cpu64 -- input.txt
  anywarp diff --exec -- ctest
"""


def main(arguments: list[str]) -> NoReturn:
    parser = make_parser(
        "diff", "Run a program at several warp sizes, and name the line where they part.", _EXAMPLES
    )
    add = parser.add_argument
    add("--devices", metavar="D,D", default="cpu32,cpu64", help="(default: %(default)s)")
    add("--rtol", type=amount, metavar="R", help="relative tolerance (default: by the stored type)")
    add("--atol", type=amount, metavar="A", help="absolute tolerance (default: R of the median)")
    add("--strict", action="store_true", help="report data even if the host asks for the width")
    chosen, job = parse_job(parser, arguments)
    devices = tuple(require_cpu(device, "diff") for device in find_targets(chosen.devices))
    if len(devices) < 2:
        parser.error("--devices needs two or more devices of different widths")
    if job.options.compile.mode not in (None, "native"):
        parser.error("diff runs each device at its own width, so the warp size cannot be set")
    report(diff(job, devices, Tolerance(chosen.rtol, chosen.atol), chosen.strict), chosen)
