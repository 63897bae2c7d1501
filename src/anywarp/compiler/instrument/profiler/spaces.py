"""The alias analysis's answers for one function, in terms of a GPU's memory spaces."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.analysis.alias import Storage, are_distinct, storage_of
from anywarp.compiler.instrument.profiler.abi import MemorySpace
from anywarp.compiler.ir.addresses import origins
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.values import Function, Value, Variable, is_undefined

_SPACES: Final = {
    None: MemorySpace.GENERIC,
    Storage.PARAMETERS: MemorySpace.PARAMETER,
    Storage.CONSTANT: MemorySpace.CONSTANT,
    Storage.PRIVATE: MemorySpace.LOCAL,
    Storage.SHARED: MemorySpace.SHARED,
    Storage.GLOBAL: MemorySpace.GLOBAL,
}


class Spaces:
    def __init__(self, function: Function, restricted: frozenset[int] = frozenset()) -> None:
        """`restricted` are the offsets of a kernel's `__restrict__` parameters."""
        self._function, self._restricted = function, restricted

    def of(self, pointer: Value) -> MemorySpace:
        found = {self.of_origin(origin) for origin in origins(pointer) if not is_undefined(origin)}
        return found.pop() if len(found) == 1 else MemorySpace.GENERIC

    def of_origin(self, origin: Value) -> MemorySpace:
        if isinstance(origin, Variable) and origin.type.space == AddressSpace.GLOBAL:
            return MemorySpace.GLOBAL  # even if it is `const`
        return _SPACES[storage_of(origin, self._function)]

    def are_apart(self, one: Value, other: Value) -> bool:
        return are_distinct(one, other, self._function, self._restricted)
