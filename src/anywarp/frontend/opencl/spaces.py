"""Read clang's IR with every pointer generic, as in CUDA. Only variables keep their space."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Final

from anywarp.compiler.ir.builder import Builder, rewrite
from anywarp.compiler.ir.tokens import unquote
from anywarp.compiler.ir.types import PTR, PointerType
from anywarp.compiler.ir.values import Aggregate, Expression, Instruction, Module, Value, Variable
from anywarp.compiler.lowering import parse

_SPACE: Final = re.compile(r'("[^"\n]*")| addrspace\(\d+\)')
_VARIABLE: Final = re.compile(r'(?m)^(@"[^"]*"|@\S+) = (?:\w+ )*addrspace\((\d+)\)')
# The parser takes no variadic call. That of `printf` is soon replaced.
_VARIADIC: Final = re.compile(r"(?<=call i32 )\(ptr, \.\.\.\) (?=@printf\()")


def parse_generic(text: str) -> Module:
    module = parse(_VARIADIC.sub("", _SPACE.sub(lambda found: found[1] or "", text)))
    for name, space in _VARIABLE.findall(text):
        module.variables[unquote(name)].type = PointerType(int(space))
    for variable in module.variables.values():
        variable.initializer = variable.initializer and _generic(variable.initializer)
    for function in module.definitions:
        for inst in function.instructions():
            inst.operands = list(map(_generic, inst.operands))
        rewrite(module, function, _drop_cast)
    return module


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
