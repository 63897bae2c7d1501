"""Loads, stores and addresses."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.types import I64, PTR, VOID, IntType
from anywarp.compiler.ir.values import FALSE, Instruction, Value
from anywarp.compiler.middle import scopes
from anywarp.compiler.options import PAST_CACHE
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.registers import PtxError
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue, join
from anywarp.compiler.ptx.types import PRED, U32, U64

SHARED: Final = "shared|shared::cta|shared::cluster"
SCOPE: Final = "cta|cluster|gpu|sys"
ORDERINGS: Final = {
    "relaxed": "monotonic",
    "acquire": "acquire",
    "release": "release",
    "acq_rel": "acq_rel",
}

_DATA: Final = "v2|v4|v8? b8|b16|b32|b64|b128|u8|u16|u32|u64|s8|s16|s32|s64|f32|f64"
_PRIORITY: Final = "L2::evict_normal|L2::evict_first|L2::evict_last"
_EVICTION: Final = (
    "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate? "
    f"{_PRIORITY}? L2::cache_hint?"
)
_PREFETCH: Final = "L2::64B|L2::128B|L2::256B?"
_READABLE: Final = f"global|local|const|{SHARED}?"
_WRITABLE: Final = f"global|local|{SHARED}?"
_TESTS: Final = {"shared": ops.IS_SHARED, "local": ops.IS_PRIVATE, "const": ops.IS_CONSTANT}
_WIDEST_ATOMIC: Final = 128


@form(
    "ld",
    f"weak|volatile? {_READABLE} ca|cg|cs|lu|cv? nc? {_EVICTION} {_PREFETCH} {_DATA}",
    "d [a] policy?",
)
@form(
    "ld",
    f"mmio? relaxed|acquire {SCOPE} {_READABLE} {_EVICTION} {_PREFETCH} {_DATA}",
    "d [a] policy?",
)
@form("ldu", f"global? {_DATA}", "d [a]")
def load(use: Operands) -> None:
    """`.cg` and `.cv` see what other blocks write; `.ca`, `.cs` and `.lu` what this one does."""
    pointer, targets = use.pointer(1), use.vector(0, use.vector_length)
    width, values = _access_width(use), []
    for offset in range(0, use.type.bits * len(targets), width):
        align = _alignment(offset // 8, use.type.bits * len(targets) // 8)
        inst = use.builder.load(IntType(width), use.builder.offset(pointer, offset // 8), align)
        _strengthen(use, inst, width)
        values += PtxValue(use.builder, inst, use.type.signed).split(use.type.bits)
    for target, value in zip(targets, values, strict=True):
        use.write(target, value)


@form("st", f"weak|volatile? {_WRITABLE} wb|cg|cs|wt? {_EVICTION} {_DATA}", "[a] b policy?")
@form("st", f"mmio? relaxed|release {SCOPE} {_WRITABLE} {_EVICTION} {_DATA}", "[a] b policy?")
def store(use: Operands) -> None:
    """`.cg` and `.wt` are volatile."""
    pointer, width = use.pointer(0), _access_width(use)
    values = [use.read(source) for source in use.vector(1, use.vector_length)]
    step = width // use.type.bits
    for first in range(0, len(values), step):
        offset, value = first * use.type.bits // 8, join(values[first : first + step]).value
        align = _alignment(offset, use.type.bits * len(values) // 8)
        _strengthen(
            use, use.builder.store(value, use.builder.offset(pointer, offset), align), width
        )


@form(
    "cp",
    f"async ca|cg shared|shared::cta global L2::cache_hint? {_PREFETCH}",
    "[to] [from] size filled? policy?",
)
def copy(use: Operands) -> None:
    """The copy is made at once, so there is never one to wait for."""
    builder, size = use.builder, use.immediate(2)
    if size not in (4, 8, 16):
        raise use.wrong(use.operands[2], "is not 4, 8 or 16")
    target, source = use.pointer(0, "shared"), use.pointer(1, "global")
    filled = use.number(size)
    if len(use.operands) - use.has("L2::cache_hint") > 3:
        filled = filled.unless(use.read(3, PRED), 0) if use.is_predicate(3) else use.read(3, U32)
    words = [use.frame.new_register(32) for _ in range(size // 4)]
    for word in words:
        word.write(use.number(0))
    with builder.when(filled.nonzero().value):
        for n, word in enumerate(words):
            place = builder.offset(source, 4 * n)
            loaded = PtxValue(builder, builder.load(IntType(32), place, _alignment(4 * n, size)))
            word.write(loaded & ~(loaded.like(-1) << (filled.max(4 * n) - 4 * n) * 8))
    for n, word in enumerate(words):
        builder.store(word.read().value, builder.offset(target, 4 * n), _alignment(4 * n, size))


@form("cp", "async bulk global shared::cta bulk_group L2::cache_hint?", "[to] [from] size policy?")
def copy_to_global(use: Operands) -> None:
    copy_bytes(use, "global", "shared")


@form("cp", "async bulk? commit_group")
@form("cp", "async bulk? wait_group read?", "count")
@form("cp", "async wait_all")
@form("cp", "async bulk prefetch L2 global L2::cache_hint?", "[a] size policy?")
@form("prefetch", f"global|local? L1|L2|{_PRIORITY}", "[a]")
@form("prefetchu", "L1", "[a]")
@form("applypriority", "global? L2::evict_normal", "[a] size")
@form("discard", "global? L2", "[a] size")
def hint(use: Operands) -> None:
    pass


@form(
    "createpolicy",
    f"fractional|range global? {_PRIORITY}|L2::evict_unchanged L2::evict_first|L2::evict_unchanged?"
    " b64",
    "d a? b? c?",
)
@form("createpolicy", "cvt L2 b64", "d a")
def create_policy(use: Operands) -> PtxValue:
    return use.number(0, 64)


@form("cvta", f"to? global|local|const|{SHARED} u64", "d a")
def convert_address(use: Operands) -> PtxValue:
    """A shared address is an offset into the block's window. Any other is its generic address."""
    address = use.read(1)
    if use.space != "shared":
        return address
    if use.has("to"):
        return use.shared_offset(address)
    return PtxValue(use.builder, use.builder.cast("ptrtoint", use.shared_pointer(address), I64))


@form("isspacep", f"global|local|const|{SHARED}", "p a")
def is_in_space(use: Operands) -> PtxValue:
    pointer = use.builder.cast("inttoptr", use.read(1, U64).value, PTR)

    def test(space: str) -> PtxValue:
        return PtxValue(use.builder, _TESTS[space](use.builder, pointer)).nonzero()

    if use.space == "global":
        return ~(test("shared") | test("local") | test("const"))
    return test(use.space)


def copy_bytes(use: Operands, to: str, source: str) -> PtxValue:
    """Copy between two spaces, as the first three operands say. Returns the size."""
    size = use.read(2, U32).to(64)
    arguments = [use.pointer(0, to), use.pointer(1, source), size.value, FALSE]
    use.builder.intrinsic("memcpy", VOID, arguments, overloads=[PTR, PTR, I64], pure=False)
    return size


def scope(use: Operands) -> str:
    """The device's is the default, and serves for a cluster."""
    return scopes.BLOCK if use.has("cta") else scopes.SYSTEM if use.has("sys") else scopes.DEVICE


def atomic_load(use: Operands, pointer: Value, width: int, ordering: str) -> PtxValue:
    inst = use.builder.load(IntType(width), pointer)
    inst.flags, inst.ordering = ("atomic",), ordering
    return PtxValue(use.builder, inst)


def _alignment(offset: int, vector_bytes: int) -> int:
    """Of a part of a vector. The whole is aligned to its size, and so can be put together again."""
    return min(offset & -offset or vector_bytes, _WIDEST_ATOMIC // 8)


def _is_volatile(use: Operands) -> bool:
    return use.has("volatile", "mmio", *PAST_CACHE) and not use.has("nc")


def _loads_again(use: Operands) -> bool:
    """Whether this load may hit the processor's cache, but must not reuse an earlier value."""
    return use.opcode == "ld" and use.has("ca", "cs", "lu") and not use.has("nc")


def _access_width(use: Operands) -> int:
    """Programs count on a GPU moving a whole vector at once, as when a flag rides with its data."""
    whole = use.type.bits * use.vector_length
    if whole > 2 * _WIDEST_ATOMIC:
        raise PtxError("a vector has at most 256 bits", help="")
    strong = _is_volatile(use) or _loads_again(use) or use.has(*ORDERINGS)
    return min(whole, _WIDEST_ATOMIC) if strong else use.type.bits


def _strengthen(use: Operands, access: Instruction, width: int) -> None:
    volatile = _is_volatile(use)
    if order := use.choice(ORDERINGS):
        access.ordering = scope(use) + ORDERINGS[order]
    elif volatile and width > 64:
        access.ordering = "monotonic"
    elif _loads_again(use):
        access.ordering = scopes.BLOCK + "monotonic"
    access.flags = ("atomic",) * bool(access.ordering) + ("volatile",) * volatile
