"""The geometry of a small line chart. The template draws it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

WIDTH: Final = 360
HEIGHT: Final = 210
LEFT, RIGHT, TOP, BOTTOM = 52, WIDTH - 16, 26, HEIGHT - 40


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    x_label: str
    summary: str  # the data in words, for those who cannot see it
    path: str
    dots: list[tuple[float, float]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    marker: tuple[float, float, str] | None  # the point that is this launch's


def line_chart(
    title: str,
    x_label: str,
    values: Mapping[int, float],
    marked: int | None,
    *,
    top: float = 0,
    steps: bool = False,
) -> Chart:
    """Lay out `values`. With `steps`, each value is drawn flat back to the previous point."""
    x_end, y_end = max(values), top or _round_up(max(values.values()))

    def place(x: float, y: float) -> tuple[float, float]:
        across, up = x / x_end, y / y_end
        return round(LEFT + across * (RIGHT - LEFT), 1), round(BOTTOM - up * (BOTTOM - TOP), 1)

    pairs = sorted(values.items())
    if steps:
        following = [*(y for _, y in pairs[1:]), None]
        pairs = pairs[:1] + [p for p, y in zip(pairs, following, strict=True) if p[1] != y]
    first, *rest = points = [place(*pair) for pair in pairs]
    moves = "".join(f"V{y}H{x}" if steps else f"L{x} {y}" for x, y in rest)
    marker = None
    if marked is not None and marked in values:
        marker = (*place(marked, values[marked]), "this launch")
    return Chart(
        title,
        x_label,
        "; ".join(f"{x}: {_short(y)}" for x, y in pairs),
        f"M{first[0]} {first[1]}{moves}",
        [] if steps else points,
        [(place(x, 0)[0], _short(x)) for x in (x_end * n // 4 for n in range(5))],
        [(place(0, y)[1], _short(y)) for y in (y_end * n / 4 for n in range(5))],
        marker,
    )


def _round_up(value: float) -> float:
    """Round the top of an axis up to a number whose quarters make short labels."""
    unit = 10 ** math.floor(math.log10(max(value, 1)))
    return float(next(n * unit for n in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if n * unit >= value))


def _short(value: float) -> str:
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if value >= unit:
            return f"{value / (1e3 if suffix == 'k' else unit):.3g}{suffix}"
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
