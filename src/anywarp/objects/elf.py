"""Read the sections and symbols of ELF files, and the members of archives."""

from __future__ import annotations

import mmap
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from anywarp.support.diagnostics import AnywarpError

MAGIC: Final = b"\x7fELF"
ARCHIVE_MAGIC: Final = b"!<arch>\n"
THIN_ARCHIVE_MAGIC: Final = b"!<thin>\n"

# class and byte order, type, offset of the section headers, their count, the one with their names
_HEADER: Final = struct.Struct("<4x2s10xH22xQ12xHH")
# name, type, address, offset, size, link
_SECTION: Final = struct.Struct("<II8xQQQI20x")
# name, binding and type, section, address, size
_SYMBOL: Final = struct.Struct("<IBxHQQ")
# name, size
_MEMBER: Final = struct.Struct("16s32x10s2x")

_SYMBOL_TABLE, _NO_BITS, _DYNAMIC_SYMBOL_TABLE = 2, 8, 11
_EXTENDED_INDEX: Final = 0xFFFF
_RELOCATABLE: Final = 1
_FUNCTION: Final = 2


@dataclass(frozen=True, slots=True)
class _Section:
    name: int
    type: int
    address: int
    offset: int
    size: int
    link: int


class TruncatedError(AnywarpError):
    """The file ends before what it says that it holds."""


class ElfFile:
    """A 64-bit little-endian file. `label` names it in messages."""

    def __init__(self, label: str, data: memoryview) -> None:
        self.label, self.data = label, data
        form, type, start, count, names = _HEADER.unpack(_span(label, data, 0, _HEADER.size))
        if form != b"\2\1":
            raise AnywarpError(f"'{label}' is not for a 64-bit little-endian processor")
        self.is_object = type == _RELOCATABLE
        self._table, self._names = data[:0], b""
        if start:
            first = _Section(*_SECTION.unpack(_span(label, data, start, _SECTION.size)))
            self._table = _span(label, data, start, (count or first.size) * _SECTION.size)
            names = first.link if names == _EXTENDED_INDEX else names
            self._names = bytes(self._content(self._section(names)))

    @property
    def has_sections(self) -> bool:
        return bool(self._table)

    def sections(self, name: str) -> list[bytes]:
        wanted = name.encode() + b"\0"
        if wanted not in self._names:
            return []
        found = (s for s in self._sections() if self._names.startswith(wanted, s.name))
        return [bytes(self._content(section)) for section in found]

    def symbols(self) -> Iterator[tuple[str, bool]]:
        """Each symbol that other files can see, and whether this one defines it."""
        return ((name, bool(section)) for name, section, *_ in self._symbols())

    def functions(self) -> Iterator[str]:
        """Those that it defines for other files."""
        return (name for name, index, *_, type in self._symbols() if index and type == _FUNCTION)

    def variable(self, name: str) -> bytes | None:
        """The initial value of an exported variable."""
        for found, index, address, size, _ in self._symbols():
            if found == name and index:
                section = self._section(index)
                return bytes(self._content(section)[address - section.address :][:size])
        return None

    def _symbols(self) -> Iterator[tuple[str, int, int, int, int]]:
        wanted = _SYMBOL_TABLE if self.is_object else _DYNAMIC_SYMBOL_TABLE
        for table in (section for section in self._sections() if section.type == wanted):
            names, rows = bytes(self._content(self._section(table.link))), self._content(table)
            whole = rows[: len(rows) - len(rows) % _SYMBOL.size]
            for start, info, section, address, size in _SYMBOL.iter_unpack(whole):
                if info >> 4:  # not local
                    name = os.fsdecode(names[start : names.find(b"\0", start)])
                    yield name, section, address, size, info & 0xF

    def _sections(self) -> Iterator[_Section]:
        return (_Section(*row) for row in _SECTION.iter_unpack(self._table))

    def _section(self, index: int) -> _Section:
        if index * _SECTION.size >= len(self._table):
            raise AnywarpError(f"'{self.label}' is damaged: it lacks a section that it refers to")
        return _Section(*_SECTION.unpack_from(self._table, index * _SECTION.size))

    def _content(self, section: _Section) -> memoryview:
        if section.type == _NO_BITS:
            return self.data[:0]
        return _span(self.label, self.data, section.offset, section.size)


def map_file(path: str) -> memoryview:
    """Libraries can be large, and we read little of them."""
    try:
        with open(path, "rb") as file:
            if not os.fstat(file.fileno()).st_size:
                return memoryview(b"")
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except OSError as error:
        raise AnywarpError(f"cannot read '{path}': {error.strerror}") from error


def is_elf(data: memoryview) -> bool:
    return bytes(data[: len(MAGIC)]) == MAGIC


def is_archive(data: memoryview) -> bool:
    return bytes(data[: len(ARCHIVE_MAGIC)]) in (ARCHIVE_MAGIC, THIN_ARCHIVE_MAGIC)


def members(path: str, data: memoryview) -> Iterator[ElfFile]:
    """The ELF files in an archive, labelled as linkers do: `library.a(member.o)`."""
    is_thin = bytes(data[: len(THIN_ARCHIVE_MAGIC)]) == THIN_ARCHIVE_MAGIC
    offset, long_names = len(ARCHIVE_MAGIC), b""
    while offset < len(data):
        name, length = (f.strip() for f in _MEMBER.unpack(_span(path, data, offset, _MEMBER.size)))
        if not length.isdigit():
            raise AnywarpError(f"'{path}' is damaged: a member has no size")
        is_table = name in (b"/", b"//", b"/SYM64/")
        size = int(length) if is_table or not is_thin else 0
        content = _span(path, data, offset + _MEMBER.size, size)
        offset += _MEMBER.size + size + size % 2
        if name == b"//":
            long_names = bytes(content)
        if is_table:
            continue
        if name.startswith(b"/") and name[1:].isdigit():
            name = long_names[int(name[1:]) :].partition(b"\n")[0]
        member = os.fsdecode(name.removesuffix(b"/"))
        if is_thin:
            content = map_file(os.path.join(os.path.dirname(path), member.replace("\0", "")))
        if is_elf(content):
            yield ElfFile(f"{path}({member})", content)


def _span(label: str, data: memoryview, offset: int, size: int) -> memoryview:
    if offset + size > len(data):
        raise TruncatedError(
            f"'{label}' is truncated: it needs {offset + size} bytes and has {len(data)}"
        )
    return data[offset : offset + size]
