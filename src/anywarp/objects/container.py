"""The container that holds a translation unit's device images inside a host object.

It is little-endian and aligned to 16 bytes: a header, a table of entries, then each entry's code
and metadata. Offsets count from the start of the header. Its version stands for all that
it holds, so an object of another is refused as a whole.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, Final

from anywarp.compiler.options import FORMAT_VERSION, KernelReport
from anywarp.support.diagnostics import AnywarpError

SECTION: Final = ".anywarp_images"
ALIGNMENT: Final = 16
MAGIC: Final = b"ANYWARP\0"
VERSION: Final = FORMAT_VERSION

# magic, version, entry count, total bytes
_HEADER: Final = struct.Struct("<8sIIQ")
# device, kind, warp size, code offset and bytes, metadata offset and bytes
_ENTRY: Final = struct.Struct("<32sII4Q")


class EntryKind(IntEnum):
    CPU_SHARED_OBJECT = 1
    NVIDIA = 2
    AMD = 3
    RELOCATABLE = 4


@dataclass(frozen=True, slots=True)
class ContainerEntry:
    device: str
    kind: EntryKind
    warp_size: int
    code: bytes
    kernels: tuple[KernelReport, ...]
    warnings: tuple[str, ...] = ()  # from building it, which are not stored
    unit: str = ""  # the relocatable unit that this serves until a device link takes it
    linked: tuple[str, ...] = ()  # the relocatable units that this was linked from


def pack(entries: Sequence[ContainerEntry]) -> bytes:
    data = bytearray(_HEADER.size + len(entries) * _ENTRY.size)

    def append(part: bytes) -> tuple[int, int]:
        data.extend(bytes(-len(data) % ALIGNMENT))
        data.extend(part)
        return len(data) - len(part), len(part)

    for index, entry in enumerate(entries):
        kernels = [asdict(kernel) for kernel in entry.kernels]
        metadata = json.dumps({"kernels": kernels, "unit": entry.unit, "linked": entry.linked})
        spans = (*append(entry.code), *append(metadata.encode()))
        row = _HEADER.size + index * _ENTRY.size
        _ENTRY.pack_into(data, row, entry.device.encode(), entry.kind, entry.warp_size, *spans)
    total, _ = append(b"")
    _HEADER.pack_into(data, 0, MAGIC, VERSION, len(entries), total)
    return bytes(data)


def unpack(data: bytes) -> list[ContainerEntry]:
    """The entries of the container that `data` starts with."""
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise AnywarpError("this is not a container of anywarp's device images")
    _, version, count, total = _HEADER.unpack(_span(data, 0, _HEADER.size))
    if version != VERSION:
        raise AnywarpError(
            "the device code was built by another version of anywarp", help="build it again"
        )
    data = _span(data, 0, total)
    table = _span(data, _HEADER.size, count * _ENTRY.size)
    try:
        return [_unpack_entry(data, row) for row in _ENTRY.iter_unpack(table)]
    except (ValueError, KeyError, TypeError) as error:
        raise AnywarpError("the container of device images is damaged") from error


def unpack_all(section: bytes) -> list[list[ContainerEntry]]:
    """The containers that a linker has put one after the other."""
    containers, start = [], 0
    while start < len(section):
        if not any(section[start : start + ALIGNMENT]):  # the linker's padding
            start += ALIGNMENT
            continue
        header = section[start : start + _HEADER.size]
        total = _HEADER.unpack(header)[3] if len(header) == _HEADER.size else 0
        containers.append(unpack(section[start : start + max(total, _HEADER.size)]))
        start += total
    return containers


def _unpack_entry(data: bytes, row: tuple[Any, ...]) -> ContainerEntry:
    device, kind, warp_size, code_offset, code_bytes, metadata_offset, metadata_bytes = row
    metadata = json.loads(_span(data, metadata_offset, metadata_bytes))
    return ContainerEntry(
        device.rstrip(b"\0").decode(),
        EntryKind(kind),
        warp_size,
        _span(data, code_offset, code_bytes),
        tuple(map(KernelReport.from_json, metadata["kernels"])),
        unit=str(metadata.get("unit", "")),
        linked=tuple(map(str, metadata.get("linked", ()))),
    )


def _span(data: bytes, offset: int, size: int) -> bytes:
    if offset + size > len(data):
        raise AnywarpError(
            f"the container of device images is truncated: it needs {offset + size} bytes "
            f"and has {len(data)}"
        )
    return data[offset : offset + size]
