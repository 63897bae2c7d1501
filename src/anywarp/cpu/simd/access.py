"""Widen loads, stores and atomics. An idle lane never touches memory."""

from __future__ import annotations

from typing import Final

from anywarp.cpu.memory import is_shared
from anywarp.cpu.simd.lanes import Lanes
from anywarp.cpu.simd.vectors import as_integer
from anywarp.cpu.target import Target
from anywarp.ir.types import I8, I64, PTR, VOID, ArrayType, Type, VectorType
from anywarp.ir.values import Instruction, Int, Value, int_vector, poison

#: Up to this many elements apart, one wide access with gaps beats a gather or a scatter.
_WIDEST_STEP: Final = 4

_PLAIN_UPDATES: Final = {"add", "sub", "and", "or", "xor", "fadd", "fsub"}
_CLAMPING_UPDATES: Final = {"max": "smax", "min": "smin", "umax": "umax", "umin": "umin"}


class Access:
    def __init__(self, lanes: Lanes, target: Target) -> None:
        self._lanes = lanes
        self._builder = lanes.builder
        self._target = target

    def load(self, inst: Instruction, mask: Value) -> None:
        lanes, builder = self._lanes, self._builder
        shape, holds = lanes.shapes[inst.address], lanes.holds(inst.address)

        def scalar() -> list[Value]:
            value = lanes.scalar(inst, [lanes.base(inst.address)])
            return [builder.broadcast(value), value]

        def gather() -> list[Value]:
            return [self._scattered(inst, mask)]

        if lanes.shapes[inst].uniform:
            lanes.define(inst, lanes.scalar(inst, [lanes.base(inst.address)]))
        elif shape.stride == 0:
            vector, base = builder.usually(holds, scalar, lambda: [*gather(), poison(inst.type)])
            lanes.define_speculative(inst, base, holds, vector)
        elif step := self._step(inst, inst.type):
            lanes.define(inst, *builder.usually(holds, lambda: self._run(inst, mask, step), gather))
        else:
            lanes.define(inst, *gather())

    def store(self, inst: Instruction, mask: Value) -> None:
        lanes, builder, value = self._lanes, self._builder, inst.operands[0]

        def scalar() -> list[Value]:
            if lanes.shapes[value].uniform:
                winner = lanes.base(value)
            else:  # as when threads run in turn, the last lane wins
                winner = builder.lane(lanes.vector(value), builder.highest(builder.bits(mask)))
            lanes.scalar(inst, [winner, lanes.base(inst.address)])
            return []

        def scatter() -> list[Value]:
            self._scattered(inst, mask)
            return []

        holds = lanes.holds(inst.address)
        if lanes.shapes[inst.address].stride == 0 and not value.type.fields:
            builder.usually(holds, scalar, scatter)
        elif step := self._step(inst, value.type):
            builder.usually(holds, lambda: self._run(inst, mask, step), scatter)
        else:
            scatter()

    def atomic(self, inst: Instruction, mask: Value, *, used: bool) -> None:
        lanes, builder = self._lanes, self._builder
        update = self._unlocked if is_shared(inst.address) else lanes.scalar
        mergeable = inst.predicate in ("add", "or", "xor", "umax") and not used
        if mergeable and lanes.shapes[inst.address].uniform:
            terms = builder.select(mask, lanes.vector(inst.operands[1]), 0)
            total = builder.intrinsic(f"vector.reduce.{inst.predicate}", inst.type, [terms])
            update(inst, [lanes.base(inst.address), total])
            return
        result = inst.type if used else VOID
        lanes.define(
            inst, lanes.serially(mask, inst.operands, result, lambda o, _: update(inst, o))
        )

    def _unlocked(self, inst: Instruction, operands: list[Value]) -> Value:
        """A block runs on one worker, so its shared memory needs no lock."""
        builder, kind = self._builder, inst.predicate
        if kind not in _PLAIN_UPDATES and kind not in _CLAMPING_UPDATES and kind != "xchg":
            return self._lanes.scalar(inst, operands)
        address, value = operands
        old = builder.load(inst.type, address)
        if kind in _PLAIN_UPDATES:
            value = builder.binary(kind, old, value)
        elif kind in _CLAMPING_UPDATES:
            value = builder.intrinsic(_CLAMPING_UPDATES[kind], inst.type, [old, value])
        builder.store(value, address)
        return old

    def _step(self, inst: Instruction, type: Type) -> int:
        """How many elements apart the lanes are, if one vector access can serve them. Else 0."""
        stride = self._lanes.shapes[inst.address].stride
        if stride is None or not _packs(inst, type) or stride % type.size:
            return 0
        step = stride // type.size
        gaps = type.bits in self._target.masked_bits and (
            inst.op == "load" or self._target.free_masks
        )
        return step if abs(step) <= (_WIDEST_STEP if gaps else 1) else 0

    def _run(self, inst: Instruction, mask: Value, step: int) -> list[Value]:
        """Access the run of memory that holds every lane's element."""
        lanes, builder, count = self._lanes, self._builder, self._builder.lanes
        element = inst.type if inst.op == "load" else inst.operands[0].type
        start = builder.offset(lanes.base(inst.address), min(step, 0) * (count - 1), element)
        start = builder.cast("addrspacecast", start, PTR)
        places = [step * lane - min(step, 0) * (count - 1) for lane in range(count)]
        owner = dict(zip(places, range(count), strict=True))
        spread = [owner.get(place, count) for place in range(abs(step) * count)]
        type = VectorType(as_integer(element), len(spread))

        def to_memory(vector: Value, gap: Value) -> Value:
            return vector if step == 1 else builder.shuffle(vector, spread, gap)

        def access(masked: bool) -> list[Value]:
            wanted = to_memory(mask, Int(mask.type, 0))
            if inst.op == "store":
                value = lanes.vector(inst.operands[0])
                value = to_memory(value, poison(value.type))
                if masked:
                    self._masked("store", VOID, [value, start, wanted], [type, PTR])
                else:
                    builder.store(value, start, align=1)
                return []
            if masked:
                value = self._masked("load", type, [start, wanted, poison(type)], [type, PTR])
            else:
                value = builder.load(type, start, align=1)
            return [value if step == 1 else builder.shuffle(value, places)]

        def partial() -> list[Value]:
            if element.bits in self._target.masked_bits:
                return access(masked=True)
            return [self._serial(inst, mask)][: inst.op == "load"]

        if abs(step) > 1 or (self._target.free_masks and element.bits in self._target.masked_bits):
            return partial()
        return builder.usually(builder.all(mask), lambda: access(masked=False), partial)

    def _scattered(self, inst: Instruction, mask: Value) -> Value:
        lanes, builder = self._lanes, self._builder
        element = inst.type if inst.op == "load" else inst.operands[0].type
        if not _packs(inst, element) or element.bits not in self._target.gathered_bits:
            return self._serial(inst, mask)
        type, addresses = builder.wide(element), self._pointers(inst.address)
        overloads = [type, addresses.type]
        if inst.op == "load":
            return self._masked("gather", type, [addresses, mask, poison(type)], overloads)
        return self._masked(
            "scatter", VOID, [lanes.vector(inst.operands[0]), addresses, mask], overloads
        )

    def _pointers(self, address: Value) -> Value:
        """Keeps a scalar base and a narrow index apart, as gather instructions take them."""
        lanes, builder, shape = self._lanes, self._builder, self._lanes.shapes[address]
        if shape.stride is not None and not shape.speculative:
            steps = int_vector(I64, (shape.stride * lane for lane in range(builder.lanes)))
            return builder.offset(lanes.base(address), steps)
        base, terms = lanes.split_address(address)
        if len(terms) != 1 or base.type == I64:
            return builder.cast("inttoptr", lanes.vector(address), PTR)
        return builder.offset(base, terms[0][0], ArrayType(I8, terms[0][1]))

    def _serial(self, inst: Instruction, mask: Value) -> Value:
        lanes = self._lanes
        return lanes.serially(mask, inst.operands, inst.type, lambda o, _: lanes.scalar(inst, o))

    def _masked(self, name: str, result: Type, arguments: list[Value], types: list[Type]) -> Value:
        return self._builder.intrinsic(
            f"masked.{name}", result, arguments, overloads=types, pure=False
        )


def _packs(inst: Instruction, type: Type) -> bool:
    """Whether a vector access does to each element what the scalar one would."""
    is_scalar = type.size and not type.fields
    return bool(is_scalar and type.bits == 8 * type.size and "atomic" not in inst.flags)
