"""Spill a lane's live values to private memory while the software scheduler holds it back.

In registers, every value that any waiting place needs would be live everywhere.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from anywarp.compiler.gpu.amd.memory import PRIVATE
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.cfg import predecessors
from anywarp.compiler.ir.loops import Edge
from anywarp.compiler.ir.ssa import Definitions, Use, homes, uses
from anywarp.compiler.ir.types import I8, ArrayType, align_up
from anywarp.compiler.ir.values import Block, Instruction, Value


def spill_across(builder: Builder, pauses: Sequence[Edge], outside: set[Block]) -> None:
    """Spill what is live on `pauses`, unless it is defined `outside`. No such edge is a branch."""
    function = builder.function
    home, sources = homes(function), predecessors(function.blocks)
    readers: defaultdict[Value, list[Use]] = defaultdict(list)
    for use in uses(function):
        value = use[0].operands[use[1]]
        if value in home and home[value] not in outside:
            readers[value].append(use)

    frame = builder.alloca(I8, 16)
    frame.type = PRIVATE
    ends = dict.fromkeys(pauses, 0)
    for value, its_uses in readers.items():
        live = _live_on_entry(home[value], its_uses, sources)
        copies = {home[value]: value}
        for leave, resume in (pause for pause in pauses if pause[1] in live):
            offset = align_up(ends[leave, resume], value.type.alignment)
            ends[leave, resume] = offset + value.type.size
            its_uses.append((_access(builder, leave, frame, offset, value, "store"), 0, leave))
            copies[resume] = _access(builder, resume, frame, offset, value, "load")
        if len(copies) > 1:
            Definitions(sources, copies).bind(its_uses)
    frame.subject = ArrayType(I8, max(ends.values(), default=0))


def _live_on_entry(
    home: Block, readers: list[Use], sources: Mapping[Block, list[Block]]
) -> set[Block]:
    live: set[Block] = set()
    pending = [block for _, _, block in readers]
    while pending:
        if (block := pending.pop()) is not home and block not in live:
            live.add(block)
            pending += sources[block]
    return live


def _access(
    builder: Builder, block: Block, frame: Value, offset: int, value: Value, op: str
) -> Instruction:
    """Append a spill or a reload. It is volatile, or LLVM would put the frame in registers."""
    builder.block, end = block, block.body.pop()
    place = builder.offset(frame, offset)
    access = builder.store(value, place) if op == "store" else builder.load(value.type, place)
    access.flags = ("volatile",)
    block.body.append(end)
    return access
