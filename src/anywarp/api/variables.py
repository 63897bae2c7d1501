"""A module's `__device__`, `__constant__` and `__managed__` variables."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from anywarp.api import native
from anywarp.api.arguments import Pointers, writer_for
from anywarp.api.catalogue import DeviceVariable, find_by_name
from anywarp.api.dtypes import dtype_of
from anywarp.api.errors import ArgumentError, NotFoundError
from anywarp.api.program import Program, missing


class Variables(Mapping[str, Any]):
    """Reading one gives a read-only copy. Assigning converts as for a kernel's parameter."""

    def __init__(self, program: Program) -> None:
        self._program = program

    def __getitem__(self, name: str) -> Any:
        variable = self._find(name)
        with native.turn:
            data = ctypes.string_at(self._program.address(variable), variable.type.size)
        return np.frombuffer(data, dtype_of(variable.type))[0]

    def __setitem__(self, name: str, value: object) -> None:
        variable = self._find(name)
        if not variable.is_writable:
            raise ArgumentError(f"variable `{name}` is `{variable.type.name}`, so it cannot be set")
        data = bytearray(variable.type.size)
        pointers: Pointers = {}
        writer_for(variable.type, f"variable `{name}")(data, 0, value, pointers)
        with native.turn:
            ctypes.memmove(self._program.address(variable), bytes(data), len(data))
            self._program.pointers[variable.symbol] = pointers

    def __iter__(self) -> Iterator[str]:
        return iter([variable.name for variable in self._program.variables.values()])

    def __len__(self) -> int:
        return len(self._program.variables)

    def _find(self, name: str) -> DeviceVariable:
        match find_by_name(self._program.variables.values(), str(name)):
            case [variable]:
                return variable
            case []:
                raise missing("variable", name, self)
            case several:
                raise NotFoundError(f"`{name}` could be {' or '.join(v.name for v in several)}")
