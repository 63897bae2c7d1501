"""Define the built-in functions that a module calls.

They are C++ templates in `include/anywarp/opencl`, over the library that CUDA code gets. For each
overload that is called we write a line that instantiates one, and clang compiles those lines.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Final

from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.types import PTR, Type, VectorType
from anywarp.compiler.ir.values import Function, Module
from anywarp.compiler.middle.unsupported import is_provided
from anywarp.frontend.opencl.flags import lacking
from anywarp.frontend.opencl.signatures import BuiltinSignature, CType, demangle
from anywarp.support.diagnostics import AnywarpError, Location
from anywarp.support.paths import INCLUDE_DIR
from anywarp.support.toolchain.routines import RoutineError, compile_routines
from anywarp.targets.devices import Device


@dataclass(frozen=True, slots=True)
class _Family:
    names: str  # a pattern for their start
    header: str
    lanewise: bool = False  # written for scalars, and applied to each lane of a vector


#: The first that matches counts. Only the headers that a module needs are read.
_FAMILIES: Final = (
    _Family(r"\w+_group_\w*(reduce|scan_)|work_group_(all|any|broadcast)", "collectives"),
    _Family(r"get_sub_group_\w\w_mask|sub_group_\w*ballot|intel_sub_group_block", "sub_groups"),
    _Family(r"get_\w*sub_group|(intel_)?sub_group_", "sub_groups", lanewise=True),
    _Family(r"vload|vstore|async_|wait_group|prefetch|get_fence|to_[a-z]+$", "memory"),
    _Family(r"get_|(work_group_)?barrier|(read_|write_)?mem_fence|atomic_work_item", "work_items"),
    _Family(r"atom(ic)?_", "atomics"),
    _Family(r"(fast_)?(length|distance|normalize)|dot|(cross|any|all|shuffle2?)$", "vectors"),
    _Family(r"convert_", "conversions", lanewise=True),
    _Family(r"", "scalars", lanewise=True),
)
_CONVERT: Final = re.compile(r"convert_([a-z]+?)\d*(_sat)?(?:_rt([ezpn]))?")
_MOVE: Final = re.compile(r"v(load|store)(a?)(?:_half)?(\d*)(?:_rt([ezpn]))?")
_BLOCK: Final = re.compile(r"(intel_sub_group_block_(?:read|write))(?:_u[csil])?\d*")
_ROUNDINGS: Final = {"e": "math::rn", "z": "math::rz", "p": "math::ru", "n": "math::rd"}
_RESULTS: Final = {"i1": "bool", "i8": "schar", "i16": "short", "i32": "int", "i64": "long"}
_SPACE_CASTS: Final = ("__to_global", "__to_local", "__to_private")


def compile_builtins(module: Module, width: int, device: Device) -> str | None:
    """Unoptimised IR that defines the built-ins which `module` calls, or None if it calls none.

    Their names in `module` get the suffix `.width`, so that modules of two widths can be linked.
    """
    wanted = [f for f in module.functions.values() if not (f.blocks or is_provided(f.name))]
    if not wanted:
        return None
    headers, lines = set(), []
    signatures = [_signature(module, function) for function in wanted]
    for number, (function, signature) in enumerate(zip(wanted, signatures, strict=True)):
        family = next(family for family in _FAMILIES if re.match(family.names, signature.name))
        function.name = f"{function.name}.{width}"
        headers.add(f"#include <anywarp/opencl/{family.header}.h>")
        lines.append(f"namespace n{number} {{ {_instance(function, signature, family)} }}")
    source = [*sorted(headers), "using namespace __anywarp::opencl;", '#line 1 "instances"', *lines]
    flags = [
        *("-Xclang", "-disable-llvm-passes", "-gline-tables-only", "-fno-strict-aliasing"),
        f"-fdebug-compilation-dir={INCLUDE_DIR}",  # so that messages pass over these lines
        f"-D__ANYWARP_WARP_SIZE__={width}",
        *([f"-D__ANYWARP_{device.kind.upper()}__"] if device.kind != "cpu" else []),
    ]
    try:
        return compile_routines("\n".join(source) + "\n", flags)
    except RoutineError as error:
        if not (line := re.search(r"(?m)^instances:(\d+):", error.output)):
            raise
        culprit = int(line[1]) - 1
        raise _undefined(module, wanted[culprit], signatures[culprit].name) from None


def _signature(module: Module, function: Function) -> BuiltinSignature:
    if function.name in _SPACE_CASTS:
        return BuiltinSignature(function.name.lstrip("_"), (CType("void", pointer=True),))
    signature = demangle(function.name)
    if advice := lacking(function.name):
        name = f"`{signature.name}`" if signature else "this"
        raise AnywarpError(f"{name} is not supported", _first_call(module, function), advice)
    if not signature:
        raise _undefined(module, function, function.name)
    return signature


def _instance(function: Function, signature: BuiltinSignature, family: _Family) -> str:
    """C++ that defines one overload. It has the built-in's name, which the sanitizer reports."""
    result, parameters = _result(function.result), signature.parameters
    callee = _callee(signature, result)
    if family.lanewise and result.lanes:
        columns = [_lanes(type, f"x{n}", result.lanes) for n, type in enumerate(parameters)]
        calls = [f"cl::in_vector::{callee}({', '.join(row)})" for row in zip(*columns, strict=True)]
        value = "{" + ", ".join(f"as_lane<{result.element}>({call})" for call in calls) + "}"
    else:
        value = f"({result})cl::{callee}({', '.join(f'x{n}' for n in range(len(parameters)))})"
    declared = ", ".join(f"{type} x{n}" for n, type in enumerate(parameters))
    head = f"__device__ {result} {signature.name}({declared})"
    return f'{head} __asm__("{function.name}"); {head} {{ return {value}; }}'


def _callee(signature: BuiltinSignature, result: CType) -> str:
    """The C++ function behind a built-in. A suffix such as `_rte` becomes a template argument."""
    name = signature.name
    if name == "async_work_group_strided_copy":
        return f"{name}<{int(signature.parameters[0].space == AddressSpace.SHARED)}>"
    if found := _CONVERT.fullmatch(name):
        default = "e" if found[1] in ("half", "float", "double") else "z"
        target = "schar" if found[1] == "char" else found[1]
        return f"convert<{target}, {_ROUNDINGS[found[3] or default]}, {int(bool(found[2]))}>"
    if found := _MOVE.fullmatch(name):
        step = 4 if found[2] and found[3] == "3" else found[3] or 1
        detail = result if found[1] == "load" else _ROUNDINGS[found[4] or "e"]
        return f"v{found[1]}<{step}, {detail}>"
    if found := _BLOCK.fullmatch(name):
        return found[1] if found[1].endswith("write") else f"{found[1]}<{result}>"
    return name


def _lanes(type: CType, name: str, count: int) -> list[str]:
    if not type.lanes:
        return [name] * count
    first = f"({type.element}*){name}"
    return [f"{first} + {lane}" if type.pointer else f"{name}[{lane}]" for lane in range(count)]


def _result(type: Type) -> CType:
    if isinstance(type, VectorType):
        return replace(_result(type.element), lanes=type.count)
    return CType("void", pointer=True) if type == PTR else CType(_RESULTS.get(str(type), str(type)))


def _undefined(module: Module, function: Function, name: str) -> AnywarpError:
    return AnywarpError(
        f"`{name}` is not defined in this file, nor among the built-ins that anywarp supports",
        _first_call(module, function),
        "include its definition",
    )


def _first_call(module: Module, function: Function) -> Location | None:
    calls = (i for f in module.definitions for i in f.instructions() if function in i.operands)
    return next(filter(None, (locate(module, call.debug) for call in calls)), None)
