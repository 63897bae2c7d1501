"""Compile one unit to an object for a CPU."""

from __future__ import annotations

from dataclasses import dataclass

from anywarp.compiler import pipeline
from anywarp.compiler.cpu.compilation import BlockShape, CpuCompilation
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.options import ImageOptions, KernelReport
from anywarp.compiler.passes import room_for_large_modules, run_passes
from anywarp.compiler.units import Unit
from anywarp.support.diagnostics import Location


@dataclass(frozen=True, slots=True)
class UnitCode:
    symbol: str  # of its table
    code: bytes  # an ELF object
    sites: tuple[tuple[Location | None, int], ...]  # for the image to define, as in `abi::Site`
    reports: tuple[KernelReport, ...]
    warnings: tuple[str, ...] = ()
    dumps: tuple[str, ...] = ()
    calls_math: bool = False  # the library of `math_object.py`


@room_for_large_modules()
def run_cpu_passes(
    unit: Unit,
    options: ImageOptions,
    target: CpuTarget,
    symbol: str,
    shape: BlockShape | None = None,
) -> CpuCompilation:
    """With a `shape`, only the entry point that such a block takes gets code."""
    lowered = pipeline.lower(unit, options)
    state = CpuCompilation(
        **vars(lowered), target=target, symbol=symbol, defines=unit.defines, shape=shape
    )
    run_passes(pipeline.CPU, state)
    return state


@room_for_large_modules()
def generate_code(state: CpuCompilation) -> UnitCode:
    # LLVM would finish one register's chain of arithmetic before it starts on the next.
    code = state.llvm.object_code(reorder=False)
    warnings = tuple(f"{warning}\n" for warning in state.warnings)
    return UnitCode(
        state.symbol,
        code,
        (*state.services.sites,),
        state.reports,
        warnings,
        (*state.dumps,),
        state.calls_math,
    )
