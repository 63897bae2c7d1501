"""The object that makes units into a library: variables, sites, and the tables for the runtime."""

from __future__ import annotations

import sys
from collections.abc import Container, Sequence

from anywarp.compiler.cpu import abi
from anywarp.compiler.cpu.embedded_ir import pack_source
from anywarp.compiler.cpu.services import services_table, sites_symbol
from anywarp.compiler.cpu.symbols import name_symbols
from anywarp.compiler.cpu.target import CpuTarget, needed_features
from anywarp.compiler.image.unit_code import UnitCode
from anywarp.compiler.ir.builder import c_string
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.llvm import LlvmModule
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ir.references import remove_unreachable
from anywarp.compiler.ir.tokens import escape
from anywarp.compiler.ir.types import I8, PTR, ArrayType
from anywarp.compiler.ir.values import Aggregate, Expression, Literal, Module, Value, Variable, zero
from anywarp.compiler.middle.managed import redirect_managed
from anywarp.compiler.middle.unsupported import check_support
from anywarp.compiler.options import ImageRequest
from anywarp.compiler.units import DeviceFile
from anywarp.support.cache import inputs
from anywarp.support.diagnostics import Location
from anywarp.targets import processors


def image_tables(
    file: DeviceFile, request: ImageRequest, units: Sequence[UnitCode], target: CpuTarget, salt: str
) -> bytes:
    """The rest of an image that has code for `units`. Its digest covers `salt`."""
    module, interface, options = file.skeleton(file.variables), file.interface, request.options
    for name in file.pointer_variables:
        module.variables[name].initializer = zero(module.variables[name].content)
    remove_unreachable(module, [module.variables[name] for name in file.variables])
    check_support(module)
    redirects, services = redirect_managed(module, interface), services_table()
    module.variables[services.name] = services
    shared = {*file.variables, services.name, *(slot.name for slot in redirects.values())}
    variables = [_variable(module, name, redirects.get(name)) for name in interface.variables]
    for name in file.pointer_variables:
        module.variables[name].constant = False

    source, is_jit = pack_source(file.text, request), request.jit != "never"
    table = abi.IMAGE.constant(
        hardware_width=options.hardware_width,
        cuda_arch=options.cuda_arch,
        tool=abi.Instrumentation.COUNTERS * options.counters or options.checks,
        flags=abi.ImageFlag.JIT * is_jit
        | abi.ImageFlag.FUNCTION_POINTERS * file.has_function_pointers
        | abi.ImageFlag.EXITS_ON_ERROR * request.exits_on_error,
        unit_count=len(units),
        kernel_count=len(interface.kernels),
        variable_count=len(variables),
        units=_pointers(module, [_import_unit(module, unit) for unit in units]),
        kernel_symbols=_pointers(module, [c_string(module, k.symbol) for k in interface.kernels]),
        variables=module.constant(abi.VARIABLE.array(variables)),
        services=services,
        source=module.constant(Literal(ArrayType(I8, len(source)), f'c"{escape(source)}"')),
        source_bytes=len(source),
        digest=c_string(module, inputs.digest(salt.encode() + source)),
        python=c_string(module, sys.executable if is_jit else ""),
    )
    _export(module, abi.IMAGE_SYMBOL, table)
    # The runtime reads this before it runs anything of the image.
    needs = [target.machine.processor, *needed_features(target.machine)]
    _export_text(module, processors.SYMBOL, " ".join(needs))
    return _object(module, target, shared, shared.difference(file.pointer_variables))


def launch_tables(unit: UnitCode, messages: str, target: CpuTarget) -> bytes:
    """The rest of a library that holds one unit, compiled for a launch."""
    module = Module()
    _export(module, abi.UNIT_SYMBOL, _import_unit(module, unit))
    _export_text(module, abi.WARNINGS_SYMBOL, messages)
    return _object(module, target, (), ())


def empty_object(target: CpuTarget) -> bytes:
    return _object(Module(), target, (), ())


def _import_unit(module: Module, unit: UnitCode) -> Variable:
    """Declare a unit's table, and define the sites that its code refers to."""
    places = [(place or Location("<unknown>", 0), order) for place, order in unit.sites]
    files = {name: c_string(module, name) for name in dict.fromkeys(at.file for at, _ in places)}
    sites = [
        abi.SITE.constant(file=files[at.file], line=at.line, column=at.column, order=order)
        for at, order in places
    ]
    _export(module, sites_symbol(unit.symbol), abi.SITE.array(sites))
    return module.variables.setdefault(unit.symbol, Variable(unit.symbol, abi.UNIT.type))


def _variable(module: Module, name: str, redirect: Variable | None) -> Aggregate:
    variable = module.variables[name]
    is_constant = variable.type.space == AddressSpace.CONSTANT
    space = abi.VariableSpace.CONSTANT if is_constant else abi.VariableSpace.GLOBAL
    return abi.VARIABLE.constant(
        symbol=c_string(module, name),
        address=Expression(PTR, "addrspacecast", (variable,)),
        redirect=redirect or zero(PTR),
        size=variable.content.size,
        space=abi.VariableSpace.MANAGED if redirect else space,
    )


def _pointers(module: Module, targets: Sequence[Value]) -> Variable:
    return module.constant(Aggregate(ArrayType(PTR, len(targets)), tuple(targets)))


def _export(module: Module, name: str, value: Value) -> None:
    module.variables[name] = Variable(name, value.type, value, linkage="", constant=True)


def _export_text(module: Module, name: str, text: str) -> None:
    content = module.variables.pop(c_string(module, text).name).initializer
    assert content is not None
    _export(module, name, content)


def _object(
    module: Module, target: CpuTarget, shared: Container[str], defined: Container[str]
) -> bytes:
    name_symbols(module, target, shared, defined)
    return LlvmModule(print_module(module, debug=False), target.machine).object_code()
