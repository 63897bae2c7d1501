"""Building code on vectors and masks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.types import (
    I1,
    I32,
    I64,
    ArrayType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from anywarp.compiler.ir.values import Block, Function, Int, Module, Value, int_vector

_LIKELY = '!prof !{!"branch_weights", i32 1000, i32 1}'


class VectorBuilder(Builder):
    """A widened struct or array is one of vectors, field by field.

    A widened pointer is a vector of integers: LLVM 22 crashes on differences and comparisons of
    pointer vectors that come from a scalar base.
    """

    def __init__(self, module: Module, function: Function, lanes: int) -> None:
        super().__init__(module, function, Block())
        self.start(self.block)
        self.lanes = lanes
        self.mask_type = VectorType(I1, lanes)
        self.bits_type = IntType(lanes)
        #: Vectors already built in a block that dominates this one, by what they stand for.
        self.available: dict[Value, Value] = {}
        self._buffers: dict[tuple[Type, object], Value] = {}

    def wide(self, type: Type) -> Type:
        if isinstance(type, ArrayType | StructType):
            return StructType(tuple(map(self.wide, type.fields)))
        return VectorType(as_integer(type), self.lanes)

    def broadcast(self, value: Value) -> Value:
        if not isinstance(value.type, ArrayType | StructType):
            return self.splat(self.cast("ptrtoint", value, as_integer(value.type)), self.lanes)
        fields = [self.broadcast(self.field(value, n)) for n in range(len(value.type.fields))]
        return self.aggregate(self.wide(value.type), fields)

    def series(self, base: Value, stride: int) -> Value:
        """The vector of `base + stride * lane`."""
        if stride == 0:
            return self.broadcast(base)
        steps = [stride * lane for lane in range(self.lanes)]
        return self.add(self.broadcast(base), int_vector(as_integer(base.type), steps))

    def advance(self, value: Value, distance: Value) -> Value:
        """Add to an integer or a pointer."""
        if isinstance(value.type, PointerType):
            return self.offset(value, distance)
        return self.add(value, distance)

    def blend(self, mask: Value, new: Value, old: Value) -> Value:
        if not isinstance(new.type, StructType):
            return self.select(mask, new, old)
        positions = range(len(new.type.fields))
        fields = [self.blend(mask, self.field(new, n), self.field(old, n)) for n in positions]
        return self.aggregate(new.type, fields)

    def pick(self, vector: Value, lane: Value) -> Value:
        """A lane that may be known only at run time, by way of memory.

        LLVM would hoist an `extractelement` above the test that keeps its index in range, and then
        read the stack at that index, unclamped.
        """
        if isinstance(lane, Int):
            return self.lane(vector, lane)
        buffer = self.buffer(vector.type.scalar, "pick")
        buffer.write(vector)
        return buffer.read(lane)

    def reduce(self, kind: str, values: Value, mask: Value) -> Value:
        """Combine the lanes in `mask`, by one of LLVM's integer reductions."""
        top = 1 << (values.type.scalar.bits - 1)
        neutral = {"smin": top - 1, "smax": top, "umin": -1, "and": -1}.get(kind, 0)
        terms = self.select(mask, values, neutral)
        return self.intrinsic(f"vector.reduce.{kind}", values.type.scalar, [terms])

    # Masks

    def bits(self, mask: Value) -> Value:
        return self.cast("bitcast", mask, self.bits_type)

    def mask(self, bits: Value) -> Value:
        return self.cast("bitcast", self.resize(bits, self.bits_type), self.mask_type)

    def any(self, mask: Value) -> Value:
        return self.compare("ne", self.bits(mask), 0)

    def all(self, mask: Value) -> Value:
        if isinstance(mask, Int):
            return Int(I1, mask.value)
        return self.compare("eq", self.bits(mask), -1)

    def count_lanes(self, mask: Value) -> Value:
        return self.resize(self.intrinsic("ctpop", self.bits_type, [self.bits(mask)]), I32)

    def lowest(self, bits: Value) -> Value:
        return self.resize(self.intrinsic("cttz", bits.type, [bits, Int(I1, 1)]), I32)

    def highest(self, bits: Value) -> Value:
        zeros = self.intrinsic("ctlz", bits.type, [bits, Int(I1, 1)])
        return self.resize(self.binary("xor", zeros, self.lanes - 1), I32)

    # Control flow

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Forget afterwards the vectors built inside, which may not have run."""
        size = len(self.available)
        yield
        while len(self.available) > size:
            self.available.popitem()

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        with super().when(condition), self.scope():
            yield

    @contextmanager
    def leaving(self, condition: Value, target: Block) -> Iterator[None]:
        """If `condition` holds, as it seldom does, run what is built inside and go to `target`."""
        cold, onward = Block(), Block()
        self.branch(self.invert(condition), onward, cold)
        self.block.terminator.metadata = _LIKELY
        self.start(cold)
        with self.scope():
            yield
        self.jump(target)
        self.start(onward)

    def usually(
        self,
        condition: Value,
        fast: Callable[[], Sequence[Value]],
        slow: Callable[[], Sequence[Value]],
    ) -> list[Value]:
        """The results of `fast` if `condition` holds, as it mostly does, else of `slow`."""
        if isinstance(condition, Int):
            return list(fast() if condition.value else slow())
        sides, after, outcomes = (Block(), Block()), Block(), []
        self.branch(condition, *sides)
        self.block.terminator.metadata = _LIKELY
        for side, build in zip(sides, (fast, slow), strict=True):
            self.start(side)
            with self.scope():
                outcomes.append([(value, self.block) for value in build()])
            self.jump(after)
        self.start(after)
        return [self.phi(incoming) for incoming in zip(*outcomes, strict=True)]

    @contextmanager
    def each_lane(self, mask: Value) -> Iterator[Value]:
        """What is built inside runs for each lane of a mask that is not empty, lowest first."""
        bits, before, loop, after = self.bits(mask), self.block, Block(), Block()
        self.jump(loop)
        self.start(loop)
        left = self.phi([(bits, before)])
        with self.scope():
            yield self.lowest(left)
        left.operands.append(self.binary("and", left, self.add(left, -1)))
        left.blocks.append(self.block)
        self.branch(self.compare("ne", left.operands[-1], 0), loop, after)
        self.start(after)

    @contextmanager
    def each_group(self, mask: Value, keys: Sequence[Value]) -> Iterator[tuple[Value, list[Value]]]:
        """What is built inside runs for each set of lanes with the same keys, and is given both."""
        before, loop, after = self.block, Block(), Block()
        self.jump(loop)
        self.start(loop)
        left = self.phi([(mask, before)])
        leader = self.lowest(self.bits(left))
        values = [self.pick(key, leader) for key in keys]
        group: Value = left
        for key, value in zip(keys, values, strict=True):
            group = self.both(group, self.compare("eq", key, self.broadcast(value)))
        with self.scope():
            yield group, values
        left.operands.append(self.binary("xor", left, group))
        left.blocks.append(self.block)
        self.branch(self.any(left.operands[-1]), loop, after)
        self.start(after)

    def buffer(self, type: Type, purpose: object) -> SpillBuffer:
        """Stack for one value of `type` in each lane. Equal requests share it."""
        if isinstance(type, ArrayType | StructType):
            parts = [self.buffer(field, (purpose, n)) for n, field in enumerate(type.fields)]
            return SpillBuffer(self, type, parts)
        return SpillBuffer(self, type, self.slot(self.wide(stored_type(type)), purpose))

    def slot(self, type: Type, purpose: object) -> Value:
        """Stack for one `type`. Equal requests share it."""
        if (type, purpose) not in self._buffers:
            self._buffers[type, purpose] = self.alloca(type)
        return self._buffers[type, purpose]


class SpillBuffer:
    """A vector in memory, where a loop can index its lanes."""

    def __init__(
        self, builder: VectorBuilder, type: Type, place: Value | list[SpillBuffer]
    ) -> None:
        self._builder, self._type, self._place = builder, type, place

    @property
    def address(self) -> Value:
        assert not isinstance(self._place, list)
        return self._place

    def write(self, value: Value, lane: Value | None = None) -> None:
        """Write one lane, or all of them."""
        builder, stored = self._builder, stored_type(self._type)
        padded = stored != self._type
        if isinstance(self._place, list):
            for position, part in enumerate(self._place):
                part.write(builder.field(value, position), lane)
        else:
            address = builder.offset(self._place, lane or 0, stored)
            builder.store(builder.cast("zext", value, stored) if padded else value, address)

    def read(self, lane: Value | None = None) -> Value:
        builder, stored = self._builder, stored_type(self._type)
        if isinstance(self._place, list):
            type = self._type if lane else builder.wide(self._type)
            return builder.aggregate(type, [part.read(lane) for part in self._place])
        address = builder.offset(self._place, lane or 0, stored)
        value = builder.load(stored if lane else builder.wide(stored), address)
        return value if stored == self._type else builder.cast("trunc", value, self._type)


def as_integer(type: Type) -> Type:
    return I64 if isinstance(type, PointerType) else type


def stored_type(type: Type) -> Type:
    """Vectors pack their elements bit to bit, and arrays do not."""
    return IntType(8 * type.size) if isinstance(type, IntType) else type
