"""Values, instructions, blocks, functions and modules.

There are no use lists: a pass collects its replacements and applies them all at once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, repeat

from anywarp.compiler.ir.interning import Interned
from anywarp.compiler.ir.opcodes import PURE
from anywarp.compiler.ir.types import I1, PTR, PointerType, StructType, Type, VectorType


class Value:
    __slots__ = ()
    type: Type


class Constant(Value):
    __slots__ = ()


@dataclass(frozen=True, slots=True, eq=False)
class Int(Constant, Interned):
    """An integer, or a vector that holds one in every lane. `value` is kept unsigned."""

    type: Type
    value: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", int(self.value) & ((1 << self.type.scalar.bits) - 1))

    @property
    def signed(self) -> int:
        return to_signed(self.value, self.type.scalar.bits)


@dataclass(frozen=True, slots=True, eq=False)
class Literal(Constant, Interned):
    """A constant that no pass looks into: a float, a string, `null`, `poison` and so on."""

    type: Type
    text: str


@dataclass(frozen=True, slots=True)
class Aggregate(Constant):
    type: Type
    operands: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Expression(Constant):
    """A cast of, or arithmetic on, the address of a global."""

    type: Type
    op: str
    operands: tuple[Value, ...]
    subject: Type | None = None


@dataclass(eq=False, slots=True)
class Argument(Value):
    type: Type
    attributes: str = ""
    by_value: Type | None = None  # the argument points at the caller's copy of this
    align: int = 0
    restricted: bool = False  # declared `__restrict__`, which LLVM is not told again


@dataclass(eq=False, slots=True, repr=False)
class Instruction(Value):
    op: str
    type: Type
    operands: list[Value] = field(default_factory=list)  # a call's callee comes first
    blocks: list[Block] = field(default_factory=list)  # successors, or a phi's predecessors
    flags: tuple[str, ...] = ()
    predicate: str = ""  # of a comparison; the operation of an atomicrmw
    subject: Type | None = None  # what an alloca holds; what a getelementptr indexes
    indices: tuple[int, ...] = ()  # of extractvalue and insertvalue
    align: int = 0
    ordering: str = ""
    debug: str = ""  # the metadata node of the source location
    metadata: str = ""  # further attachments, as printed

    @property
    def callee(self) -> str:
        """The name of the function that this calls directly, or the empty string."""
        if self.op == "call" and isinstance(target := self.operands[0], Function):
            return target.name
        return ""

    @property
    def arguments(self) -> list[Value]:
        return self.operands[1:]

    @property
    def address(self) -> Value:
        """Where a load, store or atomic goes."""
        return self.operands[self.op == "store"]

    @property
    def is_pure(self) -> bool:
        if self.op == "call":
            return isinstance(target := self.operands[0], Function) and target.is_pure
        return self.op in PURE

    @property
    def releases(self) -> bool:
        """Whether this is a fence or an atomic that earlier writes cannot pass."""
        return "rel" in self.ordering or "seq_cst" in self.ordering

    def incoming(self, block: Block) -> Value:
        return self.operands[self.blocks.index(block)]

    def copy(self) -> Instruction:
        return Instruction(
            self.op, self.type, list(self.operands), list(self.blocks), self.flags, self.predicate,
            self.subject, self.indices, self.align, self.ordering, self.debug, self.metadata,
        )  # fmt: skip


@dataclass(eq=False, slots=True, repr=False)
class Block:
    phis: list[Instruction] = field(default_factory=list)
    body: list[Instruction] = field(default_factory=list)  # ends with the terminator

    def __iter__(self) -> Iterator[Instruction]:
        return chain(self.phis, self.body)

    @property
    def terminator(self) -> Instruction:
        return self.body[-1]

    @property
    def successors(self) -> list[Block]:
        return self.body[-1].blocks


@dataclass(eq=False, slots=True, repr=False)
class Variable(Constant):
    name: str
    content: Type
    initializer: Value | None = None  # None: defined elsewhere
    type: PointerType = PTR
    linkage: str = "internal"
    constant: bool = False
    set_by_host: bool = False
    align: int = 0


@dataclass(eq=False, slots=True, repr=False)
class Function(Constant):
    name: str
    result: Type
    arguments: list[Argument]
    blocks: list[Block] = field(default_factory=list)  # none: a declaration
    attributes: set[str] = field(default_factory=set)
    result_attributes: str = ""
    linkage: str = ""
    is_kernel: bool = False
    debug: str = ""
    type: PointerType = PTR

    @property
    def is_pure(self) -> bool:
        return not self.blocks and "memory(none)" in self.attributes

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.phis
            yield from block.body

    def replace_uses(self, replacements: Mapping[Value, Value]) -> None:
        """Replace operands, following chains of replacements to their end."""
        if not replacements:
            return
        is_untouched = replacements.keys().isdisjoint
        for inst in self.instructions():
            if is_untouched(inst.operands):
                continue
            for position, operand in enumerate(inst.operands):
                if operand in replacements:
                    final = replacements[operand]
                    while final in replacements:
                        final = replacements[final]
                    inst.operands[position] = final

    def copy(self) -> Function:
        """A function with the same arguments and a body of its own."""
        blocks, _ = copy_blocks(self.blocks)
        body = list(blocks.values())
        return Function(self.name, self.result, self.arguments, body, is_kernel=self.is_kernel)


@dataclass(eq=False, slots=True, repr=False)
class Module:
    triple: str = ""
    layout: str = ""
    structs: list[StructType] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)  # as printed, by name: "!7"

    @property
    def definitions(self) -> list[Function]:
        return [function for function in self.functions.values() if function.blocks]

    @property
    def kernels(self) -> list[Function]:
        return [function for function in self.definitions if function.is_kernel]

    def declare(
        self, name: str, result: Type, parameters: Iterable[Type], attributes: Iterable[str] = ()
    ) -> Function:
        if name not in self.functions:
            arguments = [Argument(parameter) for parameter in parameters]
            self.functions[name] = Function(name, result, arguments, attributes=set(attributes))
        return self.functions[name]

    def constant(self, value: Value) -> Variable:
        """A new read-only global that holds `value`."""
        number = len(self.variables)
        while f"anywarp.data.{number}" in self.variables:
            number += 1
        variable = Variable(f"anywarp.data.{number}", value.type, value, constant=True)
        self.variables[variable.name] = variable
        return variable


def copy_blocks(blocks: Iterable[Block]) -> tuple[dict[Block, Block], dict[Value, Value]]:
    """Copies that refer to one another, and to the originals for whatever was not copied."""
    copies: dict[Block, Block] = {}
    values: dict[Value, Value] = {}
    for block in blocks:
        copy = copies[block] = Block([i.copy() for i in block.phis], [i.copy() for i in block.body])
        values.update(zip(block, copy, strict=True))
    for copy in copies.values():
        for inst in copy:
            inst.operands = [values.get(operand, operand) for operand in inst.operands]
            inst.blocks = [copies.get(target, target) for target in inst.blocks]
    return copies, values


def to_signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def poison(type: Type) -> Literal:
    return Literal(type, "poison")


def zero(type: Type) -> Constant:
    return Literal(type, "zeroinitializer")


def is_undefined(value: Value) -> bool:
    return isinstance(value, Literal) and value.text in ("poison", "undef")


def int_vector(element: Type, values: Iterable[int]) -> Aggregate:
    lanes = tuple(map(Int, repeat(element), values))
    return Aggregate(VectorType(element, len(lanes)), lanes)


TRUE = Int(I1, 1)
FALSE = Int(I1, 0)
