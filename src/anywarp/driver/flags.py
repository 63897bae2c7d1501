"""Compiler flags, in nvcc's spellings and clang's. A new flag is a new row of `_FLAGS`.

No option library reads this grammar: `-std c++17`, `-std=c++17`, `--std=c++17`, `-Idir` and
`-I dir` are all in use, and `-lineinfo` is not `-l ineinfo`.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Final, NamedTuple, TypeVar

from anywarp.devices import WARP_SIZES, WarpSizeChoice
from anywarp.diagnostics import AnywarpError
from anywarp.driver.options import BuildOptions, Language

T = TypeVar("T")
_Action = Callable[[BuildOptions, str], None]

_BOOLEANS: Final = {"true": True, "false": False}
_LANGUAGES: Final[Mapping[str, Language]] = {"cu": "cuda", "cuda": "cuda", "c++": "c++", "c": "c"}
_WIDTHS: Final[Mapping[str, WarpSizeChoice]] = {str(size): size for size in WARP_SIZES}
# Our runtime stands in for these, and is always linked.
_RUNTIME_LIBRARIES: Final = {"cuda", "cudart", "cudart_static", "cudadevrt"}


class _BadValueError(Exception):
    """Holds what a flag expects."""


def parse_flags(arguments: Iterable[str], options: BuildOptions) -> list[str]:
    """Apply the compiler flags among `arguments` to `options`, and return the other arguments."""
    others = []
    rest = iter(arguments)
    for argument in rest:
        if not (found := _match(argument, rest)):
            others.append(argument)
            continue
        name, action, value = found
        try:
            action(options, value)
        except _BadValueError as expected:
            raise AnywarpError(f"{name} takes {expected}, not '{value}'") from None
    return others


def _match(argument: str, rest: Iterator[str]) -> tuple[str, _Action, str] | None:
    """The flag's name, its action and its value, which may have to come from `rest`."""
    name, equals, value = argument.partition("=")
    flag = _BY_NAME.get(name)
    if flag and flag.takes_value:
        if not equals and not (value := next(rest, "")):
            raise AnywarpError(f"{name} needs a value")
        return name, flag.action, value
    if flag and not equals:
        return name, flag.action, ""
    for pattern, action in _FAMILIES:
        if found := re.fullmatch(pattern, argument, re.DOTALL):
            return argument[:2], action, found[found.lastindex or 0]
    return None


def _choose(value: str, choices: Mapping[str, T]) -> T:
    if value not in choices:
        *first, last = choices
        raise _BadValueError(f"{', '.join(first)} or {last}" if first else f"only {last}")
    return choices[value]


def _split_list(value: str) -> list[str]:
    """nvcc's lists are split at commas and spaces, but not at an escaped comma or in quotes."""
    splitter = shlex.shlex(value, posix=True)
    splitter.whitespace, splitter.whitespace_split, splitter.commenters = ", \t\n", True, ""
    try:
        return list(splitter)
    except ValueError:
        raise _BadValueError("a list with its quotes closed") from None


def _ignore(options: BuildOptions, value: str) -> None:
    """For flags that only tune NVIDIA's compiler, or that allow what is always allowed here."""


def _warp_size(options: BuildOptions, value: str) -> None:
    options.compile.mode = _choose(value, {**_WIDTHS, "native": "native"})


def _define(options: BuildOptions, value: str) -> None:
    name, _, body = value.partition("=")
    if name != "SCALE_WARP_SIZE":
        options.compile.common_flags.append(f"-D{value}")
        return
    try:
        options.compile.mode = _choose(body, {**_WIDTHS, "SCALE_WARP_SIZE_NATIVE": "native"})
    except _BadValueError as expected:
        raise AnywarpError(f"SCALE_WARP_SIZE must be {expected}, not '{body}'") from None


def _common(flag: str = "") -> _Action:
    """Give both passes `flag`, joined to the value."""
    return lambda options, value: options.compile.common_flags.append(flag + value)


def _include_dir(flag: str) -> _Action:
    return lambda options, value: options.compile.include_dirs.append((flag, value))


def _include_file(options: BuildOptions, value: str) -> None:
    options.compile.common_flags += ["-include", value]


def _host(flag: str = "") -> _Action:
    return lambda options, value: options.compile.host_flags.append(flag + value)


def _host_and_link(options: BuildOptions, flag: str) -> None:
    options.compile.host_flags.append(flag)
    options.link.flags.append(flag)


def _host_compiler(options: BuildOptions, value: str) -> None:
    for flag in parse_flags(_split_list(value), options):
        _host_and_link(options, flag)


def _linker(options: BuildOptions, value: str) -> None:
    for flag in _split_list(value):
        options.link.flags += ["-Xlinker", flag]


def _library(options: BuildOptions, value: str) -> None:
    options.link.libraries += (name for name in value.split(",") if name not in _RUNTIME_LIBRARIES)


def _library_dir(options: BuildOptions, value: str) -> None:
    options.link.library_dirs.append(value)


def _standard(options: BuildOptions, value: str) -> None:
    if "++" in value:
        options.compile.standard = value
    else:
        options.compile.c_flags.append(f"-std={value}")


def _language(options: BuildOptions, value: str) -> None:
    options.language = _choose(value, _LANGUAGES)


def _architecture(options: BuildOptions, value: str) -> None:
    if value in {"native", "all", "all-major"}:
        return
    if not (found := re.fullmatch(r"(?:sm|compute)_(\d{2,3})[af]?", value)):
        raise _BadValueError("an architecture such as sm_80 (`--device` picks where code runs)")
    options.compile.architectures.append(10 * int(found[1]))


def _generate_code(options: BuildOptions, value: str) -> None:
    if not (found := re.search(r"\barch=(\w+)", value)):
        raise _BadValueError("a pair such as arch=compute_80,code=sm_80")
    _architecture(options, found[1])


def _device_debug(options: BuildOptions, value: str) -> None:
    options.compile.optimize_device = False


def _fused_multiply_add(options: BuildOptions, value: str) -> None:
    options.compile.fuse_multiply_add = _choose(value, _BOOLEANS)


def _flush_to_zero(options: BuildOptions, value: str) -> None:
    _choose(value, {"false": False})


def _default_stream(options: BuildOptions, value: str) -> None:
    if _choose(value, {"legacy": False, "null": False, "per-thread": True}):
        _define(options, "CUDA_API_PER_THREAD_DEFAULT_STREAM=1")


def _warnings_as_errors(options: BuildOptions, value: str) -> None:
    if "all-warnings" in value.split(","):
        options.compile.common_flags.append("-Werror")


class _Flag(NamedTuple):
    names: str
    action: _Action
    takes_value: bool = True


def _switch(names: str, action: _Action) -> _Flag:
    return _Flag(names, action, takes_value=False)


_FLAGS: Final = (
    _Flag("--warp-size", _warp_size),
    _Flag("-D --define-macro", _define),
    _Flag("-U --undefine-macro", _common("-U")),
    _Flag("-I --include-path", _include_dir("-I")),
    _Flag("-isystem --system-include", _include_dir("-isystem")),
    _Flag("-iquote", _include_dir("-iquote")),
    _Flag("-include --pre-include", _include_file),
    _Flag("-std --std", _standard),
    _Flag("-x --x", _language),
    _Flag("-arch --gpu-architecture --cuda-gpu-arch", _architecture),
    _Flag("-gencode --generate-code", _generate_code),
    _Flag("-fmad --fmad", _fused_multiply_add),
    _Flag("-ftz --ftz", _flush_to_zero),
    _Flag("-default-stream --default-stream", _default_stream),
    _Flag("--optimize", _host("-O")),
    _Flag("--Werror", _warnings_as_errors),
    _Flag("-Xcompiler --compiler-options", _host_compiler),
    _Flag("-Xlinker --linker-options", _linker),
    _Flag("-l --library", _library),
    _Flag("-L --library-path", _library_dir),
    _Flag("-code --gpu-code -maxrregcount --maxrregcount -t --threads", _ignore),
    _Flag("-Xptxas --ptxas-options -Xcudafe -Xfatbin -diag-suppress --diag-suppress", _ignore),
    _Flag("-prec-div --prec-div -prec-sqrt --prec-sqrt", _ignore),
    _Flag("-ccbin --compiler-bindir -cudart --cudart -rdc --relocatable-device-code", _ignore),
    _switch("-G --device-debug", _device_debug),
    _switch("--debug", _host("-g")),
    _switch("-w --disable-warnings", _common("-w")),
    _switch("-use_fast_math --use_fast_math", _ignore),
    _switch("-lineinfo --generate-line-info -m64 -res-usage --resource-usage", _ignore),
    _switch("-expt-relaxed-constexpr --expt-relaxed-constexpr", _ignore),
    _switch("-extended-lambda --extended-lambda", _ignore),
    _switch("-expt-extended-lambda --expt-extended-lambda", _ignore),
    _switch("-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets", _ignore),
    _switch("-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler", _ignore),
)
_BY_NAME: Final = {name: flag for flag in _FLAGS for name in flag.names.split()}

# Tried in order when no name fits. The value is the group, or without one the whole argument.
_FAMILIES: Final[tuple[tuple[str, _Action], ...]] = (
    (r"-D(.+)", _define),
    (r"-U(.+)", _common("-U")),
    (r"-I(.+)", _include_dir("-I")),
    (r"-isystem(.+)", _include_dir("-isystem")),
    (r"-L(.+)", _library_dir),
    (r"-l(.+)", _library),
    (r"-Wl,(.+)", _linker),
    (r"-W[\w+=#-]+|-pedantic(?:-errors)?", _common()),
    (r"-O[0-3sgz]?|-Ofast|-g(?:[0-3]|gdb\d?|dwarf-\d|line-tables-only)?", _host()),
    (r"-f[\w+-]+(?:=.*)?|-m[\w.-]+(?:=.*)?|-pthread", _host_and_link),
)
