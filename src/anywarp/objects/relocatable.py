"""Relocatable device code as objects store it: the payload of a container's entry."""

from __future__ import annotations

import json
import struct
import zlib
from dataclasses import asdict, dataclass
from typing import Final

from anywarp.compiler.options import ExecutorChoice, PtxasOptions
from anywarp.objects import symbols
from anywarp.objects.symbols import Symbol
from anywarp.support.diagnostics import AnywarpError

SECTION: Final = ".anywarp_relocatable"
#: What clang appends to a static kernel, or to a static variable that the host uses.
STATIC_SUFFIX: Final = r"__(?:intern|static)__[0-9a-f]{1,16}"
#: The start of the symbol that a device link defines for a unit. It is the message without one.
LINK_PREFIX: Final = "needs_the_device_link_of_nvcc_dlink_"

_HEADER: Final = struct.Struct("<I")  # the bytes of the manifest


@dataclass(frozen=True, slots=True)
class Manifest:
    """What is the same for every target of a source file."""

    identity: str  # of this compilation, among all others
    source: str
    mode: int  # the width that its host code sees
    registers: bool  # its host code announces kernels or variables
    has_images: bool  # it also holds finished images, which serve if nothing is linked with it
    headers: str  # where anywarp's were
    executor: ExecutorChoice
    optimize: bool
    fuse_multiply_add: bool
    checks: bool
    jit: bool
    processor: str | None
    ptxas: PtxasOptions

    @property
    def link_symbol(self) -> str:
        return LINK_PREFIX + self.identity


@dataclass(frozen=True, slots=True)
class Code:
    """The device's side of a file, for one target."""

    width: int
    cuda_arch: int
    symbols: tuple[Symbol, ...]
    has_pointers: bool  # it takes a function's address, or calls through one
    packed_bitcode: bytes

    def bitcode(self) -> bytes:
        return zlib.decompress(self.packed_bitcode)


def pack(manifest: Manifest, code: Code) -> bytes:
    fields = {
        "unit": asdict(manifest),
        "width": code.width,
        "cuda_arch": code.cuda_arch,
        "symbols": symbols.to_json(code.symbols),
        "has_pointers": code.has_pointers,
    }
    text = zlib.compress(json.dumps(fields).encode())
    return _HEADER.pack(len(text)) + text + code.packed_bitcode


def unpack(payload: bytes) -> tuple[Manifest, Code]:
    try:
        (length,) = _HEADER.unpack_from(payload)
        end = _HEADER.size + length
        fields = json.loads(zlib.decompress(payload[_HEADER.size : end]))
        listed = symbols.from_json(fields["symbols"])
        code = Code(
            fields["width"], fields["cuda_arch"], listed, fields["has_pointers"], payload[end:]
        )
        ptxas = PtxasOptions(**fields["unit"].pop("ptxas"))
        return Manifest(**fields["unit"], ptxas=ptxas), code
    except (struct.error, zlib.error, ValueError, KeyError, TypeError) as error:
        raise AnywarpError("the relocatable device code is damaged") from error
