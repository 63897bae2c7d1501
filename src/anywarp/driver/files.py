"""Sort the files on a command line into sources and inputs for the linker."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Final

from anywarp.diagnostics import AnywarpError
from anywarp.driver.options import Language, Source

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


def is_input_name(name: str) -> bool:
    return bool(_language(name) or re.search(_LINKER_INPUT, name))


def classify(name: str, language: Language | None = None) -> Source | str:
    """A source to compile, or else the name of a file to give to the linker."""
    _require_readable(name)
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


def refuse_to_overwrite(output: str, names: Iterable[str], flag: str = "-o") -> None:
    for name in names:
        with suppress(OSError):
            if os.path.isfile(output) and os.path.samefile(output, name):
                raise AnywarpError(f"{flag} would overwrite the input file '{name}'")


def write_output(path: str, data: bytes, executable: bool = False) -> None:
    """A failure leaves no file, which make would take for a finished one."""
    mode = 0o777 if executable else 0o666
    try:
        _remove_file(path)  # a program that is running cannot be written to
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
    except OSError as error:
        _remove_file(path)
        raise AnywarpError(f"cannot write '{path}': {error.strerror}") from error


def memory_file(name: str) -> int:
    """The descriptor of a file that is in no folder."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create(name)
    import ctypes  # conda's Python is built for a C library that lacks the call

    close_on_exec = 1
    create = ctypes.CDLL(None, use_errno=True).memfd_create
    if (descriptor := int(create(os.fsencode(name), close_on_exec))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def _remove_file(path: str) -> None:
    """Links and devices, such as /dev/stdout, are written through instead."""
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(path).st_mode):
            os.unlink(path)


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
