"""Sort the files on a command line into sources and inputs for the linker."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Mapping
from typing import Final

from anywarp.diagnostics import AnywarpError
from anywarp.driver.options import Language, Source

_LANGUAGES: Final[Mapping[str, Language]] = {
    ".cu": "cuda",
    ".cpp": "c++",
    ".cc": "c++",
    ".cxx": "c++",
    ".c++": "c++",
    ".C": "c++",
    ".c": "c",
}
_LINKER_INPUT: Final = r"\.(o|a|so(\.\d+)*)$"


def is_input_name(name: str) -> bool:
    return bool(_language(name) or re.search(_LINKER_INPUT, name))


def classify(name: str, language: Language | None = None) -> Source | str:
    """A source to compile, or else the name of a file to give to the linker."""
    _require_readable(name)
    if re.search(_LINKER_INPUT, name):
        return name
    if language := language or _language(name):
        return Source(name, language)
    raise AnywarpError(
        f"cannot tell what kind of file '{name}' is",
        help="give .cu, .cpp, .c, .o, .a or .so files, or `-x cu` to read it as CUDA; "
        "arguments for the program go after `--`",
    )


def as_operand(name: str) -> str:
    """The file's name in a form that a tool cannot take for a flag or a response file."""
    return f"./{name}" if name.startswith(("-", "@")) else name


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
