"""Build the warp that the program sees from the hardware's.

Under emulation each logical warp is an aligned run of hardware lanes. Masks and lane numbers are
moved up to that run on the way in, and down from it on the way out.
"""

from __future__ import annotations

from collections.abc import Container

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.types import I32, I64
from anywarp.compiler.ir.values import Function, Instruction, Int, Module, Value

_EVERYONE = Int(I64, -1)


def lower_warps(
    module: Module, function: Function, hardware_width: int, joint: Container[Instruction] = ()
) -> None:
    """An operation in `joint` is done by the whole hardware warp at once."""

    def rule(builder: Builder, inst: Instruction) -> Value | None:
        if not inst.callee.startswith("anywarp.warp."):
            return None
        width = inst.arguments[0]
        assert isinstance(width, Int)
        return _Warp(builder, width.value, hardware_width).lower(inst, inst in joint)

    rewrite(module, function, rule)


def hardware_mask(builder: Builder, members: Value, width: Value, hardware_width: int) -> Value:
    """The hardware lanes that a mask names in a logical warp of that constant width."""
    assert isinstance(width, Int)
    return _Warp(builder, width.value, hardware_width).mask_in(members)


def widths_used(function: Function) -> dict[int, Instruction]:
    """A warp operation of each width. Linked code can hold several."""
    calls = (inst for inst in function.instructions() if inst.callee.startswith("anywarp.warp."))
    return {width.value: call for call in calls if isinstance(width := call.arguments[0], Int)}


class _Warp:
    def __init__(self, builder: Builder, width: int, hardware_width: int) -> None:
        self._builder = builder
        self._width = width
        self._emulated = width < hardware_width

    def lower(self, inst: Instruction, joint: bool) -> Value:
        builder, logical = self._builder, ops.operation(inst)
        if logical is ops.WARP_LANE:
            return builder.binary("and", ops.LANE(builder), self._width - 1)
        if logical is ops.WARP_ACTIVE:
            return self._mask_out(ops.ACTIVE(builder))
        if logical is ops.WARP_SYNC:
            return ops.SYNC(
                builder, Int(I32, 0), _EVERYONE if joint else self.mask_in(inst.arguments[1])
            )
        assert logical is not None
        hardware = ops.WARP_COLLECTIVES[logical]
        _, kind, members, *rest = inst.arguments
        if hardware is ops.PERMUTE and self._emulated:
            rest[1] = builder.add(rest[1], self._first_lane())
        if hardware in ops.MATRICES:  # whose result may be a struct that the headers have named
            builder.module.declare(
                hardware.name, inst.type, hardware.parameters, hardware.attributes
            )
        result = hardware(builder, kind, _EVERYONE if joint else self.mask_in(members), *rest)
        return self._mask_out(result) if hardware in (ops.BALLOT, ops.MATCH) else result

    def _first_lane(self) -> Value:
        return self._builder.binary("and", ops.LANE(self._builder), -self._width)

    def _within_warp(self, mask: Value) -> Value:
        whole = (1 << self._width) - 1
        if isinstance(mask, Int):
            return Int(I64, mask.value & whole)
        return self._builder.binary("and", mask, whole)

    def mask_in(self, mask: Value) -> Value:
        return self._shift("shl", self._within_warp(mask))

    def _mask_out(self, mask: Value) -> Value:
        return self._within_warp(self._shift("lshr", mask))

    def _shift(self, op: str, mask: Value) -> Value:
        if not self._emulated:
            return mask
        return self._builder.binary(op, mask, self._builder.resize(self._first_lane(), I64))
