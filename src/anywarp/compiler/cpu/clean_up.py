"""The passes with which LLVM tidies a unit after widening."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.llvm import INSTCOMBINE, LlvmModule

_SIMPLIFYCFG: Final = "simplifycfg<switch-range-to-icmp>"
_LOOP_PASSES: Final = (
    *("loop-instsimplify", "loop-simplifycfg", "licm<no-allowspeculation>", "loop-rotate"),
    *("licm<allowspeculation>", "simple-loop-unswitch"),
)
_PASSES: Final = (
    *("sroa", "early-cse<memssa>", "jump-threading", "correlated-propagation", _SIMPLIFYCFG),
    *(INSTCOMBINE, "aggressive-instcombine", "tailcallelim", _SIMPLIFYCFG),
    *("reassociate", "constraint-elimination"),
    f"loop-mssa({','.join(_LOOP_PASSES)})",
    *(_SIMPLIFYCFG, INSTCOMBINE, "loop(loop-idiom,indvars,loop-deletion)"),
    *("sroa", "vector-combine", "mldst-motion", "gvn", "sccp", "bdce", INSTCOMBINE),
    *("jump-threading", "correlated-propagation", "adce", "memcpyopt", "dse"),
    "loop-mssa(licm<allowspeculation>)",
    *("simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>", INSTCOMBINE),
)


def clean_up(code: LlvmModule) -> None:
    """One thread's code has been optimised already, so this tidies only what widening made.

    Kernels are as fast as after a second `-O2`. With only SROA, InstCombine and SimplifyCFG, which
    hoist nothing out of the work-item loop, the benchmarks take 13% longer.
    """
    code.run([f"function({','.join(_PASSES)})"])
