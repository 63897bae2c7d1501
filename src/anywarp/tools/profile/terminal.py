"""A profile as a short table, and the costliest lines."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from anywarp.support.terminal import printable
from anywarp.tools.profile import sentences
from anywarp.tools.profile.advice import advise, cost
from anywarp.tools.profile.model import KernelProfile, ProgramProfile
from anywarp.tools.profile.sources import source_text

_MOST_KERNELS: Final = 40
_MOST_LINES: Final = 6
_LONGEST_NAME: Final = 36
_COLUMNS: Final = 100


def to_text(profile: ProgramProfile) -> str:
    kernels = list(profile.run.kernels.values())
    if not kernels:
        return ""
    ranked = sorted(kernels, key=lambda kernel: -cost(kernel.counters))
    shown = [kernel for kernel in kernels if kernel in ranked[:_MOST_KERNELS]]
    parts: list[Iterable[str]] = [
        _summary(profile, shown, len(kernels) - len(shown)),
        _costliest(profile, kernels),
    ]
    parts += [_details(profile, kernel) for kernel in shown]
    text = "\n\n".join(filter(None, ("\n".join(part) for part in parts)))
    return printable(text.replace("\t", " ")) + "\n"


def _summary(profile: ProgramProfile, kernels: list[KernelProfile], hidden: int) -> Iterator[str]:
    gpu, device = profile.request.gpu, profile.run.device
    yield f"{device.name}, with the memory rules and limits of {gpu.name} ({gpu.origin})"
    yield ""
    titles = ["kernel", "launches", "instructions", "SIMT", "divergent", "sectors", "x ideal"]
    rows = [[*titles, "passes", "x ideal", "collisions", "barriers", "occupancy"]]
    for kernel in kernels:
        counters = kernel.counters
        rows.append(
            [
                _short(kernel.name) + "*" * kernel.is_sampled,
                f"{len(kernel.launches):,}",
                f"{counters.instructions:,}",
                f"{counters.simt_efficiency:.0%}",
                _number(counters.divergent_branches),
                _number(counters.sectors),
                _ratio(counters.sectors, counters.ideal_sectors),
                _number(counters.passes),
                _ratio(counters.passes, counters.ideal_passes),
                _number(counters.atomic_collisions),
                _number(counters.barriers),
                f"{profile.occupancy(kernel.chief).occupancy:.0%}",
            ]
        )
    yield from _table(rows)
    if hidden:
        yield f"and {hidden} cheaper kernels, which --format json lists"
    if any(kernel.is_sampled for kernel in kernels):
        yield "* sampled by block"
    yield "Instructions are estimates" + (
        "." if profile.request.registers else ", and so are the registers behind occupancy."
    )


def _costliest(profile: ProgramProfile, kernels: list[KernelProfile]) -> Iterator[str]:
    found = [(advice, k) for k in kernels for advice in advise(k, profile.request.gpu)]
    found.sort(key=lambda pair: -pair[0].waste)
    if not found:
        yield "No line wastes much: lanes stay together, and accesses are near the ideal."
    for number, (advice, kernel) in enumerate(found[:_MOST_LINES]):
        yield from [""] * (number > 0)
        yield f"{advice.line}: {advice.kind} in `{_short(kernel.name)}`"
        if text := source_text(advice.line).strip():
            yield f"{advice.line.number:5} | {text[: _COLUMNS - 8]}"
        is_new = all(advice.remedy != earlier.remedy for earlier, _ in found[:number])
        yield from _wrapped([advice.finding, f"help: {advice.remedy}" * is_new])


def _details(profile: ProgramProfile, kernel: KernelProfile) -> list[str]:
    lines: list[str] = []
    latency = profile.latencies.get(kernel.chief)
    if latency or profile.occupancy(kernel.chief).occupancy <= 1 / 3:
        lines += _wrapped([sentences.about_occupancy(profile, kernel.chief)])
    if latency:
        lines += _wrapped([f"Latency, in a model: {sentences.about_latency(latency)}"])
        rows = [
            ["resident warps", *(str(point.warps) for point in latency.points)],
            ["cycles", *(f"{point.cycles:,.0f}" for point in latency.points)],
            ["busy", *(f"{point.utilization:.0%}" for point in latency.points)],
        ]
        lines += (f"    {row}" for row in _table(rows))
    if widths := profile.widths(kernel.name):
        rows = [["width", "instructions", "idle lanes", "requests", "sectors", "passes"]]
        for width, run in widths.items():
            found = run.counters
            counts = map(_number, (found.global_requests, found.sectors, found.passes))
            rows.append(
                [str(width), f"{found.instructions:,}", f"{1 - found.simt_efficiency:.0%}", *counts]
            )
        lines += (f"    {row}" for row in _table(rows))
        lines += _wrapped([*sentences.about_widths(widths), *sentences.about_parting(widths)])
    lines += _wrapped(filter(None, [sentences.about_regrouping(kernel)]))
    return [f"`{_short(kernel.name)}`", *lines] if lines else []


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    wrapper = textwrap.TextWrapper(
        _COLUMNS, "  ", "  ", break_long_words=False, break_on_hyphens=False
    )
    return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]


def _short(name: str) -> str:
    """Shorten a long kernel name: drop its namespaces, and then cut off its end."""
    if len(name) <= _LONGEST_NAME:
        return name
    stem, bracket, arguments = name.partition("<")
    name = stem.rpartition("::")[2] + bracket + arguments
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."


def _number(count: int) -> str:
    return f"{count:,}" if count else "-"


def _ratio(actual: int, ideal: int) -> str:
    return f"{actual / ideal:.2f}" if ideal else "-"
