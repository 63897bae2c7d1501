"""What an image keeps so that its kernels can be compiled at their launch, or again for a tool.

It is compressed with zlib: a line of JSON, and then the file's IR.
"""

from __future__ import annotations

import json
import os
import zlib
from dataclasses import asdict, dataclass

from anywarp import __version__
from anywarp.compiler.options import FORMAT_VERSION, ImageOptions, ImageRequest, PtxasOptions
from anywarp.support.diagnostics import AnywarpError
from anywarp.targets.devices import find_device


@dataclass(frozen=True, slots=True)
class KeptSource:
    text: str
    request: ImageRequest
    folder: str  # in which the names of its source files are valid


def pack_source(text: str, request: ImageRequest) -> bytes:
    header = {
        "version": [__version__, FORMAT_VERSION],
        "request": asdict(request) | {"device": request.device.name},
        "folder": os.getcwd() if request.jit != "never" else "",
    }
    return zlib.compress(f"{json.dumps(header)}\n{text}".encode(), level=1)


def unpack_source(packed: bytes) -> KeptSource:
    line, _, text = zlib.decompress(packed).decode().partition("\n")
    header = json.loads(line)
    if header["version"] != [__version__, FORMAT_VERSION]:
        raise AnywarpError(
            f"this program was built by another version of anywarp ({header['version'][0]})",
            help="build it again",
        )
    fields, options = header["request"], header["request"]["options"]
    options |= {
        "ptxas": PtxasOptions(**options["ptxas"]),
        "print_after": (*options["print_after"],),
    }
    fields |= {"device": find_device(fields["device"]), "options": ImageOptions(**options)}
    return KeptSource(text, ImageRequest(**fields), header["folder"])
