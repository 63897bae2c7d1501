"""Keep the paths that seldom run out of the way of the others.

Our IR drops branch weights when it is parsed, so a call marks each such path until LLVM has
optimised the module for the last time but one.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import VOID
from anywarp.compiler.ir.values import Function, Value

_MARK: Final = "anywarp.mark.rare"
_WEIGHTS: Final = '!prof !{{!"branch_weights", i32 {}, i32 {}}}'
_ODDS: Final = 1000


@contextmanager
def rarely(builder: Builder, condition: Value) -> Iterator[None]:
    with builder.when(condition):
        builder.call(builder.module.declare(_MARK, VOID, (), {"cold", "nounwind"}), ())
        yield


def weigh_branches(function: Function) -> None:
    """Replace the marks by weights."""
    rare = {block for block in function.blocks if any(i.callee == _MARK for i in block.body)}
    for block in function.blocks:
        block.body = [inst for inst in block.body if inst.callee != _MARK]
        if len(block.successors) == 2 and not rare.isdisjoint(block.successors):
            odds = (1 if successor in rare else _ODDS for successor in block.successors)
            block.terminator.metadata = _WEIGHTS.format(*odds)
