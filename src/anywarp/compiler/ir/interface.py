"""What the host sees of a module: its kernels and variables."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass
from enum import IntEnum

from anywarp.compiler.ir.locations import locate, source_name
from anywarp.compiler.ir.origins import origin_of
from anywarp.compiler.ir.references import Global, globals_in
from anywarp.compiler.ir.types import align_up
from anywarp.compiler.ir.values import Aggregate, Function, Int, Literal, Module, Variable
from anywarp.support.diagnostics import AnywarpError, Location

MAX_PARAMETER_BYTES = 32764
#: A kernel's attribute: its lanes reach each collective together, as OpenCL requires of them.
CONVERGED = '"anywarp.converged"'
#: The names of attributes that the driver gives to each function of a file (`subnormals.py`).
FAST_MATH = "anywarp.fast.math"
FLUSHES = "anywarp.ftz"
DIVIDES_APPROXIMATELY = "anywarp.div.approx"


class AddressSpace(IntEnum):
    GLOBAL = 1
    SHARED = 3
    CONSTANT = 4


@dataclass(frozen=True, slots=True)
class Kernel:
    symbol: str
    name: str
    location: Location | None
    parameters: tuple[tuple[int, int], ...]  # the offset and size of each in the packed arguments
    max_threads: int  # from __launch_bounds__, or 0
    warp_size: int  # the width that it sees; linked code may call functions that see another
    restricted: frozenset[int] = frozenset()  # the offsets of the `__restrict__` parameters
    converged: bool = False
    is_hip: bool = False
    min_blocks: int = 0  # that a processor must hold at once, from __launch_bounds__
    max_registers: int = 0  # from __maxnreg__
    flushes_by_mode: bool = False  # the processor may flush all of its subnormals (`flush_mode.py`)

    @property
    def parameter_bytes(self) -> int:
        return sum(self.parameters[-1]) if self.parameters else 0


@dataclass(frozen=True, slots=True)
class Interface:
    kernels: tuple[Kernel, ...]
    variables: tuple[str, ...]
    managed: tuple[str, ...] = ()
    scopes: tuple[tuple[str, str], ...] = ()  # functions, each with the scope of its atomics

    def roots(self, module: Module) -> list[Global]:
        kernels: list[Global] = [module.functions[kernel.symbol] for kernel in self.kernels]
        return kernels + [module.variables[name] for name in self.variables]


def read_interface(module: Module, warp_size: int) -> Interface:
    used = set(globals_in(_initializer(module, "llvm.compiler.used")))
    variables = [
        variable.name
        for variable in module.variables.values()
        if variable.type.space in (AddressSpace.GLOBAL, AddressSpace.CONSTANT)
        and variable.initializer is not None
        and (variable.linkage != "internal" or variable in used or _is_named_constant(variable))
    ]
    managed = tuple(name for name in annotated(module, "anywarp.managed") if name in variables)
    registers, in_hip = annotated(module, "anywarp.registers"), annotated(module, "anywarp.hip")
    kernels = tuple(
        _kernel(module, function, warp_size, registers.get(function.name, 0), in_hip)
        for function in module.kernels
    )
    scopes = tuple(
        (name, scope)
        for scope in ("block", "device")
        for name in annotated(module, f"anywarp.scope.{scope}")
    )
    return Interface(kernels, tuple(variables), managed, scopes)


def plain_name(symbol: str) -> str:
    """The qualified name at the front of a mangled one."""
    prefix = re.match(r"_ZN?K?L?", symbol)
    rest, parts = symbol[prefix.end() :] if prefix else "", []
    while length := re.match(r"\d+", rest):
        end = length.end() + int(length[0])
        parts.append(rest[length.end() : end])
        rest = rest[end:] if symbol.startswith("_ZN") else ""
    return "::".join(parts) or symbol


def text_of(label: Global) -> str | None:
    """The string that an annotation points at."""
    content = label.initializer if isinstance(label, Variable) else None
    return content.text[2:].removesuffix('\\00"') if isinstance(content, Literal) else None


def _is_named_constant(variable: Variable) -> bool:
    """A `const` at namespace scope is internal, and the host may still ask for it."""
    return variable.constant and variable.name.startswith(("_ZL", "_ZN"))


def _kernel(
    module: Module, function: Function, warp_size: int, registers: int, in_hip: Container[str]
) -> Kernel:
    parameters, end = [], 0
    for argument in function.arguments:
        type = argument.by_value or argument.type
        offset = align_up(end, argument.align if argument.by_value else type.alignment)
        parameters.append((offset, type.size))
        end = offset + type.size
    name, location = source_name(module, function), locate(module, function.debug)
    if end > MAX_PARAMETER_BYTES:
        raise AnywarpError(
            f"the parameters of `{name}` take {end} bytes, and the limit is {MAX_PARAMETER_BYTES}",
            location,
            "pass a pointer to the data instead",
        )
    pairs = zip(parameters, function.arguments, strict=True)
    restricted = frozenset(offset for (offset, _), argument in pairs if argument.restricted)
    width = origin.warp_size if (origin := origin_of(function)) else warp_size
    return Kernel(
        function.name,
        name,
        location,
        tuple(parameters),
        _launch_bound(function, "maxntid"),
        width,
        restricted,
        converged=CONVERGED in function.attributes,
        is_hip=function.name in in_hip,
        min_blocks=_launch_bound(function, "minctasm"),
        max_registers=registers,
    )


def _launch_bound(function: Function, name: str) -> int:
    bound = re.search(rf'"nvvm.{name}"="(\d+)', " ".join(function.attributes))
    return int(bound[1]) if bound else 0


def _initializer(module: Module, name: str) -> Aggregate | None:
    variable = module.variables.get(name)
    value = variable and variable.initializer
    return value if isinstance(value, Aggregate) else None


def annotated(module: Module, text: str) -> dict[str, int]:
    """The globals that have the attribute `annotate(text)`, each with its argument or 0."""
    annotations = _initializer(module, "llvm.global.annotations")
    found = {}
    for entry in annotations.operands if annotations else ():
        target, label, _file, *rest = globals_in(entry)
        if text_of(label) == text:
            arguments = _initializer(module, rest[0].name) if rest else None
            first = arguments and arguments.operands[0]
            found[target.name] = first.value if isinstance(first, Int) else 0
    return found
