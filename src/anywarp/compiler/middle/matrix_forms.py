"""What the `kind` of a matrix operation says: its shapes, its types and which lane holds what.

A matrix here is a set of *lines*, the rows of A or the columns of B, each `depth` elements long. A
lane holds *cells* of it: words, or pairs of words for doubles. `include/anywarp/matrix/forms.h`
numbers the kinds in the same way, with one hexadecimal digit a field.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Final

from anywarp.compiler.ir.operations import FRAGMENT, LOGICAL, operation
from anywarp.compiler.ir.values import Instruction, Int

Element = IntEnum("Element", "f16 bf16 tf32 f32 f64 s32 s8 u8 s4 u4 b1", start=0)
_BITS: Final = dict(zip(Element, (16, 16, 32, 32, 64, 32, 8, 8, 4, 4, 1), strict=True))


def bits_of(element: Element) -> int:
    return _BITS[element]


def cell_words(element: Element) -> int:
    return 2 if element is Element.f64 else 1


def per_cell(element: Element) -> int:
    return max(32 // _BITS[element], 1)


class Spread(IntEnum):
    """How lanes share out a product's matrices."""

    NVIDIA = 0  # each group of four lanes has every eighth line, and takes turns along it
    MFMA = 1  # for AMD's three, lane `l` has a stretch of line `l % lines`
    RDNA3 = 2
    RDNA4 = 3


#: An aligned sum keeps so many bits below its largest exponent.
KEPT_BITS: Final = 25


class Summation(IntEnum):
    """How the products are added to a sum."""

    ALIGNED = 0  # as by a Hopper GPU: all cut to 25 bits below the largest exponent, then added
    FUSED = 1  # one fused multiply-add after another
    WRAPPING = 2
    SATURATING = 3
    COUNT_AND = 4
    COUNT_XOR = 5


@dataclass(frozen=True, slots=True)
class MatrixProduct:
    """Sum `(i, j)` gains the dot product of line `i` of `left` and line `j` of `right`."""

    left: Element
    right: Element
    sums: Element
    left_lines: int
    right_lines: int
    depth: int
    spread: Spread
    summation: Summation

    @staticmethod
    def of(call: Instruction) -> MatrixProduct:
        left, right, sums, *sizes, spread, summation = _digits(call, 8)
        rows, columns, depth = (1 << size for size in sizes)
        types = Element(left), Element(right), Element(sums)
        return MatrixProduct(*types, rows, columns, depth, Spread(spread), Summation(summation))

    @property
    def kind(self) -> int:
        sizes = (_log(n) for n in (self.left_lines, self.right_lines, self.depth))
        return _number(self.left, self.right, self.sums, *sizes, self.spread, self.summation)

    @property
    def lanes(self) -> int:
        return 64 if self.spread is Spread.MFMA else 32

    @property
    def cells(self) -> int:
        """In one line of an operand."""
        return self.depth // per_cell(self.left)

    @property
    def words(self) -> tuple[int, int, int]:
        """How many a lane has of `left`, of `right` and of the sums."""
        line, sums = self.depth * _BITS[self.left], self.right_lines * _BITS[self.sums]
        lane = 32 * self.lanes
        return (
            self.left_lines * line // lane,
            self.right_lines * line // lane,
            self.left_lines * sums // lane,
        )

    @property
    def least_alignment(self) -> int:
        """What an aligned sum takes for its largest exponent, if all of them are smaller."""
        return -21 if self.sums is Element.f16 else -133

    @property
    def neighbours(self) -> int:
        """How many sums in a row, along `j`, one lane has."""
        if self.spread is Spread.MFMA:
            return 1 if self.sums is Element.f64 else 4
        return {Spread.NVIDIA: 2, Spread.RDNA3: 1, Spread.RDNA4: 8}[self.spread]


@dataclass(frozen=True, slots=True)
class FragmentAccess:
    """A load or store of a matrix that is spread as NVIDIA's are, `run` elements to a lane's turn.

    A row in memory is a line or, if `transposed`, one element of every line. Row `r` lies `r`
    strides past the pointer if `strided`, and otherwise as many bytes past it as lane `r` says.
    """

    bits: int
    run: int
    lines: int
    depth: int
    transposed: bool
    strided: bool
    stores: bool

    @staticmethod
    def of(call: Instruction) -> FragmentAccess:
        *sizes, transposed, strided, stores = _digits(call, 7)
        bits, run, lines, depth = (1 << size for size in sizes)
        return FragmentAccess(bits, run, lines, depth, transposed > 0, strided > 0, stores > 0)

    @property
    def kind(self) -> int:
        sizes = map(_log, (self.bits, self.run, self.lines, self.depth))
        return _number(*sizes, self.transposed, self.strided, self.stores)

    @property
    def words(self) -> int:
        return self.lines * self.depth * self.bits // (32 * 32)

    @property
    def tiles(self) -> list[tuple[int, int]]:
        """The first line and the first element of each part of which a lane has one run."""
        turns = range(0, self.depth, 4 * self.run)
        return [(line, start) for start in turns for line in range(0, self.lines, 8)]


def moves_fragment(inst: Instruction, *, stores: bool) -> bool:
    """Whether this is a store of a fragment, or else whether it is a load of one."""
    is_access = operation(inst) in (FRAGMENT, LOGICAL[FRAGMENT])
    return is_access and FragmentAccess.of(inst).stores == stores


def _log(power: int) -> int:
    return power.bit_length() - 1


def _number(*digits: int) -> int:
    return sum(digit << 4 * place for place, digit in enumerate(digits))


def _digits(call: Instruction, count: int) -> list[int]:
    """Of the kind, which follows the width in a logical operation."""
    kind = call.arguments[call.callee.startswith("anywarp.warp.")]
    assert isinstance(kind, Int)
    return [kind.value >> 4 * place & 15 for place in range(count)]
