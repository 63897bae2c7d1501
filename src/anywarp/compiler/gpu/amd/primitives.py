"""The hardware primitives, and where a thread is, in AMD's instructions."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.gpu import collectives
from anywarp.compiler.gpu.memory import shared_variable
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import DELETED, Builder, at_entry, rewrite
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.types import I1, I32, I64, VOID, IntType, PointerType, Type
from anywarp.compiler.ir.values import TRUE, Instruction, Int, Module, Value
from anywarp.compiler.middle.constants import in_constant_memory
from anywarp.compiler.middle.footprint import functions_of

_INDICES: Final = {
    operation: f"{name}.id.{axis}"
    for name, operations in (("workitem", ops.THREAD_INDEX), ("workgroup", ops.BLOCK_INDEX))
    for axis, operation in zip("xyz", operations, strict=True)
}
#: The offset and type of each among the hidden arguments of a version 5 code object.
_SIZES: Final = {
    **{operation: (4 * axis, I32) for axis, operation in enumerate(ops.GRID_SIZE)},
    **{operation: (12 + 2 * axis, IntType(16)) for axis, operation in enumerate(ops.BLOCK_SIZE)},
}
_SHARED_BYTES_IN_PACKET: Final = 28
_SPACES: Final = {ops.IS_SHARED: "is.shared", ops.IS_PRIVATE: "is.private"}
_CONSTANT: Final = PointerType(AddressSpace.CONSTANT)
_ZERO: Final = Int(I32, 0)


def lower(builder: Builder, inst: Instruction) -> Value | None:
    """Needs barriers that take no votes, and the members of each collective to be at it."""
    operation = ops.operation(inst)
    if operation in _INDICES or operation in _SIZES:
        return position(builder, operation)
    if operation in _SPACES:
        return builder.resize(_amdgcn(builder, _SPACES[operation], I1, *inst.arguments), I32)
    if operation is ops.IS_CONSTANT:
        return builder.resize(in_constant_memory(builder, inst.arguments[0]), I32)
    if operation is ops.LANE:
        below = _amdgcn(builder, "mbcnt.lo", I32, Int(I32, -1), _ZERO)
        return _amdgcn(builder, "mbcnt.hi", I32, Int(I32, -1), below)
    if operation is ops.ACTIVE:
        return _amdgcn(builder, "ballot.i64", I64, TRUE)
    if operation in ops.COLLECTIVES:
        return _collective(builder, inst)
    if operation is ops.BARRIER:
        _between_fences(builder, "s.barrier", "workgroup")
        return _ZERO
    if operation is ops.PAUSE:
        return _amdgcn(builder, "s.sleep", VOID, Int(I32, 1))
    return None


def position(builder: Builder, operation: ops.Operation) -> Value:
    """One axis of `threadIdx`, `blockIdx`, `blockDim` or `gridDim`."""
    if operation in _INDICES:
        return _amdgcn(builder, _INDICES[operation], I32)
    offset, type = _SIZES[operation]
    place = builder.offset(_amdgcn(builder, "implicitarg.ptr", _CONSTANT), offset)
    return builder.resize(builder.load_invariant(type, place), I32)


def pass_dynamic_bytes(module: Module) -> None:
    """Only a kernel knows its static shared bytes. It leaves the answer in shared memory."""
    askers = {
        function
        for function in module.definitions
        if any(ops.operation(inst) is ops.DYNAMIC_SHARED_BYTES for inst in function.instructions())
    }

    def slot() -> Value:
        return shared_variable(module, "anywarp.dynamic.bytes", I32)

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if ops.operation(inst) is not ops.DYNAMIC_SHARED_BYTES:
            return None
        return _dynamic_bytes(builder) if builder.function.is_kernel else builder.load(I32, slot())

    for kernel in module.kernels if askers else ():
        if askers.intersection(functions_of(module, kernel)) - {kernel}:
            with at_entry(module, kernel) as builder:
                builder.store(_dynamic_bytes(builder), slot())
    for function in filter(askers.__contains__, module.definitions):
        rewrite(module, function, rule)


def _dynamic_bytes(builder: Builder) -> Value:
    place = builder.offset(_amdgcn(builder, "dispatch.ptr", _CONSTANT), _SHARED_BYTES_IN_PACKET)
    total = builder.load_invariant(I32, place)
    return builder.binary("sub", total, _amdgcn(builder, "groupstaticsize", I32))


def _collective(builder: Builder, inst: Instruction) -> Value:
    operation, (_, members, *rest) = ops.operation(inst), inst.arguments
    if operation is ops.MATCH:
        return collectives.match(builder, inst, lower)
    if operation is ops.REDUCE:
        return collectives.reduce(builder, inst, lower)
    if operation is ops.SYNC:
        _between_fences(builder, "wave.barrier", "wavefront")
        return DELETED
    if operation is ops.PERMUTE:
        value, source = rest
        return _amdgcn(builder, "ds.bpermute", I32, builder.binary("shl", source, 2), value)
    votes = _amdgcn(builder, "ballot.i64", I64, builder.compare("ne", rest[0], 0))
    return builder.binary("and", votes, members)


def _between_fences(builder: Builder, name: str, scope: str) -> None:
    builder.emit(Instruction("fence", VOID, ordering=f'syncscope("{scope}") release'))
    _amdgcn(builder, name, VOID)
    builder.emit(Instruction("fence", VOID, ordering=f'syncscope("{scope}") acquire'))


def _amdgcn(builder: Builder, name: str, result: Type, *arguments: Value) -> Value:
    return builder.intrinsic(f"amdgcn.{name}", result, arguments, overloads=[], pure=False)
