"""Keep the mask of a divergent loop in the form that comparisons give and selects take.

LLVM holds a `<32 x i1>` in one register. So each iteration packs the comparisons of several data
registers into that one, and unpacks it again for the selects. In a short loop that is a good part
of the work, and lies on its critical path. This gives each data register a mask of its own:

    %mask = phi <32 x i1> ...            %low = phi <16 x i1> ...   %high = phi <16 x i1> ...
    %next = and %mask, %test             %next.low = and %low, (the low half of %test) ...
    any(%next)                           any(or %next.low, %next.high)

Without mask registers, each part is a register of integers that are all ones or all zeros.

It runs after LLVM's clean-up, which would undo it. Parsing the result again takes time, so that is
done only for a unit with a divergent loop that does nothing but arithmetic.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.cpu.target import CpuTarget
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.loops import Loop, loop_nest
from anywarp.compiler.ir.opcodes import COMPARISONS
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import I1, IntType, VectorType
from anywarp.compiler.ir.values import Block, Function, Instruction, Int, Module, Value, zero

_LOGIC = ("phi", "and", "or", "xor", "select", "freeze")
_MASK_REGISTERS = 7  # that can mask an instruction


def has_arithmetic_loop(shapes: Uniformity) -> bool:
    return any(
        _only_computes(loop, lambda v: shapes[v].uniform) for loop in shapes.divergence.loops
    )


def split_loop_masks(target: CpuTarget, module: Module, function: Function) -> bool:
    """Returns whether the function had such a loop."""
    is_changed = False
    for loop in loop_nest(function).loops():
        masks = [phi for phi in loop.header.phis if _is_mask(phi)]
        if masks and _only_computes(loop, lambda value: value.type == value.type.scalar):
            builder = Builder(module, function, loop.latches[0])
            _test_scalar_last(builder, masks[0])
            if (splitter := _Splitter(builder, loop, masks[0], target)).fits:
                splitter.run()
            is_changed = True
    remove_dead_code(function)
    return is_changed


def _only_computes(loop: Loop, is_scalar: Callable[[Value], bool]) -> bool:
    code = (inst for block in loop.blocks for inst in block.body[:-1])
    return not loop.inner and all(i.is_pure or (i.op == "load" and is_scalar(i)) for i in code)


def _test_scalar_last(builder: Builder, mask: Instruction) -> None:
    """Make the latch test `scalar && any(mask && vector)`, not `any(mask && scalar && vector)`.

    That is the usual loop with a limit on its iterations. The mask then never meets the scalar.
    """
    latch = builder.block
    following, branch = mask.incoming(latch), latch.terminator
    if not branch.operands or _tested_for_any(test := branch.operands[0]) is not following:
        return
    assert isinstance(test, Instruction)
    terms = _conjuncts(following)
    inner = _conjuncts(terms[1]) if terms else []
    stays = mask in branch.blocks[test.predicate == "eq"].phis
    if not (stays and inner and inner[0].type == I1):
        return
    latch.body.pop()
    ungated = builder.both(terms[0], inner[1])
    has_lanes = builder.compare("ne", builder.cast("bitcast", ungated, test.operands[0].type), 0)
    mask.operands[mask.blocks.index(latch)] = ungated
    branch.operands = [builder.both(inner[0], has_lanes)]
    if test.predicate == "eq":
        branch.operands = [builder.invert(branch.operands[0])]
    builder.emit(branch)


def _conjuncts(mask: Value) -> list[Value]:
    """The two sides of `a && b`, or nothing."""
    if isinstance(mask, Instruction) and mask.op == "select":
        *sides, otherwise = mask.operands
        return sides if otherwise in (zero(mask.type), Int(mask.type, 0)) else []
    return []


def _tested_for_any(test: Value) -> Value | None:
    """The mask whose bits this compares with zero."""
    if not (isinstance(test, Instruction) and test.op == "icmp" and test.predicate in ("eq", "ne")):
        return None
    bits, other = test.operands
    if isinstance(bits, Instruction) and bits.op == "bitcast" and other == Int(bits.type.scalar, 0):
        return bits.operands[0] if bits.type == bits.type.scalar else None
    return None


def _is_mask(value: Value) -> bool:
    return isinstance(value.type, VectorType) and value.type.scalar == I1


class _Splitter:
    def __init__(self, builder: Builder, loop: Loop, mask: Value, target: CpuTarget) -> None:
        assert isinstance(mask.type, VectorType)
        self._builder, self._loop = builder, loop
        code = [inst for block in loop.blocks for inst in block]
        tests = [inst for inst in code if inst.op in COMPARISONS and inst.type == mask.type]
        bits = max([32, *(min(8 * inst.operands[0].type.scalar.size, 64) for inst in tests)])
        lanes = min(target.register_bits // bits, mask.type.count)
        self._part = VectorType(I1 if target.free_masks else IntType(bits), lanes)
        self._starts = range(0, mask.type.count, lanes)
        #: A mask that is spilled costs more than one that is packed.
        self.fits = not target.free_masks or len(self._starts) * len(tests) <= _MASK_REGISTERS
        self._logic = {inst for inst in code if inst.op in _LOGIC and inst.type == mask.type}
        self._parts: dict[Value, list[Value]] = {}
        self._replacements: dict[Value, Value] = {}
        self._register_bits = target.register_bits

    def run(self) -> None:
        """Leaves the old masks for dead, unless code outside the loop uses them."""
        builder, phis = self._builder, {}
        for block in self._loop.blocks:
            for phi in [phi for phi in block.phis if phi in self._logic]:
                phis[phi] = [
                    Instruction("phi", self._part, [], [*phi.blocks]) for _ in self._starts
                ]
                self._parts[phi] = [*phis[phi]]
                block.phis += phis[phi]
        for block in self._loop.blocks:
            builder.block, old, block.body = block, block.body, []
            for inst in old:
                self._rewrite(inst)
        for phi, parts in phis.items():
            incoming = {
                source: self._split_in(source, phi.incoming(source)) for source in phi.blocks
            }
            for number, part in enumerate(parts):
                part.operands = [incoming[source][number] for source in phi.blocks]
        builder.function.replace_uses(self._replacements)

    def _rewrite(self, inst: Instruction) -> None:
        builder = self._builder
        if inst in self._logic:
            self._parts[inst] = self._by_parts(inst)
        elif (mask := _tested_for_any(inst)) and mask in self._parts:
            merged = reduce(lambda a, b: builder.binary("or", a, b), self._parts[mask])
            bits = builder.cast("bitcast", self._as_bits(merged), IntType(self._part.count))
            inst.operands = [bits, Int(bits.type, 0)]
        elif inst.op == "select" and inst.operands[0] in self._parts:
            self._replacements[inst] = self._select(*inst.operands)
        elif inst.op != "bitcast" or inst.operands[0] not in self._parts:
            inst.operands = [self._join(v) if v in self._parts else v for v in inst.operands]
        builder.emit(inst)

    def _by_parts(self, inst: Instruction) -> list[Value]:
        builder, first = self._builder, inst.operands[0]
        if inst.op == "freeze":
            return list(map(builder.freeze, self._split(first)))
        if inst.op == "select" and first.type == I1:
            sides = zip(*map(self._split, inst.operands[1:]), strict=True)
            return [builder.select(first, yes, no) for yes, no in sides]
        op, terms = ("and", both) if (both := _conjuncts(inst)) else (inst.op, inst.operands)
        operands = zip(*map(self._split, terms), strict=True)
        if op != "select":
            return [builder.binary(op, left, right) for left, right in operands]
        return [builder.select(self._as_bits(test), yes, no) for test, yes, no in operands]

    def _select(self, mask: Value, yes: Value, no: Value) -> Value:
        """One select for each register of data. LLVM would not always see through a joined mask."""
        builder, parts = self._builder, self._parts[mask]
        per_register = self._register_bits // (8 * yes.type.scalar.size * self._part.count)
        group, chosen = min(max(per_register, 1), len(parts)), []
        for first in range(0, len(parts), group):
            lanes = range(first * self._part.count, (first + group) * self._part.count)
            test = self._as_bits(builder.concatenate(parts[first : first + group]))
            chosen.append(builder.select(test, *(builder.shuffle(v, lanes) for v in (yes, no))))
        return builder.concatenate(chosen)

    def _split(self, mask: Value) -> list[Value]:
        if mask in self._parts:
            return self._parts[mask]
        builder, lanes = self._builder, self._part.count
        whole = builder.cast("sext", mask, self._part)
        return [builder.shuffle(whole, range(start, start + lanes)) for start in self._starts]

    def _split_in(self, block: Block, mask: Value) -> list[Value]:
        self._builder.block, terminator = block, block.body.pop()
        parts = self._split(mask)
        self._builder.emit(terminator)
        return parts

    def _join(self, mask: Value) -> Value:
        return self._as_bits(self._builder.concatenate(self._parts[mask]))

    def _as_bits(self, mask: Value) -> Value:
        return mask if _is_mask(mask) else self._builder.compare("slt", mask, 0)
