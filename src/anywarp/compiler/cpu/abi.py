"""The compiler's copy of `native/runtime/image_abi.h`, which documents each field."""

from __future__ import annotations

from enum import IntEnum, IntFlag
from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import I32, I64, PTR, ArrayType, StructType, Type
from anywarp.compiler.ir.values import Aggregate, Int, Value

#: Starts the name of each table that the runtime or another object looks for.
TABLE_PREFIX: Final = "anywarp_"
IMAGE_SYMBOL: Final = "anywarp_image"
UNIT_SYMBOL: Final = "anywarp_unit"  # in a library that is compiled at a launch, it points to that
WARNINGS_SYMBOL: Final = "anywarp_warnings"
SERVICES_SYMBOL: Final = "anywarp.services"
#: What an image calls itself, and what those libraries need. The loader makes the digits unique.
SONAME: Final = "anywarp-image-0000000000000000"


class Record:
    def __init__(self, **fields: Type) -> None:
        self.fields = fields
        self.type = StructType(tuple(fields.values()))
        self.offsets = dict(zip(fields, self.type.offsets, strict=False))

    def address(self, builder: Builder, record: Value, field: str) -> Value:
        return builder.offset(record, self.offsets[field])

    def read(self, builder: Builder, record: Value, field: str) -> Value:
        return builder.load(self.fields[field], self.address(builder, record, field))

    def constant(self, **values: Value | int) -> Aggregate:
        parts = ((type, values[name]) for name, type in self.fields.items())
        return Aggregate(self.type, tuple(Int(t, v) if isinstance(v, int) else v for t, v in parts))

    def array(self, items: list[Aggregate]) -> Aggregate:
        return Aggregate(ArrayType(self.type, len(items)), tuple(items))


def _dim3(name: str) -> dict[str, Type]:
    return {f"{name}_{axis}": I32 for axis in "xyz"}


BLOCK: Final = Record(
    **_dim3("index"), **_dim3("size"), **_dim3("grid"), dynamic_shared_bytes=I32,
    params=PTR, shared=PTR, dynamic_shared=PTR, scratch=PTR, grid_arrivals=PTR,
    resumption=I32, votes=I32,
)  # fmt: skip
THREAD: Final = Record(block=PTR, **_dim3("index"), lane=I32)
SITE: Final = Record(file=PTR, line=I32, column=I32, order=I32)
SERVICES: Final = Record(
    print=PTR, allocate=PTR, release=PTR, assertion_failed=PTR, trap=PTR, nanoseconds=PTR,
    is_private=PTR, processor=PTR, processor_count=PTR,
    deadlock=PTR, park=PTR, park_at_barrier=PTR, ballot=PTR, permute=PTR, match=PTR, reduce=PTR,
    sync=PTR, active=PTR, barrier=PTR, implicit_barrier=PTR, **{"yield": PTR},
)  # fmt: skip
AFFINE_SLOT: Final = Record(stride=I64, offset=I32, bytes=I32)
RESUME_POINT: Final = Record(
    run_thread=PTR, site=PTR, slots=PTR, slot_count=I32, stop=I32, needs_whole_warp=I32,
    takes_votes=I32,
)  # fmt: skip
ENTRY: Final = Record(
    run=PTR, executor=I32, row_multiple=I32, length_multiple=I32, lanes=I32,
    scratch_fixed=I32, scratch_per_vector=I32, flat=I32, record_bytes=I32, region_count=I32,
    points=PTR,
)  # fmt: skip
PARAMETER: Final = Record(offset=I32, size=I32)
KERNEL: Final = Record(
    symbol=PTR, entries=PTR, parameters=PTR, entry_count=I32, parameter_count=I32,
    parameter_bytes=I32, static_shared_bytes=I32, dynamic_shared_offset=I32, private_bytes=I32,
    max_threads=I32, warp_size=I32, flushes_subnormals=I32,
)  # fmt: skip
UNIT: Final = Record(kernel_count=I32, kernels=PTR, checks=PTR, counters=PTR)
VARIABLE: Final = Record(symbol=PTR, address=PTR, redirect=PTR, size=I64, space=I32)
IMAGE: Final = Record(
    hardware_width=I32, cuda_arch=I32, tool=I32, flags=I32,
    unit_count=I32, kernel_count=I32, variable_count=I32,
    units=PTR, kernel_symbols=PTR, variables=PTR, services=PTR,
    source=PTR, source_bytes=I64, digest=PTR, python=PTR,
)  # fmt: skip


class Instrumentation(IntEnum):
    NONE = 0
    CHECKS = 1
    COUNTERS = 2


class ImageFlag(IntFlag):
    JIT = 1
    FUNCTION_POINTERS = 2
    EXITS_ON_ERROR = 4


class Executor(IntEnum):
    SIMD = 0
    THREADS = 1


class Resumption(IntEnum):
    START = 0
    ONE_PHASE = 1
    UNTIL_PARKED = 2


class Stop(IntEnum):
    BARRIER = 0
    NAMED_BARRIER = 1
    IMPLICIT_BARRIER = 2
    POLL = 3
    SIDE_EXIT = 4


class VariableSpace(IntEnum):
    GLOBAL = 0
    CONSTANT = 1
    MANAGED = 2
