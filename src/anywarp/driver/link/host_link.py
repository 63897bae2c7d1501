"""Link device images and programs, and explain what was missing when that fails."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Final

from anywarp.driver.options import LinkOptions, LinkPart
from anywarp.driver.toolkit import cublas
from anywarp.driver.toolkit.runtime import SYSTEM_LIBRARIES, runtime_objects
from anywarp.frontend import nvidia, openmp
from anywarp.frontend.files import as_operand
from anywarp.objects.relocatable import LINK_PREFIX
from anywarp.support.cache.inputs import Inputs
from anywarp.support.cache.store import Product
from anywarp.support.diagnostics import AnywarpError, Diagnostic
from anywarp.support.toolchain import Toolchain, openblas
from anywarp.support.toolchain.process import ToolError, run_tool
from anywarp.support.toolchain.tracing import FileTrace

_UNDEFINED: Final = re.compile(r"error: undefined (?:hidden |protected )?symbol: (.*)")
_DRIVER_SUMMARY: Final = re.compile(r"^.*error: linker command failed.*\n?", re.MULTILINE)


def link_program(
    files: Sequence[LinkPart],
    options: LinkOptions,
    toolchain: Toolchain,
    calls_cublas: bool = False,
    trace: FileTrace | None = None,
) -> tuple[Product, Inputs | None]:
    """Link `files` with the runtime."""
    libraries = [str(openblas.install(toolchain))] if calls_cublas else []
    runtime = runtime_objects(toolchain) | (cublas.objects(toolchain) if calls_cublas else {})
    trace = trace or FileTrace()
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        labels: dict[str, str] = {}
        place = partial(_place, scratch, labels)
        output = Path(scratch, "program")
        command = [
            *_users_part([(name, place(name, part)) for name, part in files], options, toolchain),
            *(openmp.link_flags(toolchain) if options.openmp else []),
            # These objects act as a static library: only those that are needed come in.
            *("-Wl,--start-lib", *(place(*item) for item in runtime.items()), "-Wl,--end-lib"),
            *libraries,
            *SYSTEM_LIBRARIES,
            *(_run_paths(files, options) if options.runs_at_once else []),
            *("-o", str(output)),
        ]
        outcome = trace.run(command, toolchain)
        messages = _DRIVER_SUMMARY.sub("", outcome.output)
        for path, label in labels.items():
            messages = messages.replace(path, label)
        if not outcome.ok:
            raise _explain(messages, [name for name, _ in files if os.path.exists(name)])
        messages += "".join(map(_left_out, filter(_is_nvidias, options.flags)))
        product = Product(output.read_bytes(), {"warnings": messages})
    return product, trace.inputs(scratch)


def trace_link(files: Sequence[LinkPart], options: LinkOptions, toolchain: Toolchain) -> list[str]:
    """The objects and members that a link would take. It may well fail, and still says so."""
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        labels: dict[str, str] = {}
        operands = [(name, _place(scratch, labels, name, part)) for name, part in files]
        command = [*_users_part(operands, options, toolchain), "-Wl,--trace"]
        return run_tool([*command, "-o", f"{scratch}/program"]).output.splitlines()


def _place(scratch: str, labels: dict[str, str], label: str, part: bytes | str) -> str:
    if isinstance(part, str):
        return as_operand(part)
    path = f"{scratch}/{len(labels)}.o"
    Path(path).write_bytes(part)
    labels[path] = label
    return path


def _users_part(
    operands: Sequence[tuple[str, str]], options: LinkOptions, toolchain: Toolchain
) -> list[str]:
    words = (word for word in _in_order(operands, options) if word not in cublas.FLAGS)
    return [
        *toolchain.linker,
        *toolchain.link_flags,
        "-Qunused-arguments",
        "-Wno-ignored-optimization-argument",
        *(["-shared"] if options.shared else []),
        *(f"-L{folder}" for folder in options.library_dirs),
        *(word for word in words if not _is_nvidias(word)),
    ]


def _is_nvidias(flag: str) -> bool:
    return flag[:2] == "-l" and flag not in cublas.FLAGS and nvidia.is_library(flag[2:])


def _in_order(operands: Sequence[tuple[str, str]], options: LinkOptions) -> list[str]:
    """The linker's flags, with each file's operand where the command line had its name."""
    placed = [(options.places.get(name, 0), operand) for name, operand in operands]
    return [word for _, word in sorted([*placed, *enumerate(options.flags)], key=itemgetter(0))]


def _left_out(flag: str) -> str:
    """If it is installed it would link, and then hand our pointers to a GPU."""
    message = f"anywarp does not provide {nvidia.owner(flag[2:])}, so {flag} is left out"
    return f"{Diagnostic(message, severity='warning')}\n"


def _run_paths(files: Sequence[LinkPart], options: LinkOptions) -> Iterator[str]:
    beside = (os.path.dirname(name) for name, _ in files if re.search(r"\.so[.\d]*$", name))
    for folder in dict.fromkeys(map(os.path.abspath, [*beside, *options.library_dirs])):
        yield from ("-Xlinker", "-rpath", "-Xlinker", folder)


def _explain(messages: str, names: Sequence[str]) -> AnywarpError:
    undefined = _UNDEFINED.findall(messages)
    if "main" in undefined:
        empty = [name for name in names if os.path.getsize(name) == 0]
        cause = f": '{empty[0]}' is empty" if empty else f" in {', '.join(names)}"
        return AnywarpError(f"there is no `main` function to run{cause}")
    if not undefined:
        return ToolError(messages)
    explained = []
    for block in re.split(r"(?m)^(?=\S*lld\S*: )", messages):
        found = _UNDEFINED.search(block)
        explained.append(_undefined_symbol(found[1], block) if found else block)
    return ToolError("".join(explained).replace("__device_stub__", ""))


def _undefined_symbol(symbol: str, block: str) -> str:
    users = dict.fromkeys(re.findall(r"(?m)^>>> {2,}(.+):\((.+)\)(?: in archive .*)?$", block))
    if symbol.startswith(LINK_PREFIX):
        message = f"the device code of {', '.join(file for file, _ in users)} was never linked"
        advice = "leave out -nodlink, or add the object that -dlink makes of it"
        return f"{Diagnostic(message, help=advice)}\n"
    where = ", ".join(f"`{function}` in {file}" for file, function in users)
    advice = nvidia.lacking_name(symbol) or (
        "add the file that defines it to the command, or its library with -l"
    )
    message = f"undefined symbol `{symbol}`" + (f", used by {where}" if where else "")
    return f"{Diagnostic(message, help=advice)}\n"
