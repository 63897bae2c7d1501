"""What one of the compilers is asked to make, and from which files."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Final, Literal, get_args

from anywarp.compiler.options import ExecutorChoice
from anywarp.driver.flags import table
from anywarp.driver.flags.grammar import Flag, Grammar, both, choose, only, switch
from anywarp.driver.options import BuildOptions
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.outputs import protect
from anywarp.targets.devices import DEFAULT_TARGETS, Device, find_targets, posing_as

#: The compiler that is stood in for. `amdclang` is the clang of ROCm, and `hipcc` its wrapper.
Compiler = Literal["nvcc", "clang", "amdclang", "hipcc"]


class Goal(IntEnum):
    """Of several on one command line, the one that stops soonest counts."""

    HELP = auto()
    VERSION = auto()
    ARCHITECTURES = auto()
    NOTHING = auto()
    RULES = auto()
    PREPROCESSED = auto()
    DIAGNOSTICS = auto()
    HOST_SOURCES = auto()
    OBJECTS = auto()
    DEVICE_LINK = auto()
    ARCHIVE = auto()
    RUN = auto()
    LINKED = auto()


@dataclass(slots=True)
class Invocation(BuildOptions):
    compiler: Compiler = "clang"
    files: list[str] = field(default_factory=list)
    goal: Goal = Goal.LINKED
    output: str | None = None
    output_dir: str = ""
    named_targets: list[Device] = field(default_factory=list)
    amd_names: list[str] = field(default_factory=list)  # that may be targets or only poses
    run_arguments: list[str] = field(default_factory=list)
    verbose: bool = False
    forwards_unknown: bool = False  # to the host's compiler and linker
    links_unknown: bool = False  # to its linker alone


_Action = Callable[[Invocation, str], None]

_MOST_NESTED_FILES: Final = 16
_WARNING_KINDS: Final = re.compile(
    r"(?:,?(?:all-warnings|cross-execution-space-call|reorder|default-stream-launch"
    r"|missing-launch-bounds|ext-lambda-captures-this|deprecated-declarations))+"
)


def parse_invocation(arguments: Sequence[str], compiler: Compiler) -> Invocation:
    invocation = Invocation(compiler=compiler)
    invocation.compile.as_nvcc = compiler == "nvcc"
    invocation.compile.host_flags.append("-O3" if compiler == "hipcc" else "-O0")
    if compiler == "nvcc":
        before, after = (_variable(f"NVCC_{end}_FLAGS") for end in ("PREPEND", "APPEND"))
        arguments = [*before, *arguments, *after]
    if compiler == "hipcc":
        arguments = [*arguments, *_variable("HIPCC_COMPILE_FLAGS_APPEND")]
    for word in _GRAMMAR.parse(_respell(list(_expand(arguments))), invocation):
        if not word.startswith("-"):
            invocation.files.append(invocation.link.place(word))
        elif invocation.forwards_unknown:
            table.host_and_link(invocation, word)
        elif invocation.links_unknown:
            invocation.link.flags.append(word)
        else:
            advice = f"if it is for the host's compiler, write -Xcompiler {word}"
            raise AnywarpError(f"unknown flag '{word}'", help=advice)
    invocation.compile.targets = tuple(dict.fromkeys(invocation.named_targets)) or _usual_targets()
    if invocation.amd_names:
        invocation.compile.targets = _posed(invocation.compile.targets, invocation.amd_names)
    return invocation


def _posed(targets: Sequence[Device], names: Sequence[str]) -> tuple[Device, ...]:
    """Each plain CPU poses as the first of `names` that has its width. If any can, the rest go."""
    poses = {pose.width: pose for pose in map(posing_as, reversed(names))}
    plain = [target for target in targets if target.kind == "cpu" and not target.poses_as]
    kept = (poses.get(target.width) if target in plain else target for target in targets)
    return tuple(dict.fromkeys(filter(None, kept))) or tuple(targets)


def _usual_targets() -> tuple[Device, ...]:
    names = os.environ.get("ANYWARP_TARGETS")
    try:
        return find_targets(names) if names else DEFAULT_TARGETS
    except AnywarpError as error:
        problem = error.diagnostic
        raise AnywarpError(f"in ANYWARP_TARGETS, {problem.message}", help=problem.help) from None


def _variable(name: str) -> list[str]:
    return _split(os.environ.get(name, ""), name)


def _split(text: str, origin: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise AnywarpError(f"cannot read the flags in {origin}: {str(error).lower()}") from None


def _expand(arguments: Iterable[str], depth: int = 0) -> Iterator[str]:
    """Put the contents of each response file in its place."""
    rest = iter(arguments)
    for argument in rest:
        flag, _, value = argument.partition("=")
        if flag in {"--options-file", "-optf"}:
            if not (value := value or next(rest, "")):
                raise AnywarpError(f"{flag} needs a value")
            names = value.split(",")
        elif argument.startswith("@") and not (flag.endswith(".cu") and os.path.isfile(argument)):
            names = [argument[1:]]
        else:
            yield argument
            continue
        for name in names:
            if depth == _MOST_NESTED_FILES:
                raise AnywarpError(f"the response file '{name}' includes itself")
            yield from _expand(_split(_read(name), f"'{name}'"), depth + 1)


def _read(name: str) -> str:
    protect([name])
    try:
        with open(name, "rb") as file:
            return os.fsdecode(file.read())
    except OSError as error:
        raise AnywarpError(f"cannot read the response file '{name}': {error.strerror}") from error


def _respell(arguments: list[str]) -> Iterator[str]:
    """nvcc's `-Werror KIND` and `-O LEVEL` take a value, and gcc's flags of those names none."""
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        flag, equals, value = argument.partition("=")
        if flag == "-Werror" and _WARNING_KINDS.fullmatch(value if equals else following):
            yield f"-{argument}"
        else:
            yield "--optimize" if argument == "-O" and following.isdecimal() else argument


def _goal(goal: Goal) -> _Action:
    def aim(invocation: Invocation, flag: str) -> None:
        invocation.goal = min(invocation.goal, goal)

    return aim


def _relocatable(goal: Goal) -> _Action:
    def aim(invocation: Invocation, flag: str) -> None:
        invocation.goal, invocation.compile.relocatable = min(invocation.goal, goal), True

    return aim


def _no_device_link(invocation: Invocation, flag: str) -> None:
    invocation.link.links_devices = False


def _only_rules(invocation: Invocation, flag: str) -> None:
    invocation.goal = min(invocation.goal, Goal.RULES)
    invocation.rules.system_headers = flag in {"-M", "--generate-dependencies"}


def _output(invocation: Invocation, path: str) -> None:
    invocation.output = path


def _output_dir(invocation: Invocation, path: str) -> None:
    invocation.output_dir = path


def _shared(invocation: Invocation, flag: str) -> None:
    invocation.link.shared = True


def _verbose(invocation: Invocation, flag: str) -> None:
    invocation.verbose = True


def _dry_run(invocation: Invocation, flag: str) -> None:
    invocation.verbose, invocation.goal = True, min(invocation.goal, Goal.NOTHING)


def _forward_unknown(invocation: Invocation, flag: str) -> None:
    invocation.forwards_unknown = True


def _link_unknown(invocation: Invocation, flag: str) -> None:
    invocation.links_unknown = True


def _run_arguments(invocation: Invocation, value: str) -> None:
    invocation.run_arguments += value.split(",")


def _executor(invocation: Invocation, value: str) -> None:
    invocation.compile.executor = choose(value, {name: name for name in get_args(ExecutorChoice)})


def _targets(invocation: Invocation, names: str) -> None:
    """To AMD's compilers a GPU's name is a pose for the CPU, unless the usual targets have one."""
    for name in re.split("[,;]", re.sub(r":(?:xnack|sramecc)[+-]", "", names)):
        if name == "native":
            invocation.named_targets += _usual_targets()
        elif name.startswith("gfx") and _only_poses(invocation, name):
            invocation.amd_names.append(name)
        else:
            invocation.named_targets += find_targets(name)


def _only_poses(invocation: Invocation, name: str) -> bool:
    usual = _usual_targets()
    if invocation.compiler in {"amdclang", "hipcc"}:
        return all(target.kind != "amd" for target in usual)
    return any(target.poses_as == name for target in usual)


def _architecture(invocation: Invocation, value: str) -> None:
    act = _targets if value.startswith(("gfx", "cpu")) else table.architecture
    act(invocation, value)


def _host_only(invocation: Invocation, flag: str) -> None:
    """CMake tries a HIP compiler with this. An object with device code too does as well."""
    if invocation.compiler != "amdclang":
        _no_such_output(invocation, flag)


def _no_such_output(invocation: Invocation, flag: str) -> None:
    raise AnywarpError(
        f"{flag} is not supported: anywarp makes only objects, libraries and programs",
        help="use -c; an object holds its own device code",
    )


def _refusal(advice: str) -> _Action:
    def refuse(invocation: Invocation, flag: str) -> None:
        raise AnywarpError(f"{flag} is not supported", help=advice)

    return refuse


def _for_qnx(invocation: Invocation, value: str) -> None:
    raise AnywarpError("--qpp-config is not supported: anywarp builds only for Linux")


_FLAGS: Final[tuple[Flag[Invocation], ...]] = (
    *table.FLAGS,
    Flag("-o --output-file", _output),
    Flag("-odir --output-directory", _output_dir),
    Flag("--offload-arch --amdgpu-target", _targets),
    Flag("-arch --gpu-architecture --cuda-gpu-arch", _architecture),
    Flag("--executor", _executor),
    Flag("-run-args --run-args", _run_arguments),
    switch("-h --help", _goal(Goal.HELP)),
    switch("-V --version", _goal(Goal.VERSION)),
    switch("-arch-ls --list-gpu-arch -code-ls --list-gpu-code", _goal(Goal.ARCHITECTURES)),
    switch("-dryrun --dryrun", _dry_run),
    switch("-M --generate-dependencies -MM --generate-nonsystem-dependencies", _only_rules),
    switch("-E --preprocess", _goal(Goal.PREPROCESSED)),
    switch("-fsyntax-only", _goal(Goal.DIAGNOSTICS)),
    switch("-cuda --cuda", _goal(Goal.HOST_SOURCES)),
    switch("-c --compile -dw --device-w", _goal(Goal.OBJECTS)),
    switch("-dc --device-c", _relocatable(Goal.OBJECTS)),
    switch("-dlink --device-link", _relocatable(Goal.DEVICE_LINK)),
    switch("-lib --lib", _goal(Goal.ARCHIVE)),
    switch("-run --run", _goal(Goal.RUN)),
    switch("-link --link", _goal(Goal.LINKED)),
    switch("-nodlink --no-device-link", _no_device_link),
    switch("-shared --shared", _shared),
    switch("-v --verbose", _verbose),
    switch(both("forward-unknown-to-host-compiler forward-unknown-opts"), _forward_unknown),
    switch(both("forward-unknown-to-host-linker"), _link_unknown),
    Flag("-hls --host-linker-script", only("use-lcs")),  # which only very large programs need
    switch("-aug-hls --augment-host-linker-script", _no_such_output),
    switch("-astoolspatch --compile-as-tools-patch", _no_such_output),
    switch("-r --relocatable-link", _refusal("put the objects into a library with -lib")),
    switch("-clean --clean-targets", _refusal("delete the files by name")),
    Flag(both("qpp-config"), _for_qnx),
    switch(both("ptx cubin fatbin optix-ir ltoir"), _no_such_output),
    switch("-S -emit-llvm --cuda-device-only", _no_such_output),
    switch("--cuda-host-only", _host_only),
)
_GRAMMAR: Final = Grammar(_FLAGS, table.FAMILIES)
