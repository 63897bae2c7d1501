"""Write the files that a command is asked for, but never over a source or an input.

`-o *.cu` and `--html *.cu` are easy slips, and the file that they name is no input. So a file is
spared if this command has read it, if it is named like source code, or if it reads like it.
"""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

from anywarp.support.diagnostics import AnywarpError

_SOURCE_NAME: Final = (
    r"(?i)\.(?:cu[hf]?|hip|cl|[ch](?:[ch]|pp|xx|\+\+)?|[it](?:pp|xx|cc)|in[cl]|def|cppm"
    r"|s|f|f[09]\d|py|pyx)\Z"
)
_SOURCE_LINE: Final = (
    r'(?m)^[ \t]*(?:#[ \t]*(?:include[ \t]*["<]|define[ \t]|pragma[ \t]+once)'
    r"|__(?:global|device)__\s)"
)
_BINARY_OUTPUTS: Final = (b"\x7fELF", b"!<arch>\n")
_SAMPLE_BYTES: Final = 1 << 16

_inputs: set[str] = set()


def protect(inputs: Iterable[str]) -> None:
    """No later output of this process may replace one of these files."""
    _inputs.update(inputs)


def check_output(path: str, data: bytes = b"") -> None:
    """Raise an error if writing `path` would lose source code. `data` is what it is to hold."""
    if not os.path.isfile(path):
        return
    if name := _as_input(path):
        raise _overwrites_input(path, name)
    if _holds_source(path, data):
        raise AnywarpError(
            f"the output '{path}' would overwrite source code",
            help="name another file, or delete that one first",
        )


def check_unshared(path: str) -> None:
    """For a file that will be written in place. One of its hard links may be a source."""
    if os.path.isfile(path) and os.stat(path).st_nlink > 1:
        raise AnywarpError(f"the output '{path}' would overwrite a file that has other names")


@contextmanager
def written_by_tools(paths: Iterable[str]) -> Iterator[None]:
    """Guard the files that clang or lld will write for themselves, such as a link map.

    What a tool reads is known only once it has run. An input that it replaced is then put back.
    """
    before = {}
    for path in filter(os.path.isfile, paths):
        check_output(path)
        check_unshared(path)
        with suppress(OSError):
            before[path] = Path(path).read_bytes(), os.stat(path)
    try:
        yield
    finally:
        lost = {path: name for path in before if (name := _as_input(path))}
        for path in lost:
            data, status = before[path]
            Path(path).write_bytes(data)
            os.chmod(path, status.st_mode)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        if lost:
            raise _overwrites_input(*lost.popitem())


def write_output(path: str, data: bytes, executable: bool = False) -> None:
    """A failure leaves no file, which make would take for a finished one."""
    check_output(path, data)
    _remove_file(path)  # a program that is running cannot be written to
    check_unshared(path)
    mode = 0o777 if executable else 0o666
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
    except OSError as error:
        _remove_file(path)
        raise AnywarpError(f"cannot write '{path}': {error.strerror}") from error


def _as_input(path: str) -> str | None:
    """The name under which this command has read the file, if it has."""
    for name in sorted(_inputs):
        with suppress(OSError):
            if os.path.samefile(path, name):
                return name
    return None


def _overwrites_input(path: str, name: str) -> AnywarpError:
    return AnywarpError(f"the output '{path}' would overwrite the input file '{name}'")


def _holds_source(path: str, data: bytes) -> bool:
    """What an earlier run wrote does not count, as with `-E a.cu -o a.cpp`."""
    head = b""
    with suppress(OSError), open(path, "rb") as file:
        head = file.read(_SAMPLE_BYTES)
    if not os.path.getsize(path) or head.startswith(_BINARY_OUTPUTS) or _is_like(head, data):
        return False
    if any(re.search(_SOURCE_NAME, name) for name in (path, os.path.realpath(path))):
        return True
    from anywarp.support import sources

    with suppress(UnicodeError):
        return bool(re.search(_SOURCE_LINE, sources.decode(head)))
    return False


def _is_like(old: bytes, new: bytes) -> bool:
    """Whether both are preprocessed text, both the C++ of `-cuda`, or both rules for one target."""
    opening = re.match(rb'# \d+ "|__asm__\(\n"|[^\n:]+: ', new)
    return opening is not None and old.startswith(opening[0])


def _remove_file(path: str) -> None:
    """Links and devices, such as /dev/stdout, are written through instead."""
    with suppress(OSError):
        if stat.S_ISREG(os.lstat(path).st_mode):
            os.unlink(path)
