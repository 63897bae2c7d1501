"""Small functions that a rule may call where it needs control flow. LLVM inlines them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from anywarp.ir.builder import Builder, Rule, rewrite
from anywarp.ir.types import VOID, Type
from anywarp.ir.values import Block, Instruction, Value


def call_helper(
    builder: Builder,
    name: str,
    result: Type,
    arguments: Sequence[Value],
    build: Callable[..., Value],
    lower: Rule | None = None,
) -> Value:
    """Call `name`, whose body is `build(builder, *parameters)` and is then put through `lower`."""
    module = builder.module
    types = [argument.type for argument in arguments]
    helper = module.declare(f"anywarp.helper.{name}", result, types, {"alwaysinline", "convergent"})
    if not helper.blocks:
        helper.linkage = "internal"
        inside = Builder(module, helper, Block())
        inside.start(inside.block)
        inside.emit(Instruction("ret", VOID, [build(inside, *helper.arguments)]))
        if lower:
            rewrite(module, helper, lower)
    return builder.call(helper, arguments)
