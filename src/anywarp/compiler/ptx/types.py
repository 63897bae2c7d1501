"""PTX's types, as its modifiers name them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final


@dataclass(frozen=True, slots=True)
class PtxType:
    """`count` elements side by side, each of `width` bits. Only a float has an exponent."""

    name: str
    width: int
    count: int = 1
    exponent_bits: int = 0
    fraction_bits: int = 0

    @property
    def bits(self) -> int:
        return self.width * self.count

    @property
    def signed(self) -> bool:
        return self.name[0] == "s"

    @property
    def is_float(self) -> bool:
        return self.exponent_bits > 0

    @property
    def is_native_float(self) -> bool:
        """Whether we compute in it. Other floats are kept as bits, and widened to compute."""
        return self.name in ("f32", "f64")

    @property
    def element(self) -> PtxType:
        return TYPES[self.name.removesuffix("x2")]

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1


_FLOATS: Final = {
    "f64": (64, 11, 52),
    "f32": (32, 8, 23),
    "tf32": (32, 8, 10),
    "f16": (16, 5, 10),
    "bf16": (16, 8, 7),
    "e5m2": (8, 5, 2),
    "e4m3": (8, 4, 3),
}

TYPES: Final = {
    type.name: type
    for type in (
        PtxType("pred", 1),
        *(PtxType(f"{kind}{1 << log}", 1 << log) for kind in "bus" for log in range(8)),
        *(PtxType(f"{kind}16x2", 16, 2) for kind in "us"),
        *(PtxType(name, width, 1, *fields) for name, (width, *fields) in _FLOATS.items()),
        *(
            PtxType(f"{name}x2", width, 2, *fields)
            for name, (width, *fields) in _FLOATS.items()
            if width < 32
        ),
    )
}

PRED: Final = TYPES["pred"]
U32: Final = TYPES["u32"]
S32: Final = TYPES["s32"]
U64: Final = TYPES["u64"]
