"""`anywarp devices`: what `--device` and `--warp-size` can be."""

from __future__ import annotations

from anywarp.cli.parser import Parser
from anywarp.targets.devices import AMD_DEVICES, CPU_DEVICES, DEFAULT_DEVICE


def main(arguments: list[str]) -> None:
    summary = "List the devices, and the warp sizes that each can show a program."
    Parser("anywarp devices", summary).parse_args(arguments)
    rows = [("DEVICE", "WIDTH", "WARP SIZES", "RUNS ON")]
    for device in sorted(CPU_DEVICES, key=lambda device: device.width):
        sizes = ", ".join(map(str, device.warp_sizes))
        where = "this CPU (default)" if device == DEFAULT_DEVICE else "this CPU"
        rows.append((device.name, str(device.width), sizes, where))
    rows.append(("sm_75+", "32", "8, 16, 32", "an NVIDIA GPU: sm_75, sm_80, sm_90 and so on"))
    rows += [
        (device.name, str(device.width), ", ".join(map(str, device.warp_sizes)), "an AMD GPU")
        for device in AMD_DEVICES
    ]
    for name, width, sizes, where in rows:
        print(f"{name:8}{width:7}{sizes:15}{where}")
    print("\nTo HIP code, a CPU can pose as an AMD GPU of its width: cpu64:gfx906, cpu32:gfx1100.")
