"""Give each lane its own copy of a kernel's local arrays, in the vector's scratch memory.

An array whose address goes only into loads and stores is laid out as [element][lane], so that
lanes with the same index touch one vector. Any other is laid out as [lane][element].
"""

from __future__ import annotations

from collections import defaultdict
from typing import Final

from anywarp.compiler.ir.addresses import offset_terms, origins
from anywarp.compiler.ir.builder import DELETED, Builder, rewrite
from anywarp.compiler.ir.operations import LANE, Operation, operation
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import I8, I64, PTR, ArrayType, IntType, PointerType, align_up
from anywarp.compiler.ir.values import Function, Instruction, Int, Module, Value

PRIVATE: Final = Operation("anywarp.private", PTR, fixed=True)


def is_in_private_array(pointer: Value) -> bool:
    """Whether `pointer` surely points into one of the arrays that were placed here."""
    return all(operation(origin) is PRIVATE for origin in origins(pointer))


def rows_at(pointer: Value) -> ArrayType | None:
    """The rows of a private array that is laid out as [element][lane], given its start."""
    if not isinstance(pointer, Instruction) or pointer.op != "getelementptr":
        return None
    rows, is_marker = pointer.subject, pointer.operands[1:] == [Int(I64, 0)]
    return rows if is_marker and isinstance(rows, ArrayType) else None


def place_private_arrays(module: Module, function: Function, lanes: int) -> int:
    """Returns the bytes that one vector needs."""
    users: defaultdict[Value, list[Instruction]] = defaultdict(list)
    for inst in function.instructions():
        for operand in inst.operands:
            users[operand].append(inst)
    granules: dict[Value, int] = {}  # of each pointer into an interleaved array
    for array in (inst for inst in function.blocks[0].body if inst.op == "alloca"):
        granules.update(_interleavable(array, users))
    end = 0

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        nonlocal end
        if inst.op == "alloca" and inst.subject:
            size = align_up(max(inst.subject.size, 1), granules.get(inst, inst.align))
            start = align_up(end, max(inst.align, 64))
            end = start + size * lanes
            lane = builder.mul(builder.resize(LANE(builder), I64), granules.get(inst, size))
            first = builder.offset(builder.offset(PRIVATE(builder), start), lane)
            if granule := granules.get(inst):  # this adds nothing, but is what `rows_at` reads
                rows = ArrayType(ArrayType(I8, granule * lanes), size // granule)
                first = builder.offset(first, Int(I64, 0), rows)
            return carry(inst, first)
        if inst.op == "getelementptr" and inst in granules:
            constant, terms = offset_terms(inst)
            address = builder.offset(inst.operands[0], constant * lanes)
            for index, scale in terms:
                distance = builder.mul(builder.resize(index, I64, "sext"), scale * lanes)
                address = builder.offset(address, distance)
            return carry(inst, address)
        if inst.op in ("load", "store") and inst.address in granules:
            return _split_access(builder, inst, granules[inst.address], lanes)
        return None

    def carry(old: Value, new: Value) -> Value:
        if old in granules:
            granules[new] = granules[old]
        return new

    rewrite(module, function, rule)
    remove_dead_code(function)
    return end


def _interleavable(array: Instruction, users: dict[Value, list[Instruction]]) -> dict[Value, int]:
    """Every pointer into `array`, with the largest unit that all accesses are made of."""
    pointers, granule = [(array, 8)], 8
    for pointer, known_multiple in pointers:
        for user in users[pointer]:
            if user.op == "getelementptr":
                constant, terms = offset_terms(user)
                steps = [constant, known_multiple, *(scale for _, scale in terms)]
                pointers.append((user, min(step & -step for step in steps if step)))
                continue
            moved = user.operands[0] if user.op == "store" else user
            if user.op not in ("load", "store") or moved is pointer or moved.type.fields:
                return {}
            if moved.type.bits != 8 * moved.type.size:
                return {}
            granule = min(
                granule, moved.type.size, max(known_multiple, min(user.align, array.align))
            )
    return {pointer: granule for pointer, _ in pointers}


def _split_access(builder: Builder, inst: Instruction, granule: int, lanes: int) -> Value | None:
    type = inst.type if inst.op == "load" else inst.operands[0].type
    if type.size == granule:
        return None
    whole, piece = IntType(type.bits), IntType(8 * granule)
    places = {
        8 * offset: builder.offset(inst.address, offset * lanes)
        for offset in range(0, type.size, granule)
    }
    is_pointer = isinstance(type, PointerType)
    if inst.op == "store":
        bits = builder.cast("ptrtoint" if is_pointer else "bitcast", inst.operands[0], whole)
        for shift, place in places.items():
            builder.store(builder.resize(builder.binary("lshr", bits, shift), piece), place)
        return DELETED
    bits = Int(whole, 0)
    for shift, place in places.items():
        part = builder.resize(builder.freeze(builder.load(piece, place)), whole)
        bits = builder.binary("or", builder.binary("shl", part, shift), bits)
    return builder.cast("inttoptr" if is_pointer else "bitcast", bits, type)
