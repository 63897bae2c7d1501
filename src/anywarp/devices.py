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

_AMD_DEVICES: Final = (
    *(Device(name, 64, "amd") for name in ("gfx906", "gfx90a", "gfx942", "gfx950")),
    *(Device(name, 32, "amd") for name in ("gfx1030", "gfx1100", "gfx1201")),
)
_BY_NAME: Final = {device.name: device for device in CPU_DEVICES + _AMD_DEVICES}
_CHOICES: Final = "the devices are " + ", ".join(device.name for device in CPU_DEVICES)


def find_device(name: str) -> Device:
    """The device of that name, if code can be built for it."""
    device = _look_up(name)
    if device.kind != "cpu":
        raise AnywarpError(
            f"{name} is a GPU, and GPU devices are not supported yet",
            help=f"the device cpu{device.width} runs the program with the same warp size",
        )
    return device


def find_targets(names: str) -> tuple[Device, ...]:
    """The devices in a list such as `cpu32,cpu64`, each once."""
    return tuple(dict.fromkeys(find_device(name.strip()) for name in names.split(",")))


def _look_up(name: str) -> Device:
    if name in _BY_NAME:
        return _BY_NAME[name]
    if re.fullmatch(r"sm_\d{2,3}[af]?", name):
        return Device(name, 32, "nvidia")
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
