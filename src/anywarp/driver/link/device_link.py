"""The device link: from relocatable units to one object that holds their finished images."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Final

from anywarp.compiler.middle.unsupported import UndefinedError
from anywarp.compiler.options import PtxasOptions
from anywarp.driver import device
from anywarp.driver.host import assembly as host
from anywarp.driver.link import mismatches, resolution
from anywarp.frontend.options import CompileOptions
from anywarp.objects import container, records
from anywarp.objects.contents import Object, RelocatableUnit
from anywarp.objects.names import demangle
from anywarp.objects.symbols import Symbol
from anywarp.support.cache import inputs as cache_inputs
from anywarp.support.cache import store
from anywarp.support.diagnostics import AnywarpError, Diagnostic
from anywarp.support.paths import INCLUDE_DIR
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.fingerprint import setting
from anywarp.targets.devices import find_device
from anywarp.targets.processors import BASELINES

_NO_EXECUTABLE_STACK: Final = '.section .note.GNU-stack,"",%progbits\n'


@dataclass(slots=True)
class DeviceLink:
    code: bytes | None = None  # None if nothing had to be linked
    kernels: list[dict[str, Any]] = field(default_factory=list)
    warnings: str = ""
    replaced: list[Object] = field(default_factory=list)  # earlier device links of the same units


def link_units(
    units: Sequence[RelocatableUnit],
    inputs: Sequence[Object],
    processor: str | None,
    toolchain: Toolchain,
) -> DeviceLink:
    """Link those of `units` that need it. `inputs` are all the objects that the link can see."""
    result, everything = DeviceLink(), [unit for found in inputs for unit in found.units]
    earlier = [found for found in inputs if found.file.is_object and found.linked_units]
    groups, result.replaced = resolution.unfinished(units, everything, earlier)
    assembly = []
    with tempfile.TemporaryDirectory(prefix="anywarp-") as folder:
        scratch = Path(folder)
        for number, group in enumerate(groups):
            targets = resolution.common_targets(group)
            result.warnings += as_text(_check(group, targets))
            if not any(unit.manifest.registers for unit in group):
                continue
            names = resolution.new_names(group)
            linker = _Linker(group, names, everything, processor, toolchain, scratch)
            images = linker.images(targets)
            (scratch / f"{number}.bin").write_bytes(images.data)
            result.kernels += images.notes["kernels"]
            result.warnings += images.notes["warnings"]
            registered = {
                unit.manifest: {s.name: new[s.name] for s in unit.symbols if _is_asked_for(s, new)}
                for unit, new in zip(group, names, strict=True)
                if unit.manifest.registers
            }
            assembly.append(records.link_assembly(f"{number}.bin", registered))
        if assembly:
            result.code = _assemble(scratch, "".join(assembly), toolchain)
    return result


def as_text(warnings: Iterable[Diagnostic]) -> str:
    return "".join(f"{warning}\n" for warning in dict.fromkeys(warnings))


def empty_object(toolchain: Toolchain) -> bytes:
    with tempfile.TemporaryDirectory(prefix="anywarp-") as scratch:
        return _assemble(Path(scratch), "", toolchain)


def _assemble(scratch: Path, text: str, toolchain: Toolchain) -> bytes:
    host.append_assembly(scratch, text + _NO_EXECUTABLE_STACK)
    return host.object_of_assembly(scratch, toolchain)


def _is_asked_for(symbol: Symbol, names: dict[str, str]) -> bool:
    return symbol.kind != "function" and symbol.name in names


def _check(group: Sequence[RelocatableUnit], targets: Sequence[str]) -> list[Diagnostic]:
    warnings = []
    for target in targets:
        tables = [unit.table(target) for unit in group]
        mismatches.check_duplicates(tables)
        warnings += mismatches.check_agreement(tables, "device")
    for unit in (unit for unit in group if unit.manifest.registers):
        for lost in (target for target in unit.targets if target not in targets):
            lacking = next(other for other in group if lost not in other.targets)
            message = f"{unit.label} will not run on {lost}: {lacking.label} has no code for it"
            advice = "compile both with the same --offload-arch"
            warnings.append(Diagnostic(message, help=advice, severity="warning"))
    return warnings


@dataclass(frozen=True, slots=True)
class _Linker:
    group: Sequence[RelocatableUnit]
    names: Sequence[dict[str, str]]
    everything: Sequence[RelocatableUnit]  # where a missing symbol may be, under another name
    processor: str | None
    toolchain: Toolchain
    scratch: Path

    def images(self, targets: Sequence[str]) -> store.Product:
        """The group's container. It is kept, so an edit costs only the group that it touches."""
        identities = tuple(unit.manifest.identity for unit in self.group)
        key = store.key("device link", setting(self.toolchain), identities, self.processor)
        if found := store.load(key):
            return found
        with device.BackEnd() as back_end:
            entries = [replace(self._image(t, back_end), linked=identities) for t in targets]
        kernels = [asdict(kernel) for entry in entries for kernel in entry.kernels]
        notes = {"kernels": kernels, "warnings": device.warnings_of(entries)}
        product = store.Product(container.pack(entries), notes)
        store.save(key, product, cache_inputs.NONE)
        return product

    def _image(self, target: str, back_end: device.BackEnd) -> container.ContainerEntry:
        from anywarp.driver.link.join import join

        widths = {
            new.get(symbol.name, symbol.name): unit.targets[target].width
            for unit, new in zip(self.group, self.names, strict=True)
            for symbol in unit.targets[target].symbols
            if symbol.kind == "kernel" and symbol.binding != "undefined"
        }
        ir = self.scratch / "linked.ll"
        text = join(self.group, self.names, target, str(INCLUDE_DIR))
        ir.write_text(text, encoding="ascii", errors="replace")
        try:
            options = self._options(target, set(widths.values()))
            (entry,) = back_end.compile(ir, [options], self.toolchain)
        except UndefinedError as error:
            raise self._explain(error, target) from None
        kernels = (replace(k, warp_size=widths.get(k.symbol)) for k in entry.kernels)
        return replace(entry, kernels=tuple(kernels))

    def _options(self, target: str, kernel_widths: set[int]) -> CompileOptions:
        """For what the units must share, the most careful choice that any of them made."""
        manifests = [unit.manifest for unit in self.group]
        executors = {manifest.executor for manifest in manifests}
        baselines = [name for name in BASELINES if any(m.processor == name for m in manifests)]
        options = CompileOptions(
            mode=min(kernel_widths) if len(kernel_widths) == 1 else "native",
            executor="threads" if "threads" in executors else min(executors),
            architectures=[max(unit.targets[target].cuda_arch for unit in self.group)],
            optimize_device=all(manifest.optimize for manifest in manifests),
            ptxas=PtxasOptions.strictest([manifest.ptxas for manifest in manifests]),
            jit="always" if any(manifest.jit for manifest in manifests) else "never",
            checks=any(manifest.checks for manifest in manifests),
            processor=self.processor or next(iter(baselines), None),
        )
        return options.for_target(find_device(target))

    def _explain(self, error: UndefinedError, target: str) -> AnywarpError:
        location = error.diagnostic.location
        users = [
            (not symbol.needed, number, unit.table(target))
            for number, unit in enumerate(self.group)
            for symbol in unit.targets[target].symbols
            if symbol.name == error.symbol
        ]
        if not users:
            return error
        user = min(users)[2]
        tables = (unit.table(target) for unit in self.everything if target in unit.targets)
        definitions = (
            mismatches.mention(table, s) for table in tables for s in table.symbols if s.is_visible
        )
        use = mismatches.Mention(user.label, user.width, error.symbol, location)
        return mismatches.made_for_another_width(use, definitions) or AnywarpError(
            f"undefined device {error.kind} `{demangle(error.symbol)}`, used by {user.label}",
            location,
            "add the file or static library that defines it, compiled with -rdc=true; "
            "device code in a shared library cannot be reached",
        )
