"""Widen loads and stores. An idle lane never touches memory."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from anywarp.compiler.cpu.simd.gathers import index_briefly
from anywarp.compiler.cpu.simd.nontemporal_stores import NontemporalStores
from anywarp.compiler.cpu.simd.segmented_access import Segments, find_segments
from anywarp.compiler.cpu.simd.transposes import load_records, store_records
from anywarp.compiler.cpu.simd.vectors import as_integer
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.types import I8, I32, I64, PTR, VOID, ArrayType, IntType, Type, VectorType
from anywarp.compiler.ir.values import Instruction, Int, Value, int_vector, poison, zero

#: One wide access with gaps beats a gather if it uses at least this share of what it covers.
_SPARSEST: Final = 1 / 4
_CACHE_LINE: Final = 64
#: In a region. An access that is written out lane by lane is fast to run and slow to compile.
_MOST_SPELLED_OUT: Final = 6


@dataclass(frozen=True, slots=True)
class _Transfer:
    """A load or store, as `fields` neighbouring elements in each lane."""

    inst: Instruction
    type: Type
    element: Type
    fields: int

    @staticmethod
    def of(inst: Instruction) -> _Transfer:
        type = inst.type if inst.op == "load" else inst.operands[0].type
        if isinstance(type, ArrayType):
            return _Transfer(inst, type, type.element, type.count)
        return _Transfer(inst, type, type, 1)

    @property
    def loads(self) -> bool:
        return self.inst.op == "load"

    @property
    def packs(self) -> bool:
        """Whether a vector access does to each element what the scalar one would."""
        element = self.element
        is_scalar = self.type.size and not element.fields
        return bool(is_scalar and element.bits == 8 * element.size) and not self.inst.ordering


class WideAccess:
    """Methods return the vector that a load gives in a list, which for a store is empty."""

    def __init__(self, lanes: Lanes, target: CpuTarget, nontemporal: NontemporalStores) -> None:
        self._lanes = lanes
        self._builder = lanes.builder
        self._target = target
        self._nontemporal = nontemporal
        self._spelled_out = 0

    def emit(self, inst: Instruction, mask: Value) -> None:
        lanes, builder, transfer = self._lanes, self._builder, _Transfer.of(inst)
        shape, holds = lanes.shapes[inst.address], lanes.holds(inst.address)

        def rare() -> list[Value]:
            return self._scattered(transfer, mask, often=False)

        if transfer.loads and shape.uniform:
            lanes.define(inst, lanes.scalar(inst, [lanes.base(inst.address)]))
        elif transfer.loads and shape.stride == 0:

            def once() -> list[Value]:
                value = lanes.scalar(inst, [lanes.base(inst.address)])
                return [builder.broadcast(value), value]

            vector, base = builder.usually(holds, once, lambda: [*rare(), zero(inst.type)])
            lanes.define_speculative(inst, base, holds, vector)
        else:
            if shape.stride == 0 and transfer.type.fields:
                result = rare()  # mostly one lane, which writes a record for all
            elif shape.stride == 0:
                result = builder.usually(holds, lambda: self._store_once(inst, mask), rare)
            elif step := self._step(transfer, shape.stride):
                start = lanes.base(inst.address)
                result = builder.usually(
                    holds, lambda: self._run(transfer, start, step, mask), rare
                )
            elif groups := self._groups(transfer, mask):
                result = builder.usually(
                    groups.holds, lambda: self._grouped(transfer, groups, mask), rare
                )
            else:
                result = self._scattered(transfer, mask, often=True)
            for vector in result:
                lanes.define(inst, vector)

    def prefetch(self, address: Value) -> None:
        stride = self._lanes.shapes[address].stride
        span = (stride or 0) * self._builder.lanes
        if stride is not None and 0 <= span <= 8 * _CACHE_LINE:
            for distance in range(0, max(span, 1), _CACHE_LINE):
                line = self._builder.offset(self._lanes.base(address), distance)
                arguments = [line, Int(I32, 0), Int(I32, 2), Int(I32, 1)]
                self._builder.intrinsic("prefetch", VOID, arguments, pure=False)

    def _store_once(self, inst: Instruction, mask: Value) -> list[Value]:
        lanes, builder, value = self._lanes, self._builder, inst.operands[0]
        if lanes.shapes[value].uniform:
            winner = lanes.base(value)
        else:  # as when threads run one by one, the last lane wins
            winner = builder.pick(lanes.vector(value), builder.highest(builder.bits(mask)))
        lanes.scalar(inst, [winner, lanes.base(inst.address)])
        return []

    def _step(self, transfer: _Transfer, stride: int | None) -> int:
        """How many elements apart the lanes are, if one vector access can serve them. Else 0."""
        if not stride or not transfer.packs or stride % transfer.element.size:
            return 0
        step, target = stride // transfer.element.size, self._target
        can_skip = transfer.element.bits in target.masked_bits
        least = _SPARSEST if can_skip and (transfer.loads or target.free_masks) else 1
        return step if least <= transfer.fields / abs(step) <= 1 else 0

    def _run(self, transfer: _Transfer, base: Value, step: int, mask: Value) -> list[Value]:
        """Access the run of memory that holds every lane's elements."""
        builder, count, fields = self._builder, self._builder.lanes, range(transfer.fields)
        lowest = min(step, 0) * (count - 1)
        start = builder.cast("addrspacecast", builder.offset(base, lowest, transfer.element), PTR)
        type = VectorType(as_integer(transfer.element), abs(step) * count)
        places = [[step * lane - lowest + field for lane in range(count)] for field in fields]
        owners = {place: n for n, place in enumerate(place for row in places for place in row)}
        order = [owners.get(place) for place in range(type.count)]

        def stored() -> Value:
            fields = builder.concatenate(self._split(transfer))
            return builder.shuffle(fields, [n or 0 for n in order])

        def access(masked: bool) -> list[Value]:
            wanted = builder.shuffle(
                mask, [count if n is None else n % count for n in order], Int(mask.type, 0)
            )
            if transfer.loads:
                if masked:
                    run = self._masked("load", type, [start, wanted, poison(type)], [type, PTR])
                else:
                    run = builder.load(type, start, align=1)
                return [self._join(transfer, [builder.shuffle(run, row) for row in places])]
            if masked:
                self._masked("store", VOID, [stored(), start, wanted], [type, PTR])
            else:
                builder.store(stored(), start, align=1)
            return []

        def plainly() -> list[Value]:
            can_mask = transfer.element.bits in self._target.masked_bits
            if has_gaps or (can_mask and self._target.free_masks and step == 1):
                return access(masked=True)
            return builder.usually(
                builder.all(mask),
                lambda: access(masked=False),
                lambda: access(masked=True) if can_mask else self._serial(transfer.inst, mask),
            )

        has_gaps = abs(step) > transfer.fields
        if transfer.inst in self._nontemporal.stores and not has_gaps:
            return self._nontemporal.store(stored(), start, mask, plainly)
        return plainly()

    def _groups(self, transfer: _Transfer, mask: Value) -> Segments | None:
        address, element = transfer.inst.address, transfer.element
        if (
            not transfer.packs
            or transfer.fields > 1
            or element.bits not in self._target.masked_bits
        ):
            return None
        strides = (element.size, 0) if transfer.loads else (element.size,)
        return find_segments(self._lanes, address, strides, mask)

    def _grouped(self, transfer: _Transfer, groups: Segments, mask: Value) -> list[Value]:
        builder, type = self._builder, VectorType(as_integer(transfer.element), groups.size)
        loaded = []
        for number, start in enumerate(groups.bases):
            members = range(number * groups.size, (number + 1) * groups.size)
            wanted = builder.shuffle(mask, members)
            if not transfer.loads:
                part = builder.shuffle(self._split(transfer)[0], members)
                self._masked("store", VOID, [part, start, wanted], [type, PTR])
            elif groups.stride:
                loaded.append(
                    self._masked("load", type, [start, wanted, poison(type)], [type, PTR])
                )
            else:  # an idle group's address may be wild
                bits = builder.cast("bitcast", wanted, IntType(groups.size))
                spare = builder.alloca(type.element)
                source = builder.select(builder.compare("ne", bits, 0), start, spare)
                loaded.append(builder.splat(builder.load(type.element, source, 1), groups.size))
        return [self._join(transfer, [builder.concatenate(loaded)])] if loaded else []

    def _scattered(self, transfer: _Transfer, mask: Value, *, often: bool) -> list[Value]:
        builder = self._builder

        def gather(wanted: Value) -> Callable[[], list[Value]]:
            return lambda: self._gather(transfer, wanted)

        def serial() -> list[Value]:
            return self._serial(transfer.inst, mask)

        if not transfer.packs or (transfer.fields > 1 and not often):
            return serial()
        shape = self._lanes.shapes[transfer.inst.address]
        native = transfer.element.bits in self._target.gathers
        if often and self._transposes(transfer, native) and self._spelled_out < _MOST_SPELLED_OUT:
            self._spelled_out += 1
            return self._by_record(transfer, mask)
        regular = (
            transfer.loads and transfer.fields == 1 and not (shape.varying or shape.speculative)
        )
        general = gather(mask) if native else serial
        if not often or (native and not regular) or self._spelled_out == _MOST_SPELLED_OUT:
            return general()
        self._spelled_out += 1
        # Under a full mask LLVM spells a gather out without branches.
        full = (lambda: self._pick(transfer)) if regular else gather(Int(mask.type, 1))
        return builder.usually(builder.all(mask), full, general)

    def _transposes(self, transfer: _Transfer, has_gathers: bool) -> bool:
        """Whether one access a lane beats one gather a field."""
        fields = transfer.fields
        fits = fields.bit_count() == 1 and 1 < fields <= self._builder.lanes
        return fits and (transfer.type.size >= 16 or not has_gathers)

    def _by_record(self, transfer: _Transfer, mask: Value) -> list[Value]:
        builder, places = self._builder, self._lanes.vector(transfer.inst.address)
        if not transfer.loads:
            store_records(builder, self._split(transfer), places, mask)
            return []
        record = VectorType(as_integer(transfer.element), transfer.fields)
        return [self._join(transfer, load_records(builder, record, places, mask))]

    def _pick(self, transfer: _Transfer) -> list[Value]:
        """Load each lane by a scalar load.

        Loads at known distances are faster one by one than as a gather.
        """
        builder, address = self._builder, transfer.inst.address
        base, stride = self._lanes.base(address), self._lanes.shapes[address].stride or 0
        element = as_integer(transfer.element)
        vector: Value = poison(builder.wide(element))
        for lane in range(builder.lanes):
            value = builder.load(element, builder.offset(base, stride * lane), align=1)
            vector = builder.insert_lane(vector, Int(I32, lane), value)
        return [self._join(transfer, [vector])]

    def _gather(self, transfer: _Transfer, mask: Value) -> list[Value]:
        address, element, loaded = transfer.inst.address, transfer.element, []
        type = VectorType(as_integer(element), self._builder.lanes)
        values = [] if transfer.loads else self._split(transfer)
        variant = self._target.gathers.get(element.bits)
        indexed = index_briefly(self._lanes, variant, address, mask) if variant else None
        for field in range(transfer.fields):
            distance = field * element.size
            if indexed and transfer.loads:
                loaded.append(indexed.load(type, distance))
            elif indexed:
                indexed.store(values[field], distance)
            elif transfer.loads:
                where = self._pointers(address, distance)
                arguments = [where, mask, poison(type)]
                loaded.append(self._masked("gather", type, arguments, [type, where.type]))
            else:
                where = self._pointers(address, distance)
                self._masked("scatter", VOID, [values[field], where, mask], [type, where.type])
        return [self._join(transfer, loaded)] if loaded else []

    def _pointers(self, address: Value, distance: int) -> Value:
        """A vector of pointers, as the scalar base and narrow index that gathers take."""
        lanes, builder, shape = self._lanes, self._builder, self._lanes.shapes[address]
        if shape.stride is not None and not shape.speculative:
            steps = int_vector(I64, (shape.stride * lane for lane in range(builder.lanes)))
            return builder.offset(builder.offset(lanes.base(address), distance), steps)
        base, terms = lanes.split_address(address)
        if len(terms) != 1 or base.type == I64:
            return builder.cast("inttoptr", builder.add(lanes.vector(address), distance), PTR)
        ((index, scale),) = terms
        return builder.offset(
            builder.offset(base, distance), lanes.vector(index), ArrayType(I8, scale)
        )

    def _split(self, transfer: _Transfer) -> list[Value]:
        value = self._lanes.vector(transfer.inst.operands[0])
        if not isinstance(transfer.type, ArrayType):
            return [value]
        return [self._builder.field(value, field) for field in range(transfer.fields)]

    def _join(self, transfer: _Transfer, fields: list[Value]) -> Value:
        if not isinstance(transfer.type, ArrayType):
            return fields[0]
        return self._builder.aggregate(self._builder.wide(transfer.type), fields)

    def _serial(self, inst: Instruction, mask: Value) -> list[Value]:
        lanes = self._lanes
        result = lanes.serially(mask, inst.operands, inst.type, lambda o, _: lanes.scalar(inst, o))
        return [result] if inst.op == "load" else []

    def _masked(self, name: str, result: Type, arguments: list[Value], types: list[Type]) -> Value:
        return self._builder.intrinsic(
            f"masked.{name}", result, arguments, overloads=types, pure=False
        )
