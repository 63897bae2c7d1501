"""The table of instructions. A new instruction is a new row, in a module of `instructions/`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Final, TypeVar

from anywarp.compiler.ptx.operands import Operands
from anywarp.compiler.ptx.registers import PtxError
from anywarp.compiler.ptx.terms import PtxValue
from anywarp.compiler.ptx.types import TYPES

#: Emits an instruction's code. A term that it returns goes to the first operand.
Meaning = Callable[[Operands], PtxValue | None]
_M = TypeVar("_M", bound=Meaning)


@dataclass(frozen=True)
class Form:
    """One way to write an instruction.

    `modifiers` is a row of slots such as `hi|lo sat? s32`, each a choice that `?` makes optional.
    As in ptxas, only types have to keep their order. `operands` are names, optional likewise.
    """

    opcodes: str
    modifiers: str
    operands: str
    meaning: Meaning

    @cached_property
    def slots(self) -> list[tuple[list[str], bool]]:
        """The choices for each slot, and whether it must be filled."""
        return [(slot.rstrip("?").split("|"), slot[-1] != "?") for slot in self.modifiers.split()]

    def fits(self, modifiers: Sequence[str]) -> bool:
        empty, last_type = dict(enumerate(self.slots)), -1
        for modifier in modifiers:
            slot = next((n for n, (choices, _) in empty.items() if modifier in choices), None)
            if slot is None or (modifier in TYPES and slot < last_type):
                return False
            last_type = slot if modifier in TYPES else last_type
            del empty[slot]
        return not any(required for _, required in empty.values())

    def takes(self, count: int) -> bool:
        names = self.operands.split()
        return sum(name[-1] != "?" for name in names) <= count <= len(names)


FORMS: Final[list[Form]] = []
_BY_OPCODE: Final[defaultdict[str, list[Form]]] = defaultdict(list)


def form(opcodes: str, modifiers: str = "", operands: str = "") -> Callable[[_M], _M]:
    """Add a row. The meaning's docstring, if it has one, is a note in the manual."""

    def add(meaning: _M) -> _M:
        FORMS.append(Form(opcodes, modifiers, operands, meaning))
        for opcode in opcodes.split("|"):
            _BY_OPCODE[opcode].append(FORMS[-1])
        return meaning

    return add


@cache
def find_form(opcode: str, modifiers: tuple[str, ...], operand_count: int) -> Form:
    if opcode not in _BY_OPCODE:
        raise PtxError(f"the instruction `{opcode}` is not supported")
    forms = _BY_OPCODE[opcode]
    known = {choice for form in forms for choices, _ in form.slots for choice in choices}
    if unknown := next((modifier for modifier in modifiers if modifier not in known), None):
        raise PtxError(f"the modifier `.{unknown}` is not supported on `{opcode}`")
    fitting = [form for form in forms if form.fits(modifiers)]
    if not fitting:
        raise PtxError(f"no supported form of `{opcode}` has just these modifiers")
    if found := next((form for form in fitting if form.takes(operand_count)), None):
        return found
    wanted = ", ".join(fitting[0].operands.split()) or "none"
    raise PtxError(f"found {operand_count} operands, expected {wanted}", help="")
