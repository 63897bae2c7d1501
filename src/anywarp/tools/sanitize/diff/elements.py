"""View the bytes that reached the host as the elements that kernels stored, and compare them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from anywarp.tools.sanitize.trace import Event, Process

Array = NDArray[Any]
Mask = NDArray[np.bool_]

#: In place of the site of a write. Zero is for bytes that only the host wrote.
UNDEFINED: Final = 0xFFFFFFFF

_RELATIVE: Final = {"f16": 4e-3, "bf16": 3e-2, "f32": 1e-4, "f64": 1e-10}


@dataclass(frozen=True, slots=True)
class Tolerance:
    relative: float | None = None  # None: what suits the type
    absolute: float | None = None  # None: as far as rounding moves that very value

    @property
    def is_chosen(self) -> bool:
        """The user's own holds for every value, and the type's only for one that was rounded."""
        return self.relative is not None or self.absolute is not None

    def allows_rounding(self, type: str) -> bool:
        """Whether rounding may excuse a difference: not under an absolute or tight tolerance."""
        usual = _RELATIVE.get(type, _RELATIVE["f32"])
        return self.absolute is None and (self.relative is None or self.relative >= usual)


EXACT: Final = Tolerance(0, 0)


@dataclass(frozen=True)
class Transfer:
    """A range of one allocation, as it was when it reached the host."""

    process: Process
    event: Event

    @property
    def is_kept(self) -> bool:
        """Whether the data was recorded. It is not once the trace has reached its size limit."""
        return bool(self.event["data"] >= 0 and self.event["runs"] >= 0)

    @cached_property
    def data(self) -> bytes:
        return self.process.read_data(self.event["data"], self.event["bytes"])

    @cached_property
    def runs(self) -> Array:
        """Who wrote the data, run-length encoded: each row is a length in bytes and a site."""
        data = self.process.read_data(self.event["runs"], 8 * self.event["run_count"])
        return np.frombuffer(data, np.uint32).reshape(-1, 2)

    def writer(self, position: int) -> int:
        return int(self.writers(np.array([position]))[0])

    def writers(self, positions: Array) -> Array:
        lengths, writers = self.runs.T
        found: Array = writers[np.searchsorted(lengths.cumsum(), positions, "right")]
        return found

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
    """The bytes in one element of a type. Structs and integers over 64 bits are split up."""
    digits = "".join(filter(str.isdecimal, type))
    return min(int(digits) // 8, 8) if digits else 4


def columns(one: Transfer, other: Transfer) -> Iterator[Column]:
    """Group two transfers' elements by stored type. Pointers are skipped: they always differ."""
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
    return bits.view(f"i{bits.itemsize}").astype(np.float64)


def agree(type: str, one: Array, other: Array, tolerance: Tolerance) -> Mask:
    """Which elements are equal, or within the tolerance if they were stored as floats."""
    same: Mask = one == other
    if not is_float(type):
        return same
    relative = _RELATIVE[type] if tolerance.relative is None else tolerance.relative
    left, right = numbers(type, one), numbers(type, other)
    with np.errstate(all="ignore"):
        return same | np.isclose(left, right, relative, tolerance.absolute or 0, equal_nan=True)


def gaps(type: str, one: Array, other: Array) -> Array:
    """How far apart the elements are. A NaN is infinitely far from all but another."""
    left, right = numbers(type, one), numbers(type, other)
    with np.errstate(all="ignore"):
        distance = np.nan_to_num(np.abs(left - right), nan=np.inf, posinf=np.inf)
    least = 0 if is_float(type) else 1  # a double cannot tell large integers apart
    return np.where(agree(type, one, other, EXACT), 0, np.maximum(distance, least))


def in_order(type: str, bits: Array) -> Array:
    return bits[np.argsort(numbers(type, bits), kind="stable")] if is_float(type) else np.sort(bits)


def is_float(type: str) -> bool:
    return type in _RELATIVE


def show(type: str, bits: int) -> str:
    size = size_of(type)

    def as_float(format: str) -> str:
        return f"{numbers(format, np.array([bits], f'u{size}'))[0]:.{17 if size == 8 else 9}g}"

    if is_float(type):
        return as_float(type)
    if (
        abs(signed := int.from_bytes(bits.to_bytes(size, "little"), "little", signed=True))
        < 1 << 24
    ):
        return str(signed)
    hint = f" ({as_float(f'f{8 * size}')} if it is a float)" if type.startswith("raw") else ""
    return f"{bits:#x}{hint}"
