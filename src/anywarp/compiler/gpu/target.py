"""What a GPU's back end supplies. All else is shared, in `pipeline.py`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.llvm import LlvmModule, Machine
from anywarp.compiler.ir.types import Type
from anywarp.compiler.ir.values import Function, Instruction, Module, Value
from anywarp.compiler.options import PtxasOptions
from anywarp.support.diagnostics import Diagnostic, Location
from anywarp.targets.devices import Device


@dataclass(frozen=True, slots=True)
class Schedule:
    #: Why and where, for each function whose lanes are scheduled in software.
    reasons: Mapping[str, tuple[str, Location | None]] = field(default_factory=dict)
    hazards: tuple[Diagnostic, ...] = ()  # where lanes may wait for one another and cannot
    joint: frozenset[Instruction] = frozenset()  # emulated operations that need no masks


class GpuTarget(ABC):
    #: LLVM's names for the scopes of atomics and fences, by those of `compiler/middle/scopes.py`.
    scopes: ClassVar[dict[str, str]]
    #: How the attributes start that `bounds` gives a kernel.
    own_attributes: ClassVar[tuple[str, ...]]
    #: The intrinsics that flush subnormal operands and results, by what they otherwise do.
    flushing: ClassVar[dict[str, str]] = {}
    #: Of the kernels and variables that the host can reach.
    export_linkage: ClassVar[str] = ""

    def __init__(self, device: Device, machine: Machine, options: PtxasOptions) -> None:
        self.device = device
        self.machine = machine
        self.options = options

    @abstractmethod
    def has_barrier(self, barrier: Instruction, warp_size: int) -> bool:
        """Whether the hardware can do this barrier. If not, it is built in shared memory."""

    def schedule(self, module: Module) -> Schedule:
        """Decide how the lanes of a hardware warp go together. Sees logical warp operations."""
        return Schedule()

    def prepare(self, module: Module) -> None:  # noqa: B027
        """The changes to the whole module that come before `lower`."""

    @abstractmethod
    def lower(self, builder: Builder, inst: Instruction) -> Value | None:
        """The rule that turns each primitive and service into the GPU's own instructions."""

    @abstractmethod
    def receive_parameters(self, module: Module, kernel: Kernel, size: int) -> None:
        """Have a kernel take, by value, the `size` bytes that its one argument points at."""

    @abstractmethod
    def bounds(self, kernel: Kernel) -> set[str]:
        """The attributes that hold a kernel to the registers with which its launches fit."""

    @abstractmethod
    def math_symbol(self, name: str, type: Type) -> str:
        """What the vendor's library calls a function of `math/vendor.h`."""

    @abstractmethod
    def libraries(self, undefined: set[str]) -> Iterator[bytes]:
        """The bitcode that defines these functions, which is fetched on first use."""

    @abstractmethod
    def adapt(self, module: Module, function: Function) -> None:
        """The last changes to a function that has no primitives left."""

    @abstractmethod
    def emit(self, unit: LlvmModule) -> bytes:
        """What the GPU's driver loads."""
