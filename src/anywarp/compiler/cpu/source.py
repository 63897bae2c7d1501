"""Keep in an image what it was compiled from, so that the profiler can compile it again.

The symbol holds a length, then with zlib a line of JSON with the options, and clang's IR.
"""

from __future__ import annotations

import json
import struct
import zlib
from dataclasses import asdict, fields
from typing import Final

from anywarp import __version__
from anywarp.compiler.ir.tokens import escape
from anywarp.compiler.ir.types import I8, ArrayType
from anywarp.compiler.ir.values import Literal, Module, Variable
from anywarp.compiler.options import ImageOptions, PtxasOptions
from anywarp.support.diagnostics import AnywarpError

SYMBOL: Final = "anywarp_source"

_LENGTH: Final = struct.Struct("<Q")


def keep_source(module: Module, text: str, options: ImageOptions) -> None:
    header = json.dumps({"version": __version__, "options": asdict(options)})
    packed = zlib.compress(f"{header}\n{text}".encode())
    data = _LENGTH.pack(len(packed)) + packed
    content = Literal(ArrayType(I8, len(data)), f'c"{escape(data)}"')
    module.variables[SYMBOL] = Variable(
        SYMBOL, content.type, content, linkage="", constant=True, align=_LENGTH.size
    )


def read_source(packed: bytes) -> tuple[str, ImageOptions]:
    """From the bytes that follow the length."""
    line, _, text = zlib.decompress(packed).decode().partition("\n")
    header = json.loads(line)
    known = {field.name for field in fields(ImageOptions)}
    if header["version"] != __version__ or not known.issuperset(header["options"]):
        raise AnywarpError(
            f"the program was built by another version of anywarp ({header['version']})",
            help="build it again",
        )
    ptxas = PtxasOptions(**header["options"].pop("ptxas"))
    return text, ImageOptions(**header["options"], ptxas=ptxas)
