"""Warn of a device variable whose size differs between the host code and a device image."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from anywarp.compiler.ir.interface import plain_name
from anywarp.compiler.ir.outline import Sizes
from anywarp.compiler.ir.text_module import TextModule
from anywarp.frontend.options import Source
from anywarp.support.diagnostics import Diagnostic


def size_warnings(
    source: Source, host: TextModule, width: int, narrower: Mapping[int, Path]
) -> str:
    """`narrower` has the device's IR at each width below the host's `width`."""
    sizes = Sizes(host.structs())
    code = (i for name, i in host.items() if i.is_function and name != "__cuda_register_globals")
    used = {name for function in code for name in function.references()}
    warnings = {}
    for device_width, ir in narrower.items():
        device = TextModule.read(ir)
        device_sizes = Sizes(device.structs())
        for name, item in device.items():
            if not (item.space and name in used and name in host and not item.is_constant):
                continue
            ours, theirs = sizes.of_variable(host[name]), device_sizes.of_variable(item)
            if ours and theirs and ours != theirs:
                warnings[name] = Diagnostic(
                    f"{source.name}: the device variable `{plain_name(name)}` has {ours[0]} bytes "
                    f"in host code, at warp size {width}, and {theirs[0]} at warp size "
                    f"{device_width}",
                    help="give it a type that does not depend on the warp size, or build for one "
                    "width with --offload-arch or --warp-size",
                    severity="warning",
                )
    return "".join(f"{warning}\n" for warning in warnings.values())
