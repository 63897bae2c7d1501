"""What a profile is asked for, and what it holds."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from anywarp.targets.devices import Device
from anywarp.targets.gpus.architectures import Architecture, find_architecture
from anywarp.targets.gpus.occupancy import Occupancy, occupancy
from anywarp.tools.profile.counters import Counters, total
from anywarp.tools.profile.images import Line
from anywarp.tools.profile.latency import Latency, model_latency
from anywarp.tools.profile.records import CountedLaunch, Records


def architecture_for(device: Device, name: str | None) -> Architecture:
    """The GPU of that name, else the one that the device poses as, else one that is as wide."""
    return find_architecture(
        name or device.poses_as or ("gfx942" if device.width == 64 else "sm_90")
    )


@dataclass(frozen=True, slots=True)
class ProfileRequest:
    device: Device
    gpu: Architecture
    stride: int = 0  # count one block in so many; 0 goes by cost
    registers: int = 0  # in place of the estimate
    sweeps: bool = False
    wants_detail: bool = False  # traces, for the latency model and the report
    order_file: str | None = None


@dataclass(frozen=True)
class KernelProfile:
    """All the launches of one name."""

    name: str
    launches: list[CountedLaunch]

    @cached_property
    def counters(self) -> Counters:
        return total(launch.counters for launch in self.launches)

    @cached_property
    def lines(self) -> dict[Line, Counters]:
        if len(self.launches) == 1:
            return self.launches[0].lines
        parts: defaultdict[Line, list[Counters]] = defaultdict(list)
        for launch in self.launches:
            for line, counters in launch.lines.items():
                parts[line].append(counters)
        return {line: total(parts[line]) for line in sorted(parts)}

    @cached_property
    def chief(self) -> CountedLaunch:
        """The representative launch: the largest, preferring those with a detailed trace."""
        return max(self.launches, key=lambda x: (x.detail is not None, x.counters.instructions))

    @property
    def is_sampled(self) -> bool:
        return any(launch.is_sampled for launch in self.launches)


@dataclass(frozen=True)
class ProfiledRun:
    device: Device
    status: int | None  # negative for a signal, and None if it ran out of time
    records: Records

    @property
    def has_failed(self) -> bool:
        return self.status != 0 or "faulted" in self.records.others

    @cached_property
    def kernels(self) -> dict[str, KernelProfile]:
        found: dict[str, KernelProfile] = {}
        for launch in self.records.launches:
            found.setdefault(launch.name, KernelProfile(launch.name, [])).launches.append(launch)
        return found


@dataclass(frozen=True)
class ProgramProfile:
    request: ProfileRequest
    run: ProfiledRun
    sweep: list[ProfiledRun]  # narrowest first
    remarks: list[str]

    def registers(self, launch: CountedLaunch) -> int:
        """Registers per thread: as requested, or the estimate capped so that a block fits an SM."""
        gpu = self.request.gpu
        fitting = (
            count
            for count in range(min(launch.registers, gpu.registers_per_thread), 0, -1)
            if occupancy(gpu, min(launch.threads, gpu.threads_per_block), count, 0).blocks_per_sm
        )
        return self.request.registers or next(fitting)

    def occupancy(self, launch: CountedLaunch) -> Occupancy:
        gpu = self.request.gpu
        return occupancy(gpu, launch.threads, self.registers(launch), launch.shared_bytes)

    @cached_property
    def latencies(self) -> dict[CountedLaunch, Latency]:
        chiefs = (kernel.chief for kernel in self.run.kernels.values())
        return {
            launch: model_latency(launch, self.request.gpu, self.occupancy(launch).warps_per_sm)
            for launch in chiefs
            if launch.detail
        }

    def widths(self, name: str) -> dict[int, KernelProfile]:
        """This kernel's profile at each warp size of the sweep at which it was launched."""
        return {run.device.width: run.kernels[name] for run in self.sweep if name in run.kernels}
