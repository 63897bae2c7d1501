"""`anywarp sanitize`: run a program once, and report what its kernels do that is undefined."""

from __future__ import annotations

import os
from typing import Final, NoReturn

from anywarp.cli.sanitizing import built_cpus, make_parser, parse_job, report
from anywarp.targets.devices import DEFAULT_DEVICE, find_device, require_cpu
from anywarp.tools.sanitize.verdict import sanitize

_EXAMPLES: Final = """\
  anywarp sanitize scan.cu
  anywarp sanitize scan.cu --device cpu64 --warp-size 32 --leaks -- input.txt
  anywarp sanitize --exec --max-launches 3 -- ctest
"""


def main(arguments: list[str]) -> NoReturn:
    parser = make_parser(
        "sanitize",
        "Run a program, and report bad accesses, races and misuse of barriers and warps.",
        _EXAMPLES,
    )
    parser.add_argument(
        "--device",
        metavar="D",
        default=_usual_device(),
        help="cpu8, cpu16, cpu32 or cpu64 (default: %(default)s)",
    )
    parser.add_argument("--leaks", action="store_true", help="report memory that is never freed")
    chosen, job = parse_job(parser, arguments)
    report(sanitize(job, require_cpu(find_device(chosen.device), "sanitize"), chosen.leaks), chosen)


def _usual_device() -> str:
    return os.environ.get("ANYWARP_DEVICE") or next(iter(built_cpus()), DEFAULT_DEVICE.name)
