"""NVIDIA's GPUs. The image holds PTX, which the driver compiles for the GPU that it finds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Final

from anywarp.devices import Device
from anywarp.gpu import collectives
from anywarp.gpu.convergence import joint_operations
from anywarp.gpu.memory import order_by_fences
from anywarp.gpu.target import Schedule, Target
from anywarp.ir.builder import Builder, rewrite
from anywarp.ir.llvm import Machine, Unit
from anywarp.ir.types import F32, I1, I8, I32, I64, VOID, ArrayType, Type
from anywarp.ir.values import Function, Instruction, Int, Module, Value
from anywarp.lower import operations as ops
from anywarp.lower.program import Kernel
from anywarp.toolchain import gpu_libraries

#: Later GPUs run this one's PTX, and we use nothing that they have added.
_NEWEST: Final = 90
_FIRST_WITH_REDUX: Final = 80

_REGISTERS: Final = {
    **{
        operation: f"{name}.{axis}"
        for name, operations in (
            ("tid", ops.THREAD_INDEX),
            ("ntid", ops.BLOCK_SIZE),
            ("ctaid", ops.BLOCK_INDEX),
            ("nctaid", ops.GRID_SIZE),
        )
        for axis, operation in zip("xyz", operations, strict=True)
    },
    ops.LANE: "laneid",
    ops.PROCESSOR: "smid",
    ops.PROCESSOR_COUNT: "nsmid",
    ops.DYNAMIC_SHARED_BYTES: "dynamic_smem_size",
    ops.NANOSECONDS: "globaltimer",
    ops.CYCLES: "clock64",
}
_SPACES: Final = {ops.IS_SHARED: "shared", ops.IS_PRIVATE: "local", ops.IS_CONSTANT: "const"}
_REDUCTIONS: Final = {"smin": "min", "smax": "max"}
_ZERO, _ONE = Int(I32, 0), Int(I32, 1)


class Nvidia(Target):
    scopes: ClassVar = {"singlethread": "block"}
    own_attributes: ClassVar = ('"nvvm.',)

    def __init__(self, device: Device) -> None:
        self._number = min(device.capability, _NEWEST)
        super().__init__(device, Machine("nvptx64-nvidia-cuda", f"sm_{self._number}", "+ptx84"))

    def has_barrier(self, barrier: Instruction, warp_size: int) -> bool:
        """The hardware counts whole warps, and has too few barriers to give one to each tile."""
        id, count = barrier.arguments[:2]
        whole_warps = warp_size == self.device.width or count == _ZERO
        return id != ops.TILE_BARRIER and whole_warps

    def schedule(self, module: Module) -> Schedule:
        return Schedule(joint=joint_operations(module, self.device.width))

    def lower(self, builder: Builder, inst: Instruction) -> Value | None:
        operation = ops.operation(inst)
        if operation in _REGISTERS:
            return _nvvm(builder, f"read.ptx.sreg.{_REGISTERS[operation]}", inst.type)
        if operation in _SPACES:
            inside = _nvvm(builder, f"isspacep.{_SPACES[operation]}", I1, *inst.arguments)
            return builder.resize(inside, I32)
        if operation is ops.REDUCE and self._number < _FIRST_WITH_REDUX:
            return collectives.reduce(builder, inst, self.lower)
        if operation in ops.COLLECTIVES:
            return _collective(builder, inst)
        if operation is ops.ACTIVE:
            return builder.resize(_nvvm(builder, "activemask", I32), I64)
        if operation is ops.BARRIER:
            return _barrier(builder, *inst.arguments)
        if operation is ops.PAUSE:
            return _nvvm(builder, "nanosleep", VOID, _ZERO)
        if operation is ops.TRAP:
            return builder.intrinsic("trap", VOID, [], overloads=[], pure=False)
        if operation is ops.ASSERTION_FAILED:
            arguments = [*inst.arguments, Int(I64, 1)]  # the size of a character
            types = [argument.type for argument in arguments]
            return builder.call(builder.module.declare("__assertfail", VOID, types), arguments)
        return None

    def receive_parameters(self, module: Module, kernel: Kernel, size: int) -> None:
        function = module.functions[kernel.symbol]
        (packed,) = function.arguments
        packed.by_value, packed.align = ArrayType(I8, size), 16
        packed.attributes = 'readonly "nvvm.grid_constant"'
        if kernel.max_threads:
            function.attributes.add(f'"nvvm.maxntid"="{kernel.max_threads}"')

    def math_symbol(self, name: str, type: Type) -> str:
        return f"__nv_{name}f" if type == F32 else f"__nv_{name}"

    def libraries(self, undefined: set[str]) -> Iterator[bytes]:
        if any(name.startswith("__nv_") for name in undefined):
            yield (gpu_libraries.install("nvidia") / "libdevice.10.bc").read_bytes()

    def adapt(self, module: Module, function: Function) -> None:
        rewrite(module, function, order_by_fences)

    def emit(self, unit: Unit) -> bytes:
        return unit.assembly().encode()


def _nvvm(builder: Builder, name: str, result: Type, *arguments: Value) -> Value:
    return builder.intrinsic(f"nvvm.{name}", result, arguments, overloads=[], pure=False)


def _collective(builder: Builder, inst: Instruction) -> Value:
    operation, (kind, members, *rest) = ops.operation(inst), inst.arguments
    mask = builder.resize(members, I32)
    if operation is ops.SYNC:
        return _nvvm(builder, "bar.warp.sync", VOID, mask)
    if operation is ops.PERMUTE:
        return _nvvm(builder, "shfl.sync.idx.i32", I32, mask, *rest, Int(I32, 31))
    if operation is ops.REDUCE:
        assert isinstance(kind, Int)
        name = ops.REDUCTIONS[kind.value]
        return _nvvm(builder, f"redux.sync.{_REDUCTIONS.get(name, name)}", I32, *rest, mask)
    if operation is ops.MATCH:
        lanes = _nvvm(builder, "match.any.sync.i64", I32, mask, *rest)
    else:
        lanes = _nvvm(builder, "vote.ballot.sync", I32, mask, builder.compare("ne", rest[0], 0))
    # Lanes that bring another mask to the same instruction vote too.
    return builder.resize(builder.binary("and", lanes, mask), I64)


def _barrier(builder: Builder, id: Value, count: Value, vote: Value, wait: Value) -> Value:
    """These are the forms that the lanes of a warp may reach apart."""
    form, operands = ("all", [id]) if count == _ZERO else ("count", [id, count])
    if wait == _ZERO:
        _nvvm(builder, "barrier.cta.arrive.count", VOID, id, count)
    elif vote == _ZERO:
        _nvvm(builder, f"barrier.cta.sync.{form}", VOID, *operands)
    else:
        yes = builder.compare("ne", vote, 0)
        return _nvvm(builder, f"barrier.cta.red.popc.{form}", I32, *operands, yes)
    return _ZERO
