"""Translate clang's IR of an OpenCL file into the IR that a CUDA file would give.

Kernels may require different sub-group sizes. The file is then translated once for each size, as
if it were so many files under `-rdc=true`, and those are linked.
"""

from __future__ import annotations

from anywarp.compiler.ir import llvm
from anywarp.compiler.ir.builder import rewrite
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.origins import Origin, is_width_variable
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ir.references import remove_unreachable
from anywarp.compiler.ir.scalarize import scalarize
from anywarp.compiler.ir.values import Module, Variable
from anywarp.compiler.lowering import promote_locals
from anywarp.compiler.passes import parse, room_for_large_modules
from anywarp.frontend.opencl.builtins import compile_builtins
from anywarp.frontend.opencl.kernels import (
    KernelDeclaration,
    prepare_entry,
    read_declarations,
    require_width,
)
from anywarp.frontend.opencl.printing import lower_printf
from anywarp.frontend.opencl.spaces import parse_generic
from anywarp.frontend.options import CompileOptions


@room_for_large_modules()
def translate(text: str, options: CompileOptions) -> tuple[str, dict[str, KernelDeclaration]]:
    """Return the IR for the one target of `options`, and each kernel's declaration by name."""
    (device,) = options.targets
    text = promote_locals(text)
    parsed = [parse_generic(text)]
    declarations = read_declarations(text, parsed[0])
    by_width: dict[int, dict[str, KernelDeclaration]] = {}
    for name, declaration in declarations.items():
        width = declaration.sub_group_size or options.warp_size
        require_width(parsed[0], parsed[0].functions[name], width, device)
        by_width.setdefault(width, {})[name] = declaration
    parts = []
    for width, kernels in by_width.items() or [(options.warp_size, {})]:
        module = parsed.pop() if parsed else parse_generic(text)
        _keep(module, kernels)
        origin = Origin(width, options.fuse_multiply_add)
        library = compile_builtins(module, width, device)
        parts.append(_finish(module, set(kernels), origin))
        if library:
            called = {f.name for f in module.functions.values() if not f.blocks}
            parts.append(_finish(parse(promote_locals(library)), called, origin))
    return llvm.link(parts), declarations


def _keep(module: Module, kernels: dict[str, KernelDeclaration]) -> None:
    """Prepare `kernels`, and delete all but them, their callees and the program's variables."""
    shared = list(filter(_is_shared, module.variables.values()))
    for variable in shared:
        variable.linkage = "weak"
    for name, declaration in kernels.items():
        prepare_entry(module, module.functions[name], declaration)
    for function in module.definitions:
        rewrite(module, function, lower_printf)
    remove_unreachable(module, [*(module.functions[name] for name in kernels), *shared])


def _is_shared(variable: Variable) -> bool:
    """Whether all kernels must share one copy of the variable, whatever their sub-group sizes."""
    is_state = variable.type.space == AddressSpace.GLOBAL and not variable.constant
    return variable.initializer is not None and (is_state or variable.linkage != "internal")


def _finish(module: Module, exported: set[str], origin: Origin) -> str:
    scalarize(module)
    for function in module.definitions:
        function.linkage = "" if function.name in exported else "internal"
        function.attributes.add(origin.attribute)
    for variable in module.variables.values():
        if is_width_variable(variable):
            variable.name = origin.width_variable
        elif variable.linkage != "weak":
            variable.linkage = "internal"
    return print_module(module)
