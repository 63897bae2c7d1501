"""Tell from a pointer's origins which memory it points into, and which pointers cannot meet."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.instrument.profiler.abi import MemorySpace
from anywarp.compiler.ir.addresses import constant_offset, origins
from anywarp.compiler.ir.interface import AddressSpace
from anywarp.compiler.ir.operations import SHARED_WINDOW, operation
from anywarp.compiler.ir.values import Function, Instruction, Value, Variable, is_undefined

_OF_VARIABLES: Final[dict[int, MemorySpace]] = {
    AddressSpace.GLOBAL: MemorySpace.GLOBAL,
    AddressSpace.SHARED: MemorySpace.SHARED,
}


class Spaces:
    def __init__(self, function: Function, restricted: frozenset[int] = frozenset()) -> None:
        """`restricted` are the offsets of a kernel's `__restrict__` parameters."""
        self._parameters = function.arguments[0] if function.is_kernel else None
        self._restricted = restricted

    def of(self, pointer: Value) -> MemorySpace:
        found = {self.of_origin(origin) for origin in origins(pointer) if not is_undefined(origin)}
        return found.pop() if len(found) == 1 else MemorySpace.GENERIC

    def of_origin(self, origin: Value) -> MemorySpace:
        if origin is self._parameters:
            return MemorySpace.PARAMETER
        if isinstance(origin, Variable):
            other = (
                MemorySpace.CONSTANT if origin.constant or origin.type.space else MemorySpace.GLOBAL
            )
            return _OF_VARIABLES.get(origin.type.space, other)
        if isinstance(origin, Instruction) and origin.op == "alloca":
            return MemorySpace.LOCAL
        if operation(origin) is SHARED_WINDOW:
            return MemorySpace.SHARED
        return MemorySpace.GENERIC if self.parameter_offset(origin) is None else MemorySpace.GLOBAL

    def parameter_offset(self, value: Value) -> int | None:
        """Where `value` lies among the kernel's parameters, if it is one."""
        if not isinstance(value, Instruction) or value.op != "load":
            return None
        base, offset = constant_offset(value.address)
        return offset if base is self._parameters else None

    def are_apart(self, one: Value, other: Value) -> bool:
        """Whether two origins surely name different memory."""
        spaces = {self.of_origin(one), self.of_origin(other)}
        if one is other or MemorySpace.GENERIC in spaces:
            return False
        if len(spaces) > 1:
            return True
        offsets = {self.parameter_offset(one), self.parameter_offset(other)}
        if offsets == {None}:
            return _has_own_memory(one) and _has_own_memory(other)
        return len(offsets) > 1 and not self._restricted.isdisjoint(offsets)


def _has_own_memory(origin: Value) -> bool:
    """All `extern __shared__` arrays are one, and the window holds every shared variable."""
    if isinstance(origin, Variable):
        return origin.initializer is not None
    return operation(origin) is None
