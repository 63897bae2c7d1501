"""clang's `__nvvm_` builtins, each spelled as the PTX that it stands for."""

from __future__ import annotations

import re
from typing import Final

PREFIX: Final = "llvm.nvvm."

#: From the intrinsic's name to a template, in which the result, if any, is `$0`.
BUILTINS: Final = {
    r"read\.ptx\.sreg\.warpsize": "mov.u32 $0, WARP_SZ",
    r"read\.ptx\.sreg\.lanemask\.(\w+)": r"mov.u32 $0, %lanemask_\1",
    r"read\.ptx\.sreg\.(clock64|globaltimer)": r"mov.u64 $0, %\1",
    r"read\.ptx\.sreg\.(.+)": r"mov.u32 $0, %\1",
    r"barrier\.cta\.sync(?:\.aligned)?\.all": "barrier.sync $0",
    r"barrier\.cta\.(sync|arrive)(?:\.aligned)?\.count": r"barrier.\1 $0, $1",
    r"barrier\.cta\.red\.popc(?:\.aligned)?\.all": "barrier.red.popc.u32 $0, $1, $2",
    r"barrier\.cta\.red\.(and|or)(?:\.aligned)?\.all": r"barrier.red.\1.pred $0, $1, $2",
    r"bar\.warp\.sync": "bar.warp.sync $0",
    r"membar\.(cta|gl|sys)": r"membar.\1",
    r"isspacep\.(global|shared|local|const)": r"isspacep.\1 $0, $1",
    r"activemask": "activemask.b32 $0",
    r"shfl\.sync\.(\w+)\.[if]32": r"shfl.sync.\1.b32 $0, $2, $3, $4, $1",
    r"vote\.ballot\.sync": "vote.sync.ballot.b32 $0, $2, $1",
    r"vote\.(all|any|uni)\.sync": r"vote.sync.\1.pred $0, $2, $1",
    r"match\.any\.sync\.i(32|64)": r"match.any.sync.b\1 $0, $2, $1",
    r"redux\.sync\.(add|min|max)": r"redux.sync.\1.s32 $0, $1, $2",
    r"redux\.sync\.u(min|max)": r"redux.sync.\1.u32 $0, $1, $2",
    r"redux\.sync\.(and|or|xor)": r"redux.sync.\1.b32 $0, $1, $2",
    r"prmt": "prmt.b32 $0, $1, $2, $3",
    r"fns": "fns.b32 $0, $1, $2, $3",
    r"nanosleep": "nanosleep.u32 $0",
    r"exit": "exit",
    r"(ex2|lg2|sin|cos|rcp|sqrt|rsqrt)\.approx(\.ftz|)\.f(?:32)?": r"\1.approx\2.f32 $0, $1",
    r"(rcp|sqrt)\.(r[nzmp])(\.ftz|)\.f": r"\1.\2\3.f32 $0, $1",
    r"(add|mul|div)\.(r[nzmp]|approx)(\.ftz|)\.f": r"\1.\2\3.f32 $0, $1, $2",
    r"fma\.(r[nzmp])(\.ftz|)\.f": r"fma.\1\2.f32 $0, $1, $2, $3",
}


def template_for(intrinsic: str) -> str | None:
    name = intrinsic.removeprefix(PREFIX)
    for pattern, template in BUILTINS.items():
        if match := re.fullmatch(pattern, name):
            return match.expand(template)
    return None
