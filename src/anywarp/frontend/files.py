"""Sort the files on a command line into sources and inputs for the linker."""

from __future__ import annotations

import os
import re
import shlex
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Final

from anywarp.frontend.options import Language, Source
from anywarp.support import outputs
from anywarp.support.diagnostics import AnywarpError

_LANGUAGES: Final[Mapping[str, Language]] = {
    ".cu": "cuda",
    ".hip": "hip",
    ".cpp": "c++",
    ".cc": "c++",
    ".cxx": "c++",
    ".c++": "c++",
    ".C": "c++",
    ".ii": "c++",
    ".c": "c",
}
_LINKER_INPUT: Final = r"\.(o|obj|a|lib|so(\.\d+)*)$"
_LINKER_MAGIC: Final = (b"\x7fELF", b"!<arch>\n")
_SIDE_OUTPUT: Final = re.compile(
    r"(?m)^(?:--?(?:o|output|Map|reproduce|why-extract|print-archive-stats|print-symbol-order|MJ"
    r"|out-implib|dependency-file|opt-remarks-filename|serialize-diagnostics|f?time-trace"
    r"|foptimization-record-file|fproc-stat-report|fprofile-instr-generate)[=\n]|-o)(.+)"
)


def is_input_name(name: str) -> bool:
    return bool(_language(name) or re.search(_LINKER_INPUT, name))


def classify(name: str, language: Language | None = None) -> Source | str:
    """A source to compile, or else the name of a file to give to the linker."""
    _require_readable(name)
    outputs.protect([name])
    if re.search(_LINKER_INPUT, name):
        return name
    if language := language or _language(name):
        return Source(name, language)
    if name.endswith(".cl"):
        raise AnywarpError(
            f"'{name}' is OpenCL C, which has no host code to build a program from",
            help="launch its kernels from Python, with anywarp.Module",
        )
    with open(name, "rb") as file:
        if file.read(8).startswith(_LINKER_MAGIC):
            return name
    raise AnywarpError(
        f"cannot tell what kind of file '{name}' is",
        help="give .cu, .hip, .cpp, .c, .o, .a or .so files, or `-x cu` to read it as CUDA; "
        "`anywarp run` takes the program's arguments after `--`",
    )


def as_operand(name: str) -> str:
    """The file's name in a form that a tool cannot take for a flag or a response file."""
    return f"./{name}" if name.startswith(("-", "@")) else name


def side_outputs(flags: Iterable[str]) -> list[str]:
    """The files that clang or lld will write because of flags that we pass on."""
    return _SIDE_OUTPUT.findall("\n".join(_words(flags, set())))


def _words(flags: Iterable[str], opened: set[str]) -> Iterator[str]:
    """With lists split, and with the words of each response file in its place."""
    for word in (part for flag in flags if flag[:2] != "-X" for part in flag.split(",")):
        if not (word.startswith("@") and os.path.isfile(word[1:])):
            yield word
        elif word not in opened:
            opened.add(word)
            with suppress(OSError, ValueError), open(word[1:], "rb") as file:
                yield from _words(shlex.split(os.fsdecode(file.read())), opened)


def _language(name: str) -> Language | None:
    suffix = os.path.splitext(name)[1]
    return _LANGUAGES.get(suffix) or _LANGUAGES.get(suffix.lower())


def _require_readable(name: str) -> None:
    try:
        mode = os.stat(name).st_mode
        if not stat.S_ISREG(mode):  # a pipe could not be read by both passes
            kind = "a folder" if stat.S_ISDIR(mode) else "not a regular file"
            raise AnywarpError(f"cannot read '{name}': it is {kind}")
        open(name, "rb").close()
    except OSError as error:
        raise AnywarpError(f"cannot read '{name}': {error.strerror}") from error
