"""Split very long basic blocks, on which LLVM's code generator takes quadratic time.

Its instruction selector, two-address pass and local register splitting all work on one block at a
time. LLVM would merge blocks that a plain jump connects, so each cut is a branch on a volatile
flag that is never set.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.builder import Builder, at_entry
from anywarp.compiler.ir.cfg import split_block
from anywarp.compiler.ir.types import I8
from anywarp.compiler.ir.values import Function, Int, Module

#: In instructions. A branch this seldom costs nothing that can be measured.
LONGEST: Final = 1500


def split_long_blocks(module: Module, function: Function, longest: int = LONGEST) -> None:
    """Leaves about `longest` instructions in a block at most. Run it last: it hinders passes."""
    long = [block for block in function.blocks if len(block.body) > longest]
    if not long:
        return
    entry = function.blocks[0]
    with at_entry(module, function) as builder:
        flag = builder.alloca(I8)
        builder.store(Int(I8, 0), flag).flags = ("volatile",)
    # A stack slot is made once only if it stays in the entry block.
    entry.body.sort(key=lambda inst: inst.op != "alloca" or bool(inst.operands))
    for block in long:
        first = sum(inst.op == "alloca" for inst in block.body)
        # LLVM sinks arithmetic into a block that returns, so the terminator gets one of its own.
        for position in range(len(block.body) - 1, first, -longest):
            rest = split_block(function, block, position)
            builder = Builder(module, function, block)
            is_set = builder.load(I8, flag)
            is_set.flags = ("volatile",)
            with builder.when(builder.compare("ne", is_set, 0)):
                builder.store(Int(I8, 0), flag).flags = ("volatile",)
            builder.jump(rest)
