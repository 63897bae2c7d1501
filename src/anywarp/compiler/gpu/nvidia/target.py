"""NVIDIA's GPUs. The image holds PTX, which the driver compiles for the GPU that it finds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import ClassVar, Final

from anywarp.compiler.gpu import collectives
from anywarp.compiler.gpu.convergence import joint_operations
from anywarp.compiler.gpu.memory import may_be_global, order_by_fences
from anywarp.compiler.gpu.target import GpuTarget, Schedule
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.interface import Kernel
from anywarp.compiler.ir.llvm import LlvmModule, Machine
from anywarp.compiler.ir.types import (
    F32,
    F64,
    I1,
    I8,
    I32,
    I64,
    PTR,
    VOID,
    ArrayType,
    FloatType,
    Type,
)
from anywarp.compiler.ir.values import Function, Instruction, Int, Literal, Module, Value
from anywarp.compiler.middle.scopes import SYSTEM, scope_of
from anywarp.compiler.options import PtxasOptions
from anywarp.support.toolchain import gpu_libraries
from anywarp.targets.devices import Device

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
#: The updates that are one instruction, by LLVM's operation and type.
_UPDATES: Final[dict[tuple[str, Type], str]] = {
    **{
        (name, type): f"{opcode}{type.bits}"
        for name, opcode in (
            *(("add", "add.u"), ("and", "and.b"), ("or", "or.b"), ("xor", "xor.b")),
            *(("min", "min.s"), ("max", "max.s"), ("umin", "min.u"), ("umax", "max.u")),
        )
        for type in (I32, I64)
    },
    **{("xchg", type): f"exch.b{8 * type.size}" for type in (I32, I64, F32, F64, PTR)},
    ("uinc_wrap", I32): "inc.u32",
    ("udec_wrap", I32): "dec.u32",
    ("fadd", FloatType("half", 16)): "add.noftz.f16",
    ("fadd", F32): "add.f32",
    ("fadd", F64): "add.f64",
}
_ZERO: Final = Int(I32, 0)


class Nvidia(GpuTarget):
    scopes: ClassVar = {"singlethread": "block"}
    own_attributes: ClassVar = ('"nvvm.',)
    flushing: ClassVar = {
        **{f"f{name}": f"nvvm.{name}.rn.ftz.f" for name in ("add", "mul", "div")},
        **{f"llvm.{name}.f32": f"nvvm.{name}.rn.ftz.f" for name in ("fma", "sqrt")},
        **{f"llvm.{name}num.f32": f"nvvm.f{name}.ftz.f" for name in ("min", "max")},
    }

    def __init__(self, device: Device, options: PtxasOptions) -> None:
        self._number = min(device.capability, _NEWEST)
        machine = Machine("nvptx64-nvidia-cuda", f"sm_{self._number}", "+ptx84")
        super().__init__(device, machine, options)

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

    def bounds(self, kernel: Kernel) -> set[str]:
        limits = {
            "maxntid": kernel.max_threads,
            "minctasm": kernel.max_threads and kernel.min_blocks,
            "maxnreg": kernel.max_registers,
        }
        return {f'"nvvm.{name}"="{limit}"' for name, limit in limits.items() if limit}

    def math_symbol(self, name: str, type: Type) -> str:
        return f"__nv_{name}f" if type == F32 else f"__nv_{name}"

    def libraries(self, undefined: set[str]) -> Iterator[bytes]:
        if any(name.startswith("__nv_") for name in undefined):
            yield (gpu_libraries.install("nvidia") / "libdevice.10.bc").read_bytes()

    def adapt(self, module: Module, function: Function) -> None:
        rewrite(module, function, order_by_fences)
        rewrite(module, function, _spell_system_update)

    def emit(self, unit: LlvmModule) -> bytes:
        text = _with_wrapping_shorts(unit.assembly())
        for opcode, operator in (("ld", self.options.load_cache), ("st", self.options.store_cache)):
            text = _with_cache_operator(text, opcode, operator) if operator else text
        return text.encode()


def _with_wrapping_shorts(ptx: str) -> str:
    """Avoid `neg.s16` and `abs.s16`. NVIDIA's assembler lets them make 32768 of -32768."""
    operands = r"\.s16\s+(\S+), (\S+);"
    magnitude = r"{ .reg .b16 %minus; neg.s16 %minus, \2; max.s16 \1, \2, %minus; }"
    ptx = re.sub(rf"(?m)^\s*abs{operands}", magnitude, ptx)
    return re.sub(rf"\bneg{operands}", r"mul.lo.s16 \1, \2, -1;", ptx)


def _with_cache_operator(ptx: str, opcode: str, operator: str) -> str:
    """Name it on each plain load or store of global or generic memory, as ptxas would."""
    plain = rf"(?m)^\s*(?:@\S+\s+)?{opcode}(?:\.global)?(?=(?:\.v\d)?\.[bsuf]\d+\s)"
    return re.sub(plain, rf"\g<0>.{operator}", ptx)


def _spell_system_update(builder: Builder, inst: Instruction) -> Value | None:
    """LLVM writes an update without its scope, which PTX takes for the device's."""
    if inst.op != "atomicrmw" or scope_of(inst) != SYSTEM or not may_be_global(inst.address):
        return None
    name, value = inst.predicate, inst.operands[1]
    if name == "sub":
        name, value = "add", builder.binary("sub", Int(value.type, 0), value)
    if not (opcode := _UPDATES.get((name, value.type))):
        return None  # LLVM does name the scope of what it makes of the others
    register = {2: "h", 4: "r", 8: "l"}[value.type.size]
    text = f'"atom.relaxed.sys.{opcode} $0, [$1], $2;", "={register},l,{register},~{{memory}}"'
    operands = [builder.cast("addrspacecast", inst.address, PTR), value]
    return builder.call(Literal(PTR, f"asm sideeffect {text}"), operands, inst.type)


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
