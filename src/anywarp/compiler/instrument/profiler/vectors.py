"""Keep the fields of a copied `float4` together through the optimiser.

nvcc reads such a value in one access, and writes all of it back. LLVM would move each field's load
to where it is used, and drop the stores of the fields that have not changed.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from anywarp.compiler.instrument.profiler.abi import MemorySpace
from anywarp.compiler.instrument.profiler.spaces import Spaces
from anywarp.compiler.ir.addresses import constant_offset
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.operations import Operation
from anywarp.compiler.ir.types import F32, F64, I8, I32, I64, IntType, Type
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value

_TYPES: Final[tuple[Type, ...]] = (I8, IntType(16), I32, I64, F32, F64)
#: A token is made from all the fields. Each field is then used through a mark that needs it.
_GATHER: Final = {t: Operation(f"anywarp.mark.gather.{t}", I32, (t, I32), True) for t in _TYPES}
_FIELD: Final = {t: Operation(f"anywarp.mark.field.{t}", t, (t, I32), True) for t in _TYPES}


def bind_fields(module: Module, function: Function) -> None:
    """Load all fields of a vector at its first one, with marks that keep the loads together."""
    spaces = Spaces(function)
    vectors = {loads[0]: loads for block in function.blocks for loads in _vectors(block, spaces)}
    marked: dict[Instruction, Value] = {}

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if loads := vectors.get(inst):
            start, copies = offsets[inst], [load.copy() for load in loads]
            token: Value = Int(I32, 0)
            for load, copy in zip(loads, copies, strict=True):
                copy.operands = [builder.offset(inst.address, offsets[load] - start)]
                token = _GATHER[load.type](builder, builder.emit(copy), token)
            for load, copy in zip(loads, copies, strict=True):
                marked[load] = _FIELD[load.type](builder, copy, token)
        return marked.get(inst)

    offsets = {
        load: constant_offset(load.address)[1] for loads in vectors.values() for load in loads
    }
    rewrite(module, function, rule)


def release_field(_: Builder, inst: Instruction) -> Value | None:
    """Remove a mark that `bind_fields` made. Runs after the optimiser."""
    return inst.arguments[0] if inst.callee.startswith("anywarp.mark.field.") else None


def _vectors(block: Block, spaces: Spaces) -> Iterator[list[Instruction]]:
    """Yield the loads of each vector's fields.

    The loads that one copy was cut into share its place, and no write comes between them.
    """
    runs: list[list[Instruction]] = [[]]
    for inst in block.body:
        is_access = inst.op in ("load", "store") and not inst.flags
        space = spaces.of(inst.address) if is_access else None
        # A generic pointer may lead to the very array that a local store writes.
        is_generic = any(spaces.of(load.address) == MemorySpace.GENERIC for load in runs[-1][:1])
        if inst.is_pure or (space == MemorySpace.LOCAL and not is_generic):
            continue
        is_field = inst.op == "load" and inst.type in _FIELD and bool(inst.debug)
        if not is_field or space not in (
            MemorySpace.GENERIC,
            MemorySpace.GLOBAL,
            MemorySpace.SHARED,
        ):
            runs.append([])
        elif runs[-1] and _are_of_one_copy(runs[-1][0], inst):
            runs[-1].append(inst)
        else:
            runs.append([inst])
    return (run for run in runs if len(run) > 1 and any(x.align > x.type.size for x in run))


def _are_of_one_copy(first: Instruction, other: Instruction) -> bool:
    bases = (constant_offset(load.address)[0] for load in (first, other))
    return first.debug == other.debug and next(bases) == next(bases)
