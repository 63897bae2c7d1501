"""Use non-temporal stores in launches whose output could not stay in the caches.

A plain store first reads the line that it overwrites, which for a kernel that only moves data is a
third of its time. Such stores are weakly ordered: the locked instruction with which a worker claims
its next blocks publishes them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from anywarp.compiler.analysis.alias import parameter_behind
from anywarp.compiler.cpu.services import Services
from anywarp.compiler.cpu.simd.interleaving import is_latency_bound
from anywarp.compiler.cpu.simd.vectors import VectorBuilder
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.types import I1, I32, I64
from anywarp.compiler.ir.values import Function, Instruction, Int, Value

_CACHE_LINE: Final = 64
#: In instructions. A longer kernel waits for its arithmetic, and not for memory.
_LONGEST: Final = 160


def find_nontemporal_stores(regions: list[Function]) -> list[Instruction]:
    """The stores that each thread makes once, to a parameter's array that nothing reads."""
    code = [(region, inst) for region in regions for inst in region.instructions()]
    computes = len(code) > _LONGEST or is_latency_bound([inst for _, inst in code])
    if computes or any(_synchronises(inst) for _, inst in code):
        return []
    read = {parameter_behind(inst.address, region) for region, inst in code if inst.op == "load"}
    loops = (loop for region in regions for loop in loop_nest(region).loops())
    repeated = {inst for loop in loops for block in loop.blocks for inst in block}
    return [
        inst
        for region, inst in code
        if inst.op == "store"
        and inst not in repeated
        and parameter_behind(inst.address, region) not in {None, *read}
    ]


class NontemporalStores:
    """Decides once for a block whether the launch writes enough, with enough workers."""

    def __init__(
        self,
        stores: list[Instruction],
        builder: VectorBuilder,
        launch: list[Value],
        services: Services,
        target: CpuTarget,
    ) -> None:
        """The product of `launch` is the number of threads."""
        self.stores, self._builder = set(stores), builder
        self.is_on: Value = Int(I1, 0)
        if not stores:
            return
        written: Value = Int(I64, sum(store.operands[0].type.size for store in stores))
        for factor in launch:
            written = builder.mul(builder.resize(factor, I64), written)
        shares = builder.binary("udiv", written, target.tuning.nontemporal_bytes)
        (workers,) = builder.usually(
            builder.compare("eq", shares, 0),
            lambda: [Int(I32, 1)],
            lambda: [services.call(builder, "processor_count", [], I32)],
        )
        is_large = builder.compare("uge", shares, builder.resize(workers, I64))
        self.is_on = builder.both(
            is_large, builder.compare("uge", workers, target.nontemporal_workers)
        )

    def store(
        self, chunks: list[Value], start: Value, mask: Value, plainly: Callable[[], list[Value]]
    ) -> list[Value]:
        """Store `chunks` one after another, non-temporally if they fill whole cache lines."""
        builder, size = self._builder, chunks[0].type.size
        if len(chunks) * size % _CACHE_LINE:
            return plainly()

        def around_caches() -> list[Value]:
            for number, chunk in enumerate(chunks):
                place = builder.offset(start, number * size)
                builder.store(chunk, place).metadata = "!nontemporal !{i32 1}"
            return []

        within = builder.binary("and", builder.cast("ptrtoint", start, I64), _CACHE_LINE - 1)
        whole = builder.binary("and", builder.compare("eq", within, 0), builder.all(mask))
        return builder.usually(builder.binary("and", self.is_on, whole), around_caches, plainly)


def _synchronises(inst: Instruction) -> bool:
    return (
        inst.op in ATOMICS or inst.op == "fence" or bool(inst.ordering) or "volatile" in inst.flags
    )
