"""What the shared pipeline asks of the AMD back end."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil
from typing import ClassVar, Final

from anywarp.compiler.gpu.amd import libraries, primitives, services
from anywarp.compiler.gpu.amd.code_object import make_code_object
from anywarp.compiler.gpu.amd.layout import keep_layout
from anywarp.compiler.gpu.amd.memory import (
    move_to_private,
    pass_by_cache,
    refuse_wide_atomics,
    split_wide_access,
)
from anywarp.compiler.gpu.amd.schedule import schedule_lanes
from anywarp.compiler.gpu.target import GpuTarget, Schedule
from anywarp.compiler.ir.builder import Builder, at_entry
from anywarp.compiler.ir.interface import AddressSpace, Kernel
from anywarp.compiler.ir.llvm import LlvmModule, Machine
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.types import I8, I32, PTR, ArrayType, PointerType, Type
from anywarp.compiler.ir.values import Argument, Function, Instruction, Int, Module, Value
from anywarp.compiler.options import PtxasOptions
from anywarp.support.diagnostics import Location
from anywarp.targets.devices import Device

_SIMDS_OF_A_PROCESSOR: Final = 4


class Amd(GpuTarget):
    scopes: ClassVar = {"singlethread": "workgroup", "device": "agent"}
    own_attributes: ClassVar = ('"amdgpu-', '"uniform-work-group-size"')
    export_linkage: ClassVar = "protected"

    def __init__(self, device: Device, options: PtxasOptions) -> None:
        super().__init__(device, Machine("amdgcn-amd-amdhsa", device.name), options)
        self._places: dict[str, Location | None] = {}

    def has_barrier(self, barrier: Instruction, warp_size: int) -> bool:
        """There is one barrier. It waits for every wave of the block that has not ended."""
        _, count, _, wait = barrier.arguments
        return (count, wait) == (Int(I32, 0), Int(I32, 1))

    def schedule(self, module: Module) -> Schedule:
        return schedule_lanes(module, self.device)

    def prepare(self, module: Module) -> None:
        refuse_wide_atomics(module, self.device)
        keep_layout(module)
        pass_by_cache(module, self.options)
        primitives.pass_dynamic_bytes(module)
        services.check_on_entry(module)

    def lower(self, builder: Builder, inst: Instruction) -> Value | None:
        return (
            primitives.lower(builder, inst)
            or services.lower(builder, inst)
            or libraries.call_for_intrinsic(builder, inst)
            or split_wide_access(builder, inst)
        )

    def receive_parameters(self, module: Module, kernel: Kernel, size: int) -> None:
        function = module.functions[kernel.symbol]
        segment = Argument(
            PointerType(AddressSpace.CONSTANT), f"byref({ArrayType(I8, size)}) align 16"
        )
        with at_entry(module, function) as builder:
            generic = builder.cast("addrspacecast", segment, PTR)
        function.replace_uses({function.arguments[0]: generic})
        function.arguments = [segment]

    def bounds(self, kernel: Kernel) -> set[str]:
        """LLVM keeps to the registers of the largest block. HIP's second bound counts waves."""
        waves = kernel.min_blocks * ceil(kernel.max_threads / self.device.width)
        least = kernel.min_blocks if kernel.is_hip else ceil(waves / _SIMDS_OF_A_PROCESSOR)
        return {
            *([f'"amdgpu-waves-per-eu"="{least}"'] if least else []),
            f'"amdgpu-flat-work-group-size"="1,{min(kernel.max_threads or 1024, 1024)}"',
            '"uniform-work-group-size"="true"',
        }

    def math_symbol(self, name: str, type: Type) -> str:
        return libraries.math_symbol(name, type)

    def libraries(self, undefined: set[str]) -> Iterator[bytes]:
        return libraries.bitcode_for(undefined, self.device)

    def adapt(self, module: Module, function: Function) -> None:
        self._places[function.name] = locate(module, function.debug)
        move_to_private(function)

    def emit(self, unit: LlvmModule) -> bytes:
        return make_code_object(str(unit), self.device, self._places)
