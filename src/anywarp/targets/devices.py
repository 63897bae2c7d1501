"""The devices that code can be built for, and the warp sizes that each can show a program."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Final, Literal

from anywarp.support.diagnostics import AnywarpError

WARP_SIZES: Final = (8, 16, 32, 64)

WarpSizeChoice = int | Literal["native"]


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    width: int  # lanes in a hardware warp
    kind: Literal["cpu", "nvidia", "amd"]

    @property
    def poses_as(self) -> str:
        """The `gfx906` of `cpu64:gfx906`: the AMD target that a CPU shows to HIP code, if any."""
        return self.name.partition(":")[2]

    @property
    def amd_name(self) -> str:
        """The AMD target that this is, or poses as."""
        return self.name if self.kind == "amd" else self.poses_as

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
# A CPU can pose as more targets than the AMD back end builds for.
_POSES: Final = {
    f"gfx{number}": 64 if number.startswith("9") else 32
    for number in (
        *("900", "902", "904", "906", "908", "909", "90a", "90c", "940", "941", "942", "950"),
        *map(str, (*range(1010, 1014), *range(1030, 1037), *range(1100, 1104))),
        *map(str, (*range(1150, 1154), 1200, 1201)),
    )
}
_BY_NAME: Final = {device.name: device for device in CPU_DEVICES + AMD_DEVICES}
_CHOICES: Final = (
    f"the devices are {', '.join(_BY_NAME)}, sm_75 and later, and pairs such as cpu64:gfx906"
)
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
    cpu, _, shown = name.partition(":")
    if cpu not in (device.name for device in CPU_DEVICES) or shown not in _POSES:
        raise AnywarpError(f"unknown device '{name}'", help=_CHOICES)
    if (posing := posing_as(shown)).name != name:
        raise AnywarpError(
            f"{shown} has {posing.width} lanes, but {cpu} has {_BY_NAME[cpu].width}",
            help=f"use {posing.name}",
        )
    return posing


def posing_as(name: str) -> Device:
    """The CPU device that poses as an AMD target."""
    if name not in _POSES:
        raise AnywarpError(f"unknown AMD target '{name}'", help=f"they are {', '.join(_POSES)}")
    return Device(f"cpu{_POSES[name]}:{name}", _POSES[name], "cpu")
