"""Compile the device's side of one source to a CPU image. `building` runs this apart."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Final

from anywarp.api.catalogue import Build, DeviceVariable, Signature, bare_name
from anywarp.api.conditionals import branches, changed_globals
from anywarp.api.debug_info import DebugInfo, keep_line_tables
from anywarp.api.declarations import declarations
from anywarp.api.errors import CompileError
from anywarp.api.pruning import Pruner
from anywarp.compiler.ir.interface import AddressSpace, plain_name
from anywarp.compiler.ir.outline import outline
from anywarp.compiler.options import KernelReport
from anywarp.driver import device
from anywarp.frontend.clang import Frontend, Pass
from anywarp.frontend.includes import read_with_includes
from anywarp.frontend.language import settle_language
from anywarp.frontend.messages import merge
from anywarp.frontend.opencl.kernels import KernelDeclaration
from anywarp.frontend.options import CompileOptions, Source, system_include_dirs
from anywarp.support.cache.inputs import Inputs
from anywarp.support.diagnostics import AnywarpError, Diagnostic
from anywarp.support.toolchain import Toolchain

# A variable that points to the wanted kernel makes clang instantiate it, and tells its symbol.
_WANTED: Final = "__anywarp_wanted"
_POINTER: Final = re.compile(rf'(?m)^(@{_WANTED} = .*? ptr )@("[^"]*"|[\w.$]+)')
_SETTABLE_SPACES: Final = (AddressSpace.GLOBAL, AddressSpace.CONSTANT)


def compile_module(
    source: Source, options: CompileOptions, wanted: str, toolchain: Toolchain
) -> tuple[Build, Inputs | None]:
    """All of the source's kernels, or only the one that the C++ of `wanted` names."""
    system_dirs = system_include_dirs(toolchain)
    device.preload_back_end()
    source, options = settle_language(source, options, toolchain)
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        frontend = Frontend(source, options, toolchain, Path(scratch))
        done, text, pruner = _run_clang(frontend, wanted, system_dirs)
        info = DebugInfo(text)
        variables = tuple(variable for variable in info.variables() if variable.name != _WANTED)
        text = _keep_only_wanted(text, wanted) if wanted else text
        text = keep_line_tables(_export_variables(text, variables))
        declared: dict[str, KernelDeclaration] = {}
        try:
            if source.language == "opencl":
                from anywarp.frontend.opencl.translate import translate

                text, declared = translate(text, options)
            done.output.write_text(text, errors="replace")
            entry = device.compile_device(done.output, options, toolchain)
        except AnywarpError as error:
            raise CompileError(str(error)) from None
    warnings = merge(done.messages) + pruner.warnings() + device.warnings_of([entry])
    build = Build(
        entry.code,
        tuple(_signature(info, kernel, declared.get(kernel.symbol)) for kernel in entry.kernels),
        variables,
        "" if "-w" in options.common_flags else warnings,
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


def _run_clang(frontend: Frontend, wanted: str, system_dirs: list[str]) -> tuple[Pass, str, Pruner]:
    """The pass, its IR, and what was left out of it."""
    source, options = frontend.source, frontend.options
    stand_ins = Path(tempfile.mkdtemp(dir=frontend.scratch))
    users_dirs = [folder for _, folder in options.include_dirs]
    ending = _request(_qualified(wanted, source, users_dirs)) if wanted else ""
    pruner = Pruner(source.name, ending, stand_ins, users_dirs, system_dirs)
    include_dirs = [*options.include_dirs, ("-isystem", str(stand_ins))]
    edited = replace(frontend, options=replace(options, include_dirs=include_dirs), editor=pruner)
    done = edited.typed_device_ir()
    if done.ok:
        text = _ir_of(done)
        if pruner.missing:
            text = _without_doubtful_kernels(text, edited, pruner, frontend.own_files(done.read))
        if not (wanted and bare_name(wanted) in pruner.left_out()):
            return done, text, pruner
    reason = pruner.left_out().get(bare_name(wanted))
    raise CompileError(reason or merge(done.messages) + pruner.warnings())


def _ir_of(done: Pass) -> str:
    return done.output.read_text(encoding="ascii", errors="replace")


def _without_doubtful_kernels(
    text: str, frontend: Frontend, pruner: Pruner, files: Sequence[str]
) -> str:
    """Leave out each kernel that depends on a macro which a missing header may define."""
    given = {re.split("[=(]", flag[2:])[0] for flag in frontend.options.macros}
    items, dropped = outline(text), set[str]()
    kernels = {
        symbol: bare_name(plain_name(symbol))
        for symbol, item in items.items()
        if " ptx_kernel " in item.words
    }
    headers = " or ".join(f"<{name}>" for name in pruner.missing)
    files = [file for file in files if not file.startswith(f"{frontend.scratch}/")]
    for branch in branches(files, lambda macro: macro not in given and pruner.may_define(macro)):
        other = replace(frontend, editor=pruner.taking(branch)).typed_device_ir()
        if not other.ok and re.search(r"\| *# *error\b", other.messages):
            continue  # the program itself rules that branch out
        changed = changed_globals(text, _ir_of(other) if other.ok else "")
        error = Diagnostic(
            f"device code depends on `{branch.macro}`, which may be defined by {headers}",
            branch.location,
            help=f"add the flag -D{branch.macro}=VALUE, or -U{branch.macro} if it is undefined",
        )
        for name in {kernels[symbol] for symbol in changed & kernels.keys()} - dropped:
            pruner.leave_out(name, str(error))
            dropped.add(name)
        has_variable = any(
            items[name].space in _SETTABLE_SPACES and items[name].linkage != "private"
            for name in changed & items.keys() - {_WANTED}
        )
        if has_variable or (dropped and dropped == set(kernels.values())):
            raise CompileError(str(error))
    for symbol in (symbol for symbol, name in kernels.items() if name in dropped):
        header = items[symbol].header
        text = text.replace(header, header.replace(" ptx_kernel ", " "))
    return text


def _qualified(wanted: str, source: Source, users_dirs: list[str]) -> str:
    """With the namespaces that it leaves out."""
    stem = re.sub(r"\s|[<(].*", "", wanted)
    texts = read_with_includes([source.name], users_dirs).values()
    names = {d.scope + d.name for text in texts for d in declarations(text) if d.is_kernel}
    found = sorted(name for name in names if name.endswith(f"::{stem}") and stem not in names)
    if len(found) > 1:
        raise CompileError(f"`{stem}` could be {' or '.join(f'`{name}`' for name in found)}")
    return found[0].removesuffix(stem) + wanted if found else wanted


def _request(wanted: str) -> str:
    """Parameters after the name choose among overloads."""
    start = wanted.find("(")
    while start > 0 and wanted.count("<", 0, start) != wanted.count(">", 0, start):
        start = wanted.find("(", start + 1)
    name, parameters = (wanted[:start], wanted[start:]) if start > 0 else (wanted, "")
    pointer = f"void (*{_WANTED}){parameters}" if parameters else f"auto* {_WANTED}"
    line = f'extern "C" {{ __device__ {pointer} =\n#line 1 "<name>"\n{name}\n; }}'
    return f"\n\n{line}\n"


def _keep_only_wanted(text: str, wanted: str) -> str:
    """The other kernels become plain functions, which nothing reaches."""
    found = _POINTER.search(text)
    mine = f" @{found[2]}(" if found else ""
    if not found or not re.search(rf"(?m)^define .* ptx_kernel .*{re.escape(mine)}", text):
        raise CompileError(f"`{wanted}` is not a kernel that this source defines")
    return re.sub(
        r"(?m)^define .*",
        lambda line: line[0] if mine in line[0] else line[0].replace(" ptx_kernel ", " "),
        _POINTER.sub(r"\1null", text),
    )


def _export_variables(text: str, variables: Sequence[DeviceVariable]) -> str:
    """Python sets `static` ones too, and keeps them equal in all of a module's images."""
    writable = {variable.symbol for variable in variables if variable.is_writable}

    def export(found: re.Match[str]) -> str:
        promise = "externally_initialized " * (found[1] in writable)
        return f"@{found[1]} = {found[2]} {promise}"

    return re.sub(
        r"(?m)^@(\S+) = internal (addrspace\([14]\)) (?:externally_initialized )?(?=.*, !dbg )",
        export,
        text,
    )
