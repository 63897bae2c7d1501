"""`anywarp profile`: run a program, and count what its warps do, line by line."""

from __future__ import annotations

import argparse
import json
import math
import os
import sys
from functools import partial
from typing import Final, NoReturn, get_args

from anywarp.cli.parser import Parser, positive_number
from anywarp.cli.sanitizing import built_cpus, parse_program, seconds
from anywarp.compiler.options import ExecutorChoice
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.outputs import check_output, protect, write_output
from anywarp.targets.devices import DEFAULT_DEVICE, Device, find_device, require_cpu
from anywarp.targets.gpus.architectures import Architecture, find_architecture
from anywarp.tools.profile.document import to_document
from anywarp.tools.profile.model import ProfileRequest, architecture_for
from anywarp.tools.profile.runs import profile
from anywarp.tools.profile.terminal import to_text
from anywarp.tools.sanitize.runs import Job

_EPILOG: Final = """\
compiler flags, --warp-size among them, are those of `anywarp run`.

examples:
  anywarp profile transpose.cu --html report.html
  anywarp profile scan.cu --arch gfx942 --warp-size 32 --sweep -- input.txt
  anywarp profile --exec --max-launches 3 --format json -- ctest
"""


def main(arguments: list[str]) -> NoReturn:
    parser = _parser()
    chosen, files, options, command = parse_program(parser, arguments, "profile")
    if chosen.exec and chosen.executor != "auto":
        parser.error("--executor is chosen when a program is built, so it cannot go with --exec")
    device, gpu = _hardware(chosen)
    protect(files)
    for flag, path in (("--html", chosen.html), ("--regroup", chosen.regroup)):
        _require_writable(flag, path)
    options.compile.executor, options.compile.checks = chosen.executor, False
    is_json = chosen.format == "json"
    job = Job(files, options, command, chosen.timeout, chosen.kernel, chosen.max_launches, is_json)
    wants_detail = chosen.latency or bool(chosen.html)
    request = ProfileRequest(
        device, gpu, chosen.sample, chosen.registers, chosen.sweep, wants_detail, chosen.regroup
    )

    found = profile(job, request)
    sys.stdout.write(json.dumps(to_document(found), indent=1) + "\n" if is_json else to_text(found))
    sys.stdout.flush()
    sys.stderr.writelines(f"anywarp: {remark}\n" for remark in found.remarks)
    if chosen.html:
        from anywarp.tools.profile.report import to_html

        write_output(
            chosen.html, to_html(found, " ".join(files or command)).encode(errors="replace")
        )
    sys.exit(1 if found.run.has_failed else 0)


def _parser() -> Parser:
    parser = Parser(
        "anywarp profile",
        "Run a program, and count divergence, sectors, bank conflicts and more for each line.\n"
        "Exits with 0, with 1 if the program failed, and with 2 if it cannot do the job.",
        usage="%(prog)s FILE... [options] [compiler flags] [-- ARGS]\n"
        "       %(prog)s --exec [options] -- COMMAND...",
        epilog=_EPILOG,
    )
    add = parser.add_argument
    add("--exec", action="store_true", help="run a command whose programs the drivers built")
    add("--device", metavar="D", help="cpu8, cpu16, cpu32 or cpu64 (default: as wide as the GPU)")
    add("--arch", metavar="A", help="the GPU to count for (default: sm_90, or gfx942 on cpu64)")
    add("--format", choices=("text", "json"), default="text")
    add("--html", metavar="OUT", help="also write a report, as one file")
    add("--latency", action="store_true", help="model how many warps hide a kernel's latency")
    add("--sweep", action="store_true", help="compare the program at widths 8, 16, 32 and 64")
    add("--regroup", metavar="OUT", help="write the order that keeps similar threads together")
    add_number = partial(add, type=positive_number, default=0, metavar="N")
    add_number("--sample", help="count one block in N (default: all, unless the grid is costly)")
    add_number("--registers", help="of each thread, in place of the estimate")
    add("--kernel", metavar="REGEX", help="count only the kernels whose names match")
    add_number("--max-launches", help="count N of each kernel")
    add(
        "--timeout", type=seconds, default=math.inf, metavar="SECONDS", help="stop the program then"
    )
    add("--executor", choices=get_args(ExecutorChoice), default="auto", help="as for `anywarp run`")
    return parser


def _hardware(chosen: argparse.Namespace) -> tuple[Device, Architecture]:
    """Each of `--device` and `--arch` follows the other, if only one is given."""
    if chosen.arch and not chosen.device:
        gpu = find_architecture(chosen.arch)
        return find_device(f"cpu{gpu.warp_size}"), gpu
    built = built_cpus() if chosen.exec else []
    usual = built[0] if built and DEFAULT_DEVICE.name not in built else DEFAULT_DEVICE.name
    name = chosen.device or os.environ.get("ANYWARP_DEVICE") or usual
    device = require_cpu(find_device(name), "profile")
    return device, architecture_for(device, chosen.arch)


def _require_writable(flag: str, path: str | None) -> None:
    """Before the run, which may be long."""
    if path is None:
        return
    check_output(path)
    if not path or os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        raise AnywarpError(f"{flag} needs a file in a folder that exists, and '{path}' is not one")
