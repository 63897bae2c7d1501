"""What stands for each scalar value in the vector code, and the widening of arithmetic.

A value with a shape is kept as its base alone, and its vector is built only where one is needed.
The base of a speculative shape is never poison, even where the shape fails: the lanes are then
kept as their distances from it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from anywarp.compiler.analysis.shapes import Shape, own_shape
from anywarp.compiler.analysis.uniformity import Uniformity
from anywarp.compiler.cpu.simd.division import divide
from anywarp.compiler.cpu.simd.vectors import VectorBuilder, as_integer
from anywarp.compiler.ir.addresses import offset_terms
from anywarp.compiler.ir.opcodes import DIVISIONS, SHIFTS
from anywarp.compiler.ir.types import I1, I32, I64, VOID, Type
from anywarp.compiler.ir.values import FALSE, TRUE, Instruction, Int, Value, is_undefined, poison

#: Intrinsics that work lane by lane on vectors.
_WIDE_INTRINSIC = re.compile(
    r"llvm\.(sqrt|fma|fabs|copysign|floor|ceil|trunc|rint|nearbyint|round|roundeven|canonicalize"
    r"|m(?:in|ax)(?:num|imum|imumnum)|[su](?:min|max|cmp)|abs|ctpop|ctlz|cttz|bitreverse|bswap"
    r"|fsh[lr]|[su](?:add|sub|mul)\.(?:sat|with\.overflow)|fpto[su]i\.sat|is\.fpclass"
    r"|anywarp\.(?:packed|float)\.\w+)((?:\.\w+)+)"
)
_UNROLLED = 8
_ADDRESSING = ("getelementptr", "zext", "sext", "addrspacecast")
_TAKE_A_FLAG = ("abs", "ctlz", "cttz", "is.fpclass")


def is_widenable(inst: Instruction) -> bool:
    return inst.is_pure and (inst.op != "call" or bool(_WIDE_INTRINSIC.fullmatch(inst.callee)))


class Lanes:
    def __init__(self, builder: VectorBuilder, shapes: Uniformity) -> None:
        self.builder = builder
        self.shapes = shapes
        self.bases: dict[Value, Value] = {}
        self._holds: dict[Value, Value] = {}  # of a speculative shape
        self._drifts: dict[Value, Value] = {}  # how far the lanes are from a shape that fails

    def base(self, value: Value) -> Value:
        return self.bases[value] if isinstance(value, Instruction) else self.bases.get(value, value)

    def holds(self, value: Value) -> Value:
        return self._holds.get(value, TRUE)

    def vector(self, value: Value) -> Value:
        builder = self.builder
        if value not in builder.available:
            if is_undefined(value):
                return poison(builder.wide(value.type))
            if not self.shapes[value].speculative:
                vector = self._series(value)
            elif (source := self._drift_source(value)) in self._drifts:
                vector = builder.advance(self._series(value), self._drifts[source])
            else:
                assert isinstance(value, Instruction)
                vector = self._widen(value)
            builder.available[value] = vector
        return builder.available[value]

    def define(self, value: Value, result: Value) -> None:
        """Record a vector, or a base, as the value's shape calls for."""
        (self.builder.available if self.shapes[value].varying else self.bases)[value] = result

    def define_speculative(self, value: Value, base: Value, holds: Value, vector: Value) -> None:
        self.bases[value], self._holds[value], self.builder.available[value] = base, holds, vector

    # Passing a value through memory, as phis and barriers do

    def part_types(self, type: Type, shape: Shape) -> list[Type]:
        if shape.varying:
            return [self.builder.wide(type)]
        return [type, I1, self.builder.wide(as_integer(type))] if shape.speculative else [type]

    def parts(self, value: Value, shape: Shape) -> list[Value]:
        """What to store to keep `value` as `shape`, which is at least as general as its own."""
        if shape.varying:
            return [self.vector(value)]
        if not shape.speculative:
            return [self.base(value)]
        return [self.base(value), self.holds(value), self._drift(value)]

    def assemble(self, value: Value, shape: Shape, parts: Sequence[Value]) -> None:
        if shape.varying:
            self.builder.available[value] = parts[0]
            return
        self.bases[value] = parts[0]
        if shape.speculative:
            self._holds[value], self._drifts[value] = parts[1:]
        if self.shapes[value].varying:
            vector = self.builder.series(parts[0], shape.stride or 0)
            drifted = self.builder.advance(vector, parts[2]) if shape.speculative else vector
            self.builder.available[value] = drifted

    def _series(self, value: Value) -> Value:
        stride = self.shapes[value].stride
        assert stride is not None
        return self.builder.series(self.base(value), stride)

    def _drift_source(self, value: Value) -> Value:
        """The value whose drift `value` shares. Adding a value of sure shape keeps it."""
        while isinstance(value, Instruction) and value.op in ("add", "getelementptr"):
            first, *others = value.operands
            if not self.shapes[first].speculative or any(
                self.shapes[o].speculative for o in others
            ):
                break
            value = first
        return value

    def _drift(self, value: Value) -> Value:
        builder, type = self.builder, as_integer(value.type)
        if not self.shapes[value].speculative:
            return Int(builder.wide(type), 0)
        value = self._drift_source(value)
        if value in self._drifts:
            return self._drifts[value]
        return builder.binary("sub", self.vector(value), self._series(value))

    # Arithmetic

    def compute(self, inst: Instruction, mask: Value) -> None:
        """Emit a widenable instruction: as a vector if it varies, and otherwise only its base."""
        shape = self.shapes[inst]
        if shape.varying:
            divides = inst.op in DIVISIONS
            self.define(inst, self._divide(inst, mask) if divides else self._widen(inst))
        elif shape.speculative:
            self._speculate(inst, mask)
        else:
            self.define(inst, self.scalar(inst, [self.base(operand) for operand in inst.operands]))

    def scalar(self, inst: Instruction, operands: list[Value]) -> Value:
        """Emit `inst` on scalars. It drops flags such as `nsw`: the base may be an idle lane's."""
        copy = inst.copy()
        copy.operands = operands
        if inst.is_pure and not all(self.shapes[operand].uniform for operand in inst.operands):
            copy.op, copy.flags = "add" if "disjoint" in inst.flags else inst.op, ()
            if inst.callee.startswith(tuple(f"llvm.{name}." for name in _TAKE_A_FLAG[:3])):
                copy.operands[-1] = Int(I1, 0)
        return self.builder.emit(copy)

    def _speculate(self, inst: Instruction, mask: Value) -> None:
        builder, stride = self.builder, self.shapes[inst].stride or 0
        shapes = [self.shapes[operand] for operand in inst.operands]
        first = [self.base(operand) for operand in inst.operands]
        holds: Value = TRUE
        for operand in inst.operands:
            holds = builder.both(holds, self.holds(operand))
        if inst.op in DIVISIONS:
            holds = builder.both(holds, builder.compare("sgt", first[1], 0))
            first[1] = builder.select(holds, first[1], 1)
        base = self.scalar(inst, first)
        self.bases[inst] = base = builder.freeze(base) if inst.op in SHIFTS else base

        needs_test = own_shape(inst, shapes, builder.lanes).speculative
        if needs_test and inst.op in ("sext", "zext"):
            fits = self.fits(first[0], stride * (builder.lanes - 1), signed=inst.op == "sext")
            holds = builder.both(holds, fits)
        elif needs_test:
            # These operations are monotonic between wraps, so the two end lanes speak for all.
            last = list(first)
            for position, shape in enumerate(shapes):
                if shape.stride:
                    span = Int(as_integer(first[position].type), shape.stride * (builder.lanes - 1))
                    last[position] = builder.advance(first[position], span)
                    if inst.op in DIVISIONS or inst.op == "call":
                        signed = (inst.callee[5:] or inst.op).startswith("s")
                        order = ("s" if signed else "u") + ("lt" if shape.stride > 0 else "gt")
                        ends = first[position], last[position]
                        holds = builder.both(holds, builder.compare(order, *ends))
            expected = builder.advance(
                base, Int(as_integer(base.type), stride * (builder.lanes - 1))
            )
            holds = builder.both(holds, builder.compare("eq", self.scalar(inst, last), expected))
        self._holds[inst] = holds
        if inst.op in DIVISIONS:  # too slow to redo at each use
            (builder.available[inst],) = builder.usually(
                holds, lambda: [self._series(inst)], lambda: [self._divide(inst, mask)]
            )

    def fits(self, base: Value, span: int, *, signed: bool) -> Value:
        """Whether `base + span` stays within the type."""
        size = 1 << base.type.bits
        lowest = -size // 2 if signed else 0
        bound = (lowest + size - 1 if span > 0 else lowest) - span
        predicate = ("s" if signed else "u") + ("le" if span > 0 else "ge")
        return self.builder.compare(predicate, base, bound)

    def _widen(self, inst: Instruction) -> Value:
        builder = self.builder
        if match := _WIDE_INTRINSIC.fullmatch(inst.callee):
            values, flags = inst.arguments, []
            if match[1] in _TAKE_A_FLAG:
                values, flags = values[:1], values[1:]
            arguments = [*map(self.vector, values), *flags]
            name = match[1] + match[2].replace(".", f".v{builder.lanes}")
            return builder.intrinsic(name, builder.wide(inst.type), arguments, overloads=[])
        if inst.op == "getelementptr":
            base, terms = self.split_address(inst)
            total = builder.broadcast(base)
            for term, scale in terms:
                distance = builder.resize(self.vector(term), I64, "sext")
                total = builder.add(total, builder.mul(distance, scale))
            return total
        if inst.op in ("ptrtoint", "ptrtoaddr", "inttoptr", "addrspacecast"):
            return builder.resize(self.vector(inst.operands[0]), as_integer(inst.type))
        if inst.op == "select":
            condition, *choices = inst.operands
            which = (
                self.base(condition) if self.shapes[condition].uniform else self.vector(condition)
            )
            return builder.blend(which, *map(self.vector, choices))
        copy = inst.copy()
        copy.type, copy.operands = builder.wide(inst.type), list(map(self.vector, inst.operands))
        copy.flags = tuple(flag for flag in inst.flags if flag == "nneg")
        return builder.emit(copy)

    def split_address(self, address: Value) -> tuple[Value, list[tuple[Value, int]]]:
        """An address as a scalar, and the other values to add to it, each with its scale.

        The scalar is a pointer if the lanes share one, and otherwise just a distance.
        """
        builder, distance = self.builder, 0
        uniform: list[tuple[Value, int]] = []
        varying: list[tuple[Value, int]] = []
        while isinstance(address, Instruction) and address.op == "getelementptr":
            if self.shapes[address].uniform or len(varying) > 1:
                break
            constant, terms = offset_terms(address)
            distance += constant
            for index, scale in terms:
                (uniform if self.shapes[index].uniform else varying).append((index, scale))
            address = address.operands[0]
        base = self.base(address) if self.shapes[address].uniform else Int(I64, 0)
        varying += [] if self.shapes[address].uniform else [(address, 1)]
        for index, scale in uniform:
            base = builder.advance(
                base, builder.mul(builder.resize(self.base(index), I64, "sext"), scale)
            )
        return builder.advance(base, Int(I64, distance)), varying

    def _divide(self, inst: Instruction, mask: Value) -> Value:
        def serially() -> Value:
            return self.serially(mask, inst.operands, inst.type, lambda o, _: self.scalar(inst, o))

        dividend, divisor = map(self.vector, inst.operands)
        return divide(self.builder, inst.op, (dividend, divisor), mask, serially)

    # One lane at a time

    def serially(
        self,
        mask: Value,
        operands: Sequence[Value],
        result: Type,
        build: Callable[[list[Value], Value], Value],
        *,
        unroll: bool = False,
    ) -> Value:
        """Run `build` on the operands and the number of each active lane. Collects its results.

        With `unroll`, a full mask gets straight-line code, for bodies cheaper than a loop.
        """
        builder = self.builder
        readers = [self._reader(operand, position) for position, operand in enumerate(operands)]
        results = None if result == VOID else builder.buffer(result, "result")

        def run(lane: Value) -> None:
            value = build([read(lane) for read in readers], lane)
            if results:
                results.write(value, lane)

        def some() -> list[Value]:
            with builder.each_lane(mask) as lane:
                run(lane)
            return []

        def every() -> list[Value]:
            copies = min(_UNROLLED, builder.lanes)
            with builder.count(Int(I32, 0), Int(I32, builder.lanes), copies) as first:
                for lane in range(copies):
                    run(builder.add(first, lane))
            return []

        builder.usually(builder.all(mask) if unroll else FALSE, every, some)
        return results.read() if results else poison(result)

    def _reader(self, value: Value, position: int) -> Callable[[Value], Value]:
        """A function that reads one lane of `value`. An address is rebuilt from its index."""
        shape = self.shapes[value]
        if not (shape.varying or shape.speculative):
            return partial(self._at, value)
        if isinstance(value, Instruction) and value.op in _ADDRESSING:
            moving, *others = (o for o in value.operands if not self.shapes[o].uniform)
            if not others:
                read = self._reader(moving, position)
                return lambda lane: self.scalar(
                    value, [read(lane) if o is moving else self.base(o) for o in value.operands]
                )
        buffer = self.builder.buffer(value.type, position)
        buffer.write(self.vector(value))
        return buffer.read

    def _at(self, value: Value, lane: Value) -> Value:
        builder, stride = self.builder, self.shapes[value].stride
        if not stride:
            return self.base(value)
        distance = builder.mul(builder.resize(lane, as_integer(value.type)), stride)
        return builder.advance(self.base(value), distance)
