"""The assembly that ties a unit's host code to its device link.

`native/runtime/api/linked_units.cpp` reads both records. A unit's record points at a hidden symbol
that the device link defines. If the unit has images of its own, that symbol is common: it is zero
without a device link, and still makes the linker take one from an archive.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import Final

from anywarp.compiler.ir.tokens import escape
from anywarp.objects import container, relocatable
from anywarp.objects.relocatable import Manifest

UNIT_SYMBOL: Final = "__anywarp_unit"

_LINK_BYTES: Final = 24
_OCTAL: Final = [f"\\{byte:03o}" if escape(bytes([byte]))[1:] else chr(byte) for byte in range(256)]
_BYTES_A_LINE: Final = 1024


def unit_assembly(manifest: Manifest, code: bytes, own_container: str) -> str:
    """`code` goes into a section that programs and shared libraries leave out."""
    lines = [f'.section {relocatable.SECTION},"e",%progbits', f".balign {container.ALIGNMENT}"]
    lines += _data(code)
    if manifest.registers:
        link = manifest.link_symbol
        lines += [f".comm {link}, {_LINK_BYTES}, 8"] * manifest.has_images
        lines += [f".hidden {link}", ".hidden __dso_handle", ".data", ".balign 8"]
        lines += [f"{UNIT_SYMBOL}:", f".quad {own_container}, {link}, __dso_handle, 0"]
        lines += ['.section .init_array.102,"aw",%init_array', ".balign 8"]
        lines += [".quad __anywarp_finish_units"]
    return "\n".join(["", *lines, ""])


def link_assembly(container_file: str, units: Mapping[Manifest, Mapping[str, str]]) -> str:
    """The container of a group, and for each of its units the new names of its symbols."""
    start = f".Llinked_{next(iter(units)).identity}"
    lines = [f'.section {container.SECTION},"a",%progbits', f".balign {container.ALIGNMENT}"]
    lines += [f"{start}:", f'.incbin "{container_file}"', '.section .data.rel.ro,"aw",%progbits']
    for manifest, names in units.items():
        link, table = manifest.link_symbol, f".Lnames_{manifest.identity}"
        words = [w for pair in sorted(map(_encoded, names.items())) for w in pair]
        lines += [".balign 8", f".globl {link}", f".hidden {link}", f".type {link},%object"]
        lines += [f".size {link}, {_LINK_BYTES}", f"{link}:"]
        lines += [f".quad {start}, {table}, {len(names)}", f"{table}:"]
        lines += (f".quad {table}_{number}" for number in range(len(words)))
        for number, word in enumerate(words):
            lines += [f"{table}_{number}:", *_data(word + b"\0")]
    return "\n".join([*lines, ""])


def _encoded(pair: tuple[str, str]) -> tuple[bytes, bytes]:
    return os.fsencode(pair[0]), os.fsencode(pair[1])


def _data(data: bytes) -> Iterator[str]:
    for start in range(0, len(data), _BYTES_A_LINE):
        row = data[start : start + _BYTES_A_LINE]
        yield '.ascii "' + "".join(_OCTAL[byte] for byte in row) + '"'
