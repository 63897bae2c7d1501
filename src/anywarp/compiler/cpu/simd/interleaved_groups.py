"""Join the accesses to the fields of one array element, as in `float4`, into one access.

Alone, each field of such an array is strided. Together they are contiguous across the lanes. The
same goes for the consecutive items of one thread. At scattered places, a record is one access for
each lane in place of a gather for each field.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import Final, NamedTuple

from anywarp.compiler.analysis.alias import Storage, storages
from anywarp.compiler.analysis.linear_addresses import linear_address
from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.builder import DELETED, Builder, rewrite
from anywarp.compiler.ir.operations import LANE, THREAD_INDEX, operation
from anywarp.compiler.ir.types import I32, ArrayType, FloatType, IntType
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value

_MOST_FIELDS: Final = 32
_MOST_PENDING: Final = 16  # runs that are open at once, which keeps the search linear
_FAR: Final = 1 << 16

#: Accesses of one size to neighbouring fields, lowest first.
_Run = list[Instruction]


class _Key(NamedTuple):
    """What the members of a run have in common."""

    writes: bool
    storages: frozenset[Storage]
    base: object  # the address, but for a multiple of the size
    size: int
    most_fields: int
    fewest_fields: int

    def conflicts_with(self, other: _Key) -> bool:
        return (self.writes or other.writes) and not self.storages.isdisjoint(other.storages)


def group_interleaved_accesses(module: Module, function: Function) -> None:
    """A run of loads happens at its earliest member, and a run of stores at its latest."""
    spacings = _spacings(function)
    found = (run for block in function.blocks for run in _runs(block, function, spacings))
    runs = {inst: run for run in found for inst in run}
    loaded: dict[Instruction, list[Value]] = {}
    stored: dict[Instruction, Value] = {}

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if inst not in runs:
            return None
        run, field = runs[inst], IntType(8 * plain_size(inst))
        position, type = run.index(inst), ArrayType(field, len(run))
        start = builder.offset(inst.address, -position * field.size)
        if inst.op == "load":
            if run[0] not in loaded:
                loaded[run[0]] = _load_fields(builder, type, start)
            return builder.cast("bitcast", loaded[run[0]][position], inst.type)
        stored[inst] = builder.cast("bitcast", inst.operands[0], field)
        if all(member in stored for member in run):
            builder.store(builder.aggregate(type, [stored[member] for member in run]), start, 1)
        return DELETED

    rewrite(module, function, rule)


def _load_fields(builder: Builder, record: ArrayType, start: Value) -> list[Value]:
    """Narrow fields are cut from words, which take fewer shuffles, and are often joined again."""
    field = record.element
    unit = I32 if field.size < 4 and record.size % 4 == 0 else field
    if record.size == unit.size:
        units: list[Value] = [builder.load(unit, start, align=1)]
    else:
        whole = builder.load(ArrayType(unit, record.size // unit.size), start, align=1)
        units = [builder.field(whole, number) for number in range(record.size // unit.size)]
    shifts = range(0, unit.bits, field.bits)
    return [builder.resize(builder.binary("lshr", one, n), field) for one in units for n in shifts]


def _runs(block: Block, function: Function, spacings: dict[Value, float]) -> Iterator[_Run]:
    """Yield the runs that may be joined. No access passes one with which it may conflict."""
    pending: dict[_Key, dict[int, Instruction]] = {}
    for inst in block.body:
        if inst.is_pure or not (pending or any(value in spacings for value in inst.operands)):
            continue
        key, offset = None, 0
        if inst.op in ("load", "store") and not inst.flags and plain_size(inst):
            key, offset = _place(inst, function, spacings)
        for other in list(pending):
            if not key or (offset in pending[key] if other == key else other.conflicts_with(key)):
                yield from _neighbours(other, pending.pop(other))
        if key and key.most_fields > 1:
            if key not in pending and len(pending) == _MOST_PENDING:
                oldest = next(iter(pending))
                yield from _neighbours(oldest, pending.pop(oldest))
            pending.setdefault(key, {})[offset] = inst


def _place(inst: Instruction, function: Function, spacings: dict[Value, float]) -> tuple[_Key, int]:
    address, size = linear_address(inst.address), plain_size(inst)
    indices = (spacings.get(i.value, inf) * abs(scale) for i, scale in address.scales.items())
    spacing = min([spacings.get(address.root, inf), *indices])
    key = _Key(
        inst.op == "store",
        frozenset(storages(inst.address, function)),
        (address.root, frozenset(address.scales.items()), address.constant % size),
        size,
        0 if spacing == inf else min(int(spacing) // size, _MOST_FIELDS),
        2 if spacing < _FAR else 4,  # two gathers or lookups are as fast as a pair's transpose
    )
    return key, address.constant


def _neighbours(key: _Key, members: dict[int, Instruction]) -> Iterator[_Run]:
    for offset in sorted(members):
        run: _Run = []
        while len(run) < key.most_fields and offset + len(run) * key.size in members:
            run.append(members.pop(offset + len(run) * key.size))
        if len(run) >= key.fewest_fields:
            yield run


def _spacings(function: Function) -> dict[Value, float]:
    """A guess at the least distance between lanes that differ in a value. Others have no entry.

    Joining loads would only slow those that are contiguous across the lanes, or the same in all.
    """
    found: dict[Value, float] = {}
    for inst in function.instructions():
        inputs = [found[operand] for operand in inst.operands if operand in found]
        if operation(inst) in (THREAD_INDEX[0], LANE):
            found[inst] = 1
        elif inputs:
            found[inst] = _spacing(inst, min(inputs), found)
    return found


def _spacing(inst: Instruction, least: float, found: dict[Value, float]) -> float:
    if inst.op == "getelementptr":
        indices = (found.get(index, inf) * scale for index, scale in offset_terms(inst)[1])
        return min([found.get(inst.operands[0], inf), *indices])
    if inst.op in ("add", "sub", "or", "xor", "zext", "sext", "trunc", "phi", "select", "freeze"):
        return least
    if inst.op in ("mul", "shl", "and") and isinstance(other := inst.operands[1], Int):
        if inst.op == "and":
            return max(least, other.value & -other.value)
        factor = abs(other.signed) if inst.op == "mul" else 1 << other.value % 64
        return min(least * factor, _FAR)
    return _FAR if inst.op in ("mul", "load") else 1  # as in `row * length`, and `index[i]`


def plain_size(inst: Instruction) -> int:
    """The bytes that a load or store moves, or 0 if they are not a plain number."""
    type = inst.type if inst.op == "load" else inst.operands[0].type
    return type.size if isinstance(type, IntType | FloatType) and type.bits == 8 * type.size else 0
