"""Write the tables through which the runtime finds a unit's kernels."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.shared_memory import Footprint
from anywarp.compiler.instrument.profiler.abi import SYMBOL as COUNTERS
from anywarp.compiler.instrument.sanitizer.abi import SYMBOL as CHECKS
from anywarp.compiler.ir.builder import c_string
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.types import PTR
from anywarp.compiler.ir.values import Aggregate, Function, Module, Value, Variable, zero


@dataclass(frozen=True)
class EntryPoint:
    run: Function | None  # None until a launch needs it
    executor: abi.Executor = abi.Executor.THREADS
    row_multiple: int = 1
    length_multiple: int = 1
    lanes: int = 1
    scratch_fixed: int = 0
    scratch_per_vector: int = 0
    flat: int = 0
    record_bytes: int = 0
    region_count: int = 0
    points: Value = zero(PTR)  # noqa: RUF009, since it is immutable
    has_arithmetic_loop: bool = False  # as `simd/loop_masks.py` wants; this is not in the table


def describe_kernel(
    module: Module, kernel: Kernel, entries: list[EntryPoint], footprint: Footprint
) -> Aggregate:
    rows = [
        abi.ENTRY.constant(**vars(entry) | {"run": entry.run or zero(PTR)}) for entry in entries
    ]
    parameters = [abi.PARAMETER.constant(offset=at, size=size) for at, size in kernel.parameters]
    return abi.KERNEL.constant(
        symbol=c_string(module, kernel.symbol),
        entries=module.constant(abi.ENTRY.array(rows)),
        parameters=module.constant(abi.PARAMETER.array(parameters)),
        entry_count=len(entries),
        parameter_count=len(parameters),
        parameter_bytes=kernel.parameter_bytes,
        max_threads=kernel.max_threads,
        warp_size=kernel.warp_size,
        flushes_subnormals=kernel.flushes_by_mode,
        **asdict(footprint),
    )


def describe_unit(module: Module, symbol: str, kernels: list[Aggregate]) -> Variable:
    table = abi.UNIT.constant(
        kernel_count=len(kernels),
        kernels=module.constant(abi.KERNEL.array(kernels)),
        checks=module.variables.get(CHECKS, zero(PTR)),
        counters=module.variables.get(COUNTERS, zero(PTR)),
    )
    module.variables[symbol] = Variable(symbol, table.type, table, linkage="", constant=True)
    return module.variables[symbol]
