"""Pass on what clang and lld say: once, and with our own gaps named as ours."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from anywarp.frontend import amd, nvidia
from anywarp.frontend.dialect import long_double
from anywarp.frontend.opencl import flags as opencl
from anywarp.support.toolchain.process import HEADLINE

_INCLUDED_FROM: Final = "In file included from "
_TALLY: Final = re.compile(r"\d+ (?:warning|error)s? (?:and \d+ errors? )?generated.*\n?")
# `~0ull` is the portable way to name every lane, and losing its upper half at 32 is the point.
_FULL_MASK_NARROWED: Final = re.compile(rf"warning: .* to 'cudaLaneMask_t' .* from {2**64 - 1} to")
_UNKNOWN_NAME: Final = re.compile(
    r"(?:use of undeclared identifier|unknown type name|no template named|"
    r"call to undeclared function) '(\w+)'|no member named '(\w+)' in the global namespace"
)

_DEVICE_LAUNCH: Final = re.compile(
    r"kernel launch from __device__|reference to __global__ function .* in __(?:device|global)__"
    r"|reference to __host__ function '(?:__)?cuda[A-Z]\w+' in __(?:device|global)__"
)


def merge(*outputs: str) -> str:
    """clang's messages from several passes over one file, less those of an earlier pass."""
    seen: set[str] = set()
    kept = []
    for output in outputs:
        messages = [text for text in split_messages(output) if not _is_noise(text)]
        kept += [text + _help(text) for text in messages if _identity(text) not in seen]
        seen.update(map(_identity, messages))
    return "".join(kept)


def files_with_errors(output: str) -> set[str]:
    """The files that hold the text which clang objects to."""
    patterns = (
        r"^(.+?):\d+:\d+: (?:error|fatal error|note: expanded from)",
        r"byte order mark detected in '(.*)', but",
    )
    return {name for pattern in patterns for name in re.findall(pattern, output, re.MULTILINE)}


def split_messages(output: str) -> Iterator[str]:
    """Each message, with the include stack before it and the excerpt and notes after it."""
    message = stack = ""
    for line in output.splitlines(keepends=True):
        if line.startswith(_INCLUDED_FROM):
            stack += line
        elif not _TALLY.fullmatch(line):
            if message and HEADLINE.match(line):
                yield message
                message = ""
            message += stack + line
            stack = ""
    if message:
        yield message


def _is_noise(message: str) -> bool:
    return bool(_FULL_MASK_NARROWED.search(message))


def _identity(message: str) -> str:
    found = HEADLINE.search(message)
    return found[0] if found else message


def _help(message: str) -> str:
    found = HEADLINE.search(message)
    if not found or found[2] != "error":
        return ""
    is_opencl = (found[1] or "").endswith(".cl")
    gap = opencl.lacking(found[3]) if is_opencl else _gap(found[3], message)
    return f"help: {gap}\n" if gap else ""


def _gap(headline: str, message: str) -> str | None:
    """A hint that names what anywarp lacks, if that may be the cause of this error."""
    if found := re.match(r"'(.+)' file not found", headline):
        return nvidia.lacking_header(found[1]) or amd.lacking(found[1], f"<{found[1]}>")
    if _DEVICE_LAUNCH.match(headline):
        return (
            "this needs dynamic parallelism, which anywarp does not provide: launch from the host"
        )
    if long_double.REFUSAL in headline:
        return (
            "a GPU has no such type: use `double`. Device code can compute with `long double` only "
            "in a function's own variables and literals, by built-in arithmetic"
        )
    if found := _UNKNOWN_NAME.match(headline):
        name = found[1] or found[2]
        if name in ("kernel", "__kernel") and "kernel void" in message:
            return 'this is OpenCL C, which `anywarp.Module(..., language="opencl")` compiles'
        if lack := nvidia.lacking_name(name) or amd.lacking(name, f"`{name}`"):
            return lack
        if nvidia.DEVICE_NAME.fullmatch(name):
            return (
                f"`{name}` is not among the CUDA device functions and types that anywarp supports"
            )
    host_only = re.match(r"(?:reference to __host__ function|no matching function for call to) "
                         r"'(\w+)'", headline)  # fmt: skip
    if host_only and "__host__ function" in message and re.search(r"/math(calls)?\.h:", message):
        return f"anywarp does not provide `{host_only[1]}` as a device function"
    return None
