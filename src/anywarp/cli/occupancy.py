"""`anywarp occupancy`: how many warps a multiprocessor holds, and what limits them."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Final

from anywarp.cli.parser import Parser, positive_number, whole_number
from anywarp.targets.gpus.architectures import ARCHITECTURES, Architecture, find_architecture
from anywarp.targets.gpus.occupancy import Occupancy, best_block_size, occupancy

_EXAMPLES: Final = """\
examples:
  anywarp occupancy --arch sm_90 --threads 256 --registers 64 --shared-bytes 16384
  anywarp occupancy --arch gfx942 --threads 256 --registers 96 --format json
"""


def main(arguments: list[str]) -> None:
    known = "".join(
        f"  {gpu.name:9}{gpu.product:19}{gpu.origin}\n" for gpu in ARCHITECTURES.values()
    )
    parser = Parser(
        "anywarp occupancy",
        "Say how many blocks of a kernel fit on one multiprocessor, and what limits them.",
        epilog=f"architectures:\n{known}\n{_EXAMPLES}",
    )
    add = parser.add_argument
    add("--arch", metavar="A", default="sm_90", help="the GPU (default: %(default)s)")
    add("--threads", metavar="T", type=positive_number, required=True, help="in a block")
    add("--registers", metavar="R", type=whole_number, default=0, help="of a thread")
    add(
        "--shared-bytes",
        metavar="S",
        type=whole_number,
        default=0,
        help="of a block, static and dynamic together",
    )
    add("--format", choices=("text", "json"), default="text")
    chosen = parser.parse_args(arguments)
    gpu, needs = find_architecture(chosen.arch), (chosen.registers, chosen.shared_bytes)
    found, best = occupancy(gpu, chosen.threads, *needs), best_block_size(gpu, *needs)
    if chosen.format == "json":
        print(json.dumps({**asdict(found), "best_block_size": best}, indent=2))
        return
    print(*_describe(gpu, found), sep="\n")
    if best:
        warps = occupancy(gpu, best, *needs).warps_per_sm
        gain = f"{warps} warps" if warps > found.warps_per_sm else "as many warps as this one"
        print(f"best block size  {best} threads, which gives {gain}")


def _describe(gpu: Architecture, found: Occupancy) -> list[str]:
    allowed = (f"{name} {count}" for name, count in found.blocks_by_resource.items())
    warps, problem = found.warps_per_sm, f": {found.problem}" if found.problem else ""
    return [
        f"architecture     {gpu.name} ({gpu.product}, {gpu.origin})",
        f"occupancy        {found.occupancy:.0%}: {warps} warps of {gpu.most_warps}",
        f"resident blocks  {found.blocks_per_sm}",
        f"limited by       {found.limited_by.replace('_', ' ')}{problem}",
        f"blocks by limit  {', '.join(allowed).replace('_', ' ')}",
    ]
