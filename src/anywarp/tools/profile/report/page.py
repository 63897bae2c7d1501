"""Gather what the template shows. Jinja escapes all of it."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Any, Final

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from anywarp.compiler.instrument.profiler.abi import MemorySpace
from anywarp.targets.gpus.occupancy import occupancy, warps_by_block_size
from anywarp.tools.profile import sentences
from anywarp.tools.profile.advice import advise, cost
from anywarp.tools.profile.images import Line
from anywarp.tools.profile.model import KernelProfile, ProgramProfile
from anywarp.tools.profile.records import Example
from anywarp.tools.profile.report import charts
from anywarp.tools.profile.report.charts import Chart, line_chart
from anywarp.tools.profile.report.listing import listing
from anywarp.tools.profile.report.timeline import Row, timeline
from anywarp.tools.profile.sources import source_text
from anywarp.tools.sanitize.wording import counted, lane_list

#: What keeps the file small, however long the program ran. Kernels share the last three.
_MOST_KERNELS: Final = 32
_MOST_LINES: Final = 2000
_MOST_ROWS: Final = 1600
_MOST_ACCESSES: Final = 640
_LONGEST_TIMELINE: Final = 200


def to_html(profile: ProgramProfile, title: str) -> str:
    kernels = sorted(profile.run.kernels.values(), key=lambda kernel: -cost(kernel.counters))
    shown = kernels[:_MOST_KERNELS]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,.0f}".format,
        "percent": "{:.0%}".format,
        "counted": counted,
        "lanes": lane_list,
    }
    return environment.get_template("page.html").render(
        title=title,
        profile=profile,
        gpu=profile.request.gpu,
        views=[_View(profile, kernel, number, len(shown)) for number, kernel in enumerate(shown)],
        hidden=len(kernels) - len(shown),
        sentences=sentences,
        frame=charts,
    )


class _View:
    def __init__(
        self, profile: ProgramProfile, kernel: KernelProfile, number: int, sharers: int
    ) -> None:
        self._profile, self._gpu, self._sharers = profile, profile.request.gpu, sharers
        self.kernel, self.launch, self.id = kernel, kernel.chief, f"k{number}"
        self.advice = advise(kernel, self._gpu)[:5]
        self.listing = listing(kernel, _MOST_LINES // sharers)
        self.anchors = {entry.line: f"{self.id}-l{n}" for n, entry in enumerate(self.listing)}
        self.occupancy = profile.occupancy(self.launch)
        self.latency = profile.latencies.get(self.launch)
        self.widths = profile.widths(kernel.name)

    @cached_property
    def timeline(self) -> tuple[list[Row], bool]:
        """The rows, and whether they reach the warp's end."""
        rows = timeline(self.launch) if self.launch.detail else []
        most = min(_MOST_ROWS // self._sharers, _LONGEST_TIMELINE)
        return rows[:most], len(rows) <= most and bool(self.latency and self.latency.is_whole)

    @cached_property
    def accesses(self) -> list[dict[str, Any]]:
        """For the script: the worst request of each kind on each line, the worst first."""
        examples = self.launch.detail.examples if self.launch.detail else []
        worst: dict[tuple[Line, int, MemorySpace], Example] = {}
        for example in sorted(examples, key=lambda example: example.ideal - example.actual):
            site = self.launch.image[example.site]
            worst.setdefault((site.line, site.kind, example.space), example)
        return [self._access(e) for e in worst.values()][: _MOST_ACCESSES // self._sharers]

    @staticmethod
    def excerpt(line: Line) -> str:
        return source_text(line).strip()[:60]

    def occupancy_charts(self) -> list[Chart]:
        gpu, launch = self._gpu, self.launch
        threads, registers, shared = (
            launch.threads,
            self._profile.registers(launch),
            launch.shared_bytes,
        )

        def warps(registers: int, shared: int) -> int:
            return occupancy(gpu, threads, registers, shared).warps_per_sm

        by_size = warps_by_block_size(gpu, registers, shared) | {threads: warps(registers, shared)}
        by_registers = {n: warps(n, shared) for n in range(1, gpu.registers_per_thread + 1)}
        sizes = [*range(0, gpu.shared_per_block + 1, 1024), shared]
        by_shared = {size: warps(registers, size) for size in sizes}
        return [
            line_chart("Resident warps", label, values, own, top=gpu.most_warps, steps=True)
            for label, values, own in (
                ("threads in a block", by_size, threads),
                ("registers of a thread", by_registers, registers),
                ("bytes of shared memory in a block", by_shared, shared),
            )
        ]

    def latency_charts(self) -> list[Chart]:
        assert self.latency
        points, own = self.latency.points, self.occupancy.warps_per_sm
        cycles = {point.warps: point.cycles for point in points}
        busy = {point.warps: 100 * point.utilization for point in points}
        resource = sentences.RESOURCES[points[-1].bottleneck]
        return [
            line_chart("Cycles until all are done", "resident warps", cycles, own),
            line_chart(f"Use of {resource}, in %", "resident warps", busy, own, top=100),
        ]

    def _access(self, example: Example) -> dict[str, Any]:
        site, is_shared = self.launch.image[example.site], example.space == MemorySpace.SHARED
        taken = counted(example.actual, *(("pass", "passes") if is_shared else ("sector",)))
        what = f"{example.space.name} {site.kind.name}".lower()
        return {
            "label": f"{Path(site.line.file).name}:{site.line.number}, {what}: {taken}",
            "summary": f"Warp {example.warp} of block {example.block} moves "
            f"{counted(site.size, 'byte')} a lane in {taken}. The ideal is {example.ideal}.",
            "anchor": self.anchors.get(site.line),
            "size": site.size,
            "width": self.launch.width,
            "banks": self._gpu.memory.banks if is_shared else 0,
            "phase": example.phase_lanes,
            "shares": site.kind.name != "ATOMIC",
            "lanes": example.addresses,
        }
