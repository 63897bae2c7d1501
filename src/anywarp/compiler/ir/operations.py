"""The operations that stand for what LLVM has no instruction for.

Each is a call of a declared function. `include/anywarp/primitives.h` declares those that the
headers use. The hardware primitives are all that a back end has to supply.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I32, I64, PTR, VOID, StructType, Type
from anywarp.compiler.ir.values import Instruction, Int, Value

OPERATIONS: Final[dict[str, Operation]] = {}


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    name: str
    result: Type = VOID
    parameters: tuple[Type, ...] = ()
    fixed: bool = False  # gives one thread the same answer throughout a launch
    promise: str = ""  # about the result, as an LLVM attribute

    def __post_init__(self) -> None:
        OPERATIONS[self.name] = self

    def __call__(self, builder: Builder, *arguments: Value) -> Instruction:
        callee = builder.module.declare(self.name, self.result, self.parameters, self.attributes)
        callee.result_attributes = self.promise
        return builder.call(callee, arguments)

    @property
    def attributes(self) -> set[str]:
        if self.fixed:
            return {"memory(none)", "nounwind", "speculatable", "willreturn"}
        # LLVM would take it that the C library's `malloc` succeeds, where it can do without.
        usual = {"convergent", "nobuiltin", "nomerge", "nounwind"}
        return usual | ({"noreturn"} if self is TRAP else set())


def operation(value: Value) -> Operation | None:
    if isinstance(value, Instruction) and value.op == "call":
        return OPERATIONS.get(value.callee)
    return None


def _per_axis(name: str, low: int, highs: tuple[int, int, int]) -> tuple[Operation, ...]:
    return tuple(
        Operation(f"anywarp.{name}.{axis}", I32, fixed=True, promise=f"range(i32 {low}, {high})")
        for axis, high in zip("xyz", highs, strict=True)
    )


# Where the thread is.
THREAD_INDEX: Final = _per_axis("thread.index", 0, (1024, 1024, 64))
BLOCK_SIZE: Final = _per_axis("block.size", 1, (1025, 1025, 65))
BLOCK_INDEX: Final = _per_axis("block.index", 0, (2**31 - 1, 65535, 65535))
GRID_SIZE: Final = _per_axis("grid.size", 1, (-(2**31), 65536, 65536))
GRID_ARRIVALS: Final = Operation("anywarp.grid.arrivals", PTR, fixed=True)  # a barrier's counter

# Hardware primitives. Masks name lanes of the hardware warp; collectives take (kind, members, ...).
LANE: Final = Operation("anywarp.lane", I32, fixed=True)
ACTIVE: Final = Operation("anywarp.active", I64)
SYNC: Final = Operation("anywarp.sync", VOID, (I32, I64))
BALLOT: Final = Operation("anywarp.ballot", I64, (I32, I64, I32))
PERMUTE: Final = Operation("anywarp.permute", I32, (I32, I64, I32, I32))
MATCH: Final = Operation("anywarp.match", I64, (I32, I64, I64))
REDUCE: Final = Operation("anywarp.reduce", I32, (I32, I64, I32))
BARRIER: Final = Operation("anywarp.barrier", I32, (I32, I32, I32, I32))  # id, count, vote, wait
TILE_BARRIER: Final = Int(I32, -1)  # the id of one barrier for each aligned run of `count` threads

# Matrix operations, whose kinds are in `middle/matrix_forms.py`. They use as many words as they
# need. Only the CPU back end takes them whole: for a GPU or a tool they become permutes.
_WORDS: Final = StructType((I32,) * 16)
MULTIPLY: Final = Operation("anywarp.multiply", _WORDS, (I32, I64, *(I32,) * 32))  # A, B, sums
FRAGMENT: Final = Operation("anywarp.fragment", _WORDS, (I32, I64, PTR, I32, *(I32,) * 8))
MATRICES: Final = frozenset({MULTIPLY, FRAGMENT})
COLLECTIVES: Final = frozenset({SYNC, BALLOT, PERMUTE, MATCH, REDUCE, *MATRICES})

BLOCK_BARRIER: Final = (Int(I32, 0), Int(I32, 0), Int(I32, 1))  # the id, count and wait of one


def is_named_barrier(inst: Instruction) -> bool:
    """Whether this is any barrier but that of `__syncthreads()`."""
    if operation(inst) is not BARRIER:
        return False
    number, count, _, wait = inst.arguments
    return (number, count, wait) != BLOCK_BARRIER


#: The kinds of REDUCE, by number.
REDUCTIONS: Final = ("add", "smin", "smax", "umin", "umax", "and", "or", "xor")

# The same for the warp that the program sees, whose width comes first.
WARP_LANE: Final = Operation("anywarp.warp.lane", I32, (I32,), True, "range(i32 0, 64)")
WARP_ACTIVE: Final = Operation("anywarp.warp.active", I64, (I32,))
WARP_SYNC: Final = Operation("anywarp.warp.sync", VOID, (I32, I64))
WARP_COLLECTIVES: Final = {
    Operation(hardware.name.replace(".", ".warp."), hardware.result, (I32, *hardware.parameters)): (
        hardware
    )
    for hardware in (BALLOT, PERMUTE, MATCH, REDUCE, MULTIPLY, FRAGMENT)
}
LOGICAL: Final = {hardware: logical for logical, hardware in WARP_COLLECTIVES.items()}
#: The kind of the permutes that stand for a matrix instruction, which meet no program's shuffles.
FRAGMENT_KIND: Final = 4

# Memory spaces. A shared address is an offset from the start of the block's window.
SHARED_WINDOW: Final = Operation("anywarp.shared", PTR, fixed=True)
DYNAMIC_SHARED: Final = Operation("anywarp.shared.dynamic", PTR, fixed=True)
DYNAMIC_SHARED_BYTES: Final = Operation("anywarp.shared.dynamic.bytes", I32, fixed=True)
IS_SHARED: Final = Operation("anywarp.is.shared", I32, (PTR,))
IS_PRIVATE: Final = Operation("anywarp.is.private", I32, (PTR,))
IS_CONSTANT: Final = Operation("anywarp.is.constant", I32, (PTR,))
SPACE_TESTS: Final = (IS_SHARED, IS_PRIVATE, IS_CONSTANT)

#: Whether the build has the checks of `sanitize` and `diff`. It becomes a constant at once.
IS_CHECKED: Final = Operation("anywarp.is.checked", I32, fixed=True)

# Services.
PROCESSOR: Final = Operation("anywarp.processor", I32, fixed=True)  # that runs this block
PROCESSOR_COUNT: Final = Operation("anywarp.processor.count", I32, fixed=True)
#: Takes an address, and whether that will be written. Only the CPU back end makes it.
PREFETCH: Final = Operation("anywarp.prefetch", VOID, (PTR, I32))
PAUSE: Final = Operation("anywarp.pause")
NANOSECONDS: Final = Operation("anywarp.nanoseconds", I64)
CYCLES: Final = Operation("anywarp.cycles", I64)
CLOCKS: Final = (NANOSECONDS, CYCLES)
TRAP: Final = Operation("anywarp.trap")
ASSERTION_FAILED: Final = Operation("anywarp.assertion_failed", VOID, (PTR, PTR, I32, PTR))
PRINT: Final = Operation("vprintf", I32, (PTR, PTR))
ALLOCATE: Final = Operation("malloc", PTR, (I64,))
RELEASE: Final = Operation("free", VOID, (PTR,))

#: A function of the C math library is declared under its name with this prefix.
MATH_PREFIX: Final = "anywarp.libm."
