"""Read and write the operands of one instruction."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.operations import SHARED_WINDOW
from anywarp.compiler.ir.types import I64, PTR, IntType, PointerType
from anywarp.compiler.ir.values import Block, Int, Value
from anywarp.compiler.ptx.constants import evaluate
from anywarp.compiler.ptx.registers import VECTOR_LENGTHS, Binding, PtxError, Register, RegisterFile
from anywarp.compiler.ptx.special import SPECIAL_REGISTERS
from anywarp.compiler.ptx.syntax import (
    Address,
    Compound,
    Operand,
    Pair,
    Placeholder,
    PtxInstruction,
    PtxName,
    PtxVector,
    Real,
)
from anywarp.compiler.ptx.terms import PtxValue, join
from anywarp.compiler.ptx.types import PRED, TYPES, U64, PtxType

_COMPONENTS: Final = {letter: n for names in ("xyzw", "rgba") for n, letter in enumerate(names)}


@dataclass(frozen=True, slots=True)
class Asm:
    """What belongs to one `asm` statement."""

    template: str
    volatile: bool
    registers: Mapping[int | str, Register]
    constants: Mapping[int | str, int]  # the immediates, signed as nvcc prints them


class Operands:
    """An instruction where it stands. Methods take an operand, or its position."""

    def __init__(
        self,
        frame: RegisterFile,
        asm: Asm,
        labels: Mapping[str, Block],
        instruction: PtxInstruction,
    ) -> None:
        self.frame, self.asm, self._labels = frame, asm, labels
        self.builder: Builder = frame.builder
        self.opcode, self.modifiers = instruction.opcode, instruction.modifiers
        self.operands = instruction.operands
        self.types = [TYPES[name] for name in self.modifiers if name in TYPES]

    # Modifiers

    @property
    def type(self) -> PtxType:
        return self.types[0]

    @property
    def vector_length(self) -> int:
        return VECTOR_LENGTHS.get(self.choice(VECTOR_LENGTHS), 1)

    def has(self, *modifiers: str) -> bool:
        return bool(self.choice(modifiers))

    def choice(self, among: Iterable[str]) -> str:
        return next((modifier for modifier in among if modifier in self.modifiers), "")

    def expect_operands(self, count: int) -> None:
        if len(self.operands) != count:
            raise PtxError(f"found {len(self.operands)} operands, expected {count}", help="")

    # Sources

    def number(self, value: int, width: int = 32) -> PtxValue:
        return PtxValue(self.builder, Int(IntType(width), value))

    def read(self, which: int | Operand, type: PtxType | None = None) -> PtxValue:
        """A wider register is cut to `type`, which by default is the instruction's."""
        type, operand = type or self.type, self._operand(which)
        if isinstance(operand, Compound) and operand.operator == "!" and type is PRED:
            return ~self.read(operand.operands[0], PRED)
        if parts := self.elements(operand):
            part_type = self._part_type(operand, type.bits, len(parts))
            bits = join([self.read(part, part_type) for part in parts])
        elif (value := self._evaluate(operand)) is None:
            bits = self.whole(operand)
            if type is PRED and bits.width > 1:
                raise self.wrong(operand, "is not a predicate")
        else:
            bits = self.number(self._encode(operand, value, type), type.bits)
        bits = bits.to(type.bits)
        return bits.as_float() if type.is_native_float else bits.as_signed(type.signed)

    def sources(self, type: PtxType | None = None) -> list[PtxValue]:
        return [self.read(operand, type) for operand in self.operands[1:]]

    def whole(self, which: int | Operand) -> PtxValue:
        """All the bits of a register, or the address of a variable in its own space."""
        operand = self._operand(which)
        if reader := SPECIAL_REGISTERS.get(_dotted(operand)):
            return reader(self.frame)
        if isinstance(operand, Compound) and operand.operator in ("+", "-"):
            base, offset = operand.operands[0], operand.operands[-1]
            if base is not offset:
                distance = self.immediate(offset) * (1 if operand.operator == "+" else -1)
                return self.whole(base) + distance
        found = self._binding(operand)
        if isinstance(found, Register):
            return found.read()
        if isinstance(found, tuple):
            raise self.wrong(operand, "is a vector")
        generic = self.builder.cast("addrspacecast", found, PTR)
        address = PtxValue(self.builder, self.builder.cast("ptrtoint", generic, I64))
        return self.shared_offset(address) if _is_shared(found) else address

    def mask(self, which: int | Operand) -> Value:
        """A set of lanes, as wide as its operand is."""
        operand = self._operand(which)
        if isinstance(operand, Placeholder) or self._evaluate(operand) is None:
            return self.whole(operand).to(64).value
        return Int(I64, self.immediate(operand))

    def immediate(self, which: int | Operand) -> int:
        operand = self._operand(which)
        if not isinstance(value := self._evaluate(operand), int):
            raise self.wrong(operand, "is not an integer constant")
        return value

    def is_predicate(self, which: int | Operand) -> bool:
        operand = self._operand(which)
        found = self.frame.find(operand.text) if isinstance(operand, PtxName) else None
        negated = isinstance(operand, Compound) and operand.operator == "!"
        return negated or (isinstance(found, Register) and found.width == 1)

    def is_lane_mask(self, which: int | Operand) -> bool:
        return _dotted(self._operand(which)).startswith("%lanemask_")

    def label(self, which: int) -> Block:
        operand = self.operands[which]
        if _dotted(operand) not in self._labels:
            raise self.wrong(operand, "is not a label of this `asm` statement")
        return self._labels[_dotted(operand)]

    # Vectors and destinations

    def elements(self, which: int | Operand) -> tuple[Operand, ...]:
        """The elements of a vector, or nothing if the operand is not one."""
        operand = self._operand(which)
        if isinstance(operand, PtxName) and not operand.selector:
            found = self.frame.find(operand.text)
            letters = "xyzw"[: len(found)] if isinstance(found, tuple) else ""
            return tuple(replace(operand, selector=letter) for letter in letters)
        return operand.elements if isinstance(operand, PtxVector) else ()

    def vector(self, which: int, length: int) -> tuple[Operand, ...]:
        elements = self.elements(which) or (self.operands[which],)
        if len(elements) != length:
            raise self.wrong(self.operands[which], f"should have {length} elements")
        return elements

    def write(self, which: int | Operand, term: PtxValue) -> None:
        """A wider register is filled as the term's sign asks."""
        operand = self._operand(which)
        if parts := self.elements(operand):
            width = self._part_type(operand, term.width, len(parts)).bits
            for part, bits in zip(parts, term.as_bits().split(width), strict=True):
                self.write(part, bits)
        elif _dotted(operand) != "_":
            register = None if _dotted(operand) in SPECIAL_REGISTERS else self._binding(operand)
            if not isinstance(register, Register):
                raise self.wrong(operand, "cannot be written")
            register.write(term)

    def write_pair(self, first: PtxValue, second: PtxValue) -> None:
        """Write `d|p`, or only `d`."""
        target = self.operands[0]
        self.write(target.first if isinstance(target, Pair) else target, first)
        if isinstance(target, Pair):
            self.write(target.second, second)

    # Addresses

    def pointer(self, which: int, space: str | None = None) -> Value:
        """The generic pointer for `[a]`, in `space` or else in that which the modifiers name."""
        operand, builder = self.operands[which], self.builder
        if not isinstance(operand, Address) or len(operand.parts) != 1:
            raise self.wrong(operand, "is not an address in brackets")
        base, offset = operand.parts[0], 0
        while isinstance(base, Compound) and base.operator in "+-" and len(base.operands) == 2:
            offset += self.immediate(base.operands[1]) * (1 if base.operator == "+" else -1)
            base = base.operands[0]
        if isinstance(base, PtxName) and isinstance(found := self.frame.find(base.text), Value):
            return builder.offset(builder.cast("addrspacecast", found, PTR), offset)
        is_register = isinstance(base, PtxName | Placeholder)
        address = self.whole(base) if is_register else self.read(base, U64)
        if (space or self.space) == "shared":
            return self.shared_pointer(address + offset)
        if address.width < 64:
            raise self.wrong(base, "is too narrow for an address outside shared memory")
        return builder.offset(builder.cast("inttoptr", address.value, PTR), offset)

    @property
    def space(self) -> str:
        spaces = ("global", "local", "const", "shared", "shared::cta", "shared::cluster")
        return self.choice(spaces).partition("::")[0]

    def shared_pointer(self, address: PtxValue) -> Value:
        """A GPU reads only the low bits of `address`, so a generic one serves as well."""
        if address.width > 32:
            address = address.unless((address >> 32).nonzero(), self.shared_offset(address))
        return self.builder.offset(SHARED_WINDOW(self.builder), address.to(32).to(64).value)

    def shared_offset(self, generic: PtxValue) -> PtxValue:
        start = self.builder.cast("ptrtoint", SHARED_WINDOW(self.builder), I64)
        return generic - PtxValue(self.builder, start)

    def wrong(self, operand: Operand, complaint: str) -> PtxError:
        return PtxError(f"`{self.asm.template[slice(*operand.span)]}` {complaint}", help="")

    def _operand(self, which: int | Operand) -> Operand:
        return self.operands[which] if isinstance(which, int) else which

    def _evaluate(self, operand: Operand) -> float | None:
        return evaluate(operand, self.frame.warp_size, self.asm.constants)

    def _binding(self, operand: Operand) -> Binding:
        if not isinstance(operand, PtxName | Placeholder):
            raise self.wrong(operand, "is not a register")
        if isinstance(operand, Placeholder):
            found: Binding | None = self.asm.registers.get(operand.key)
        else:
            found = self.frame.find(operand.text)
        if found is None:
            raise self.wrong(operand, "is not declared, nor a special register that is supported")
        if not operand.selector:
            return found
        if not isinstance(found, tuple) or _COMPONENTS.get(operand.selector, 8) >= len(found):
            raise self.wrong(operand, "has a suffix that does not belong here")
        return found[_COMPONENTS[operand.selector]]

    def _part_type(self, vector: Operand, bits: int, count: int) -> PtxType:
        if bits % (8 * count):
            raise self.wrong(vector, f"does not make up {bits} bits")
        return TYPES[f"b{bits // count}"]

    def _encode(self, operand: Operand, value: float, type: PtxType) -> int:
        if isinstance(operand, Real) and operand.bits == type.bits:
            return int(operand.text, 16)
        if isinstance(value, int) and not type.is_float:
            return int(value != 0) if type is PRED else value
        if not type.is_native_float and type.name not in ("b32", "b64"):
            raise self.wrong(operand, f"is not a constant of type `.{type.name}`")
        layout = ">f" if type.bits == 32 else ">d"
        try:
            return int.from_bytes(struct.pack(layout, value))
        except OverflowError:
            return int.from_bytes(struct.pack(layout, math.copysign(math.inf, value)))


def _dotted(operand: Operand) -> str:
    return f"{operand.text}.{operand.selector}".rstrip(".") if isinstance(operand, PtxName) else ""


def _is_shared(variable: Value) -> bool:
    return variable.type == PointerType(AddressSpace.SHARED)
