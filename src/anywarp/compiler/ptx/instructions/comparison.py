"""Comparison and selection."""

from __future__ import annotations

import math
from typing import Final

from anywarp.compiler.ptx.instructions.bits import LOGIC
from anywarp.compiler.ptx.instructions.floating import BRAIN_HALVES, HALVES, pack, unpack
from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.table import form
from anywarp.compiler.ptx.terms import PtxValue, join
from anywarp.compiler.ptx.types import PRED, PtxType

_UNSIGNED: Final = {"lo": "lt", "ls": "le", "hi": "gt", "hs": "ge"}
_OPPOSITES: Final = {"equ": "ne", "neu": "eq", "ltu": "ge", "leu": "gt", "gtu": "le", "geu": "lt"}
ORDERED: Final = ("eq", "ne", "lt", "le", "gt", "ge")
_RELATIONS: Final = (*ORDERED, *_UNSIGNED, *_OPPOSITES, "num", "nan")

_OF_INTEGERS: Final = "|".join((*ORDERED, *_UNSIGNED))
_OF_FLOATS: Final = "|".join((*ORDERED, *_OPPOSITES, "num", "nan"))
_INTEGERS: Final = "b16|b32|b64|u16|u32|u64|s16|s32|s64"
_FLOATS: Final = f"f32|f64|{HALVES}|{BRAIN_HALVES}"
_ANSWERS: Final = f"u16|s16|u32|s32|f32|{HALVES}|{BRAIN_HALVES}"


@form("setp", f"{_OF_INTEGERS} and|or|xor? {_INTEGERS}", "p|q a b c?")
@form("setp", f"{_OF_FLOATS} and|or|xor? ftz? {_FLOATS}", "p|q a b c?")
def set_predicate(use: Operands) -> None:
    first, *second = _compare(use, use.type)
    use.write_pair(_combine(use, first), _combine(use, second[0] if second else ~first))


@form("set", f"{_OF_INTEGERS} and|or|xor? {_ANSWERS} {_INTEGERS}", "d a b c?")
@form("set", f"{_OF_FLOATS} and|or|xor? ftz? {_ANSWERS} {_FLOATS}", "d a b c?")
def set_value(use: Operands) -> PtxValue:
    target, source = use.types
    answers = [_combine(use, answer) for answer in _compare(use, source)]
    if target.is_float:
        one = pack([use.number(1).to_float(32)], target)
        return join([answer.choose(one, 0) for answer in answers])
    return join([answer.as_signed().to(target.bits // len(answers)) for answer in answers])


@form("selp", f"{_INTEGERS}|f32|f64", "d a b p")
def select(use: Operands) -> PtxValue:
    return use.read(3, PRED).choose(use.read(1), use.read(2))


@form("slct", f"ftz? {_INTEGERS}|f32|f64 s32|f32", "d a b c")
def select_by_sign(use: Operands) -> PtxValue:
    (tested,) = _values(use, 3, use.types[1])
    return (tested >= 0).choose(use.read(1), use.read(2))


@form("testp", "finite|infinite|number|notanumber|normal|subnormal f32|f64", "p a")
def classify(use: Operands) -> PtxValue:
    size = abs(use.read(1))
    subnormal = (size > 0) & (size < 2.0 ** (1 - use.type.bias))
    classes = {
        "finite": size < math.inf,
        "infinite": size.equals(math.inf),
        "number": ~size.is_nan(),
        "notanumber": size.is_nan(),
        "normal": (size < math.inf) & ~subnormal,
        "subnormal": subnormal,
    }
    return classes[use.choice(classes)]


def _values(use: Operands, position: int, type: PtxType) -> list[PtxValue]:
    bits = use.read(position, type)
    return unpack(bits, type, use.has("ftz") and type.name != "f64") if type.is_float else [bits]


def _compare(use: Operands, type: PtxType) -> list[PtxValue]:
    relation = use.choice(_RELATIONS)

    def holds(a: PtxValue, b: PtxValue) -> PtxValue:
        if relation in ("num", "nan"):
            return (a.is_nan() | b.is_nan()) ^ (relation == "num")
        if relation in _UNSIGNED:
            return a.as_unsigned().compare(_UNSIGNED[relation], b)
        if relation in _OPPOSITES:
            return ~a.compare(_OPPOSITES[relation], b)
        return a.compare(relation, b)

    return list(map(holds, _values(use, 1, type), _values(use, 2, type)))


def _combine(use: Operands, answer: PtxValue) -> PtxValue:
    combine = use.choice(LOGIC)
    use.expect_operands(4 if combine else 3)
    return LOGIC[combine](answer, use.read(3, PRED)) if combine else answer
