"""Atomic operations and fences."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

from anywarp.compiler.ir.types import I1, VOID, StructType
from anywarp.compiler.ir.values import Block, Instruction, Value
from anywarp.compiler.ptx.instructions.floating import BRAIN_HALVES, HALVES, pack, unpack
from anywarp.compiler.ptx.instructions.memory import ORDERINGS, SCOPE, SHARED, atomic_load, scope
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.table import Meaning, form
from anywarp.compiler.ptx.terms import PtxValue

_WHERE: Final = f"{'|'.join(ORDERINGS)}? {SCOPE}? global|{SHARED}?"
_UPDATES: Final = {
    **{name: name for name in ("and", "or", "xor", "add", "min", "max")},
    "exch": "xchg",
    "inc": "uinc_wrap",
    "dec": "udec_wrap",
}
_ON_HALVES: Final[dict[str, Callable[[PtxValue, PtxValue], PtxValue]]] = {
    "add": operator.add,
    "min": PtxValue.min,
    "max": PtxValue.max,
}


def _atom_and_red(*rows: str) -> Callable[[Meaning], Meaning]:
    def add(meaning: Meaning) -> Meaning:
        for opcode, operands in (("atom", "d [a] b policy?"), ("red", "[a] b policy?")):
            for row in rows:
                form(opcode, f"{_WHERE} L2::cache_hint? {row}", operands)(meaning)
        return meaning

    return add


@_atom_and_red(
    "and|or|xor b32|b64",
    "add|min|max u32|s32|u64|s64",
    "inc|dec u32",
    "add f64",
    "add v2|v4? f32",
    f"add|min|max noftz v2|v4|v8? {HALVES}|{BRAIN_HALVES}",
)
@form("atom", f"{_WHERE} L2::cache_hint? exch b32|b64|b128", "d [a] b policy?")
def read_and_update(use: Operands) -> None:
    returns, length = use.opcode == "atom", use.vector_length
    pointer = use.pointer(int(returns))
    values = [use.read(source) for source in use.vector(returns + 1, length)]
    for n, value in enumerate(values):
        old = _update_element(use, use.builder.offset(pointer, n * use.type.bits // 8), value)
        if returns:
            use.write(use.vector(0, length)[n], old)


@form("atom", f"{_WHERE} cas b16|b32|b64|b128", "d [a] expected new")
def compare_and_swap(use: Operands) -> PtxValue:
    swap = _swap(use, use.pointer(1), use.read(2), use.read(3), _ordering(use))
    return PtxValue(use.builder, use.builder.field(swap, 0))


@form("membar", "cta|gl|sys")
@form("fence", f"sc|acq_rel|acquire|release? {SCOPE}")
def fence(use: Operands) -> None:
    ordering = "seq_cst" if use.opcode == "membar" or use.has("sc") else "acq_rel"
    use.builder.emit(Instruction("fence", VOID, ordering=scope(use) + ordering))


@form("fence|membar", "proxy alias")
@form("fence", f"proxy async global|{SHARED}?")
@form("fence", "mbarrier_init release cluster")
def proxy_fence(use: Operands) -> None:
    """Memory is reached in only one way, so there is nothing to order."""


def update(
    use: Operands, pointer: Value, width: int, change: Callable[[PtxValue], PtxValue], order: str
) -> PtxValue:
    """Apply `change` atomically, by compare-and-swap. Returns the old bits."""
    builder, loop, after = use.builder, Block(), Block()
    first, before = atomic_load(use, pointer, width, "monotonic"), builder.block
    builder.jump(loop)
    builder.start(loop)
    phi = builder.phi([(first.value, before)])
    old = PtxValue(builder, phi)
    swap = _swap(use, pointer, old, change(old), order)
    phi.operands.append(builder.field(swap, 0))
    phi.blocks.append(builder.block)
    builder.branch(builder.field(swap, 1), after, loop)
    builder.start(after)
    return old


def _update_element(use: Operands, pointer: Value, value: PtxValue) -> PtxValue:
    type, name = use.type, use.choice(_UPDATES)
    if type.is_float and not type.is_native_float:

        def change(old: PtxValue) -> PtxValue:
            return pack(list(map(_ON_HALVES[name], unpack(old, type), unpack(value, type))), type)

        return update(use, pointer, type.bits, change, _ordering(use))
    prefix = "f" if type.is_float else "u" if name in ("min", "max") and not type.signed else ""
    inst = Instruction("atomicrmw", value.value.type, [pointer, value.value])
    inst.predicate, inst.ordering = prefix + _UPDATES[name], _ordering(use)
    inst.align = type.bits // 8
    return PtxValue(use.builder, use.builder.emit(inst), type.signed)


def _swap(use: Operands, pointer: Value, expected: PtxValue, new: PtxValue, ordering: str) -> Value:
    type = StructType((new.value.type, I1))
    on_failure = "acquire" if "acq" in ordering else "monotonic"
    inst = Instruction("cmpxchg", type, [pointer, expected.value, new.value], align=new.width // 8)
    inst.ordering = f"{ordering} {on_failure}"
    return use.builder.emit(inst)


def _ordering(use: Operands) -> str:
    return scope(use) + ORDERINGS[use.choice(ORDERINGS) or "relaxed"]
