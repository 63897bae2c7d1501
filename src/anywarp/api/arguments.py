"""Turn Python's values into the bytes of a kernel's parameters.

Each type gets a `Writer`, made once for a kernel, so that a launch does little but call them.
"""

from __future__ import annotations

import ctypes
import dataclasses
import math
import numbers
import operator
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

import numpy as np

from anywarp.api import work_groups
from anywarp.api.arrays import Array, address_of, as_array
from anywarp.api.catalogue import Signature, SourceType
from anywarp.api.dtypes import dtype_name, dtype_of, is_run_of, is_same
from anywarp.api.errors import ArgumentError

#: The arrays that packed bytes point to, by the offset of the pointer. This keeps them alive.
Pointers = dict[int, Array]
#: Writes a value at an offset.
Writer = Callable[[bytearray, int, Any, Pointers], None]

__tracebackhide__ = True  # pytest then ends a failure at the user's own line

_ADDRESS: Final = struct.Struct("=Q")
_FLOATS: Final = {"float16": "=e", "float32": "=f", "float64": "=d"}
_INTEGERS: Final = {1: "=b", 2: "=h", 4: "=i", 8: "=q"}


class Packer:
    def __init__(self, signature: Signature) -> None:
        self._signature, parameters = signature, signature.parameters
        self._zeros = bytes(max((p.offset + p.type.size for p in parameters), default=0))
        self._writers = [
            (p.offset, writer_for(p.type, f"parameter `{p.name}", f" of `{signature.name}`"))
            for p in parameters
        ]

    def pack(
        self, values: Sequence[object], named: Mapping[str, object]
    ) -> tuple[bytearray, Pointers]:
        if named:
            values = self._in_order(values, named)
        if len(values) != len(self._writers):
            raise self._wrong_count(len(values))
        data: bytearray = bytearray(self._zeros)
        pointers: Pointers = {}
        for (offset, write), value in zip(self._writers, values):  # noqa: B905
            write(data, offset, value, pointers)
        return data, pointers

    def _in_order(self, values: Sequence[object], named: Mapping[str, object]) -> list[object]:
        names = [parameter.name for parameter in self._signature.parameters]
        rest = names[len(values) :]
        for name in named:
            if name not in names:
                raise ArgumentError(f"`{self._declaration()}` has no parameter `{name}`")
            if names.count(name) > 1:
                raise ArgumentError(
                    f"`{name}` is a parameter pack of `{self._declaration()}`: "
                    "give its arguments by position"
                )
            if name not in rest:
                raise ArgumentError(
                    f"`{self._declaration()}` is given `{name}` both by position and by name"
                )
        if missing := ", ".join(f"`{name}`" for name in rest if name not in named):
            raise ArgumentError(f"`{self._declaration()}` is given nothing for {missing}")
        return [*values, *(named[name] for name in rest)]

    def _declaration(self) -> str:
        declared = ", ".join(f"{p.type.name} {p.name}" for p in self._signature.parameters)
        return f"{self._signature.name}({declared})"

    def _wrong_count(self, given: int) -> ArgumentError:
        parameters = self._signature.parameters
        missing = ", ".join(f"`{p.name}`" for p in parameters[given:])
        return ArgumentError(
            f"`{self._declaration()}` takes {len(parameters)} "
            f"argument{'s' * (len(parameters) != 1)} and is given {given}"
            + (f": nothing for {missing}" if missing else "")
        )


@dataclasses.dataclass(frozen=True, slots=True)
class _Subject:
    """What is being written, for messages. `path` leaves its quotation open, for a field."""

    type: SourceType
    path: str
    owner: str

    def part(self, type: SourceType, step: str) -> _Subject:
        return _Subject(type, self.path + step, self.owner)

    def refuse(self, reason: str) -> ArgumentError:
        return ArgumentError(f"{self.path}`{self.owner} is `{self.type.name}`, {reason}")

    def needs(self, what: str, value: object) -> ArgumentError:
        given = type(value).__name__
        if isinstance(value, np.ndarray | np.void):
            given = f"{dtype_name(value.dtype)} of shape {value.shape}"
        return self.refuse(f"so it needs {what}, not {given}")


def writer_for(type: SourceType, path: str, owner: str = "") -> Writer:
    return _writer(_Subject(type, path, owner))


def _writer(subject: _Subject) -> Writer:
    kind, scalar = subject.type.kind, subject.type.scalar
    if kind == "pointer":
        return _pointer(subject)
    if kind == "local":
        return _local(subject)
    if kind == "array":
        return _array(subject)
    if kind == "struct":
        return _struct(subject)
    if scalar in _FLOATS or scalar == "bfloat16":
        return _float(subject)
    if scalar.startswith(("int", "uint", "char", "bool")):
        return _integer(subject)
    return _bytes(subject, f"a NumPy scalar, a ctypes object or bytes of size {subject.type.size}")


def _pointer(subject: _Subject) -> Writer:
    target = subject.type.element
    assert target is not None
    size, alignment, is_const = target.size or 1, target.alignment, target.is_const
    pack_into = _ADDRESS.pack_into
    accepted = None  # the last dtype, which is nearly always the next

    def write(data: bytearray, offset: int, value: Any, pointers: Pointers) -> None:
        nonlocal accepted
        if value is None:
            return
        array = value if type(value) is np.ndarray else _reach(subject, value)
        if array.dtype is not accepted:
            _require_elements(subject, target, array)
            accepted = array.dtype
        flags = array.flags
        if not flags.c_contiguous:
            raise subject.refuse(
                f"but the array is not C-contiguous (shape {array.shape}, strides "
                f"{array.strides}): pass a contiguous copy"
            )
        if not (is_const or flags.writeable):
            raise subject.refuse(
                "but the array is read-only: pass a copy, or declare the parameter const"
            )
        if array.nbytes % size:
            raise subject.refuse(f"but {array.nbytes} bytes are no whole number of {size} each")
        address = address_of(array)
        if address % alignment and array.size:
            raise subject.refuse(f"but the array's address is not a multiple of {alignment}")
        pack_into(data, offset, address)
        pointers[offset] = array

    return write


def _require_elements(subject: _Subject, target: SourceType, array: Array) -> None:
    if array.dtype.hasobject or not (target.kind == "void" or is_run_of(target, array.dtype)):
        wanted = target.scalar if target.scalar not in ("", "char") else dtype_of(target).base
        raise subject.needs(f"an array of {wanted if target.size else 'numbers'}", array)


def _local(subject: _Subject) -> Writer:
    def write(data: bytearray, offset: int, value: Any, _: Pointers) -> None:
        if value is not None and not isinstance(value, numbers.Integral):
            raise subject.needs("a size in bytes", value)
        if value is not None and not 0 < int(value) <= work_groups.MOST_BYTES:
            raise subject.refuse(f"and cannot have {value} bytes")
        work_groups.SLOT.pack_into(data, offset, value or work_groups.FROM_BRACKETS)

    return write


def _reach(subject: _Subject, value: object) -> Array:
    try:
        array = as_array(value)
    except BufferError as error:
        raise subject.refuse(f"but the array cannot be shared: {error}") from error
    if array is None:
        raise subject.needs("an array or None", value)
    return array


def _integer(subject: _Subject) -> Writer:
    scalar, bits = subject.type.scalar, 8 * subject.type.size
    code = _INTEGERS[subject.type.size]
    low, high = -(1 << bits - 1), (1 << bits - 1) - 1
    if scalar.startswith(("uint", "bool")):
        low, high, code = 0, 1 if scalar == "bool" else (1 << bits) - 1, code.upper()
    pack_into = struct.Struct(code).pack_into

    def write(data: bytearray, offset: int, value: Any, _: Pointers) -> None:
        try:
            number = int(value) if type(value) is np.bool_ else operator.index(value)
        except TypeError:
            raise subject.needs("an integer", value) from None
        if not low <= number <= high:
            raise subject.refuse(f"which holds {low} to {high}, but it is given {number}")
        pack_into(data, offset, number)

    return write


def _float(subject: _Subject) -> Writer:
    code = _FLOATS.get(subject.type.scalar)
    pack_into = struct.Struct(code).pack_into if code else _pack_bfloat16

    def write(data: bytearray, offset: int, value: Any, _: Pointers) -> None:
        if type(value) is not float and not _is_real(value):
            raise subject.needs("a number", value)
        try:
            pack_into(data, offset, float(value))
        except OverflowError:
            raise subject.refuse(f"which cannot hold {value}") from None

    return write


def _is_real(value: object) -> bool:
    if isinstance(value, np.generic):  # those of `ml_dtypes` are not registered as numbers
        return value.dtype.kind in "biuf" or "float" in value.dtype.name
    return isinstance(value, numbers.Real)


def _pack_bfloat16(data: bytearray, offset: int, number: float) -> None:
    """Rounds once, to the nearest of 8 significant bits."""
    if math.isfinite(number):
        step = math.ldexp(1, max(math.frexp(number)[1], -125) - 8)
        number = math.copysign(round(number / step) * step, number)
    data[offset : offset + 2] = struct.pack("<f", number)[2:]


def _array(subject: _Subject) -> Writer:
    type, element = subject.type, subject.type.element
    assert element is not None
    write_element = _writer(subject.part(element, "[]"))
    wanted = f"{type.count} elements"

    def write(data: bytearray, offset: int, value: Any, pointers: Pointers) -> None:
        is_whole = isinstance(value, np.ndarray) and value.nbytes == type.size
        if is_whole and is_run_of(type, value.dtype):
            data[offset : offset + type.size] = value.tobytes()
            return
        if not _is_sequence(value):
            raise subject.needs(wanted, value)
        if len(value) != type.count:
            raise subject.refuse(f"so it needs {wanted}, not {len(value)}")
        for index, item in enumerate(value):
            write_element(data, offset + index * element.size, item, pointers)

    return write


def _struct(subject: _Subject) -> Writer:
    fields = subject.type.fields
    names = [field.name for field in fields]
    writers = [(f.offset, _writer(subject.part(f.type, f".{f.name}"))) for f in fields]
    listed = ", ".join(names) or "no fields"
    write_whole = _bytes(subject, f"a dict, tuple, dataclass or NumPy record of {listed}")

    def write(data: bytearray, offset: int, value: Any, pointers: Pointers) -> None:
        if dataclasses.is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        elif hasattr(value, "_asdict"):
            value = value._asdict()
        elif isinstance(value, complex | np.complexfloating):
            value = value.real, value.imag
        if isinstance(value, Mapping):
            if value.keys() != set(names):
                raise subject.refuse(f"so it needs {listed}, but the keys are {list(value)}")
            value = [value[name] for name in names]
        if not _is_sequence(value):
            return write_whole(data, offset, value, pointers)
        if len(value) != len(fields):
            raise subject.refuse(f"so it needs {len(fields)} values ({listed}), not {len(value)}")
        for (start, write_field), item in zip(writers, value, strict=True):
            write_field(data, offset + start, item, pointers)
        return None

    return write


def _is_sequence(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, list | tuple | range)


def _bytes(subject: _Subject, wanted: str) -> Writer:
    """For a value that has the type's layout already."""
    type = subject.type

    def write(data: bytearray, offset: int, value: Any, _: Pointers) -> None:
        if isinstance(value, np.generic | np.ndarray):
            fits = value.size == 1 and is_same(type, value.dtype)
            raw = value.tobytes() if fits else b""
        else:
            raw = (
                bytes(value) if isinstance(value, bytes | ctypes.Structure | ctypes.Union) else b""
            )
        if len(raw) != type.size:
            raise subject.needs(wanted, value)
        data[offset : offset + type.size] = raw

    return write
