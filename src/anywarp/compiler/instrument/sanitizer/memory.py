"""Check the loads, stores, atomics and copies of one function.

A hook answers with the address to use. For a bad access that is a harmless one, so the program
goes on and one run finds many faults.
"""

from __future__ import annotations

from collections.abc import Collection

from anywarp.compiler.instrument.sanitizer.abi import CheckHook, SiteFlag
from anywarp.compiler.instrument.sanitizer.accesses import (
    AccessTarget,
    Ingredients,
    Reach,
    addresses,
    element_type,
    find_target,
)
from anywarp.compiler.instrument.sanitizer.cold_paths import rarely
from anywarp.compiler.instrument.sanitizer.control_dependence import ControlDependence
from anywarp.compiler.instrument.sanitizer.race_check_elision import RaceFreeReads
from anywarp.compiler.instrument.sanitizer.sites import CheckSite, CheckSites
from anywarp.compiler.instrument.sanitizer.taint import CLEAN, Taint
from anywarp.compiler.ir.addresses import constant_offset, origins
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.opcodes import ATOMICS
from anywarp.compiler.ir.operations import PRINT, operation
from anywarp.compiler.ir.types import I64, PTR, FloatType, IntType, PointerType
from anywarp.compiler.ir.values import Function, Instruction, Int, Module, Value, zero

_WIDEST_ALIGNMENT = 16
_PLAIN_UPDATES = ("add", "sub", "and", "or", "xor")


class Accesses:
    """Looks at the whole function first, since checking an access replaces its address."""

    def __init__(
        self,
        module: Module,
        function: Function,
        control: ControlDependence,
        sites: CheckSites,
        barriers: Collection[Instruction],
    ) -> None:
        self._sites, self._control = sites, control
        instructions = list(function.instructions())
        self._targets = {
            address: find_target(function, address)
            for inst in instructions
            for address in addresses(inst)
        }
        self.race_free = RaceFreeReads(function, self._targets, barriers)
        self._used = {operand for inst in instructions for operand in inst.operands}
        self._printed = {i.arguments[1] for i in instructions if operation(i) is PRINT}
        self._signals = self._find_signals(instructions)
        known: Ingredients = {}
        self._types = {
            i: _stored_type(module, i, known)
            for i in filter(addresses, instructions)
            if i.op != "load"
        }

    def may_be_undefined(self, inst: Instruction) -> bool:
        reads = inst.op in ("load", "atomicrmw") and not inst.type.fields
        return reads and self._targets[inst.address].reach in (Reach.SHARED, Reach.ANY)

    def check(self, builder: Builder, inst: Instruction, taint: Taint) -> None:
        """Emit the access `inst`, with its checks."""
        if inst.op == "call":
            self._range(builder, inst, taint)
            return
        target, position = self._targets[inst.address], int(inst.op == "store")
        value = None if inst.op == "load" else inst.operands[0 if position else -1]
        size = (value or inst).type.size
        if target.reach in (Reach.NONE, Reach.BOUNDS):
            if value is None:
                taint.define(inst, taint[inst.address])
            elif target.base in self._printed:
                use(builder, self._sites, taint[value], inst, "output")
            inst.operands[position] = self._bound(
                builder, inst, inst.address, Int(I64, size), value
            )
            builder.emit(inst)
            return

        use(builder, self._sites, taint[inst.address], inst, "address")
        site = self._site(inst, target, writes=value is not None)
        site.size, site.align = size, min(inst.align or 1, _WIDEST_ALIGNMENT)
        site.flags |= self._flags(inst, value, taint)
        address, base = _generic(builder, inst.address), _generic(builder, target.base)
        is_shared = target.reach is Reach.SHARED
        if value is None:
            hook, more = CheckHook.LOAD_SHARED if is_shared else CheckHook.LOAD, []
        else:
            hook = CheckHook.STORE_SHARED if is_shared else CheckHook.STORE
            hook = CheckHook.UPDATE if inst.op in ATOMICS else hook
            more = [_bits(builder, value) or Int(I64, 0), taint[value]]
        if inst in self.race_free.reads:
            safe, label = self._check_outside_window(builder, hook, site, address, base)
        else:
            answer = self._sites.call(builder, hook, site, address, base, *more)
            safe, label = builder.field(answer, 0), builder.field(answer, 1)
        inst.operands[position] = safe
        if not inst.ordering:
            inst.align = 1
        if is_shared and inst.predicate in _PLAIN_UPDATES and inst not in self._used:
            # A block's threads run one at a time, so this needs no lock.
            before = builder.load(inst.type, safe, 1)
            builder.store(builder.binary(inst.predicate, before, inst.operands[-1]), safe, 1)
            return
        builder.emit(inst)
        if inst.op != "store" and not inst.type.fields:
            taint.define(inst, label)
        # Other lanes may run between a volatile read's hook and the read itself.
        if (
            inst.op != "store"
            and site.flags & (SiteFlag.ATOMIC | SiteFlag.VOLATILE)
            and inst in self._used
        ):
            self._sites.call(builder, CheckHook.ACQUIRE, site, address)

    def _check_outside_window(
        self, builder: Builder, hook: CheckHook, site: CheckSite, address: Value, base: Value
    ) -> tuple[Value, Value]:
        """Check a race-free read. It skips its hook within the range known to be initialised."""
        site.flags |= SiteFlag.QUIET
        distance = _distance(builder, base, address)
        inside = builder.compare("ult", distance, self._sites.window(builder, site))
        passes = builder.binary("and", inside, _is_multiple(builder, distance, site.align))
        before = builder.block
        with rarely(builder, builder.invert(passes)):
            answer = self._sites.call(builder, hook, site, address, base)
            safe, label, after = builder.field(answer, 0), builder.field(answer, 1), builder.block
        return (
            builder.phi([(address, before), (safe, after)]),
            builder.phi([(CLEAN, before), (label, after)]),
        )

    def _flags(self, inst: Instruction, value: Value | None, taint: Taint) -> SiteFlag:
        is_plain_store = inst.op == "store" and value is not None
        wanted = {
            SiteFlag.ATOMIC: bool(inst.ordering),
            SiteFlag.VOLATILE: "volatile" in inst.flags,
            SiteFlag.SIGNAL: inst in self._signals,
            SiteFlag.RELEASES: inst.releases,
            SiteFlag.COPIES: (is_plain_store or inst.predicate == "xchg")
            and not taint.is_computed(value or inst),
            SiteFlag.KNOWS_VALUE: is_plain_store and _fits_a_word(value or inst),
        }
        return SiteFlag(sum(flag for flag, holds in wanted.items() if holds))

    def _range(self, builder: Builder, inst: Instruction, taint: Taint) -> None:
        ends, length = addresses(inst), builder.resize(inst.arguments[2], I64)
        for position, address in reversed(list(enumerate(ends, 1))):
            target, writes = self._targets[address], position == 1
            if target.reach in (Reach.NONE, Reach.BOUNDS):
                safe = self._bound(builder, inst, address, length, inst if writes else None)
                inst.operands[position] = safe
                continue
            use(builder, self._sites, taint[address], inst, "address")
            site = self._site(inst, target, writes)
            if len(ends) == 2 and self._targets[ends[1]].reach in (Reach.SHARED, Reach.ANY):
                site.flags |= SiteFlag.COPIES
            hook = CheckHook.WRITE_RANGE if writes else CheckHook.READ_RANGE
            places = _generic(builder, address), _generic(builder, target.base)
            answer = builder.field(self._sites.call(builder, hook, site, *places, length), 0)
            length = builder.select(builder.compare("ne", answer, zero(PTR)), length, 0)
        inst.operands[3] = builder.resize(length, inst.operands[3].type)
        builder.emit(inst)

    def _bound(
        self, builder: Builder, inst: Instruction, address: Value, size: Value, value: Value | None
    ) -> Value:
        """Emit a bounds check and return a safe address. It is inline, so that LLVM can fold it."""
        target = self._targets[address]
        known = size.value if isinstance(size, Int) else None
        base, offset = constant_offset(address)
        if target.reach is Reach.NONE or known is None or known > target.extent:
            return address
        if base is target.base and 0 <= offset <= target.extent - known:
            return address
        start = _generic(builder, target.base)
        distance = _distance(builder, start, _generic(builder, address))
        inside = builder.compare("ule", distance, target.extent - known)
        align = 1 if inst.op == "call" else min(inst.align or 1, _WIDEST_ALIGNMENT)
        aligned = _is_multiple(builder, distance, align)
        site = self._site(inst, target, writes=value is not None)
        site.size, site.align = known, align
        with rarely(builder, builder.invert(builder.binary("and", inside, aligned))):
            self._sites.call(builder, CheckHook.OVERRUN, site, distance)
        safe = builder.offset(start, builder.select(inside, distance, 0))
        return builder.cast("addrspacecast", safe, address.type)

    def _site(self, inst: Instruction, target: AccessTarget, writes: bool) -> CheckSite:
        kind = "update" if inst.op in ATOMICS else "write" if writes else "read"
        is_local = isinstance(target.base, Instruction) and target.base.op == "alloca"
        space = {Reach.SHARED: "shared", Reach.BOUNDS: "private" if is_local else "constant"}
        site = self._sites.add(
            kind, inst.debug, variable=target.name, space=space.get(target.reach)
        )
        site.extent, site.flags = target.extent, SiteFlag.WRITES if writes else SiteFlag.NONE
        if writes and target.reach is Reach.ANY:
            site.facts["type"] = self._types[inst]
        return site

    def _find_signals(self, instructions: list[Instruction]) -> set[Instruction]:
        """The reads that are meant to run beside other threads' writes.

        One kind polls a flag. The other only guesses, ahead of an atomic that has the last word.
        """
        home, dominates = self._control.home, self._control.tree.dominates
        loads = [inst for inst in instructions if inst.op == "load"]
        polled = self._control.polled() if any(inst.flags for inst in loads) else set()
        signals = {inst for inst in loads if inst.flags and inst in polled}
        for atomic in instructions:
            if atomic.op == "cmpxchg" or (atomic.op == "atomicrmw" and atomic.predicate != "xchg"):
                place = origins(atomic.address)
                signals.update(
                    load
                    for load in loads
                    if self._targets[load.address].base in place
                    and home[load] is not home[atomic]
                    and dominates(home[load], home[atomic])
                )
        return signals


def use(builder: Builder, sites: CheckSites, label: Value, inst: Instruction, purpose: str) -> None:
    """Emit a report that `inst` uses an undefined value, to run if the taint `label` is not 0."""
    if label != CLEAN:
        site = sites.add("use", inst.debug, purpose=purpose)
        with rarely(builder, builder.compare("ne", label, 0)):
            sites.call(builder, CheckHook.USE, site, label)


def _stored_type(module: Module, inst: Instruction, known: Ingredients) -> str:
    if inst.op == "call":
        return element_type(module, inst.arguments[0], None, known)
    stored = element_type(
        module, inst.address, inst.operands[0 if inst.op == "store" else -1], known
    )
    is_arithmetic = inst.op == "atomicrmw" and inst.predicate != "xchg"
    return stored.replace("raw", "i") if is_arithmetic else stored


def _generic(builder: Builder, pointer: Value) -> Value:
    return builder.cast("addrspacecast", pointer, PTR)


def _distance(builder: Builder, start: Value, end: Value) -> Value:
    return builder.binary("sub", *(builder.cast("ptrtoint", place, I64) for place in (end, start)))


def _is_multiple(builder: Builder, distance: Value, align: int) -> Value:
    return builder.compare("eq", builder.binary("and", distance, align - 1), 0)


def _fits_a_word(value: Value) -> bool:
    return isinstance(value.type, IntType | FloatType | PointerType) and value.type.bits <= 64


def _bits(builder: Builder, value: Value) -> Value | None:
    if not _fits_a_word(value):
        return None
    op = "ptrtoint" if isinstance(value.type, PointerType) else "bitcast"
    return builder.resize(builder.cast(op, value, IntType(value.type.bits)), I64)
