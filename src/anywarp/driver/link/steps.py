"""The whole of a link: check the modes, link the device code, then link the host's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from anywarp.compiler.ir.interface import plain_name
from anywarp.driver.link import resolution
from anywarp.driver.link.device_link import DeviceLink, as_text, empty_object, link_units
from anywarp.driver.link.host_link import link_program
from anywarp.driver.link.inputs import members_taken, open_inputs
from anywarp.driver.link.mismatches import (
    LinkError,
    Mention,
    check_agreement,
    made_for_another_width,
)
from anywarp.driver.options import BuildOptions, LinkPart
from anywarp.driver.toolkit import cublas
from anywarp.objects.contents import Object
from anywarp.objects.names import demangle
from anywarp.support.cache.inputs import Inputs
from anywarp.support.cache.store import Product
from anywarp.support.toolchain import Toolchain
from anywarp.support.toolchain.process import ToolError
from anywarp.support.toolchain.tracing import FileTrace


def link_everything(
    parts: Sequence[LinkPart], options: BuildOptions, toolchain: Toolchain
) -> tuple[Product, Inputs | None]:
    trace = FileTrace()
    link = _Link(parts, options, toolchain)
    devices = link.devices(link.ambiguous) if options.link.links_devices else DeviceLink()
    warnings = devices.warnings + link.check_host()
    replaced = {found.label for found in devices.replaced if not found.units}
    trace.read.update(part for _, part in parts if isinstance(part, str))  # lld may not see all
    parts = [part for part in parts if part[0] not in replaced]
    parts = [("the device link", devices.code), *parts] if devices.code else parts
    flags = options.link.flags
    if any(found.units for found in link.inputs) and any(found.archive for found in link.inputs):
        flags = [*flags, "-Wl,--fortran-common"]  # take a device link from an archive, as ld does
    calls_cublas = cublas.is_called(found.file for found in link.inputs)
    try:
        host = replace(options.link, flags=flags)
        product, used = link_program(parts, host, toolchain, calls_cublas, trace)
    except ToolError as error:
        complaints = error.output.replace(" ", "")
        for name, explained in link.missing_by_width(link.inputs):
            if f"`{demangle(name)}`".replace(" ", "") in complaints:
                raise explained from None
        raise
    product.notes["warnings"] = warnings + product.notes["warnings"]
    product.notes["kernels"] = devices.kernels
    return product, used


def link_devices_only(
    parts: Sequence[LinkPart], options: BuildOptions, toolchain: Toolchain
) -> Product:
    """For `-dlink`. Another linker will join the host code, and may be given more of it."""
    link = _Link(parts, options, toolchain)
    devices = link.devices([found for found in link.inputs if found.archive])
    warnings = devices.warnings + link.check_host()
    if link.mixes_widths:
        missing = (error.diagnostic for _, error in link.missing_by_width(link.taken))
        warnings += as_text(replace(problem, severity="warning") for problem in missing)
    return Product(devices.code or empty_object(toolchain), {"warnings": warnings})


class _Link:
    def __init__(
        self, parts: Sequence[LinkPart], options: BuildOptions, toolchain: Toolchain
    ) -> None:
        self._processor, self._toolchain = options.compile.processor, toolchain
        self.inputs = open_inputs(parts, options.link, toolchain)
        for found in self.inputs:
            found.require_our_format()
        widths = {table.width for found in self.inputs for table in found.host_tables}
        self.mixes_widths = len(widths) > 1
        members = [found for found in self.inputs if found.archive]
        matter = any(m.units or (self.mixes_widths and m.host_tables) for m in members)
        traced = members if matter else []
        asked, self.ambiguous = members_taken(traced, parts, options.link, toolchain)
        self.taken = [found for found in self.inputs if not found.archive] + asked

    def devices(self, possible: Sequence[Object]) -> DeviceLink:
        """`possible` are the members of archives that the host's linker may yet take."""
        members = [unit for found in self.inputs if found.archive for unit in found.units]
        units = resolution.with_members([u for found in self.taken for u in found.units], members)
        others = [unit for found in possible for unit in found.units]
        units = resolution.with_possible_members(units, others, members)
        if not units:
            return DeviceLink()
        return link_units(units, self.inputs, self._processor, self._toolchain)

    def check_host(self) -> str:
        tables = [table for found in self.taken for table in found.host_tables]
        return as_text(check_agreement(tables, "host")) if self.mixes_widths else ""

    def missing_by_width(self, users: Sequence[Object]) -> Iterator[tuple[str, LinkError]]:
        """Each host symbol that no input has, because one made it for another width."""
        owners = {name: o for o in self.inputs for name, is_own in o.file.symbols() if is_own}
        namesakes = defaultdict(list)
        for name in owners:
            namesakes[plain_name(name)].append(name)
        for user in users:
            for name, is_own in user.file.symbols():
                if not is_own and name not in owners and (others := namesakes[plain_name(name)]):
                    alike = (Mention(owners[o].label, owners[o].host_width(o), o) for o in others)
                    use = Mention(user.label, user.host_width(name), name)
                    if error := made_for_another_width(use, alike):
                        yield name, error
