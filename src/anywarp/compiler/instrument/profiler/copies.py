"""Turn copies into what a GPU runs: loads and stores if they are short, and else a loop."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.instrument.profiler.addresses import alignment_of
from anywarp.compiler.instrument.profiler.requests import is_copy
from anywarp.compiler.ir.builder import DELETED, Builder
from anywarp.compiler.ir.normalize import normalize
from anywarp.compiler.ir.types import I64, IntType
from anywarp.compiler.ir.values import FALSE, Block, Function, Instruction, Int, Module, Value

_LONGEST_UNROLLED: Final = 256
_WIDEST_PIECE: Final = 8


def expand_short_copy(builder: Builder, inst: Instruction) -> Value | None:
    """Replace a short `memcpy` by loads and stores.

    The optimiser reuses the values of loads and stores, and seldom those of a copy.
    """
    if not inst.callee.startswith("llvm.memcpy.") or _is_long(inst) or inst.arguments[3] != FALSE:
        return None
    destination, source, length, _ = inst.arguments
    assert isinstance(length, Int)
    align = inst.align or 1
    size = min(alignment_of(length.value | align), _WIDEST_PIECE)
    offsets = {at: alignment_of(at | align) for at in range(0, length.value, size)}
    values = [
        builder.load(IntType(8 * size), builder.offset(source, at), known)
        for at, known in offsets.items()
    ]
    for value, (at, known) in zip(values, offsets.items(), strict=True):
        builder.store(value, builder.offset(destination, at), known)
    return DELETED


def expand_long_copies(module: Module, function: Function) -> None:
    if not any(map(_is_long, function.instructions())):
        return
    originals, function.blocks = function.blocks, []
    builder, ends = Builder(module, function, originals[0]), dict[Block, Block]()
    for block in originals:
        body, block.body = block.body, []
        builder.start(block)
        for inst in body:
            if _is_long(inst):
                _emit_loop(builder, inst)
            else:
                builder.block.body.append(inst)
        ends[block] = builder.block
    for phi in (phi for block in originals for phi in block.phis):
        phi.blocks = [ends[source] for source in phi.blocks]
    normalize(function)


def _is_long(inst: Instruction) -> bool:
    if not is_copy(inst) or "memmove" in inst.callee:
        return False
    length = inst.arguments[2]
    return not isinstance(length, Int) or length.value > _LONGEST_UNROLLED


def _emit_loop(builder: Builder, inst: Instruction) -> None:
    destination, source, length, _ = inst.arguments
    size = alignment_of(length.value | (inst.align or 1)) if isinstance(length, Int) else 1
    builder.debug, type = inst.debug, IntType(8 * size)
    length = builder.resize(length, I64)
    with (
        builder.when(builder.compare("ne", length, 0)),
        builder.count(Int(I64, 0), length, size) as offset,
    ):
        if "memset" in inst.callee:
            value = builder.mul(builder.resize(source, type), ((1 << type.bits) - 1) // 255)
        else:
            value = builder.load(type, builder.offset(source, offset))
        builder.store(value, builder.offset(destination, offset))
