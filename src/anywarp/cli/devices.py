"""`anywarp devices`: what `--device` and `--warp-size` can be."""

from __future__ import annotations

from anywarp.cli.parser import Parser
from anywarp.devices import CPU_DEVICES, DEFAULT_DEVICE


def main(arguments: list[str]) -> None:
    summary = "List the devices, and the warp sizes that each can show a program."
    Parser("anywarp devices", summary).parse_args(arguments)
    rows = [("DEVICE", "WIDTH", "WARP SIZES", "RUNS ON")]
    for device in sorted(CPU_DEVICES, key=lambda device: device.width):
        sizes = ", ".join(map(str, device.warp_sizes))
        where = "this CPU (default)" if device == DEFAULT_DEVICE else "this CPU"
        rows.append((device.name, str(device.width), sizes, where))
    for name, width, sizes, where in rows:
        print(f"{name:8}{width:7}{sizes:15}{where}")
