"""Widen loads and stores. An idle lane never faults, and never writes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Final

from anywarp.compiler.analysis.frequencies import Frequencies
from anywarp.compiler.cpu.simd.access_plans import AccessPlanner, GuessedWindow
from anywarp.compiler.cpu.simd.gathers import index_briefly
from anywarp.compiler.cpu.simd.nontemporal_stores import NontemporalStores
from anywarp.compiler.cpu.simd.private_columns import PrivateColumns, access_columns
from anywarp.compiler.cpu.simd.segmented_access import Segments, find_segments
from anywarp.compiler.cpu.simd.table_lookups import Lookup, LookupTable
from anywarp.compiler.cpu.simd.transfers import LaneTransfer
from anywarp.compiler.cpu.simd.transposes import load_records, store_records
from anywarp.compiler.cpu.simd.vectors import as_integer
from anywarp.compiler.cpu.simd.widening import Lanes
from anywarp.compiler.cpu.simd.windows import (
    PatternTests,
    Window,
    WindowStore,
    can_read,
    load_window,
)
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.types import I8, I32, I64, PTR, VOID, ArrayType, IntType, Type, VectorType
from anywarp.compiler.ir.values import (
    TRUE,
    Function,
    Instruction,
    Int,
    Value,
    int_vector,
    poison,
    zero,
)

_CACHE_LINE: Final = 64
#: In a region. An access that is written out lane by lane is fast to run and slow to compile.
_MOST_SPELLED_OUT: Final = 6

_Emitter = Callable[[], list[Value]]


class WideAccess:
    """Methods return the vector that a load gives in a list, which for a store is empty."""

    def __init__(
        self, region: Function, lanes: Lanes, target: CpuTarget, nontemporal: NontemporalStores
    ) -> None:
        self._region = region
        self._lanes = lanes
        self._builder = lanes.builder
        self._target = target
        self._nontemporal = nontemporal
        self._planner = AccessPlanner(lanes.shapes, target, lanes.builder.lanes)
        self._tests = PatternTests(lanes)
        self._spelled_out = 0

    def emit(self, inst: Instruction, mask: Value) -> None:
        lanes, builder, transfer = self._lanes, self._builder, LaneTransfer.of(inst)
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
            elif self._planner.is_contiguous(transfer):
                result = builder.usually(holds, lambda: self._contiguous(transfer, mask), rare)
            else:
                result = self._irregular(transfer, mask, rare)
            for vector in result:
                lanes.define(inst, vector)

    def prefetch(self, address: Value, writes: Value) -> None:
        builder, stride = self._builder, self._lanes.shapes[address].stride
        span = (stride or 0) * builder.lanes
        if stride is None or not 0 <= span <= 16 * _CACHE_LINE:
            return
        may_bypass = writes != Int(I32, 0) and self._nontemporal.stores
        with builder.when(builder.invert(self._nontemporal.is_on)) if may_bypass else nullcontext():
            for distance in range(0, max(span, 1), _CACHE_LINE):
                line = builder.offset(self._lanes.base(address), distance)
                arguments = [line, Int(I32, 0), Int(I32, 3), Int(I32, 1)]  # data, into L1
                builder.intrinsic("prefetch", VOID, arguments, pure=False)

    def _store_once(self, inst: Instruction, mask: Value) -> list[Value]:
        lanes, builder, value = self._lanes, self._builder, inst.operands[0]
        if lanes.shapes[value].uniform:
            winner = lanes.base(value)
        else:  # as when threads run one by one, the last lane wins
            winner = builder.pick(lanes.vector(value), builder.highest(builder.bits(mask)))
        lanes.scalar(inst, [winner, lanes.base(inst.address)])
        return []

    def _contiguous(self, transfer: LaneTransfer, mask: Value) -> list[Value]:
        lanes, builder, inst = self._lanes, self._builder, transfer.inst
        start = builder.cast("addrspacecast", lanes.base(inst.address), PTR)
        type = builder.wide(transfer.element)
        values = [] if transfer.loads else transfer.split(lanes)

        def plain() -> list[Value]:
            if transfer.loads:
                return [builder.load(type, start, align=1)]
            builder.store(values[0], start, align=1)
            return []

        def masked() -> list[Value]:
            if transfer.loads:
                return [self._masked("load", type, [start, mask, poison(type)], [type, PTR])]
            self._masked("store", VOID, [values[0], start, mask], [type, PTR])
            return []

        def usual() -> list[Value]:
            if transfer.loads and transfer.has_slack:
                return plain()
            if transfer.element.bits not in self._target.masked_bits:
                safe = can_read(builder, start, type.size, mask) if transfer.loads else None
                is_plain = safe or builder.all(mask)
                return builder.usually(is_plain, plain, lambda: self._serial(inst, mask))
            # Some processors prefetch nothing ahead of masked loads.
            if self._target.free_masks and not transfer.loads:
                return masked()
            return builder.usually(builder.all(mask), plain, masked)

        if inst in self._nontemporal.stores:
            return self._nontemporal.store(values, start, mask, usual)
        return usual()

    def _irregular(self, transfer: LaneTransfer, mask: Value, rare: _Emitter) -> list[Value]:
        lanes, builder, address = self._lanes, self._builder, transfer.inst.address
        plan = self._planner.plan(transfer, builder.lanes)
        if isinstance(plan, Window):
            first = builder.cast("addrspacecast", lanes.base(address), PTR)
            return self._windowed(transfer, plan, (first, lanes.holds(address)), mask, rare)
        if isinstance(plan, GuessedWindow):
            found = self._tests.first_lane(plan.address, plan.patterns)
            return self._windowed(transfer, plan.window, found, mask, rare)
        if isinstance(plan, PrivateColumns):
            return access_columns(lanes, transfer, plan, mask, self._target)
        if groups := self._groups(transfer, mask):
            return builder.usually(
                groups.holds, lambda: self._grouped(transfer, groups, mask), rare
            )
        if isinstance(plan, LookupTable):
            lookup = Lookup(lanes, transfer, plan, mask)
            return builder.usually(lookup.holds, lambda: [lookup.load()], rare)
        return self._scattered(transfer, mask, often=True)

    def _windowed(
        self,
        transfer: LaneTransfer,
        window: Window,
        first_lane: tuple[Value, Value],
        mask: Value,
        rare: _Emitter,
    ) -> list[Value]:
        """`first_lane` is the address of lane 0, and whether the others lie where they should."""
        builder, (first, holds) = self._builder, first_lane
        start = builder.offset(first, window.lowest)
        if transfer.loads:
            safe = TRUE if transfer.has_slack else can_read(builder, start, window.span, mask)
            return builder.usually(
                builder.both(holds, safe),
                lambda: [load_window(builder, transfer, window, start)],
                rare,
            )
        can_mask = window.granule.bits in self._target.masked_bits

        def write() -> list[Value]:
            store = WindowStore(self._lanes, transfer, window, start)

            def usual() -> list[Value]:
                whole = builder.all(mask) if can_mask else TRUE
                return builder.usually(whole, store.whole, lambda: store.under(mask))

            if transfer.inst in self._nontemporal.stores and window.is_tiled:
                return self._nontemporal.store(store.chunks, start, mask, usual)
            return usual()

        holds = holds if can_mask else builder.both(holds, builder.all(mask))
        return builder.usually(holds, write, rare)

    def _groups(self, transfer: LaneTransfer, mask: Value) -> Segments | None:
        address, element = transfer.inst.address, transfer.element
        if (
            not transfer.packs
            or transfer.fields > 1
            or element.bits not in self._target.masked_bits
        ):
            return None
        strides = (element.size, 0) if transfer.loads else (element.size,)
        return find_segments(self._lanes, address, strides, mask)

    def _grouped(self, transfer: LaneTransfer, groups: Segments, mask: Value) -> list[Value]:
        builder, type = self._builder, VectorType(as_integer(transfer.element), groups.size)
        loaded = []
        for number, start in enumerate(groups.bases):
            members = range(number * groups.size, (number + 1) * groups.size)
            wanted = builder.shuffle(mask, members)
            if not transfer.loads:
                part = builder.shuffle(transfer.split(self._lanes)[0], members)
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
        return [transfer.join(builder, [builder.concatenate(loaded)])] if loaded else []

    def _scattered(self, transfer: LaneTransfer, mask: Value, *, often: bool) -> list[Value]:
        builder = self._builder

        def general() -> list[Value]:
            gathered = self._gather(transfer, mask) if transfer.packs else None
            return self._serial(transfer.inst, mask) if gathered is None else gathered

        if not transfer.packs or (transfer.fields > 1 and not often):
            return self._serial(transfer.inst, mask)
        if often and not isinstance(mask, Int) and transfer.inst in self._sparse:
            # A gather or scatter takes as long for one lane as for all.
            bits, most = builder.bits(mask), self._planner.most_in_a_loop(transfer, builder.lanes)
            few = builder.compare("ule", builder.intrinsic("ctpop", bits.type, [bits]), most)
            return builder.usually(few, lambda: self._serial(transfer.inst, mask), general)
        if not often or self._spelled_out == _MOST_SPELLED_OUT:
            return general()
        if self._planner.transposes(transfer, builder.lanes):
            self._spelled_out += 1
            return self._by_record(transfer, mask)
        shape = self._lanes.shapes[transfer.inst.address]
        if transfer.loads and transfer.fields == 1 and not (shape.varying or shape.speculative):
            self._spelled_out += 1
            return builder.usually(builder.all(mask), lambda: self._pick(transfer), general)
        if (gathered := self._gather(transfer, mask)) is not None:
            return gathered
        self._spelled_out += 1
        # Under a full mask LLVM spells a gather out without branches.
        everyone = Int(mask.type, 1)
        return builder.usually(
            builder.all(mask), lambda: self._through_pointers(transfer, everyone), general
        )

    @cached_property
    def _sparse(self) -> set[Instruction]:
        """The instructions that may well run for only a few lanes."""
        shapes = self._lanes.shapes
        nest = next(nest for nest in shapes.nests if nest.header is self._region.blocks[0])
        blocks = Frequencies(shapes, nest).sparse_blocks() if nest.inner else ()
        return {inst for block in blocks for inst in block.body}

    def _by_record(self, transfer: LaneTransfer, mask: Value) -> list[Value]:
        builder, places = self._builder, self._lanes.vector(transfer.inst.address)
        if not transfer.loads:
            store_records(builder, transfer.split(self._lanes), places, mask)
            return []
        record = VectorType(as_integer(transfer.element), transfer.fields)
        return [transfer.join(builder, load_records(builder, record, places, mask))]

    def _pick(self, transfer: LaneTransfer) -> list[Value]:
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
        return [transfer.join(builder, [vector])]

    def _gather(self, transfer: LaneTransfer, mask: Value) -> list[Value] | None:
        """By the processor's gathers or scatters. None if it has none that serve."""
        lanes, size = self._lanes, transfer.element.size
        if not (variant := self._planner.gather_for(transfer)):
            return None
        if not (indexed := index_briefly(lanes, variant, transfer.inst.address, mask)):
            takes_pointers = variant.has_mask_registers and size >= 4
            return self._through_pointers(transfer, mask) if takes_pointers else None
        if not transfer.loads:
            for field, value in enumerate(transfer.split(lanes)):
                indexed.moved(field * size).store(value)
            return []
        type = VectorType(as_integer(transfer.element), self._builder.lanes)
        loaded = [indexed.moved(field * size).load(type) for field in range(transfer.fields)]
        return [transfer.join(self._builder, loaded)]

    def _through_pointers(self, transfer: LaneTransfer, mask: Value) -> list[Value]:
        type, loaded = VectorType(as_integer(transfer.element), self._builder.lanes), []
        values = [] if transfer.loads else transfer.split(self._lanes)
        for field in range(transfer.fields):
            where = self._pointers(transfer.inst.address, field * transfer.element.size)
            types = [type, where.type]
            if transfer.loads:
                loaded.append(self._masked("gather", type, [where, mask, poison(type)], types))
            else:
                self._masked("scatter", VOID, [values[field], where, mask], types)
        return [transfer.join(self._builder, loaded)] if loaded else []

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

    def _serial(self, inst: Instruction, mask: Value) -> list[Value]:
        lanes = self._lanes
        result = lanes.serially(mask, inst.operands, inst.type, lambda o, _: lanes.scalar(inst, o))
        return [result] if inst.op == "load" else []

    def _masked(self, name: str, result: Type, arguments: list[Value], types: list[Type]) -> Value:
        return self._builder.intrinsic(
            f"masked.{name}", result, arguments, overloads=types, pure=False
        )
