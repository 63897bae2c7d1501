"""Small functions that a rule may call where it needs control flow. LLVM inlines them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from anywarp.compiler.ir.builder import Builder, Rule, rewrite
from anywarp.compiler.ir.cfg import split_block
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.types import VOID, Type
from anywarp.compiler.ir.values import Block, Function, Instruction, Module, Value

_PREFIX: Final = "anywarp.helper."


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
    helper = module.declare(_PREFIX + name, result, types, {"alwaysinline", "convergent"})
    if not helper.blocks:
        helper.linkage = "internal"
        inside = Builder(module, helper, Block())
        inside.start(inside.block)
        inside.emit(Instruction("ret", VOID, [build(inside, *helper.arguments)]))
        if lower:
            rewrite(module, helper, lower)
    return builder.call(helper, arguments)


def inline_helpers(module: Module) -> None:
    """Inline them now, for a pass that must see their loops. Leaves callers normalised."""
    helpers = [f for f in module.definitions if f.name.startswith(_PREFIX)]
    for helper in helpers:
        del module.functions[helper.name]
    for function in module.definitions if helpers else ():
        for block in function.blocks:  # the list grows as blocks are split
            calls = (n for n, inst in enumerate(block.body) if inst.callee.startswith(_PREFIX))
            if (position := next(calls, None)) is not None:
                _inline(function, block, position)
        normalize(function)


def _inline(function: Function, block: Block, position: int) -> None:
    after = split_block(function, block, position + 1)
    call = block.body.pop()
    helper = call.operands[0]
    assert isinstance(helper, Function)
    body = helper.copy()
    body.replace_uses(dict(zip(helper.arguments, call.arguments, strict=True)))
    for inst in body.instructions():
        inst.debug = call.debug
    (last,) = (part for part in body.blocks if not part.successors)
    call.op, call.operands, call.blocks = "phi", last.body.pop().operands, [last]
    after.phis.append(call)
    for source, target in ((block, body.blocks[0]), (last, after)):
        source.body.append(Instruction("br", VOID, blocks=[target]))
    function.blocks += body.blocks
    if block is function.blocks[0]:
        block.body[:0] = [inst for inst in after.body if inst.op == "alloca" and not inst.operands]
        after.body = [inst for inst in after.body if inst.op != "alloca" or inst.operands]
