"""Types, and their layout in memory. Every target that we compile for lays them out alike."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

from anywarp.compiler.ir.interning import Interned


class Type(Interned):
    def __str__(self) -> str:
        return self.text

    @cached_property
    def text(self) -> str:
        raise NotImplementedError

    @cached_property
    def size(self) -> int:
        """The distance in bytes between neighbours in an array."""
        raise TypeError(f"{self} has no size")

    @cached_property
    def alignment(self) -> int:
        return self.size

    @cached_property
    def bits(self) -> int:
        raise TypeError(f"{self} is not a scalar")

    @cached_property
    def fields(self) -> tuple[Type, ...]:
        """What `extractvalue` can take from a value of this type."""
        return ()

    @cached_property
    def scalar(self) -> Type:
        """The type of one lane."""
        return self

    @cached_property
    def suffix(self) -> str:
        """How the name of an overloaded intrinsic spells this type."""
        return str(self)


@dataclass(frozen=True, eq=False)
class OpaqueType(Type):
    name: str

    @cached_property
    def text(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class IntType(Type):
    width: int

    @cached_property
    def text(self) -> str:
        return f"i{self.width}"

    @cached_property
    def bits(self) -> int:
        return self.width

    @cached_property
    def size(self) -> int:
        return _power_of_two_above((self.width + 7) // 8)


@dataclass(frozen=True, eq=False)
class FloatType(Type):
    name: str
    width: int

    @cached_property
    def text(self) -> str:
        return self.name

    @cached_property
    def bits(self) -> int:
        return self.width

    @cached_property
    def size(self) -> int:
        return self.width // 8

    @cached_property
    def suffix(self) -> str:
        return "bf16" if self.name == "bfloat" else f"f{self.width}"


@dataclass(frozen=True, eq=False)
class PointerType(Type):
    space: int = 0

    @cached_property
    def text(self) -> str:
        return f"ptr addrspace({self.space})" if self.space else "ptr"

    @cached_property
    def bits(self) -> int:
        return 64

    @cached_property
    def size(self) -> int:
        return 8

    @cached_property
    def suffix(self) -> str:
        return f"p{self.space}"


@dataclass(frozen=True, eq=False)
class VectorType(Type):
    element: Type
    count: int

    @cached_property
    def text(self) -> str:
        return f"<{self.count} x {self.element}>"

    @cached_property
    def size(self) -> int:
        return _power_of_two_above((self.element.bits * self.count + 7) // 8)

    @cached_property
    def scalar(self) -> Type:
        return self.element

    @cached_property
    def suffix(self) -> str:
        return f"v{self.count}{self.element.suffix}"


@dataclass(frozen=True, eq=False)
class ArrayType(Type):
    element: Type
    count: int

    @cached_property
    def text(self) -> str:
        return f"[{self.count} x {self.element}]"

    @cached_property
    def size(self) -> int:
        return self.element.size * self.count

    @cached_property
    def alignment(self) -> int:
        return self.element.alignment

    @cached_property
    def fields(self) -> tuple[Type, ...]:
        return (self.element,) * self.count


@dataclass(frozen=True, eq=False)
class StructType(Type):
    members: tuple[Type, ...]
    packed: bool = False
    name: str | None = field(default=None)

    @cached_property
    def text(self) -> str:
        return self.name or self.body

    @cached_property
    def body(self) -> str:
        text = "{ " + ", ".join(map(str, self.members)) + " }" if self.members else "{}"
        return f"<{text}>" if self.packed else text

    @cached_property
    def fields(self) -> tuple[Type, ...]:
        return self.members

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Where each member starts, and last where the last one ends."""
        offsets, end = [], 0
        for member in self.members:
            offsets.append(end if self.packed else align_up(end, member.alignment))
            end = offsets[-1] + member.size
        return (*offsets, end)

    @cached_property
    def size(self) -> int:
        return align_up(self.offsets[-1], self.alignment)

    @cached_property
    def alignment(self) -> int:
        return 1 if self.packed else max((member.alignment for member in self.members), default=1)


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def _power_of_two_above(count: int) -> int:
    return 1 << (count - 1).bit_length()


def like(model: Type, element: Type) -> Type:
    """`element`, as a vector if `model` is one."""
    return VectorType(element, model.count) if isinstance(model, VectorType) else element


VOID: Final = OpaqueType("void")
METADATA: Final = OpaqueType("metadata")
I1: Final = IntType(1)
I8: Final = IntType(8)
I16: Final = IntType(16)
I32: Final = IntType(32)
I64: Final = IntType(64)
F16: Final = FloatType("half", 16)
F32: Final = FloatType("float", 32)
F64: Final = FloatType("double", 64)
PTR: Final = PointerType()
FLOATS: Final = (F32, F64, F16, FloatType("bfloat", 16), FloatType("fp128", 128))
#: How `x86_fp80` is read: as its bits, which have the same layout (`middle/long_double.py`).
X87: Final = IntType(80)
