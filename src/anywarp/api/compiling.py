"""Compile the device's side of one source to a CPU image. `building` runs this apart."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from anywarp.api.catalogue import Build, DeviceVariable, Signature, bare_name
from anywarp.api.conditionals import Branch, branches, changed_globals, is_header
from anywarp.api.debug_info import SETTABLE_SPACES, DebugInfo, keep_line_tables
from anywarp.api.declarations import declarations
from anywarp.api.errors import CompileError
from anywarp.api.pruning import Pruner
from anywarp.compiler.image.building import build_images
from anywarp.compiler.ir.interface import plain_name
from anywarp.compiler.ir.text_module import TextModule, global_in
from anywarp.compiler.options import KernelReport
from anywarp.frontend.clang import ClangRun, Frontend
from anywarp.frontend.includes import read_with_includes
from anywarp.frontend.language import settle_language
from anywarp.frontend.messages import merge
from anywarp.frontend.opencl.kernels import KernelDeclaration
from anywarp.frontend.options import CompileOptions, Source, system_include_dirs
from anywarp.support.cache.inputs import Inputs
from anywarp.support.diagnostics import AnywarpError, Diagnostic
from anywarp.support.job_slots import find_job_slots
from anywarp.support.toolchain import Toolchain

# A variable that points to the wanted kernel makes clang instantiate it, and tells its symbol.
_WANTED: Final = "__anywarp_wanted"


def compile_module(
    source: Source, options: CompileOptions, wanted: str, toolchain: Toolchain
) -> tuple[Build, Inputs | None]:
    """Compile all of the source's kernels, or only `wanted`, such as `scan<float, 4>`."""
    system_dirs = system_include_dirs(toolchain)
    source, options = settle_language(source, options, toolchain)
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        frontend = Frontend(source, options, toolchain, Path(scratch))
        done, module, pruner = _run_clang(frontend, wanted, system_dirs)
        info = DebugInfo(module)
        variables = tuple(variable for variable in info.variables() if variable.name != _WANTED)
        if wanted:
            _keep_only_wanted(module, wanted)
        _export_variables(module, variables)
        keep_line_tables(module)
        text = str(module)
        declared: dict[str, KernelDeclaration] = {}
        try:
            if source.language == "opencl":
                from anywarp.frontend.opencl.translate import translate

                text, declared = translate(text, options)
            done.output.write_text(text, errors="replace")
            requests = [options.image_request()]
            (image,) = build_images(done.output, requests, toolchain, find_job_slots())
        except AnywarpError as error:
            raise CompileError(str(error)) from None
    warnings = merge(done.messages) + pruner.warnings()
    build = Build(
        image.code,
        tuple(_signature(info, kernel, declared.get(kernel.symbol)) for kernel in image.kernels),
        variables,
        ("" if "-w" in options.common_flags else warnings) + "".join(image.messages),
        pruner.left_out(),
    )
    return build, frontend.trace.inputs(scratch, done.read)


def _signature(
    info: DebugInfo, kernel: KernelReport, opencl: KernelDeclaration | None
) -> Signature:
    signature = info.signature(kernel)
    if not opencl:
        return signature
    parameters = list(signature.parameters)
    for position in opencl.local_parameters:
        type = parameters[position].type
        local = replace(type, kind="local", name=f"local {type.name}")
        parameters[position] = replace(parameters[position], type=local)
    has_local_pointers = bool(opencl.local_parameters)
    return Signature(
        signature.symbol, kernel.name, tuple(parameters), opencl.work_group_size, has_local_pointers
    )


def _run_clang(
    frontend: Frontend, wanted: str, system_dirs: list[str]
) -> tuple[ClangRun, TextModule, Pruner]:
    """Run the device pass. The pruner knows which kernels had to be left out."""
    source, options = frontend.source, frontend.options
    stand_ins = Path(tempfile.mkdtemp(dir=frontend.scratch))
    users_dirs = [folder for _, folder in options.include_dirs]
    ending = _request(_qualified(wanted, source, users_dirs)) if wanted else ""
    pruner = Pruner(source.name, ending, stand_ins, users_dirs, system_dirs)
    include_dirs = [*options.include_dirs, ("-isystem", str(stand_ins))]
    edited = replace(frontend, options=replace(options, include_dirs=include_dirs), editor=pruner)
    done = edited.typed_device_ir()
    if done.ok:
        module = TextModule.read(done.output)
        if pruner.missing:
            _drop_doubtful_kernels(module, edited, pruner, frontend.own_files(done.read))
        if not (wanted and bare_name(wanted) in pruner.left_out()):
            return done, module, pruner
    reason = pruner.left_out().get(bare_name(wanted))
    raise CompileError(reason or merge(done.messages) + pruner.warnings())


def _drop_doubtful_kernels(
    module: TextModule, frontend: Frontend, pruner: Pruner, files: Sequence[str]
) -> None:
    """Leave out each kernel that depends on a macro which a missing header may define."""
    given = {re.split("[=(]", flag[2:])[0] for flag in frontend.options.macros}
    kernels = {name: bare_name(plain_name(name)) for name, i in module.items() if i.is_kernel}
    dropped = set[str]()
    headers = " or ".join(f"<{name}>" for name in pruner.missing)
    files = [file for file in files if not file.startswith(f"{frontend.scratch}/")]

    def is_in_doubt(name: str) -> bool:
        if is_header(name):
            return pruner.may_have(name[1:-1])
        return name not in given and pruner.may_define(name)

    for branch in branches(files, is_in_doubt):
        other = replace(frontend, editor=pruner.taking(branch)).typed_device_ir()
        if not other.ok and re.search(r"\| *# *error\b", other.messages):
            continue  # the program itself rules that branch out
        changed = changed_globals(
            module, TextModule.read(other.output) if other.ok else TextModule()
        )
        error = _doubt(branch, headers)
        for name in {kernels[symbol] for symbol in changed & kernels.keys()} - dropped:
            pruner.leave_out(name, str(error))
            dropped.add(name)
        has_variable = any(
            module[name].space in SETTABLE_SPACES and module[name].linkage != "private"
            for name in changed & module.keys() - {_WANTED}
        )
        if has_variable or (dropped and dropped == set(kernels.values())):
            raise CompileError(str(error))
    for symbol in (symbol for symbol, name in kernels.items() if name in dropped):
        module.remove_attributes(symbol, "ptx_kernel")


def _doubt(branch: Branch, headers: str) -> Diagnostic:
    name = branch.macro
    if is_header(name):
        message = f"device code depends on whether {name} exists, which may come with {headers}"
        advice = "add -I with the library's folder, or test a macro that -D can set"
    else:
        message = f"device code depends on `{name}`, which may be defined by {headers}"
        advice = f"add the flag -D{name}=VALUE, or -U{name} if it is undefined"
    return Diagnostic(message, branch.location, help=advice)


def _qualified(wanted: str, source: Source, users_dirs: list[str]) -> str:
    """The kernel name `wanted`, with any namespaces that it omits put in front."""
    stem = re.sub(r"\s|[<(].*", "", wanted)
    texts = read_with_includes([source.name], users_dirs).values()
    candidates = (text for text in texts if stem.rpartition(":")[2] in text)
    names = {d.scope + d.name for text in candidates for d in declarations(text) if d.is_kernel}
    found = sorted(name for name in names if name.endswith(f"::{stem}") and stem not in names)
    if len(found) > 1:
        raise CompileError(f"`{stem}` could be {' or '.join(f'`{name}`' for name in found)}")
    return found[0].removesuffix(stem) + wanted if found else wanted


def _request(wanted: str) -> str:
    """C++ that takes the address of `wanted`. A parameter list in it selects an overload."""
    start = wanted.find("(")
    while start > 0 and wanted.count("<", 0, start) != wanted.count(">", 0, start):
        start = wanted.find("(", start + 1)
    name, parameters = (wanted[:start], wanted[start:]) if start > 0 else (wanted, "")
    pointer = f"void (*{_WANTED}){parameters}" if parameters else f"auto* {_WANTED}"
    line = f'extern "C" {{ __device__ {pointer} =\n#line 1 "<name>"\n{name}\n; }}'
    return f"\n\n{line}\n"


def _keep_only_wanted(module: TextModule, wanted: str) -> None:
    """Turn the other kernels into plain functions, which are then dropped as unreachable."""
    symbol = global_in(module[_WANTED].initializer) if _WANTED in module else None
    if not (symbol and module[symbol].is_kernel and module[symbol].has_body):
        raise CompileError(f"`{wanted}` is not a kernel that this source defines")
    module.set_initializer(_WANTED, "null")
    for name, item in module.items():
        if item.is_kernel and item.has_body and name != symbol:
            module.remove_attributes(name, "ptx_kernel")


def _export_variables(module: TextModule, variables: Sequence[DeviceVariable]) -> None:
    """Make `static` variables public: Python sets them too, in each of a module's images."""
    writable = {variable.symbol for variable in variables if variable.is_writable}
    for name, item in module.items():
        if item.space in SETTABLE_SPACES and item.linkage == "internal" and item.attribute("!dbg"):
            module.set_linkage(name, "")
            module.set_externally_initialized(name, name in writable)
