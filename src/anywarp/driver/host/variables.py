"""Warn of a device variable that has another size in an image than the host code believes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from anywarp.compiler.ir.interface import plain_name
from anywarp.compiler.ir.outline import Sizes, outline
from anywarp.frontend.options import Source
from anywarp.support.diagnostics import Diagnostic


def size_warnings(source: Source, host_ir: Path, width: int, narrower: Mapping[int, Path]) -> str:
    """`narrower` has the device's IR at each width below the host's `width`."""
    text = os.fsdecode(host_ir.read_bytes())
    items, sizes = outline(text), Sizes(text)
    code = (i for name, i in items.items() if i.is_function and name != "__cuda_register_globals")
    used = {name for function in code for name in function.references()}
    warnings = {}
    for device_width, ir in narrower.items():
        text = os.fsdecode(ir.read_bytes())
        device_sizes = Sizes(text)
        for name, item in outline(text).items():
            if not (item.space and name in used and name in items and not item.is_constant):
                continue
            ours, theirs = sizes.of_variable(items[name]), device_sizes.of_variable(item)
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
