"""Video instructions, which work on the bytes and halves of words."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Final

from anywarp.compiler.ptx.instructions.comparison import ORDERED
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.syntax import Compound, Operand, Placeholder, PtxName
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue, join
from anywarp.compiler.ptx.types import U32, PtxType

_TYPE: Final = "u32|s32"
_RELATION: Final = "|".join(ORDERED)
_PART: Final = "b[0-3]|h[01]"
_WIDTHS: Final = {"b": 8, "h": 16}
_OPERATIONS: Final[dict[str, Callable[[PtxValue, PtxValue], PtxValue]]] = {
    "add": operator.add,
    "sub": operator.sub,
    "absdiff": lambda a, b: abs(a - b),
    "avrg": lambda a, b: a + b + (a + b >= 0).to(a.width) >> 1,
    "min": PtxValue.min,
    "max": PtxValue.max,
    "shl": operator.lshift,
    "shr": operator.rshift,
}
_PACKED: Final = "|".join(
    f"v{name}{count}" for count in (2, 4) for name in _OPERATIONS if not name.startswith("sh")
)


@form("vadd|vsub|vabsdiff|vmin|vmax", f"{_TYPE} {_TYPE} {_TYPE} sat? add|min|max?", "d a b c?")
@form("vshl|vshr", f"{_TYPE} {_TYPE} u32 sat? clamp|wrap add|min|max?", "d a b c?")
@form("vset", f"{_TYPE} {_TYPE} {_RELATION} add|min|max?", "d a b c?")
def on_parts(use: Operands) -> None:
    """As PTX defines them. An H100 departs from that in merges, and in some saturating forms."""
    result_type, (a_type, b_type) = use.type, use.types[-2:]
    a, b = _part(use, use.operands[1], a_type), _part(use, use.operands[2], b_type)
    b = b.min(32) if use.has("clamp") else b & 31 if use.has("wrap") else b
    target, place = _selected(use, use.operands[0], _PART)
    width, second = _WIDTHS[place[0]] if place else 32, use.choice(("add", "min", "max"))
    use.expect_operands(4 if place or second else 3)
    result = _compute(use, a, b, width)
    if second:
        result = _OPERATIONS[second](result, use.read(3, result_type).to(64))
    if place:
        parts = use.read(3, U32).split(width)
        parts[int(place[1])] = result.to(width)
        result = join(parts)
    use.write(target, result.to(32))


@form("vmad", f"{_TYPE} {_TYPE} {_TYPE} po? sat? shr7|shr15?", "d a b c")
def multiply_add(use: Operands) -> PtxValue:
    """As PTX defines it. An H100 departs from that when it saturates or scales whole words."""
    (a, minus_a), (b, minus_b), (c, minus_c) = map(_unnegated, use.operands[1:])
    product = _part(use, a, use.types[1]).to(128) * _part(use, b, use.types[2]).to(128)
    signed = use.types[1].signed or use.types[2].signed or minus_a != minus_b or minus_c
    addend = use.read(c, U32).as_signed(signed)
    total = (-product if minus_a != minus_b else product) + (~addend if minus_c else addend).to(128)
    total += int(minus_c or use.has("po"))
    total >>= int(use.choice(("shr7", "shr15"))[3:] or 0)
    return (total.saturate(32, signed) if use.has("sat") else total).to(32)


@form(_PACKED, f"{_TYPE} {_TYPE} {_TYPE} sat|add?", "d a b c")
@form("vset2|vset4", f"{_TYPE} {_TYPE} {_RELATION} add?", "d a b c")
def on_all_parts(use: Operands) -> None:
    count = int(use.opcode[-1])
    width, letter = 32 // count, "h" if count == 2 else "b"
    pattern = f"{letter}[0-{2 * count - 1}]{{{count}}}"
    sources = [_selected(use, operand, pattern) for operand in use.operands[1:3]]
    pool = [part for source, _ in sources for part in use.read(source, U32).split(width)]

    def picked(side: int) -> list[PtxValue]:
        order = map(int, sources[side][1][:0:-1]) if sources[side][1] else None
        parts = [pool[n] for n in order or range(side * count, (side + 1) * count)]
        return [part.as_signed(use.types[side - 2].signed).to(32).as_signed() for part in parts]

    target, mask = _selected(use, use.operands[0], "h(0|1|10)" if count == 2 else "b(?=.)3?2?1?0?")
    results = [_compute(use, a, b, width) for a, b in zip(picked(0), picked(1), strict=True)]
    chosen = {n: result for n, result in enumerate(results) if not mask or str(n) in mask}
    base = use.read(3, U32)
    if use.has("add"):
        use.write(target, sum(chosen.values(), base))
    else:
        parts = enumerate(base.split(width))
        use.write(target, join([chosen.get(n, kept).to(width) for n, kept in parts]))


def _compute(use: Operands, a: PtxValue, b: PtxValue, width: int) -> PtxValue:
    if relation := use.choice(ORDERED):
        return a.compare(relation, b).to(a.width).as_signed()
    result = _OPERATIONS[use.opcode[1:].rstrip("24")](a, b)
    return result.saturate(width, use.type.signed) if use.has("sat") else result


def _selected(use: Operands, operand: Operand, pattern: str) -> tuple[Operand, str]:
    """The operand without its selector, and the selector."""
    if not isinstance(operand, PtxName | Placeholder) or not operand.selector:
        return operand, ""
    if not re.fullmatch(pattern, operand.selector):
        raise use.wrong(operand, "has a suffix that does not belong here")
    return replace(operand, selector=""), operand.selector


def _part(use: Operands, operand: Operand, type: PtxType) -> PtxValue:
    operand, place = _selected(use, operand, _PART)
    word = use.read(operand, type)
    return (word.split(_WIDTHS[place[0]])[int(place[1])] if place else word).to(64).as_signed()


def _unnegated(operand: Operand) -> tuple[Operand, bool]:
    if isinstance(operand, Compound) and operand.operator == "-" and len(operand.operands) == 1:
        return operand.operands[0], True
    return operand, False
