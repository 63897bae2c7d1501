"""Making instructions, and rewriting a function one instruction at a time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from anywarp.compiler.ir.tokens import escape
from anywarp.compiler.ir.types import I1, I8, I32, I64, PTR, VOID, ArrayType, Type, VectorType, like
from anywarp.compiler.ir.values import (
    Block,
    Function,
    Instruction,
    Int,
    Literal,
    Module,
    Value,
    Variable,
    int_vector,
    poison,
)


class Builder:
    """Appends to `block`. A plain `int` as a second operand takes the type of the first."""

    def __init__(self, module: Module, function: Function, block: Block) -> None:
        self.module = module
        self.function = function
        self.block = block
        self.debug = ""

    def emit(self, inst: Instruction) -> Instruction:
        inst.debug = inst.debug or self.debug
        self.block.body.append(inst)
        return inst

    # Arithmetic

    def binary(self, op: str, left: Value, right: Value | int) -> Value:
        if isinstance(right, int):
            if right == _NEUTRAL.get(op):
                return left
            right = Int(left.type, right)
        return self.emit(Instruction(op, left.type, [left, right]))

    def add(self, left: Value, right: Value | int) -> Value:
        return self.binary("add", left, right)

    def mul(self, left: Value, right: Value | int) -> Value:
        return self.binary("mul", left, right)

    def both(self, left: Value, right: Value) -> Value:
        """A conjunction that ignores `right`, poison or not, where `left` is false."""
        if isinstance(left, Int):
            return right if left.value else left
        if isinstance(right, Int):
            return left if right.value else right
        return self.select(left, right, Int(right.type, 0))

    def invert(self, value: Value) -> Value:
        return self.binary("xor", value, -1)

    def compare(self, predicate: str, left: Value, right: Value | int) -> Value:
        right = Int(left.type, right) if isinstance(right, int) else right
        op = "fcmp" if predicate[0] == "o" or predicate == "uno" else "icmp"
        return self.emit(Instruction(op, like(left.type, I1), [left, right], predicate=predicate))

    def select(self, condition: Value, yes: Value, no: Value | int) -> Value:
        no = Int(yes.type, no) if isinstance(no, int) else no
        if isinstance(condition, Int):
            return yes if condition.value else no
        return self.emit(Instruction("select", yes.type, [condition, yes, no]))

    def freeze(self, value: Value) -> Value:
        return self.emit(Instruction("freeze", value.type, [value]))

    def cast(self, op: str, value: Value, type: Type) -> Value:
        """Cast to `type`, lane by lane if `value` is a vector and `op` is not a bitcast."""
        type = type if op == "bitcast" else like(value.type, type.scalar)
        return value if value.type == type else self.emit(Instruction(op, type, [value]))

    def resize(self, value: Value, type: Type, extension: str = "zext") -> Value:
        if isinstance(value, Int):
            number = value.value if extension == "zext" else value.signed
            return Int(like(value.type, type.scalar), number)
        narrower = type.scalar.bits < value.type.scalar.bits
        return self.cast("trunc" if narrower else extension, value, type)

    # Vectors and aggregates

    def shuffle(self, first: Value, lanes: Sequence[int], second: Value | None = None) -> Value:
        if isinstance(first.type, VectorType) and list(lanes) == list(range(first.type.count)):
            return first
        operands = [first, second or poison(first.type), int_vector(I32, lanes)]
        return self.emit(
            Instruction("shufflevector", VectorType(first.type.scalar, len(lanes)), operands)
        )

    def splat(self, value: Value, count: int) -> Value:
        type = VectorType(value.type, count)
        if isinstance(value, Int):
            return Int(type, value.value)
        single = self.insert_lane(poison(type), Int(I32, 0), value)
        operands = [single, poison(type), Int(VectorType(I32, count), 0)]
        return self.emit(Instruction("shufflevector", type, operands))

    def concatenate(self, vectors: Sequence[Value]) -> Value:
        """The lanes of all the vectors in order, followed by any padding."""
        while len(vectors) > 1:
            type = vectors[0].type
            assert isinstance(type, VectorType)
            pairs = zip(vectors[::2], [*vectors[1::2], poison(type)], strict=False)
            vectors = [self.shuffle(low, range(2 * type.count), high) for low, high in pairs]
        return vectors[0]

    def lane(self, vector: Value, index: Value) -> Value:
        return self.emit(Instruction("extractelement", vector.type.scalar, [vector, index]))

    def insert_lane(self, vector: Value, index: Value, value: Value) -> Value:
        return self.emit(Instruction("insertelement", vector.type, [vector, value, index]))

    def field(self, aggregate: Value, index: int) -> Value:
        type = aggregate.type.fields[index]
        return self.emit(Instruction("extractvalue", type, [aggregate], indices=(index,)))

    def aggregate(self, type: Type, fields: Sequence[Value]) -> Value:
        result: Value = poison(type)
        for index, value in enumerate(fields):
            result = self.emit(Instruction("insertvalue", type, [result, value], indices=(index,)))
        return result

    # Memory

    def alloca(self, content: Type, align: int = 0) -> Instruction:
        """A stack slot, placed in the entry block so that it is made once."""
        slot = Instruction(
            "alloca", PTR, subject=content, align=align or min(content.alignment, 64)
        )
        entry = self.function.blocks[0]
        entry.body.insert(0, slot)
        return slot

    def offset(self, pointer: Value, index: Value | int, element: Type = I8) -> Value:
        if index == 0:
            return pointer
        index = Int(I64, index) if isinstance(index, int) else index
        type = (
            like(index.type, pointer.type) if pointer.type == pointer.type.scalar else pointer.type
        )
        return self.emit(Instruction("getelementptr", type, [pointer, index], subject=element))

    def load(self, type: Type, pointer: Value, align: int = 0) -> Instruction:
        align = align or min(type.alignment, 64)
        return self.emit(Instruction("load", type, [pointer], align=align))

    def load_invariant(self, type: Type, pointer: Value) -> Instruction:
        load = self.load(type, pointer)
        load.metadata = INVARIANT
        return load

    def store(self, value: Value, pointer: Value, align: int = 0) -> Instruction:
        align = align or min(value.type.alignment, 64)
        return self.emit(Instruction("store", VOID, [value, pointer], align=align))

    def copy(self, destination: Value, source: Value, size: int, align: int = 0) -> None:
        arguments = [destination, source, Int(I64, size), Int(I1, 0)]
        call = self.intrinsic("memcpy", VOID, arguments, overloads=[PTR, PTR, I64], pure=False)
        call.align = align

    # Calls

    def call(self, callee: Value, arguments: Sequence[Value], result: Type = VOID) -> Instruction:
        result = callee.result if isinstance(callee, Function) else result
        return self.emit(Instruction("call", result, [callee, *arguments]))

    def intrinsic(
        self,
        name: str,
        result: Type,
        arguments: Sequence[Value],
        *,
        overloads: Sequence[Type] | None = None,
        pure: bool = True,
    ) -> Instruction:
        """Call `llvm.<name>`, which is overloaded on its first argument unless told otherwise."""
        overloads = [arguments[0].type] if overloads is None else overloads
        full_name = ".".join(["llvm", name, *(type.suffix for type in overloads)])
        parameters = [argument.type for argument in arguments]
        attributes = ["memory(none)"] if pure else []
        return self.call(self.module.declare(full_name, result, parameters, attributes), arguments)

    # Control flow

    def start(self, block: Block) -> None:
        self.function.blocks.append(block)
        self.block = block

    def jump(self, target: Block) -> None:
        self.emit(Instruction("br", VOID, blocks=[target]))

    def branch(self, condition: Value, yes: Block, no: Block) -> None:
        self.emit(Instruction("br", VOID, [condition], [yes, no]))

    def finish(self) -> None:
        self.emit(Instruction("ret", VOID))

    def phi(self, incoming: Sequence[tuple[Value, Block]]) -> Instruction:
        values, blocks = zip(*incoming, strict=True)
        self.block.phis.append(Instruction("phi", values[0].type, list(values), list(blocks)))
        return self.block.phis[-1]

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        """What is built inside runs only if `condition` holds."""
        inside, after = Block(), Block()
        self.branch(condition, inside, after)
        self.start(inside)
        yield
        self.jump(after)
        self.start(after)

    @contextmanager
    def count(self, start: Value, stop: Value, step: int = 1) -> Iterator[Value]:
        """What is built inside runs for each value from `start`, and at least once."""
        before, loop, after = self.block, Block(), Block()
        self.jump(loop)
        self.start(loop)
        counter = self.phi([(start, before)])
        yield counter
        following = Instruction("add", start.type, [counter, Int(start.type, step)])
        following.flags = ("nuw", "nsw")
        counter.operands.append(self.emit(following))
        counter.blocks.append(self.block)
        self.branch(self.compare("ult", counter.operands[-1], stop), loop, after)
        self.start(after)


#: Marks a load from memory that does not change while a kernel runs.
INVARIANT = "!invariant.load !{}"

_NEUTRAL = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "lshr": 0, "mul": 1, "and": -1}

Rule = Callable[[Builder, Instruction], Value | None]

#: What a rule returns to delete an instruction that has no result.
DELETED = Literal(VOID, "")


def rewrite(module: Module, function: Function, rule: Rule) -> None:
    """Offer each instruction but the phis to `rule`, which may build straight-line code.

    The rule returns a replacement, or None to keep the instruction after whatever it built.
    """
    replacements: dict[Value, Value] = {}
    is_untouched = replacements.keys().isdisjoint
    for block in function.blocks:
        builder = Builder(module, function, block)
        old, block.body = block.body, []
        for inst in old:
            builder.debug = inst.debug
            if not is_untouched(inst.operands):
                inst.operands = [replacements.get(operand, operand) for operand in inst.operands]
            if (replacement := rule(builder, inst)) is None:
                block.body.append(inst)
            else:
                replacements[inst] = replacement
    function.replace_uses(replacements)


def rewrite_calls(module: Module, prefix: str, rule: Rule) -> None:
    """Offer `rule` each call whose callee starts with `prefix`. Without any, it costs nothing."""

    def on_call(builder: Builder, inst: Instruction) -> Value | None:
        return rule(builder, inst) if inst.callee.startswith(prefix) else None

    if any(name.startswith(prefix) for name in module.functions):
        for function in module.definitions:
            rewrite(module, function, on_call)


@contextmanager
def at_entry(module: Module, function: Function) -> Iterator[Builder]:
    """A builder for straight-line code that runs before anything else in `function`."""
    entry = function.blocks[0]
    old, entry.body = entry.body, []
    yield Builder(module, function, entry)
    entry.body += old


def c_string(module: Module, text: str) -> Variable:
    data = os.fsencode(text) + b"\0"
    return module.constant(Literal(ArrayType(I8, len(data)), f'c"{escape(data)}"'))
