"""The flags that say how to compile and link, in nvcc's spellings and clang's.

A new flag is a new row of `FLAGS`. Those that say what to make are in `invocation`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Final

from anywarp.devices import WARP_SIZES, WarpSizeChoice
from anywarp.diagnostics import AnywarpError
from anywarp.driver.grammar import BadValueError, Flag, Grammar, choose, ignore, split_list, switch
from anywarp.driver.options import BuildOptions, Language
from anywarp.driver.ptxas import limit_registers, ptxas_options
from anywarp.driver.rules import quote
from anywarp.processors import BASELINES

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


def _fused_multiply_add(options: BuildOptions, value: str) -> None:
    options.compile.fuse_multiply_add = choose(value, _BOOLEANS)


def _contraction(options: BuildOptions, value: str) -> None:
    """nvcc would hand this to the host compiler alone; clang means both sides by it."""
    options.compile.host_flags.append(f"-ffp-contract={value}")
    if not options.compile.as_nvcc:
        options.compile.fuse_multiply_add = value != "off"


def _only(*choices: str) -> _Action:
    """For a flag whose other values would change what the program means."""
    return lambda options, value: choose(value, dict.fromkeys(choices))


def _default_stream(options: BuildOptions, value: str) -> None:
    if choose(value, {"legacy": False, "null": False, "per-thread": True}):
        _define(options, "CUDA_API_PER_THREAD_DEFAULT_STREAM=1")


def warnings_as_errors(options: BuildOptions, value: str) -> None:
    if "all-warnings" in value.split(","):
        options.compile.common_flags.append("-Werror")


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


def _both(names: str) -> str:
    """Most of nvcc's flags have a name with one dash and the same with two."""
    return " ".join(f"-{name} --{name}" for name in names.split())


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
    Flag("--processor", _processor),
    Flag("-fmad --fmad", _fused_multiply_add),
    Flag("-ffp-contract", _contraction),
    Flag("-ftz --ftz", _only("false")),
    Flag("--machine", _only("64")),
    Flag("-dopt --dopt", _device_optimization),
    Flag("-default-stream --default-stream -fgpu-default-stream", _default_stream),
    Flag("--optimize", _optimize),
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
    Flag("-cl-std", _opencl_standard),
    switch("-cl-opt-disable", _device_debug),
    switch("-cl-single-precision-constant -cl-fast-relaxed-math -cl-finite-math-only", _opencl),
    switch("--checks", _checks),
    switch("--debug", _host("-g")),
    switch("-w --disable-warnings", _common("-w")),
    switch("-pg --profile", lambda options, _: host_and_link(options, "-pg")),
    switch("-pthread --coverage", host_and_link),
    switch("-rdynamic -s -pie -no-pie -static-libgcc -static-libstdc++", _link),
    # These tune NVIDIA's tools, or ask for less precision than we give.
    Flag("-code --gpu-code -t --threads -Ofc --Ofast-compile -compress-mode", ignore),
    Flag("-Xnvlink --nvlink-options -Xcudafe", ignore),
    Flag("-Xfatbin --fatbin-options -Xcuda-fatbinary -Xcicc --compress-mode --cuda-path", ignore),
    Flag("-ccbin --compiler-bindir -ldir", ignore),
    Flag(_both("prec-div prec-sqrt cudart cudadevrt keep-dir split-compile"), ignore),
    Flag(_both("diag-suppress diag-warn diag-error ftemplate-backtrace-limit"), ignore),
    Flag(_both("static-global-template-stub device-entity-has-hidden-visibility"), ignore),
    switch("-lineinfo --generate-line-info -m64 -res-usage --resource-usage -pipe", ignore),
    switch("-dlto --dlink-time-opt -src-in-ptx --source-in-ptx -err-no -no-err-no", ignore),
    switch("-nocudainc -nocudalib -nogpuinc -nogpulib --no-cuda-version-check", ignore),
    switch(_both("use_fast_math use-fast-math extra-device-vectorization restrict"), ignore),
    switch(_both("keep save-temps no-compress display-error-number Wreorder"), ignore),
    switch(_both("Wno-deprecated-gpu-targets Wext-lambda-captures-this"), ignore),
    switch(_both("Wdefault-stream-launch Wmissing-launch-bounds Qunused-arguments"), ignore),
    # And these, AMD's.
    Flag("--rocm-path --hip-path --hip-version --hip-device-lib-path", ignore),
    Flag("--rocm-device-lib-path --gpu-max-threads-per-block -parallel-jobs", ignore),
    Flag("-mllvm -Xarch_device -Xoffload-linker -mcode-object-version", ignore),
    switch("--hip-link --offload-compress -mcumode -mno-cumode -mno-wavefrontsize64", ignore),
    switch("-munsafe-fp-atomics -mno-unsafe-fp-atomics -mno-amdgpu-ieee -fno-gpu-sanitize", ignore),
    switch("-mwavefrontsize64", lambda options, _: _warp_size(options, "64")),
    # These allow what is always allowed.
    switch(_both("expt-relaxed-constexpr extended-lambda expt-extended-lambda"), ignore),
    switch(_both("allow-unsupported-compiler forward-unknown-to-host-linker"), ignore),
    switch(_both("forward-unknown-to-host-compiler forward-unknown-opts"), ignore),
)

# gcc's, for its optimiser and its messages. clang would refuse them.
_GCC_TUNING: Final = (
    r"-f(?:no-)?(?:gnu-unique|var-tracking\S*|tree-(?!vectorize)\S+|ipa-\S+|graphite\S*|loop-\S+"
    r"|opt-info\S*|lto\S*|fat-lto-objects|use-linker-plugin|concepts\S*|aggressive-loop\S+"
    r"|lifetime-dse\S*|cx-fortran-rules|sched\S+|vect-cost-model\S+|predictive-commoning)"
)
# These allow an OpenCL compiler less than we give, or tune a vendor's.
_OPENCL_LICENCES: Final = (
    r"-cl-(?:mad-enable|no-signed-zeros|unsafe-math-optimizations|denorms-are-zero|strict-aliasing"
    r"|fp32-correctly-rounded-divide-sqrt|uniform-work-group-size|no-subgroup-ifp|kernel-arg-info"
    r"|(?:nv|intel)-.+)"
)
# Both sides must agree on what the source means.
_LANGUAGE: Final = (
    r"-f(?:no-)?(?:(?:un)?signed-char|short-\w+|pack-struct\S*|wrapv|ms-extensions|char8_t"
    r"|template-\S+|constexpr-\S+|bracket-depth\S+|error-limit\S+|(?:macro|file)-prefix-map=.+)"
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
    (r"-O(\d*|[sgz]|fast)", _optimize),
    (r"-g(?:[0-3]|gdb\d?|dwarf(?:-\d)?|line-tables-only)?", _host()),
    (r"-t\d+|-f(?:no-)?(?:gpu|cuda)-(?:approx-transcendentals|short-ptr)", ignore),
    (r"-f(?:no-)?hip-\S+|-fno-(?:gpu|cuda)-flush-denormals-to-zero|-Rpass\S*", ignore),
    (r"-fuse-ld=.+|-f(?:no-)?(?:color-diagnostics|diagnostics-color.*)", ignore),
    (_GCC_TUNING, ignore),
    (_OPENCL_LICENCES, ignore),
    (_LANGUAGE, _common()),
    (r"-fopenmp(?:=\w+)?", _openmp),
    (
        r"-f(?!(?:gpu|cuda)-)[\w+-]+(?:=.*)?|-m(?!(?:16|32|x32)$)[\w.-]+(?:=.*)?",
        host_and_link,
    ),
)
_GRAMMAR: Final = Grammar(FLAGS, FAMILIES)
