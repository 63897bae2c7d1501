"""View the bytes that reached the host as the elements that kernels stored, and compare them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from anywarp.dynamic.trace import Event, Process

Array = NDArray[Any]
Mask = NDArray[np.bool_]

#: In place of the site of a write. Zero is for bytes that only the host wrote.
UNDEFINED: Final = 0xFFFFFFFF

_RELATIVE: Final = {"f16": 4e-3, "bf16": 3e-2, "f32": 1e-4, "f64": 1e-10}
#: What bits that were only passed on may be, by their size. The first is the likeliest.
_GUESSES: Final = {2: ("f16", "bf16"), 4: ("f32",), 8: ("f64",)}
_PLAUSIBLE: Final = {
    "f16": (1e-4, 7e4),
    "bf16": (1e-6, 1e6),
    "f32": (1e-20, 1e20),
    "f64": (1e-40, 1e40),
}


@dataclass(frozen=True, slots=True)
class Tolerance:
    relative: float | None = None  # None: what suits the type
    absolute: float | None = None  # None: the relative one, of a typical element


@dataclass(frozen=True)
class Transfer:
    """A range of one allocation, as it was when it reached the host."""

    process: Process
    event: Event

    @property
    def is_kept(self) -> bool:
        """False once a trace has reached its limit."""
        return bool(self.event["data"] >= 0 and self.event["runs"] >= 0)

    @cached_property
    def data(self) -> bytes:
        return self.process.read_data(self.event["data"], self.event["bytes"])

    @cached_property
    def runs(self) -> Array:
        """Rows of a length in bytes and the site that wrote them."""
        data = self.process.read_data(self.event["runs"], 8 * self.event["run_count"])
        return np.frombuffer(data, np.uint32).reshape(-1, 2)

    def writer(self, position: int) -> int:
        return int(self.runs[np.searchsorted(self.runs[:, 0].cumsum(), position, "right"), 1])

    def written_as(self) -> dict[str, Mask]:
        """Which bytes kernels wrote, by the type that they stored."""
        lengths, writers = self.runs.T
        by_type: dict[str, list[int]] = {}
        for writer in set(np.unique(writers).tolist()) - {0, UNDEFINED}:
            by_type.setdefault(self.process.sites[writer].type, []).append(writer)
        return {type: np.isin(writers, ids).repeat(lengths) for type, ids in by_type.items()}


@dataclass(frozen=True, slots=True)
class Column:
    """The elements of one type in a transfer."""

    type: str
    positions: Array  # of each element's first byte

    @property
    def size(self) -> int:
        return size_of(self.type)

    def bits(self, data: bytes) -> Array:
        start = int(self.positions[0]) % self.size
        whole = np.frombuffer(data, f"u{self.size}", (len(data) - start) // self.size, start)
        return whole.take(self.positions // self.size)


def size_of(type: str) -> int:
    """Wider integers are taken in pieces, and so are structs."""
    digits = "".join(filter(str.isdecimal, type))
    return min(int(digits) // 8, 8) if digits else 4


def columns(one: Transfer, other: Transfer) -> Iterator[Column]:
    """Addresses are left out: they differ from run to run."""
    types = one.written_as()
    taken = np.logical_or.reduce([*types.values(), np.zeros(len(one.data), bool)])
    for type, written in other.written_as().items():
        types[type] = types.get(type, False) | (written & ~taken)
    for type, written in types.items():
        size = size_of(type)
        starts = np.arange(-one.event["offset"] % size, len(written) - size + 1, size)
        if type != "ptr" and len(positions := starts[written[starts]]):
            yield Column(type, positions)


def numbers(type: str, bits: Array) -> Array:
    """The elements as doubles, to measure how far apart they are."""
    with np.errstate(invalid="ignore"):
        if type == "bf16":
            return (bits.astype(np.uint32) << 16).view(np.float32).astype(np.float64)
        if type in _RELATIVE:
            return bits.view(f"f{bits.itemsize}").astype(np.float64)
    integers = bits.view(f"i{bits.itemsize}").astype(np.float64)
    for guess in _guesses(type)[:1]:
        floats = numbers(guess, bits)
        return np.where(_is_plausible(guess, floats), floats, integers)
    return integers


def agree(type: str, one: Array, other: Array, tolerance: Tolerance) -> Mask:
    same: Mask = one == other
    if type in _RELATIVE:
        return same | _are_close(type, numbers(type, one), numbers(type, other), tolerance)
    for guess in _guesses(type):
        left, right = numbers(guess, one), numbers(guess, other)
        same |= _is_plausible(guess, left) & _are_close(guess, left, right, tolerance)
    if type.startswith("raw") and one.itemsize > 2 and not same.all():  # perhaps two smaller ones
        halves = [bits.view(f"u{one.itemsize // 2}") for bits in (one, other)]
        same |= (
            agree(f"raw{4 * one.itemsize}", halves[0], halves[1], tolerance).reshape(-1, 2).all(1)
        )
    if type == "raw" and len(one) % 2 == 0:  # perhaps halves of doubles
        left, right = (numbers("f64", words.view(np.uint64)) for words in (one, other))
        same |= (_is_plausible("f64", left) & _are_close("f64", left, right, tolerance)).repeat(2)
    return same


def is_float(type: str) -> bool:
    return type in _RELATIVE


def show(type: str, bits: int) -> str:
    size = size_of(type)
    number = float(numbers(type, np.array([bits], f"u{size}"))[0])
    signed = int.from_bytes(bits.to_bytes(size, "little"), "little", signed=True)
    if is_float(type) or number != float(signed):
        return f"{number:.{17 if size == 8 else 9}g}"
    return str(signed) if abs(signed) < 1 << 24 else f"{bits:#x}"


def _guesses(type: str) -> tuple[str, ...]:
    return _GUESSES.get(size_of(type), ()) if type.startswith("raw") else ()


def _is_plausible(type: str, values: Array) -> Mask:
    low, high = _PLAUSIBLE[type]
    plausible: Mask = (low < np.abs(values)) & (np.abs(values) < high)
    return plausible


def _are_close(type: str, one: Array, other: Array, tolerance: Tolerance) -> Mask:
    relative = _RELATIVE[type] if tolerance.relative is None else tolerance.relative
    absolute = tolerance.absolute
    if absolute is None:  # a sum that cancels to nearly nothing is as uncertain as its neighbours
        finite = np.abs(one[np.isfinite(one)])
        absolute = relative * float(np.quantile(finite, 0.5, method="lower")) if len(finite) else 0
    with np.errstate(all="ignore"):
        return np.isclose(one, other, relative, absolute, equal_nan=True)
