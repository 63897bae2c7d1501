"""The memory instructions that a GPU's compiler would emit for a block's accesses.

An access is cut into pieces no wider than its alignment. Neighbouring pieces are then joined into
vectors of up to 16 bytes, if those are known to be aligned and nothing in between forbids it. In
global memory only a type can promise alignment. In shared and local memory the compiler knows
where each array lies, and uses that for whole words.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Final

from anywarp.compiler.instrument.profiler.abi import MemorySpace, SiteKind
from anywarp.compiler.instrument.profiler.addresses import (
    WIDEST_ACCESS,
    Alignments,
    Base,
    alignment_of,
    split_address,
)
from anywarp.compiler.instrument.profiler.spaces import Spaces
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.values import Block, Instruction, Int, Value

_WORD: Final = 4


@dataclass(eq=False, slots=True)
class MemoryRequest:
    kind: SiteKind
    space: MemorySpace
    at: Instruction  # it is made here, at `offset` from the address in operand `position`
    position: int
    offset: int
    size: int
    base: Base
    serves: list[Instruction]  # the accesses that it does all or a part of

    @property
    def pointer(self) -> Value:
        return self.at.operands[self.position]


@dataclass(slots=True)
class _Run:
    """Accesses of one kind from one base, which nothing stands between."""

    kind: SiteKind
    space: MemorySpace
    base: Base
    origins: set[Value]
    pieces: list[tuple[int, MemoryRequest]] = field(
        default_factory=list
    )  # with distances from the base
    promise: tuple[int, int] = (1, 0)  # a modulus, and the base's remainder


def is_copy(inst: Instruction) -> bool:
    return inst.callee.startswith(("llvm.memcpy.", "llvm.memmove.", "llvm.memset."))


def is_access(inst: Instruction) -> bool:
    return inst.op in ("load", "store") or inst.op in ATOMICS or is_copy(inst)


def find_requests(block: Block, spaces: Spaces, alignments: Alignments) -> list[MemoryRequest]:
    finished: list[_Run] = []
    runs: dict[tuple[SiteKind, Base], _Run] = {}
    for inst in block.body:
        is_ordered = bool(inst.flags or inst.ordering) or inst.op in ATOMICS
        if is_ordered if is_access(inst) else not inst.is_pure:
            runs.clear()
        for kind, position, size in _sides(inst):
            pointer = inst.operands[position]
            base, start = split_address(pointer)
            own = runs.get((kind, base)) or _Run(kind, spaces.of(pointer), base, origins(pointer))
            align = alignment_of(size if inst.op in ATOMICS else inst.align or 1)
            own.promise = max(own.promise, (align, -start % align))
            runs = {
                key: run
                for key, run in runs.items()
                if not _stands_between(own, range(start, start + size), run, spaces)
            }
            if not own.pieces or (kind, base) not in runs:
                own = runs[kind, base] = replace(own, pieces=[])
                finished.append(own)
            offset = 0
            while offset < size:
                width = min(align, 1 << (size - offset).bit_length() - 1)
                piece = MemoryRequest(kind, own.space, inst, position, offset, width, base, [inst])
                own.pieces.append((start + offset, piece))
                offset += width
        if is_ordered and is_access(inst):
            runs.clear()
    return [request for run in finished for request in _join(run, alignments)]


def _sides(inst: Instruction) -> Iterator[tuple[SiteKind, int, int]]:
    """Each access of `inst`: its kind, the operand that holds its address, and its size."""
    if inst.op == "load":
        yield SiteKind.LOAD, 0, inst.type.size
    elif inst.op == "store":
        yield SiteKind.STORE, 1, inst.operands[0].type.size
    elif inst.op in ATOMICS:
        yield SiteKind.ATOMIC, 0, inst.operands[-1].type.size
    elif is_copy(inst) and isinstance(length := inst.arguments[2], Int):
        if "memset" not in inst.callee:
            yield SiteKind.LOAD, 2, length.value
        yield SiteKind.STORE, 1, length.value


def _stands_between(access: _Run, span: range, run: _Run, spaces: Spaces) -> bool:
    """Whether later pieces cannot join `run`, once `access` has touched the bytes of `span`."""
    if access.base == run.base:
        overlaps = (at < span.stop and span.start < at + piece.size for at, piece in run.pieces)
        return access.kind == run.kind and any(overlaps)
    # Different fields of two aligned vectors cannot overlap.
    are_vectors = min(access.promise[0], run.promise[0]) > len(span)
    if access.kind == run.kind == SiteKind.LOAD or are_vectors:
        return False
    return not all(spaces.are_apart(a, b) for a in access.origins for b in run.origins)


def _join(run: _Run, alignments: Alignments) -> list[MemoryRequest]:
    modulus, remainder = run.promise
    if run.space in (MemorySpace.SHARED, MemorySpace.LOCAL) and all(
        p.size >= _WORD for _, p in run.pieces
    ):
        modulus, remainder = max(run.promise, alignments.of_base(run.base))

    def cover(
        start: int, size: int, pieces: list[tuple[int, MemoryRequest]]
    ) -> list[MemoryRequest]:
        """`pieces` are those that begin in an aligned range."""
        touched = {byte for at, piece in pieces for byte in range(at, at + piece.size)}
        if len(pieces) < 2 or size == 1 or max(touched) >= start + size:
            return [piece for _, piece in pieces]
        if len(touched) == size or (
            run.kind == SiteKind.LOAD and _is_worth_a_gap(len(touched), size)
        ):
            at, chosen = pieces[0 if run.kind == SiteKind.LOAD else -1]
            chosen.serves = list(dict.fromkeys(piece.at for _, piece in pieces))
            chosen.offset, chosen.size = chosen.offset + start - at, size
            return [chosen]
        halves = ((first, range(first, first + size // 2)) for first in (start, start + size // 2))
        return [
            request
            for first, half in halves
            for request in cover(first, len(half), [pair for pair in pieces if pair[0] in half])
        ]

    size = min(modulus, WIDEST_ACCESS)
    ranges: dict[int, list[tuple[int, MemoryRequest]]] = {}
    for at, piece in run.pieces:
        ranges.setdefault(at - (at + remainder) % size, []).append((at, piece))
    return [request for start, pieces in ranges.items() for request in cover(start, size, pieces)]


def _is_worth_a_gap(needed: int, size: int) -> bool:
    """Whether to read some fields as one vector, with the bytes between them.

    Three fields of a `float4` are read as one vector, and so are any two of a `uchar4`.
    """
    return 4 * needed >= 3 * size or size <= _WORD
