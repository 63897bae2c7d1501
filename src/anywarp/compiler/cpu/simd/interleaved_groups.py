"""Join the accesses to the fields of one array element, as in `float4`, into one access.

Alone, each field of such an array is strided. Together they are contiguous across the lanes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from anywarp.compiler.ir.addresses import constant_offset, offset_terms
from anywarp.compiler.ir.builder import DELETED, Builder, rewrite
from anywarp.compiler.ir.types import ArrayType, FloatType, IntType
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value

_MOST_FIELDS = 8

#: Accesses of one size to neighbouring fields, lowest first.
_Run = list[Instruction]


def group_interleaved_accesses(module: Module, function: Function) -> None:
    """A run of loads happens at its earliest member, and a run of stores at its latest."""
    runs = {inst: run for block in function.blocks for run in _runs(block) for inst in run}
    loaded: dict[Instruction, Value] = {}
    stored: dict[Instruction, Value] = {}

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if inst not in runs:
            return None
        run, field = runs[inst], IntType(8 * plain_size(inst))
        position, type = run.index(inst), ArrayType(field, len(run))
        start = builder.offset(inst.address, -position * field.size)
        if inst.op == "load":
            if run[0] not in loaded:
                loaded[run[0]] = builder.load(type, start, align=1)
            return builder.cast("bitcast", builder.field(loaded[run[0]], position), inst.type)
        stored[inst] = builder.cast("bitcast", inst.operands[0], field)
        if all(member in stored for member in run):
            builder.store(builder.aggregate(type, [stored[member] for member in run]), start, 1)
        return DELETED

    rewrite(module, function, rule)


def _runs(block: Block) -> Iterator[_Run]:
    """Yield the groups of accesses that may be joined.

    Loads may pass other loads. Nothing may come between the stores of a run.
    """
    pending: defaultdict[tuple[Value, int], dict[int, Instruction]] = defaultdict(dict)
    kind: object = None
    for inst in block.body:
        if inst.is_pure:
            continue
        key, offset = None, 0
        if inst.op in ("load", "store") and not inst.flags and plain_size(inst):
            base, offset = constant_offset(inst.address)
            key = base, plain_size(inst)
        group = key if inst.op == "store" else inst.op
        if group != kind or key is None or offset in pending.get(key, ()):
            for (base, size), members in pending.items():
                yield from _neighbours(base, size, members)
            pending.clear()
        kind = group
        if key:
            pending[key][offset] = inst


def _neighbours(base: Value, size: int, members: dict[int, Instruction]) -> Iterator[_Run]:
    if not isinstance(base, Instruction) or base.op != "getelementptr":
        return
    index, scale = offset_terms(base)[1][-1]
    overlap = any(offset % size for offset in members)
    if overlap or not 2 <= _multiplier(index) * scale // size <= _MOST_FIELDS:
        return
    for offset in sorted(members):
        if offset - size not in members:
            run: _Run = []
            while offset + len(run) * size in members:
                run.append(members[offset + len(run) * size])
            if 2 <= len(run) <= _MOST_FIELDS:
                yield run


def _multiplier(index: Value) -> int:
    """The 3 of `a[3 * i]`."""
    while isinstance(index, Instruction) and index.op in ("zext", "sext"):
        index = index.operands[0]
    if isinstance(index, Instruction) and index.op in ("mul", "shl"):
        factor = index.operands[1]
        if isinstance(factor, Int) and factor.value < 64:
            return factor.value if index.op == "mul" else 1 << factor.value
    return 1


def plain_size(inst: Instruction) -> int:
    """The bytes that a load or store moves, or 0 if they are not a plain number."""
    type = inst.type if inst.op == "load" else inst.operands[0].type
    return type.size if isinstance(type, IntType | FloatType) and type.bits == 8 * type.size else 0
