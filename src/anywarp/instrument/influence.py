"""Find, for each write, the places that depend on the warp size and may feed it.

This is a backward slice through operands, branches and the kernel's own variables. `diff` shows
those of its places that ran.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from anywarp.instrument.control import Control
from anywarp.instrument.marks import WIDTH
from anywarp.ir.addresses import origins
from anywarp.ir.loops import loop_nest
from anywarp.ir.opcodes import ATOMICS
from anywarp.ir.types import I64
from anywarp.ir.values import Block, Function, Instruction, Int, Value
from anywarp.lower import operations as ops

COLLECTIVES: Final = frozenset({*ops.WARP_COLLECTIVES, ops.WARP_SYNC})

_WIDTHS: Final = (32, 64)
_MASKS: Final = {op for op in ops.WARP_COLLECTIVES if op.result == I64} | {ops.WARP_ACTIVE}
_INDEX_ARITHMETIC: Final = ("add", "mul", "zext", "sext", "trunc")


def suspicion(inst: Instruction) -> tuple[str, int] | None:
    """How `inst` may make the warp size matter, with the number that it fixes, if any."""
    operation = ops.operation(inst)
    if operation in COLLECTIVES:
        return "collective", 0
    if operation in (WIDTH, ops.WARP_LANE, ops.WARP_ACTIVE):
        return "width", 0
    if inst.op == "trunc" and inst.type.bits == 32 and ops.operation(inst.operands[0]) in _MASKS:
        return "narrowing", 32
    if len(inst.operands) == 2 and isinstance(constant := inst.operands[1], Int):
        match inst.op:
            case "udiv" | "sdiv" | "urem" | "srem":
                group = constant.value
            case "and":
                group = constant.value + 1
            case "lshr" | "ashr":
                group = 1 << min(constant.value, 64)
            case _:
                return None
        if group in _WIDTHS and _is_thread_number(inst.operands[0]):
            return "grouping", group
    return None


def fixed_loops(function: Function) -> Iterator[tuple[Instruction, int]]:
    """The tests of loops around warp operations that count from or to a fixed number of lanes."""
    for loop in loop_nest(function).loops():
        body = [inst for block in loop.blocks for inst in block.body]
        if not any(ops.operation(inst) in COLLECTIVES for inst in body):
            continue
        for test in (value for block, _ in loop.exits for value in block.terminator.operands):
            if isinstance(test, Instruction) and test.op == "icmp":
                counter, bound = test.operands
                starts = [v for phi in loop.header.phis if phi is counter for v in phi.operands]
                for end in (bound, *starts):
                    if isinstance(end, Int) and end.value in (_WIDTHS[0] // 2, *_WIDTHS):
                        yield test, end.value


def feeders(
    function: Function, control: Control, suspects: list[Instruction]
) -> dict[Instruction, list[Instruction]]:
    """For each instruction that writes memory, the suspects that feed it, in the order given."""
    if not suspects:
        return {}
    own = {inst: 1 << number for number, inst in enumerate(suspects)}
    values: defaultdict[Value, int] = defaultdict(int)
    blocks: defaultdict[Block, int] = defaultdict(int)
    memory: defaultdict[Value, int] = defaultdict(int)
    reads = {i: list(_objects(_read_by(i))) for i in function.instructions() if _read_by(i)}
    writes = {i: list(_objects(_written_by(i))) for i in function.instructions() if _written_by(i)}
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
    return {write: [inst for inst, bit in own.items() if values[write] & bit] for write in writes}


def _read_by(inst: Instruction) -> Value | None:
    if inst.op == "load" or inst.op in ATOMICS:
        return inst.address
    return inst.arguments[1] if inst.callee.startswith(("llvm.memcpy", "llvm.memmove")) else None


def _written_by(inst: Instruction) -> Value | None:
    if inst.op == "store" or inst.op in ATOMICS:
        return inst.address
    return inst.arguments[0] if inst.callee.startswith("llvm.mem") else None


def _objects(address: Value | None) -> Iterator[Value]:
    yield from origins(address) if address else ()


def _is_thread_number(value: Value, depth: int = 4) -> bool:
    if not isinstance(value, Instruction) or depth == 0:
        return False
    if value.op in _INDEX_ARITHMETIC:
        return any(_is_thread_number(operand, depth - 1) for operand in value.operands)
    return ops.operation(value) is ops.THREAD_INDEX[0]
