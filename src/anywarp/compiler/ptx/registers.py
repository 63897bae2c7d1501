"""What names mean in one function's PTX: its registers, variables and carry flag."""

from __future__ import annotations

import re
from dataclasses import dataclass
from math import prod
from typing import Final

from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.types import I8, ArrayType, IntType, PointerType
from anywarp.compiler.ir.values import Int, Value, Variable, poison
from anywarp.compiler.ptx.routines import Routines
from anywarp.compiler.ptx.syntax import PtxDeclaration
from anywarp.compiler.ptx.terms import PtxValue
from anywarp.compiler.ptx.types import TYPES

_USE_CUDA: Final = (
    "use the CUDA function that does the same, under `#ifdef __ANYWARP__` if you like"
)
VECTOR_LENGTHS: Final = {"v2": 2, "v4": 4, "v8": 8}


class PtxError(Exception):
    """PTX that is wrong, or that we cannot translate."""

    def __init__(self, message: str, help: str = _USE_CUDA) -> None:
        super().__init__(message)
        self.help = help


@dataclass(frozen=True, slots=True)
class Register:
    """Bits in a stack slot, which the optimiser turns into values."""

    builder: Builder
    slot: Value
    width: int

    def read(self) -> PtxValue:
        return PtxValue(self.builder, self.builder.load(IntType(self.width), self.slot))

    def write(self, term: PtxValue) -> None:
        self.builder.store(term.as_bits().to(self.width).value, self.slot)


#: A register, a vector of them, or the address of a variable in its own space.
Binding = Register | tuple[Register, ...] | Value


class RegisterFile:
    """Lasts from one `asm` statement to the next. `entry` builds what runs before them all."""

    def __init__(
        self, builder: Builder, entry: Builder, warp_size: int, routines: Routines
    ) -> None:
        self.builder, self._entry = builder, entry
        self.warp_size = warp_size
        self.may_fuse, self.fast_math = True, False
        self.routines = routines
        self.carry = self.new_register(1)
        self.carry_is_set = False
        self._scopes: list[_Scope] = [_Scope({}, {})]

    def new_register(self, width: int) -> Register:
        slot = self._entry.alloca(IntType(width))
        self._entry.store(Int(IntType(width), 0), slot)
        return Register(self.builder, slot, width)

    def open_scope(self) -> None:
        self._scopes.append(_Scope({}, {}))

    def close_scope(self) -> None:
        if len(self._scopes) == 1:
            raise PtxError("this `}` closes no scope", help="")
        self._scopes.pop()

    def declare(self, declaration: PtxDeclaration) -> None:
        *vector, name = declaration.modifiers or ("",)
        length = VECTOR_LENGTHS.get(vector[0], 0) if len(vector) == 1 else int(not vector)
        if name not in TYPES or not length or declaration.space not in ("reg", "local", "shared"):
            raise PtxError("this kind of declaration is not supported", "declare it in C++")
        width, scope = TYPES[name].bits, self._scopes[-1]
        for item in declaration.declarators:
            if declaration.space != "reg" and item.count is None:
                size = max(width * length // 8, 1)
                content = ArrayType(I8, size * prod(item.dimensions))
                align = max(declaration.align, size)
                scope.names[item.name] = self._variable(declaration.space, content, align)
            elif declaration.space != "reg" or item.dimensions:
                raise PtxError("only registers take `<n>`, and only memory `[n]`", help="")
            elif item.count is None:
                scope.names[item.name] = self._registers(width, length)
            else:
                scope.series[item.name] = (item.count, width, length)

    def find(self, name: str) -> Binding | None:
        numbered = re.fullmatch(r"(.*?)(0|[1-9]\d{0,8})", name)
        for scope in reversed(self._scopes):
            if name not in scope.names and numbered and numbered[1] in scope.series:
                count, width, length = scope.series[numbered[1]]
                if int(numbered[2]) < count:
                    scope.names[name] = self._registers(width, length)
            if name in scope.names:
                return scope.names[name]
        return self.builder.module.variables.get(name)

    def _registers(self, width: int, length: int) -> Binding:
        registers = tuple(self.new_register(width) for _ in range(length))
        return registers if length > 1 else registers[0]

    def _variable(self, space: str, content: ArrayType, align: int) -> Value:
        if align & (align - 1):
            raise PtxError("an alignment must be a power of two", help="")
        if space == "local":
            return self._entry.alloca(content, align)
        variables, type = self.builder.module.variables, PointerType(AddressSpace.SHARED.value)
        name = f"anywarp.ptx.shared.{len(variables)}"
        variables[name] = Variable(name, content, poison(content), type, align=align)
        return variables[name]


@dataclass(frozen=True, slots=True)
class _Scope:
    names: dict[str, Binding]
    series: dict[str, tuple[int, int, int]]  # the count, width and length of `r<4>`, made on use
