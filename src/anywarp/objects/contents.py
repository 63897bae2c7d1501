"""What anywarp has put into an ELF file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from anywarp.objects import container, host_symbols, relocatable
from anywarp.objects.elf import ElfFile
from anywarp.objects.relocatable import Code, Manifest
from anywarp.objects.symbols import Symbol, Table
from anywarp.support.diagnostics import AnywarpError


@dataclass(frozen=True, eq=False)
class RelocatableUnit:
    """The relocatable device code of one source file."""

    label: str  # of its object
    manifest: Manifest
    targets: Mapping[str, Code]  # by device

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """Those of any target."""
        codes = self.targets.values()
        return tuple({(s.name, s.binding): s for code in codes for s in code.symbols}.values())

    def table(self, device: str) -> Table:
        code = self.targets[device]
        return Table(self.label, code.width, code.symbols)


class Object:
    """An object, a shared library or a program."""

    def __init__(self, file: ElfFile, archive: str = "") -> None:
        self.file, self.label, self.archive = file, file.label, archive

    @cached_property
    def containers(self) -> list[list[container.ContainerEntry]]:
        """The finished images of each source file or device link."""
        return self._containers(container.SECTION)

    @cached_property
    def units(self) -> list[RelocatableUnit]:
        """One at most, unless `ld -r` has joined several objects."""
        units = []
        for entries in filter(None, self._containers(relocatable.SECTION)):
            with self._reading():
                payloads = {entry.device: relocatable.unpack(entry.code) for entry in entries}
            targets = {device: code for device, (_, code) in payloads.items()}
            units.append(RelocatableUnit(self.label, payloads[entries[0].device][0], targets))
        return units

    @cached_property
    def linked_units(self) -> set[str]:
        """The identities of the units whose device link this holds."""
        return {unit for entries in self.containers for entry in entries for unit in entry.linked}

    @cached_property
    def host_tables(self) -> list[Table]:
        sections = self.file.sections(host_symbols.SECTION)
        with self._reading():
            return [
                table for data in sections for table in host_symbols.read_tables(self.label, data)
            ]

    def require_our_format(self) -> None:
        """A shared library of another format has a runtime of its own, which reads that."""
        if self.file.is_object:
            _ = self.containers, self.units

    def host_width(self, symbol: str) -> int | None:
        """The width that the host code with that symbol saw, if it had one and we can tell."""
        listing = [t for t in self.host_tables if any(s.name == symbol for s in t.symbols)]
        widths = {table.width for table in listing or self.host_tables} or {
            max(entry.warp_size for entry in entries) for entries in self.containers if entries
        }
        return widths.pop() if len(widths) == 1 else None

    def _containers(self, section: str) -> list[list[container.ContainerEntry]]:
        sections = self.file.sections(section)
        with self._reading():
            return [entries for data in sections for entries in container.unpack_all(data)]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except AnywarpError as error:
            problem = error.diagnostic
            raise AnywarpError(f"in '{self.label}', {problem.message}", help=problem.help) from None
