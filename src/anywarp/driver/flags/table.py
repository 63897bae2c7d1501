"""The flags that say how to compile and link, in nvcc's spellings and clang's.

A new flag is a new row of `FLAGS`. Those that say what to make are in `invocation`, and those
without an effect in `harmless_flags`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Final

from anywarp.driver.flags import harmless
from anywarp.driver.flags.grammar import (
    BadValueError,
    Flag,
    Grammar,
    both,
    choose,
    ignore,
    split_list,
    switch,
)
from anywarp.driver.flags.ptxas import limit_registers, ptxas_options
from anywarp.driver.make_rules import quote
from anywarp.driver.options import BuildOptions
from anywarp.frontend.options import Language
from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.devices import WARP_SIZES, WarpSizeChoice
from anywarp.targets.processors import BASELINES

_Action = Callable[[BuildOptions, str], None]

_BOOLEANS: Final = {"true": True, "false": False}
_LANGUAGES: Final[Mapping[str, Language | None]] = {
    "cu": "cuda",
    "cuda": "cuda",
    "hip": "hip",
    "c++": "c++",
    "c": "c",
    "none": None,
}
_WIDTHS: Final[Mapping[str, WarpSizeChoice]] = {str(size): size for size in WARP_SIZES}
_MORE_WARNINGS: Final = re.compile(r"-W(?!no-|l$)[\w+=#-]*|-pedantic(?:-errors)?")
# Our runtime stands in for these, and is always linked.
_RUNTIME_LIBRARIES: Final = {
    *("cuda", "cudart", "cudart_static", "cudadevrt", "nvToolsExt", "amdhip64")
}
# The kinds of `--Werror` that clang has a warning for.
_ERROR_KINDS: Final = {
    "all-warnings": "-Werror",
    "reorder": "-Werror=reorder",
    "deprecated-declarations": "-Werror=deprecated-declarations",
}
_DEFINITION: Final = r"[A-Za-z_]\w*(?:=[^,\"'(){}<>\\]*)?"


def parse_flags(arguments: Iterable[str], options: BuildOptions) -> list[str]:
    """Apply the compiler flags among `arguments` to `options`, and return the other arguments."""
    return [options.link.place(word) for word in _GRAMMAR.parse(arguments, options)]


def _warp_size(options: BuildOptions, value: str) -> None:
    options.compile.mode = choose(value, {**_WIDTHS, "native": "native"})


def _define(options: BuildOptions, value: str) -> None:
    """nvcc takes a list, in which a comma of the macro's own is escaped."""
    if options.compile.as_nvcc and re.fullmatch(rf"{_DEFINITION}(?:,{_DEFINITION})+", value):
        for definition in value.split(","):
            _define_one(options, definition)
    else:
        _define_one(options, value.replace("\\,", ","))


def _define_one(options: BuildOptions, definition: str) -> None:
    name, _, body = definition.partition("=")
    if name != "SCALE_WARP_SIZE":
        options.compile.macros.append(f"-D{definition}")
        return
    try:
        options.compile.mode = choose(body, {**_WIDTHS, "SCALE_WARP_SIZE_NATIVE": "native"})
    except BadValueError as expected:
        raise AnywarpError(f"SCALE_WARP_SIZE must be {expected}, not '{body}'") from None


def _undefine(options: BuildOptions, value: str) -> None:
    options.compile.macros += (f"-U{name}" for name in value.split(","))


def _common(flag: str = "") -> _Action:
    """Give both passes `flag`, or else the argument as it stands."""
    return lambda options, value: options.compile.common_flags.append(flag or value)


def _common_pair(flag: str) -> _Action:
    """Give both passes `flag` with the value joined to it."""
    return lambda options, value: options.compile.common_flags.append(flag + value)


def _common_and_link(options: BuildOptions, flag: str) -> None:
    options.compile.common_flags.append(flag)
    options.link.flags.append(flag)


def _paths(options: BuildOptions, value: str) -> list[str]:
    return [path for path in (value.split(",") if options.compile.as_nvcc else [value]) if path]


def _include_dir(flag: str) -> _Action:
    return lambda options, value: options.compile.include_dirs.extend(
        (flag, path) for path in _paths(options, value)
    )


def _include_file(options: BuildOptions, value: str) -> None:
    options.compile.included_files += _paths(options, value)


def _host(flag: str = "") -> _Action:
    return lambda options, value: options.compile.host_flags.append(flag or value)


def _optimize(options: BuildOptions, level: str) -> None:
    options.compile.host_flags.append(f"-O{min(int(level), 3) if level.isdecimal() else level}")


def host_and_link(options: BuildOptions, flag: str) -> None:
    options.compile.host_flags.append(flag)
    options.link.flags.append(flag)


def _host_compiler(options: BuildOptions, value: str) -> None:
    """nvcc splits `-Wl,a` at its comma, but its author can only have meant the whole."""
    for word in value.split() if value.startswith("-Wl,") else [value]:
        flags = [word] if word.startswith("-Wl,") else split_list(word)
        stricter = list(filter(_MORE_WARNINGS.fullmatch, flags))
        options.compile.host_flags += stricter
        for flag in _GRAMMAR.parse((flag for flag in flags if flag not in stricter), options):
            host_and_link(options, flag)


def _openmp(options: BuildOptions, value: str) -> None:
    options.compile.openmp = options.link.openmp = True


def _linker(options: BuildOptions, value: str) -> None:
    for flag in split_list(value):
        options.link.flags += ["-Xlinker", flag]


def _linker_verbatim(options: BuildOptions, value: str) -> None:
    for flag in value.split(","):
        options.link.flags += ["-Xlinker", flag]


def _link(options: BuildOptions, flag: str) -> None:
    options.link.flags.append(flag)


def _library(options: BuildOptions, value: str) -> None:
    names = (name for name in value.split(",") if name not in _RUNTIME_LIBRARIES)
    options.link.flags += (f"-l{name}" for name in names)


def _library_dir(options: BuildOptions, value: str) -> None:
    options.link.library_dirs += _paths(options, value)


def _standard(options: BuildOptions, value: str) -> None:
    if "++" in value:
        options.compile.standard = value
    else:
        options.compile.c_flags.append(f"-std={value}")


def _opencl_standard(options: BuildOptions, value: str) -> None:
    versions = ("CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0")
    options.compile.opencl_standard = choose(value.upper(), {name: name for name in versions})


def _opencl(options: BuildOptions, flag: str) -> None:
    options.compile.opencl_flags.append(flag)


def _language(options: BuildOptions, value: str) -> None:
    options.language = choose(value, _LANGUAGES)


def architecture(options: BuildOptions, value: str) -> None:
    if value in {"native", "all", "all-major"}:
        return
    if not (found := re.fullmatch(r"(?:sm|compute|lto)_(\d{2,3})[af]?", value)):
        raise BadValueError("an architecture such as sm_80")
    options.compile.architectures.append(10 * int(found[1]))


def _generate_code(options: BuildOptions, value: str) -> None:
    if not (found := re.search(r"\barch=\"?(\w+)", value)):
        raise BadValueError("a pair such as arch=compute_80,code=sm_80")
    architecture(options, found[1])


def _device_debug(options: BuildOptions, value: str) -> None:
    options.compile.optimize_device = False


def _assume_lockstep(options: BuildOptions, _: str) -> None:
    options.compile.assumes_lockstep = True


def _jit(options: BuildOptions, _: str) -> None:
    options.compile.jit = "always"


def _print_after(options: BuildOptions, value: str) -> None:
    options.compile.print_after += tuple(value.split(","))


def _checks(options: BuildOptions, value: str) -> None:
    options.compile.checks = True


def _relocatable(options: BuildOptions, value: str) -> None:
    options.compile.relocatable = choose(value, _BOOLEANS)


def _clang_relocatable(options: BuildOptions, flag: str) -> None:
    options.compile.relocatable = not flag.startswith("-fno-")


def _processor(options: BuildOptions, value: str) -> None:
    options.compile.processor = choose(value, {"native": None, **{n: n for n in BASELINES}})


def _device_optimization(options: BuildOptions, value: str) -> None:
    options.compile.optimize_device = choose(value, {"on": True})


def _truth(name: str) -> _Action:
    """Set that option to the flag's `true` or `false`."""
    return lambda options, value: setattr(options.compile, name, choose(value, _BOOLEANS))


def _fast_math(options: BuildOptions, flag: str) -> None:
    options.compile.fast_math = True


def _clang_flush_subnormals(options: BuildOptions, flag: str) -> None:
    options.compile.flush_subnormals = not flag.startswith("-fno-")


def _contraction(options: BuildOptions, value: str) -> None:
    """nvcc would hand this to the host compiler alone; clang means both sides by it."""
    options.compile.host_flags.append(f"-ffp-contract={value}")
    if not options.compile.as_nvcc:
        options.compile.fuse_multiply_add = value != "off"


def _default_stream(options: BuildOptions, value: str) -> None:
    if choose(value, {"legacy": False, "null": False, "per-thread": True}):
        _define(options, "CUDA_API_PER_THREAD_DEFAULT_STREAM=1")


def warnings_as_errors(options: BuildOptions, value: str) -> None:
    kinds = value.split(",")
    options.compile.common_flags += (flag for kind, flag in _ERROR_KINDS.items() if kind in kinds)


def _phony_headers(options: BuildOptions, flag: str) -> None:
    options.rules.phony_headers = True


def _write_rules(options: BuildOptions, flag: str) -> None:
    options.rules.wanted = True
    options.rules.system_headers = flag in {"-MD", "--generate-dependencies-with-compile"}


def _rule_file(options: BuildOptions, value: str) -> None:
    options.rules.file = value


def _rule_target(options: BuildOptions, value: str) -> None:
    options.rules.targets.append(value)


def _quoted_rule_target(options: BuildOptions, value: str) -> None:
    options.rules.targets.append(quote(value))


FLAGS: Final[tuple[Flag[BuildOptions], ...]] = (
    Flag("--warp-size", _warp_size),
    Flag("-D --define-macro", _define),
    Flag("-U --undefine-macro", _undefine),
    Flag("-I --include-path", _include_dir("-I")),
    Flag("-isystem --system-include", _include_dir("-isystem")),
    Flag("-iquote", _include_dir("-iquote")),
    Flag("-idirafter", _include_dir("-idirafter")),
    Flag("-include --pre-include", _include_file),
    Flag("-std --std", _standard),
    Flag("-x --x", _language),
    Flag("-arch --gpu-architecture --cuda-gpu-arch", architecture),
    Flag("-gencode --generate-code", _generate_code),
    Flag("-rdc --relocatable-device-code", _relocatable),
    Flag(both("static-global-template-stub"), _truth("private_template_kernels")),
    Flag(both("device-entity-has-hidden-visibility"), _truth("private_kernels")),
    Flag("--processor", _processor),
    Flag(both("fmad"), _truth("fuse_multiply_add")),
    Flag("-ffp-contract", _contraction),
    Flag(both("ftz"), _truth("flush_subnormals")),
    Flag(both("prec-div"), _truth("precise_division")),
    Flag("-dopt --dopt", _device_optimization),
    Flag("-default-stream --default-stream -fgpu-default-stream", _default_stream),
    Flag("--optimize", _optimize),
    Flag(both("ftemplate-depth"), _common_pair("-ftemplate-depth=")),
    Flag(both("ftemplate-backtrace-limit"), _common_pair("-ftemplate-backtrace-limit=")),
    Flag("-imacros", _common_pair("-imacros")),
    Flag("--Werror", warnings_as_errors),
    Flag("-Xcompiler --compiler-options -Xarch_host", _host_compiler),
    Flag("-Xlinker --linker-options", _linker),
    Flag("-Xptxas --ptxas-options -Xcuda-ptxas", ptxas_options),
    Flag("-maxrregcount --maxrregcount", limit_registers),
    Flag("-l --library", _library),
    Flag("-L --library-path", _library_dir),
    Flag("-MF --dependency-output", _rule_file),
    Flag("-MT --dependency-target-name", _rule_target),
    Flag("-MQ", _quoted_rule_target),
    switch("-MD --generate-dependencies-with-compile", _write_rules),
    switch("-MMD --generate-nonsystem-dependencies-with-compile", _write_rules),
    switch("-MP --generate-dependency-targets", _phony_headers),
    switch("-G --device-debug --cuda-noopt-device-debug", _device_debug),
    switch("-fgpu-rdc -fno-gpu-rdc -fcuda-rdc -fno-cuda-rdc", _clang_relocatable),
    switch("-dlto --dlink-time-opt -lto --lto", lambda options, _: _relocatable(options, "true")),
    switch(
        "-ewp --extensible-whole-program", lambda options, _: _define(options, "__CUDACC_EWP__")
    ),
    switch(both("use_fast_math use-fast-math"), _fast_math),
    switch("-noeh --no-exceptions", _common("-fno-exceptions")),
    switch("--Wreorder", _common("-Wreorder")),
    switch("--Wno-deprecated-declarations", _common("-Wno-deprecated-declarations")),
    Flag("-cl-std", _opencl_standard),
    switch("-cl-opt-disable", _device_debug),
    switch("-cl-single-precision-constant -cl-fast-relaxed-math -cl-finite-math-only", _opencl),
    switch("--checks", _checks),
    switch("--jit", _jit),
    Flag("--print-after", _print_after),
    switch("--assume-lockstep", _assume_lockstep),
    switch("--debug", _host("-g")),
    switch("-w --disable-warnings", _common("-w")),
    switch("-pg --profile", lambda options, _: host_and_link(options, "-pg")),
    switch("-pthread --coverage", host_and_link),
    switch("-rdynamic -s -pie -no-pie -static-libgcc -static-libstdc++", _link),
    switch("-mwavefrontsize64", lambda options, _: _warp_size(options, "64")),
    *harmless.FLAGS,
)

# These change what the source means or how its types are laid out, so both sides take them.
_LANGUAGE: Final = (
    r"-f(?:no-)?(?:(?:un)?signed-(?:char|bitfields)|short-\w+|pack-struct\S*|wrapv|ms-\S+|char8_t"
    r"|template-\S+|constexpr-\S+|bracket-depth\S+|error-limit\S+|(?:macro|file)-prefix-map=.+"
    r"|(?:cxx-)?exceptions|rtti|aligned-(?:new|allocation)\S*|new-alignment\S+|sized-deallocation"
    r"|coroutines|operator-names|access-control|elide-constructors|gnu-keywords|asm|declspec"
    r"|dollars-in-identifiers|(?:tri|di)graphs|lax-vector-conversions\S*|clang-abi-compat=.+"
    r"|delayed-template-parsing|(?:exec|input)-charset=.+|blocks|experimental-library)"
    r"|-m(?:no-)?ms-bitfields|-trigraphs|-nostdinc(?:\+\+)?"
)
FAMILIES: Final[tuple[tuple[str, _Action], ...]] = (
    (r"-D(.+)", _define),
    (r"-U(.+)", _undefine),
    (r"-I(.+)", _include_dir("-I")),
    (r"-isystem(.+)", _include_dir("-isystem")),
    (r"-L(.+)", _library_dir),
    (r"-l(.+)", _library),
    (r"-x(cu|cuda|hip|c|c\+\+)", _language),
    (r"-MF(.+)", _rule_file),
    (r"-MT(.+)", _rule_target),
    (r"-Wl,(.+)", _linker_verbatim),
    (r"-W[\w+=#-]*|-pedantic(?:-errors)?", _common()),
    (r"-O=?(\d*|[sgz]|fast)", _optimize),
    (r"-g(?:[0-3]|gdb\d?|dwarf(?:-\d)?|line-tables-only)?", _host()),
    *((pattern, ignore) for pattern in harmless.PATTERNS),
    (r"-f(?:no-)?(?:gpu|cuda)-flush-denormals-to-zero", _clang_flush_subnormals),
    (_LANGUAGE, _common()),
    (r"--sysroot=.+|-stdlib=.+", _common_and_link),
    (r"-fopenmp(?:=\w+)?", _openmp),
    (
        r"-f(?!(?:gpu|cuda)-)[\w+-]+(?:=.*)?|-m(?!(?:16|32|x32)$)[\w.-]+(?:=.*)?",
        host_and_link,
    ),
)
_GRAMMAR: Final = Grammar(FLAGS, FAMILIES)
