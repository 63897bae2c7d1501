"""Choose how to widen a load or store, and estimate its cycles. Only speed depends on either."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial

from anywarp.compiler.analysis.lane_patterns import LanePatterns
from anywarp.compiler.analysis.linear_addresses import WideIndex
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.cpu.simd.private_columns import PrivateColumns, plan_columns
from anywarp.compiler.cpu.simd.table_lookups import LookupTable, plan_table
from anywarp.compiler.cpu.simd.transfers import LaneAddress, LaneTransfer
from anywarp.compiler.cpu.simd.windows import Window, plan_window
from anywarp.compiler.cpu.target import CpuTarget, Gather


@dataclass(frozen=True, slots=True)
class GuessedWindow:
    """A window that serves if each index of the address follows its pattern."""

    window: Window
    address: LaneAddress
    patterns: dict[WideIndex, list[int]]

    @property
    def cycles(self) -> float:
        return self.window.cycles + len(self.patterns)


Plan = Window | GuessedWindow | LookupTable | PrivateColumns


class AccessPlanner:
    def __init__(self, shapes: Uniformity, target: CpuTarget, most_lanes: int) -> None:
        self._shapes, self._target = shapes, target
        self._patterns = LanePatterns(shapes, most_lanes)
        self._address = cache(partial(LaneAddress.of, shapes=shapes))

    def is_contiguous(self, transfer: LaneTransfer) -> bool:
        stride = self._shapes[transfer.inst.address].stride
        return transfer.packs and transfer.type is transfer.element and stride == transfer.type.size

    def plan(self, transfer: LaneTransfer, lanes: int) -> Plan | None:
        """The cheapest way for lanes that are not contiguous, unless that is one by one."""
        if not transfer.packs or transfer.element.size > 8 or lanes == 1:
            return None
        plans: list[Plan | None]
        if stride := self._shapes[transfer.inst.address].stride:
            plans = [plan_window(transfer, [stride * n for n in range(lanes)], self._target)]
        else:
            address = self._address(transfer.inst.address)
            table = plan_table(transfer, address, lanes, self._target)
            columns = plan_columns(transfer, self._shapes, lanes, self._target)
            plans = [self._guess(transfer, address, lanes), columns or table]
        best = min(filter(None, plans), key=lambda plan: plan.cycles, default=None)
        return best if best and best.cycles < self.scattered_cycles(transfer, lanes) else None

    def cycles(self, transfer: LaneTransfer, lanes: int) -> float:
        """Of the way that would be taken, with a full mask."""
        costs = self._target.costs
        if self._shapes[transfer.inst.address].stride == 0:
            return transfer.fields * costs.scalar_load
        if self.is_contiguous(transfer):
            registers = max(8 * transfer.type.size * lanes / self._target.register_bits, 1)
            return registers * (costs.vector_load if transfer.loads else costs.vector_store)
        plan = self.plan(transfer, lanes)
        return plan.cycles if plan else self.scattered_cycles(transfer, lanes)

    def scattered_cycles(self, transfer: LaneTransfer, lanes: int) -> float:
        """With each lane's access made by itself, as gathers and scatters do too."""
        costs = self._target.costs
        each = costs.gathered_lane if transfer.loads else costs.scattered_lane
        if not transfer.packs:
            return lanes * costs.serial_lane
        if not transfer.loads and transfer.element.size < 4 and transfer.fields == 1:
            return lanes * costs.serial_lane  # no processor scatters these
        if not self.transposes(transfer, lanes):
            return lanes * transfer.fields * each
        registers = max(8 * transfer.type.size * lanes / self._target.register_bits, 1)
        stages = transfer.fields.bit_length() - 1
        return (lanes + registers) * each + registers * stages * costs.shuffle

    def most_in_a_loop(self, transfer: LaneTransfer, lanes: int) -> int:
        """Up to how many active lanes a loop over them beats a gather or scatter."""
        costs = self._target.costs
        spare = self.scattered_cycles(transfer, lanes) - costs.serial_loop
        return min(max(int(spare / costs.serial_lane), 1), lanes)

    def transposes(self, transfer: LaneTransfer, lanes: int) -> bool:
        """Whether one access for each lane beats one gather for each field."""
        fields, variant = transfer.fields, self._target.gathers.get(transfer.element.bits)
        fits = fields.bit_count() == 1 and 1 < fields <= lanes
        return fits and (transfer.type.size >= 16 or not (variant and variant.store))

    def gather_for(self, transfer: LaneTransfer) -> Gather | None:
        """The instructions that can serve `transfer`. A narrow load is cut from an aligned word."""
        bits, gathers = transfer.element.bits, self._target.gathers
        if not transfer.loads:
            return gathers[bits] if bits in gathers and gathers[bits].store else None
        return gathers.get(32 if bits < 32 and 8 * transfer.inst.align >= bits else bits)

    def _guess(
        self, transfer: LaneTransfer, address: LaneAddress, lanes: int
    ) -> GuessedWindow | None:
        patterns, offsets = {}, [0] * lanes
        for index, scale in address.scales.items():
            pattern = self._patterns(index.value, lanes)
            if not pattern or max(map(abs, pattern)) >> (index.value.type.bits - 1):
                return None
            patterns[index] = pattern
            offsets = [total + scale * step for total, step in zip(offsets, pattern, strict=True)]
        window = plan_window(transfer, offsets, self._target)
        return GuessedWindow(window, address, patterns) if window else None
