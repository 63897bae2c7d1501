"""Read clang's IR with every pointer generic, as in CUDA. Only variables keep their space."""

from __future__ import annotations

from dataclasses import replace

from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.text_module import CallSite, TextModule
from anywarp.compiler.ir.types import PTR, PointerType
from anywarp.compiler.ir.values import Aggregate, Expression, Instruction, Module, Value, Variable
from anywarp.compiler.passes import parse


def parse_generic(text: str) -> Module:
    source = TextModule(text)
    spaces = {name: item.space for name, item in source.items() if item.space}
    source.remove_address_spaces()
    source.replace_calls(["printf"], _without_variadic_type)
    module = parse(str(source))
    for name, space in spaces.items():
        module.variables[name].type = PointerType(space)
    for variable in module.variables.values():
        variable.initializer = variable.initializer and _generic(variable.initializer)
    for function in module.definitions:
        for inst in function.instructions():
            inst.operands = list(map(_generic, inst.operands))
        rewrite(module, function, _drop_cast)
    return module


def _without_variadic_type(call: CallSite) -> CallSite:
    """The parser takes no variadic call. `lower_printf` soon replaces this one."""
    return replace(call, head=call.head.removesuffix("(ptr, ...) "))


def _generic(value: Value) -> Value:
    if isinstance(value, Variable) and value.type != PTR:
        return Expression(PTR, "addrspacecast", (value,))
    if isinstance(value, Expression) and value.op == "addrspacecast":
        return _generic(value.operands[0])
    if isinstance(value, Aggregate | Expression):
        return replace(value, operands=tuple(map(_generic, value.operands)))
    return value


def _drop_cast(_: Builder, inst: Instruction) -> Value | None:
    return inst.operands[0] if inst.op == "addrspacecast" else None
