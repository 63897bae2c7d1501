"""What the CPU back end's passes work out about a unit, and hand on to one another."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from anywarp.compiler.analysis.spin_loops import CallGraph
from anywarp.compiler.cpu.descriptor import EntryPoint
from anywarp.compiler.cpu.executor_choice import Plan
from anywarp.compiler.cpu.profiling import Profiling
from anywarp.compiler.cpu.services import Services
from anywarp.compiler.cpu.shared_memory import Footprint
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.options import KernelReport
from anywarp.compiler.passes import Compilation


@dataclass(frozen=True, slots=True)
class BlockShape:
    """As much of a launch's block as decides which entry point it takes. See `abi::Entry`."""

    length: int  # along x, or 0 if there is no launch and only the kernel's attributes are wanted
    has_rows: bool = False

    def fits(self, entry: EntryPoint) -> bool:
        multiple = entry.row_multiple if self.has_rows else entry.length_multiple
        return self.length > 0 and self.length % multiple == 0


@dataclass(eq=False, kw_only=True)
class CpuCompilation(Compilation):
    target: CpuTarget
    symbol: str  # of the unit's table
    defines: tuple[str, ...] = ()  # as in `Unit`
    shape: BlockShape | None = None  # the only one that needs code, if that is known

    profiling: Profiling = field(default_factory=Profiling)
    footprints: dict[str, Footprint] = field(default_factory=dict)
    plans: dict[Kernel, Plan] = field(default_factory=dict)
    reports: tuple[KernelReport, ...] = ()
    entries: dict[Kernel, list[EntryPoint]] = field(default_factory=dict)
    calls_math: bool = False

    @cached_property
    def calls(self) -> CallGraph:
        return CallGraph(self.module)

    @cached_property
    def services(self) -> Services:
        return Services(self.module, self.symbol)
