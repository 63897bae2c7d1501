"""Which globals a function needs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from anywarp.compiler.ir.builder import Builder, at_entry
from anywarp.compiler.ir.cfg import reverse_postorder
from anywarp.compiler.ir.types import I32, VectorType
from anywarp.compiler.ir.values import (
    Aggregate,
    Constant,
    Expression,
    Function,
    Instruction,
    Int,
    Module,
    Value,
    Variable,
    poison,
)

Global = Function | Variable


def globals_in(value: Value | None) -> Iterator[Global]:
    if isinstance(value, Function | Variable):
        yield value
    elif isinstance(value, Aggregate | Expression):
        for operand in value.operands:
            if not isinstance(operand, Int):
                yield from globals_in(operand)


def references(owner: Global) -> list[Global]:
    if isinstance(owner, Variable):
        return list(dict.fromkeys(globals_in(owner.initializer)))
    operands = dict.fromkeys(chain.from_iterable([inst.operands for inst in owner.instructions()]))
    constants = [operand for operand in operands if isinstance(operand, Constant)]
    return list(dict.fromkeys(found for operand in constants for found in globals_in(operand)))


def reachable(roots: Iterable[Global]) -> list[Global]:
    start = list(roots)

    def successors(owner: Global | None) -> list[Global]:
        return start if owner is None else references(owner)

    return [found for found in reverse_postorder(None, successors) if found is not None]


def remove_unreachable(module: Module, roots: Iterable[Global]) -> None:
    needed = set(reachable(roots))
    module.functions = {n: f for n, f in module.functions.items() if f in needed}
    module.variables = {n: v for n, v in module.variables.items() if v in needed}


def address_taken(module: Module) -> list[Function]:
    """The functions that an indirect call may reach."""
    values: list[Value | None] = [variable.initializer for variable in module.variables.values()]
    for function in module.definitions:
        for inst in function.instructions():
            values += inst.arguments if inst.callee else inst.operands
    found = dict.fromkeys(item for value in values for item in globals_in(value))
    return [item for item in found if isinstance(item, Function)]


def expose_globals(module: Module, function: Function) -> None:
    """Turn constants that hold an address into instructions, so that globals are operands."""
    made: dict[Value, Value] = {}

    def expand(builder: Builder, value: Value) -> Value:
        if not isinstance(value, Aggregate | Expression) or not any(globals_in(value)):
            return value
        if value not in made:
            parts = [expand(builder, operand) for operand in value.operands]
            if isinstance(value, Expression):
                inst = Instruction(value.op, value.type, parts, subject=value.subject)
                made[value] = builder.emit(inst)
            elif isinstance(value.type, VectorType):
                made[value] = poison(value.type)
                for lane, part in enumerate(parts):
                    made[value] = builder.insert_lane(made[value], Int(I32, lane), part)
            else:
                made[value] = builder.aggregate(value.type, parts)
        return made[value]

    instructions = list(function.instructions())
    with at_entry(module, function) as builder:
        for inst in instructions:
            inst.operands = [expand(builder, operand) for operand in inst.operands]
