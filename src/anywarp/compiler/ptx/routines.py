"""Borrow functions from the device library's headers, so that none is written twice.

clang compiles those that a unit's PTX calls for, and does not run if there are none.
"""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.parser import parse_module
from anywarp.compiler.ir.types import FloatType
from anywarp.compiler.ir.values import Module
from anywarp.compiler.ptx.terms import PtxValue
from anywarp.support.toolchain.routines import compile_routines

_PREFIX: Final = "anywarp_ptx_routine_"
_PRELUDE: Final = """\
#include <anywarp/integer.h>
#include <anywarp/math/intrinsics.h>
namespace math = __anywarp::math;
"""


class Routines:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._names: dict[tuple[str, ...], str] = {}

    def call(self, function: str, *arguments: PtxValue, like: PtxValue | None = None) -> PtxValue:
        """Call a C++ function. Its result has the type of `like`, or of the first argument."""
        result = arguments[0] if like is None else like
        signature = (function, *map(_c_type, (result, *arguments)))
        name = self._names.setdefault(signature, f"{_PREFIX}{len(self._names)}")
        values = [argument.value for argument in arguments]
        callee = self._module.declare(name, result.value.type, (value.type for value in values))
        return PtxValue(result.builder, result.builder.call(callee, values), result.signed)

    def define(self) -> None:
        """Give the module the body of each, marked for inlining."""
        if not self._names:
            return
        source = _PRELUDE + "".join(_wrapper(name, *key) for key, name in self._names.items())
        library = parse_module(compile_routines(source, ["-ffp-contract=off"]))
        for name, function in library.functions.items():
            if function.blocks:
                function.linkage = "internal"
                function.attributes = {"alwaysinline", "nounwind"}
                for inst in function.instructions():
                    inst.metadata = ""
                self._module.functions[name] = function
            else:
                self._module.functions.setdefault(name, function)


def _c_type(term: PtxValue) -> str:
    if isinstance(term.value.type, FloatType):
        return term.value.type.name
    return ("" if term.signed else "unsigned ") + {32: "int", 64: "long long"}[term.width]


def _wrapper(name: str, function: str, result: str, *types: str) -> str:
    names = [f"x{n}" for n in range(len(types))]
    parameters = ", ".join(map(" ".join, zip(types, names, strict=True)))
    body = f"return {function}({', '.join(names)});"
    return f'extern "C" __device__ {result} {name}({parameters}) {{ {body} }}\n'
