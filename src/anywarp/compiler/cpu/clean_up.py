"""The passes with which LLVM tidies a unit after widening.

One thread's code has been optimised already, so these are those of `-O2`'s function passes that
find something to do in what widening made. With only SROA, InstCombine and SimplifyCFG, which hoist
nothing out of the work-item loop, the benchmarks take 13% longer.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.llvm import INSTCOMBINE, LlvmModule

_PASSES: Final = (
    # The linearizer's variables become values, and its flags branches again.
    *("sroa", "early-cse<memssa>", "jump-threading", "simplifycfg<switch-range-to-icmp>"),
    # What the vectors of a block have in common leaves the loop over them.
    *(INSTCOMBINE, "reassociate", "loop-mssa(loop-rotate,licm,simple-loop-unswitch)"),
    "loop(indvars,loop-deletion)",
    # Accesses that are repeated, or whose value nothing reads, go.
    *("sroa", "vector-combine", "gvn", "sccp", INSTCOMBINE, "jump-threading", "memcpyopt", "dse"),
    "loop-mssa(licm)",
    *("simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>", INSTCOMBINE),
)


def clean_up(code: LlvmModule) -> None:
    code.run([f"function({','.join(_PASSES)})"])
