"""Derive the polynomials of include/anywarp/math and native/math by Remez exchange.

Needs mpmath. With arguments, it makes only the fits whose names contain one of them.
"""

import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from mpmath import mp

Real = Any  # mpmath has no type stubs
GRID_POINTS = 600
EXCHANGES = 8


@dataclass(frozen=True)
class Fit:
    """A polynomial close to `target` on [low, high], in error multiplied by `weight`."""

    name: str
    target: Callable[[Real], Real]
    weight: Callable[[Real], Real]
    low: float
    high: float
    terms: dict[str, int]  # by C type


def minimax(fit: Fit, terms: int) -> tuple[list[Real], Real]:
    """The coefficients, constant first, and their largest weighted error."""
    middle, radius = mp.mpf(fit.low + fit.high) / 2, mp.mpf(fit.high - fit.low) / 2
    nodes = (middle - radius * mp.cospi((i + 0.5) / GRID_POINTS) for i in range(GRID_POINTS))
    grid = [(x, fit.target(x), abs(fit.weight(x))) for x in nodes]
    peaks = [grid[(2 * i + 1) * GRID_POINTS // (2 * terms + 2)] for i in range(terms + 1)]
    for _ in range(EXCHANGES):
        rows = [[x**k for k in range(terms)] + [(-1) ** i / w] for i, (x, _, w) in enumerate(peaks)]
        coefficients = list(mp.lu_solve(rows, [y for _, y, _ in peaks]))[:terms]
        errors = {x: (mp.polyval(coefficients[::-1], x) - y) * w for x, y, w in grid}
        signed = [(errors[point[0]], point) for point in grid]
        lobes = groupby(signed, key=lambda pair: pair[0] > 0)
        tops = [max(lobe, key=lambda pair: abs(pair[0])) for _, lobe in lobes]
        while len(tops) > terms + 1:
            tops.pop(0 if abs(tops[0][0]) < abs(tops[-1][0]) else -1)
        peaks = [point for _, point in tops]
    return coefficients, max(map(abs, errors.values()))


def literal(value: Real, c_type: str) -> str:
    if c_type == "double":
        return repr(float(value))
    return f"{struct.unpack('f', struct.pack('f', float(value)))[0]:.9g}f"


def of_root(function: Callable[[Real], Real]) -> Callable[[Real], Real]:
    return lambda square: function(mp.sqrt(square))


def erfinv_ratio(w: Real) -> Real:
    """erfinv(x) / x, where w = -log(1 - x * x)."""
    x = mp.sqrt(-mp.expm1(-w))
    log_erfc = -w - mp.log1p(x)
    return mp.findroot(lambda t: mp.log(mp.erfc(t)) - log_erfc, mp.sqrt(w)) / x


def scaled_erfcx(t: Real) -> Real:
    """(1 + 2 x) erfcx(x), where t = (x - 4) / (x + 4)."""
    x = 4 * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)


def stirling_rest(x: Real) -> Real:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


# Each weight turns the polynomial's error into the relative error of the function built on it.
FITS = (
    Fit(
        "(exp(r) - 1 - r) / r^2",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.exp(r) + 1e-3,
        -0.347, 0.347, {"float": 5, "double": 10},
    ),
    Fit(
        "(2^r - 1) / r",
        lambda r: (2**r - 1) / r,
        lambda r: (abs(r) + 0.1) / 2**r,
        -0.5, 0.5, {"float": 6, "double": 11},
    ),
    Fit(
        "(2^r - 1) / r, for a float result",
        lambda r: (2**r - 1) / r,
        lambda r: (abs(r) + 0.1) / 2**r,
        -0.5, 0.5, {"double": 7},
    ),
    Fit(
        "(log(1 + f) - f) / f^2",
        lambda f: (mp.log1p(f) - f) / f**2,
        lambda f: abs(f) + 0.1,
        -0.293, 0.415, {"float": 9},
    ),
    Fit(
        "(2 atanh(s) - 2 s) / s^3 in s^2",
        of_root(lambda s: 2 * (mp.atanh(s) - s) / s**3),
        lambda z: z / 2,
        0, 0.0295, {"double": 7},
    ),
    Fit(
        "2 atanh(s) / (s log(2)) in s^2, for a float result",
        of_root(lambda s: 2 * mp.atanh(s) / s / mp.ln2),
        lambda z: mp.ln2 / 2,
        0, 0.0295, {"double": 5},
    ),
    Fit(
        "(sin(r) - r) / r^3 in r^2",
        of_root(lambda r: (mp.sin(r) - r) / r**3),
        lambda z: z,
        0, 0.63, {"float": 3, "double": 6},
    ),
    Fit(
        "(cos(r) - 1 + r^2 / 2) / r^4 in r^2",
        of_root(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4),
        lambda z: z**2,
        0, 0.63, {"float": 3, "double": 6},
    ),
    Fit(
        "(atan(t) - t) / t^3 in t^2",
        of_root(lambda t: (mp.atan(t) - t) / t**3),
        lambda z: z,
        0, 1, {"float": 9, "double": 20},
    ),
    Fit(
        "(asin(t) - t) / t^3 in t^2",
        of_root(lambda t: (mp.asin(t) - t) / t**3),
        lambda z: z,
        0, 0.36, {"float": 6, "double": 15},
    ),
    Fit(
        "(tanh(x) - x) / x^3 in x^2",
        of_root(lambda x: (mp.tanh(x) - x) / x**3),
        lambda z: z,
        0, 0.36, {"float": 5},
    ),
    Fit(
        "erf(x) / x - 1 in x^2",
        of_root(lambda x: mp.erf(x) / x - 1),
        lambda z: 1,
        0, 1, {"float": 7},
    ),
    Fit(
        "erfc(1 + t)^(1/4)",
        lambda t: mp.erfc(1 + t) ** 0.25,
        lambda t: 4 * mp.erfc(1 + t) ** 0.75,
        0, 3, {"float": 9},
    ),
    Fit("erfinv(x) / x in w", erfinv_ratio, lambda w: 1, 0, 5, {"double": 11}),
    Fit(
        "erfinv(x) u / x in u = w^-1/2",
        lambda u: erfinv_ratio(u**-2) * u,
        lambda u: 1,
        0.036, 0.448, {"double": 16},
    ),
    Fit(
        "(2 atanh(u / 2) - u - u^3 / 12) / u^5 in u^2",
        of_root(lambda u: (2 * mp.atanh(u / 2) - u - u**3 / 12) / u**5),
        lambda z: z**2,
        0, 0.118, {"double": 7},
    ),
    Fit(
        "-log(erfc(x)) / x - 1",
        lambda x: -mp.log(mp.erfc(x)) / x - 1,
        lambda x: x * mp.erfc(x) / mp.erf(x),
        0, 6, {"double": 25},
    ),
    Fit(
        "(1 + 2 x) erfcx(x) - 1 in t",
        lambda t: scaled_erfcx(t) - 1,
        lambda t: 1,
        -1, 1, {"double": 24},
    ),
    Fit(
        "erfinv(x) / x in w - 25 / 8",
        lambda v: erfinv_ratio(v + 3.125),
        lambda v: 1 / (v + 7),
        -3.125, 3.125, {"double": 23},
    ),
    Fit(
        "(1 / gamma(1 + u) - 1) / (u^2 - u) in u - 1 / 2",
        lambda t: (mp.rgamma(1.5 + t) - 1) / (t * t - 0.25),
        lambda t: 1,
        -0.5, 0.5, {"double": 14},
    ),
    Fit(
        "x times the rest of Stirling's formula, in 1 / x^2",
        of_root(lambda r: stirling_rest(1 / r) / r),
        mp.sqrt,
        0, 1 / 64, {"double": 6},
    ),
)  # fmt: skip


def main() -> None:
    mp.dps = 50
    for fit in FITS:
        if not any(part in fit.name for part in sys.argv[1:] or [""]):
            continue
        for c_type, terms in fit.terms.items():
            coefficients, error = minimax(fit, terms)
            print(f"// {fit.name}, {c_type}, error {float(error):.1e}")
            print(", ".join(literal(c, c_type) for c in reversed(coefficients)))


if __name__ == "__main__":
    main()
