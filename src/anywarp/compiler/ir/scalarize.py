"""Take the source language's vectors apart, so that a thread computes only with scalars.

The SIMD executor needs that: its vectors run across threads. Memory keeps its layout. A function
takes a vector as several arguments and returns it in a struct, and a kernel takes it by value.
"""

from __future__ import annotations

import re
from math import gcd

from anywarp.compiler.ir.builder import Builder, at_entry
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.ssa import remove_dead_code
from anywarp.compiler.ir.types import I8, PTR, ArrayType, IntType, StructType, Type, VectorType
from anywarp.compiler.ir.values import (
    Aggregate,
    Argument,
    Function,
    Instruction,
    Int,
    Literal,
    Module,
    Value,
    is_undefined,
    poison,
)
from anywarp.support.diagnostics import AnywarpError


def scalarize(module: Module) -> None:
    for function in module.definitions:
        _Scalarizer(module, function).run()
    for name, function in list(module.functions.items()):
        types = [function.result, *(argument.type for argument in function.arguments)]
        if function.blocks or not any(map(holds_vector, types)):
            continue
        if name.startswith("llvm."):
            del module.functions[name]
        function.result = _returned(function.result)
        function.arguments = [Argument(piece) for type in types[1:] for piece in _pieces(type)]


def has_only_lanewise_vectors(module: Module) -> bool:
    """Whether the module has vectors, and `scalarize` would refuse none."""
    code = (inst for function in module.definitions for inst in function.instructions())
    using = [inst for inst in code if any(holds_vector(v.type) for v in (inst, *inst.operands))]
    return bool(using) and not any(map(_crosses_lanes, using))


def _crosses_lanes(inst: Instruction) -> bool:
    gives_several = inst.callee.startswith("llvm.") and bool(inst.type.fields)
    return gives_several or inst.callee.startswith(("llvm.vector.", "llvm.masked."))


def holds_vector(type: Type) -> bool:
    if isinstance(type, ArrayType):
        return holds_vector(type.element)
    return isinstance(type, VectorType) or any(map(holds_vector, type.fields))


def _layout(type: Type) -> list[tuple[Type, int]]:
    """The largest pieces that hold no vector, each with its offset."""
    if not holds_vector(type):
        return [(type, 0)]
    if isinstance(type, VectorType):
        return [(type.element, lane * type.element.size) for lane in range(type.count)]
    return [
        (piece, offset + (type.offsets[n] if isinstance(type, StructType) else n * field.size))
        for n, field in enumerate(type.fields)
        for piece, offset in _layout(field)
    ]


def _pieces(type: Type) -> list[Type]:
    return [piece for piece, _ in _layout(type)]


def _returned(type: Type) -> Type:
    return StructType(tuple(_pieces(type))) if holds_vector(type) else type


def _storage(type: Type) -> Type:
    """A type of the same size, from which LLVM will not make vectors again."""
    if not holds_vector(type):
        return type
    unit = type
    while isinstance(unit, ArrayType | VectorType):
        unit = unit.element
    unit = I8 if isinstance(unit, StructType) else unit
    return ArrayType(unit, type.size // unit.size)


def _find_field(type: Type, indices: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    """The first piece of a field, and the indices that go on inside that piece."""
    first = 0
    while indices and holds_vector(type):
        first += sum(len(_layout(field)) for field in type.fields[: indices[0]])
        type, indices = type.fields[indices[0]], indices[1:]
    return first, indices


class _Scalarizer:
    def __init__(self, module: Module, function: Function) -> None:
        self._module, self._function = module, function
        self._builder = Builder(module, function, function.blocks[0])
        self._parts: dict[Value, list[Value]] = {}
        self._replacements: dict[Value, Value] = {}
        self._in_memory: dict[Value, tuple[Value, int]] = {}  # loaded since the last side effect

    def run(self) -> None:
        function, builder = self._function, self._builder
        self._split_arguments()
        for block in function.blocks:
            phis, body = block.phis, block.body
            block.phis, block.body, builder.block = [], [], block
            for inst in (*phis, *body):
                builder.debug = inst.debug
                self._visit(inst)
                if not inst.is_pure and inst.op != "load":
                    self._in_memory.clear()
        function.result = _returned(function.result)
        function.replace_uses(self._replacements)
        remove_dead_code(function)  # so that reading one lane does not load the others

    def _split_arguments(self) -> None:
        function = self._function
        old, function.arguments = function.arguments, []
        for argument in old:
            type = argument.type
            argument.by_value = argument.by_value and _storage(argument.by_value)
            if not holds_vector(type):
                function.arguments.append(argument)
            elif function.is_kernel:
                held = Argument(PTR, by_value=_storage(type), align=type.alignment)
                function.arguments.append(held)
                with at_entry(self._module, function) as entry:
                    self._parts[argument] = [
                        entry.load(piece, entry.offset(held, at)) for piece, at in _layout(type)
                    ]
            else:
                pieces = [Argument(piece) for piece in _pieces(type)]
                function.arguments += pieces
                self._parts[argument] = [*pieces]

    def _visit(self, inst: Instruction) -> None:
        if inst.op == "alloca" and inst.subject:
            inst.subject = _storage(inst.subject)
        if not any(holds_vector(value.type) for value in (inst, *inst.operands)):
            self._emit(inst)
            return
        parts = self._split(inst)
        if not holds_vector(inst.type):
            self._replacements.update((inst, part) for part in parts)
        else:
            self._replacements.update(zip(self._parts.get(inst, ()), parts, strict=False))
            self._parts[inst] = parts

    def _of(self, value: Value) -> list[Value]:
        """An instruction that has not been visited yet gets stand-ins."""
        if not holds_vector(value.type):
            return [value]
        if isinstance(value, Aggregate):
            return [part for operand in value.operands for part in self._of(operand)]
        if isinstance(value, Int):
            return [Int(piece, value.value) for piece in _pieces(value.type)]
        if isinstance(value, Literal):
            return [Literal(piece, value.text) for piece in _pieces(value.type)]
        if value not in self._parts:
            self._parts[value] = [Argument(piece) for piece in _pieces(value.type)]
        return self._parts[value]

    def _split(self, inst: Instruction) -> list[Value]:
        match inst.op:
            case "load" | "store":
                return self._access(inst)
            case "extractelement" | "insertelement":
                return self._lane(inst)
            case "extractvalue" | "insertvalue":
                return self._field(inst)
            case "shufflevector":
                lanes = self._of(inst.operands[0]) + self._of(inst.operands[1])
                return [_chosen(lanes, index) for index in self._of(inst.operands[2])]
            case "bitcast":
                return self._reinterpret(self._of(inst.operands[0]), _pieces(inst.type))
            case "call" if not inst.callee.startswith("llvm."):
                return self._call(inst)
            case "ret":
                type, parts = _returned(inst.operands[0].type), self._of(inst.operands[0])
                self._like(inst, inst.type, [self._builder.aggregate(type, parts)])
                return []
        return self._lanewise(inst)

    def _lanewise(self, inst: Instruction) -> list[Value]:
        pieces = _pieces(inst.type)
        columns = [self._of(operand) for operand in inst.operands]
        columns = [column * len(pieces) if len(column) == 1 else column for column in columns]
        if any(len(column) != len(pieces) for column in columns) or _crosses_lanes(inst):
            raise AnywarpError(
                f"`{inst.callee or inst.op}` is not supported on vectors",
                locate(self._module, inst.debug),
                "apply it to each component",
            )
        if inst.callee and isinstance(callee := inst.operands[0], Function):
            name, types = re.sub(r"\.v\d+", ".", callee.name), [c[0].type for c in columns[1:]]
            scalar = self._module.declare(name, pieces[0], types, callee.attributes)
            columns[0] = [scalar] * len(pieces)
        rows = zip(pieces, *columns, strict=True)
        return [self._like(inst, piece, operands) for piece, *operands in rows]

    def _access(self, inst: Instruction) -> list[Value]:
        """`v.x = 1` comes as a load and a store of all of `v`, of which only one lane is kept."""
        stored = self._of(inst.operands[0]) if inst.op == "store" else []
        loaded: list[Value] = []
        for n, (piece, offset) in enumerate(_layout((inst.operands[0] if stored else inst).type)):
            place = inst.address, offset
            if stored and (stored[n] == poison(piece) or self._in_memory.get(stored[n]) == place):
                continue
            operands = [*stored[n : n + 1], self._builder.offset(*place)]
            access = self._like(inst, inst.type if stored else piece, operands)
            access.align = gcd(inst.align, offset)
            if not stored:
                loaded.append(access)
                if not inst.flags:
                    self._in_memory[access] = place
        return loaded

    def _lane(self, inst: Instruction) -> list[Value]:
        builder, lanes, index = self._builder, self._of(inst.operands[0]), inst.operands[-1]

        def either(lane: int, yes: Value, no: Value) -> Value:
            if isinstance(index, Int):
                return yes if index.value == lane else no
            return builder.select(builder.compare("eq", index, lane), yes, no)

        if inst.op == "insertelement":
            return [either(n, inst.operands[1], lane) for n, lane in enumerate(lanes)]
        found = lanes[0]
        for n, lane in enumerate(lanes[1:], 1):
            found = either(n, lane, found)
        return [found]

    def _field(self, inst: Instruction) -> list[Value]:
        whole, *new = inst.operands
        parts = list(self._of(whole))
        first, inner = _find_field(whole.type, inst.indices)
        if inner:
            step = self._like(inst, parts[first].type if new else inst.type, [parts[first], *new])
            step.indices = inner
            field: list[Value] = [step]
        else:
            field = self._of(new[0]) if new else parts[first : first + len(_layout(inst.type))]
        if not new:
            return field
        parts[first : first + len(field)] = field
        return parts

    def _reinterpret(self, parts: list[Value], types: list[Type]) -> list[Value]:
        builder, source, target = self._builder, parts[0].type.bits, types[0].bits
        unit = IntType(gcd(source, target))
        units: list[Value] = []
        for part in parts:
            whole = builder.cast("bitcast", part, IntType(source))
            shifts = range(0, source, unit.bits)
            units += (builder.resize(builder.binary("lshr", whole, n), unit) for n in shifts)
        results, remaining = [], iter(units)
        for type in types:
            whole = builder.resize(next(remaining), IntType(target))
            for shift in range(unit.bits, target, unit.bits):
                more = builder.binary("shl", builder.resize(next(remaining), whole.type), shift)
                whole = builder.binary("or", whole, more)
            results.append(builder.cast("bitcast", whole, type))
        return results

    def _call(self, inst: Instruction) -> list[Value]:
        operands = [part for operand in inst.operands for part in self._of(operand)]
        call = self._like(inst, _returned(inst.type), operands)
        if not holds_vector(inst.type):
            return [call]
        return [self._builder.field(call, n) for n in range(len(call.type.fields))]

    def _like(self, inst: Instruction, type: Type, operands: list[Value]) -> Instruction:
        copy = inst.copy()
        copy.type, copy.operands = type, operands
        return self._emit(copy)

    def _emit(self, inst: Instruction) -> Instruction:
        block = self._builder.block
        (block.phis if inst.op == "phi" else block.body).append(inst)
        return inst


def _chosen(lanes: list[Value], index: Value) -> Value:
    if is_undefined(index):
        return poison(lanes[0].type)
    return lanes[index.value if isinstance(index, Int) else 0]  # or else `zeroinitializer`
