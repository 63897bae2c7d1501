"""Find the places that depend on the warp size or fix one, and what each may feed.

This is a backward slice through operands, branches and the kernel's own variables. `diff` shows
those of its places that ran.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Final

from anywarp.compiler.instrument.sanitizer.accesses import addresses
from anywarp.compiler.instrument.sanitizer.control_dependence import ControlDependence
from anywarp.compiler.instrument.sanitizer.marks import WIDTH
from anywarp.compiler.instrument.sanitizer.sites import CheckSite
from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.locations import is_in_headers
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.opcodes import ATOMICS, SHIFTS
from anywarp.compiler.ir.types import I64
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value

COLLECTIVES: Final = frozenset({*ops.WARP_COLLECTIVES, ops.WARP_SYNC})

_WIDTHS: Final = (32, 64)
_LANE_NUMBERS: Final = frozenset(width - less for width in _WIDTHS for less in (0, 1))
#: What a loop over the steps of a tree, or over lanes, starts from or runs to.
_LOOP_ENDS: Final = _LANE_NUMBERS | {4, 5, 6, 16}
_HALF_MASK: Final = 0xFFFFFFFF
_MASKS: Final = {op for op in ops.WARP_COLLECTIVES if op.result == I64} | {ops.WARP_ACTIVE}
_MASK_ARITHMETIC: Final = ("and", "or", "xor", "lshr", "select", "phi")
_INDEX_ARITHMETIC: Final = ("add", "mul", "zext", "sext", "trunc")
#: Of each kind, for one site. A report shows fewer.
_MOST_FEEDERS: Final = 12


def suspicions(module: Module, function: Function) -> Iterator[tuple[Instruction, str, int]]:
    """Each instruction that may make the warp size matter, how, and the number that it fixes."""
    loops = dict(_fixed_loops(function))
    for inst in function.instructions():
        operation = ops.operation(inst)
        if operation in COLLECTIVES:
            yield inst, "collective", 0
        elif operation in (WIDTH, ops.WARP_LANE, ops.WARP_ACTIVE):
            yield inst, "width", 0
        elif inst in loops and not is_in_headers(module, inst.debug):
            yield inst, "loop", loops[inst]
        # An atomic is in our headers, but its operand is the user's.
        elif (found := _fixed_number(inst)) and (
            inst.op in ATOMICS or not is_in_headers(module, inst.debug)
        ):
            yield inst, *found


def _fixed_number(inst: Instruction) -> tuple[str, int] | None:
    if inst.op == "trunc" and inst.type.bits == 32 and _is_mask(inst.operands[0]):
        return "narrowing", 32
    numbers = [operand for operand in inst.operands if isinstance(operand, Int)]
    if not numbers or inst.op == "call":
        return None
    last = numbers[-1]
    number = (
        1 << min(last.value, 64) if inst.op in SHIFTS and last is inst.operands[1] else last.value
    )
    if inst.op in ("udiv", "sdiv", "urem", "srem", "and", "lshr", "ashr"):
        group = number + (inst.op == "and")
        if group in _WIDTHS and _is_thread_number(inst.operands[0]):
            return "grouping", group
    if number == _HALF_MASK and last.type == I64:
        return "number", number
    return next((("number", n) for n in (number, -last.signed) if n in _LANE_NUMBERS), None)


def _fixed_loops(function: Function) -> Iterator[tuple[Instruction, int]]:
    """The tests of loops around warp operations that count from or to a fixed number."""
    for loop in loop_nest(function).loops():
        body = [inst for block in loop.blocks for inst in block.body]
        if not any(ops.operation(inst) in COLLECTIVES for inst in body):
            continue
        for test in (value for block, _ in loop.exits for value in block.terminator.operands):
            if isinstance(test, Instruction) and test.op == "icmp":
                counter, bound = test.operands
                counters = [
                    counter,
                    *(counter.operands if isinstance(counter, Instruction) else ()),
                ]
                starts = [v for phi in loop.header.phis if phi in counters for v in phi.operands]
                for end in (bound, *starts):
                    if isinstance(end, Int) and end.value in _LOOP_ENDS:
                        yield test, end.value


class BackwardSlices:
    """Looks at the whole function first, since checking an instruction changes its operands."""

    def __init__(
        self,
        function: Function,
        control: ControlDependence,
        suspects: Mapping[Instruction, CheckSite],
    ) -> None:
        self._sites = list(dict.fromkeys(suspects.values()))
        bits = {site: 1 << number for number, site in enumerate(self._sites)}
        own = {inst: bits[site] for inst, site in suspects.items()}
        self._bits = _slice(function, control, own) if own else {}
        self._listed = cache(self._list)

    def feeders(self, inst: Instruction) -> list[CheckSite]:
        """The suspects that feed `inst` or decide whether it runs, in the function's order."""
        return self._listed(self._bits.get(inst, 0))

    def _list(self, bits: int) -> list[CheckSite]:
        by_kind: defaultdict[str, list[CheckSite]] = defaultdict(list)
        for number, site in enumerate(self._sites):
            if bits >> number & 1:
                by_kind[site.facts["kind"]].append(site)
        # Not every collective runs, so all of those are kept.
        return [
            site
            for kind, sites in by_kind.items()
            for site in (sites if kind == "collective" else sites[:_MOST_FEEDERS])
        ]


def _slice(
    function: Function, control: ControlDependence, own: Mapping[Instruction, int]
) -> dict[Instruction, int]:
    values: defaultdict[Value, int] = defaultdict(int)
    blocks: defaultdict[Block, int] = defaultdict(int)
    memory: defaultdict[Value, int] = defaultdict(int)
    places = {inst: found for inst in function.instructions() if (found := addresses(inst))}
    reads = {i: origins(found[-1]) for i, found in places.items() if i.op != "store"}
    writes = {i: origins(found[0]) for i, found in places.items() if i.op != "load"}
    # A warp's barrier may matter to any write, though it gives no value.
    syncs = sum(bit for inst, bit in own.items() if ops.operation(inst) is ops.WARP_SYNC)

    changed = True
    while changed:
        changed = False
        for block in function.blocks:
            for decider in control.deciders[block]:
                blocks[block] |= values[decider.terminator] | blocks[decider]
            for inst in block:
                bits = own.get(inst, 0)
                for operand in inst.operands:
                    bits |= values[operand] if isinstance(operand, Instruction) else 0
                for source in inst.blocks if inst.op == "phi" else ():
                    bits |= blocks[source] | values[source.terminator]
                for place in reads.get(inst, ()):
                    bits |= memory[place]
                if inst in writes:
                    bits |= blocks[block] | syncs
                    for place in writes[inst]:
                        memory[place] |= bits
                changed |= bits != values[inst]
                values[inst] = bits
    return {inst: values[inst] | blocks[block] for block in function.blocks for inst in block.body}


def _is_mask(value: Value, depth: int = 4) -> bool:
    if not isinstance(value, Instruction) or depth == 0:
        return False
    if value.op in _MASK_ARITHMETIC:
        return any(_is_mask(operand, depth - 1) for operand in value.operands)
    return ops.operation(value) in _MASKS


def _is_thread_number(value: Value, depth: int = 4) -> bool:
    if not isinstance(value, Instruction) or depth == 0:
        return False
    if value.op in _INDEX_ARITHMETIC:
        return any(_is_thread_number(operand, depth - 1) for operand in value.operands)
    return ops.operation(value) is ops.THREAD_INDEX[0]
