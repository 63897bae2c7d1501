"""The devices that code can be built for, and the warp sizes that each can show a program."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Final, Literal

from anywarp.diagnostics import AnywarpError

WARP_SIZES: Final = (8, 16, 32, 64)

WarpSizeChoice = int | Literal["native"]


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    width: int  # lanes in a hardware warp
    kind: Literal["cpu", "nvidia", "amd"]

    @property
    def warp_sizes(self) -> tuple[int, ...]:
        return tuple(size for size in WARP_SIZES if size <= self.width)

    @property
    def capability(self) -> int:
        """The 90 of `sm_90`, or 0 for a device that is not NVIDIA's."""
        return int(self.name[3:].rstrip("af")) if self.kind == "nvidia" else 0

    def warp_size(self, choice: WarpSizeChoice) -> int:
        """The width that a program sees here. Emulation can only split a hardware warp."""
        if choice == "native":
            return self.width
        if choice > self.width:
            raise AnywarpError(
                f"warp size {choice} is wider than the {self.width} lanes of device {self.name}",
                help=f"build for cpu{choice}, or give `--warp-size {self.width}` or less",
            )
        return choice


CPU_DEVICES: Final = tuple(Device(f"cpu{width}", width, "cpu") for width in (32, 64, 16, 8))
DEFAULT_DEVICE: Final = CPU_DEVICES[0]
DEFAULT_TARGETS: Final = CPU_DEVICES[:2]

AMD_DEVICES: Final = (
    *(Device(name, 64, "amd") for name in ("gfx906", "gfx90a", "gfx942", "gfx950")),
    *(Device(name, 32, "amd") for name in ("gfx1030", "gfx1100", "gfx1201")),
)
_BY_NAME: Final = {device.name: device for device in CPU_DEVICES + AMD_DEVICES}
_CHOICES: Final = f"the devices are {', '.join(_BY_NAME)}, and sm_75 and later"
_NVIDIA_BEFORE_HOPPER: Final = (75, 80, 86, 87, 89)


def find_targets(names: str) -> tuple[Device, ...]:
    """The devices in a list such as `cpu32,cpu64`, each once."""
    return tuple(dict.fromkeys(find_device(name.strip()) for name in names.split(",")))


def require_cpu(device: Device, command: str) -> Device:
    if device.kind != "cpu":
        raise AnywarpError(
            f"`anywarp {command}` runs on CPU devices, and {device.name} is a GPU",
            help=f"the device cpu{device.width} runs the program with the same warp size",
        )
    return device


def find_device(name: str) -> Device:
    if name in _BY_NAME:
        return _BY_NAME[name]
    if re.fullmatch(r"sm_\d{2,3}[af]?", name):
        gpu = Device(name, 32, "nvidia")
        if gpu.capability < 90 and gpu.capability not in _NVIDIA_BEFORE_HOPPER:
            older = ", ".join(f"sm_{number}" for number in _NVIDIA_BEFORE_HOPPER)
            raise AnywarpError(
                f"code cannot be built for {name}",
                help=f"NVIDIA's devices are {older}, and sm_90 and later",
            )
        return gpu
    # In `cpu64:gfx906` the second name is for HIP's macros. CUDA code sees only the CPU.
    cpu, _, shown = (_BY_NAME.get(part) for part in name.partition(":"))
    if not (cpu and shown and (cpu.kind, shown.kind) == ("cpu", "amd")):
        raise AnywarpError(f"unknown device '{name}'", help=_CHOICES)
    if cpu.width != shown.width:
        raise AnywarpError(
            f"{shown.name} has {shown.width} lanes, but {cpu.name} has {cpu.width}",
            help=f"use cpu{shown.width}:{shown.name}",
        )
    return cpu
