"""A matrix instruction's arithmetic for one sum, in scalar code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from anywarp.compiler.middle.matrix_forms import (
    KEPT_BITS,
    Element,
    MatrixProduct,
    Summation,
    bits_of,
)
from anywarp.compiler.ptx.formats import narrow, widen
from anywarp.compiler.ptx.terms import PtxValue
from anywarp.compiler.ptx.types import TYPES


@dataclass(frozen=True, slots=True)
class MatrixLine:
    """A row of A or a column of B. Floats are taken apart, and integers stay in their words."""

    values: list[PtxValue]
    magnitudes: list[PtxValue]


def elements(cell: PtxValue, element: Element) -> list[PtxValue]:
    """The floats or the double in a cell, or the cell itself if it holds integers."""
    type = TYPES[element.name]
    return [widen(part, type) for part in cell.split(type.bits)] if type.is_float else [cell]


def read_line(form: MatrixProduct, cells: Sequence[PtxValue], element: Element) -> MatrixLine:
    values = [value for cell in cells for value in elements(cell, element)]
    if form.summation is not Summation.ALIGNED:
        return MatrixLine(values, [])
    width = 32 if element is Element.f16 else 64  # enough for any product
    magnitudes = [_magnitude(value, element).to(width) for value in values]
    return MatrixLine([value.to(width) for value in values], magnitudes)


def add_dot_product(
    form: MatrixProduct, left: MatrixLine, right: MatrixLine, total: PtxValue
) -> PtxValue:
    """Takes one of the `elements` of the sums, and gives its new bits.

    An aligned sum that rounds to zero has no sign.
    """
    pairs = list(zip(left.values, right.values, strict=True))
    if form.summation is Summation.ALIGNED:
        exact = _aligned_sum(form, left, right, total)
        if form.sums is Element.f16:
            half = narrow(exact, TYPES["f16"])
            return half.unless(half.equals(0x8000), 0)
        nearest = exact.to(32)
        too_large = (abs(nearest.to(64)) > abs(exact)) & (abs(exact) < 2.0**128)
        bits = nearest.as_bits() - too_large.to(32)
        return bits.unless(bits.equals(0x80000000), 0).unless(exact.is_nan(), 0x7FFFFFFF)
    if form.summation is Summation.FUSED:
        for a, b in pairs:
            total = a.call("fma", b, total)
        return total.to(bits_of(form.sums)).as_bits()
    products = total.like(0)
    for a, b in pairs:
        products += _of_integers(form, a, b)
    saturates = form.summation is Summation.SATURATING
    return total.call("sadd.sat", products) if saturates else total + products


def _of_integers(form: MatrixProduct, a: PtxValue, b: PtxValue) -> PtxValue:
    if form.left is Element.b1:
        return (a & b if form.summation is Summation.COUNT_AND else a ^ b).call("ctpop")
    first, second = (
        [field.to(32) for field in word.as_signed(type.name[0] == "s").split(bits_of(type))]
        for word, type in ((a, form.left), (b, form.right))
    )
    return sum((x * y for x, y in zip(first, second, strict=True)), a.like(0))


def _aligned_sum(
    form: MatrixProduct, left: MatrixLine, right: MatrixLine, addend: PtxValue
) -> PtxValue:
    """Each term is cut to 25 bits below the largest exponent, and a double holds their sum."""
    width = left.values[0].width
    top = _magnitude(addend, form.sums).to(width)
    for a, b in zip(left.magnitudes, right.magnitudes, strict=True):
        product = a * b
        top = top.unless(product > top, product)
    top, least = top.to(64), 2.0**form.least_alignment
    unit = top.unless(top < least, least) * 2.0**-KEPT_BITS
    scale = unit.like(1) / unit
    # Only zeros meet a scale that is too large for a float.
    near_scale = scale if width == 64 else scale.unless(scale > 2.0**100, 2.0**100).to(32)
    total = (addend.to(64) * scale).call("trunc") + 0.0
    for a, b in zip(left.values, right.values, strict=True):
        total += (a * b * near_scale).call("trunc").to(64)
    return total * unit


def _magnitude(value: PtxValue, element: Element) -> PtxValue:
    """The power of two that the element's exponent field stands for, or zero for zero."""
    bias = TYPES[element.name].bias
    field = (value.as_bits() & 0x7F800000).max(128 - bias << 23).min(127 + bias << 23)
    return field.as_float().unless(value.equals(0), 0)
