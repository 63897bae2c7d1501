"""See another library's array as NumPy's, without a copy.

`numpy.from_dlpack` will not do: it refuses bfloat16, and calls many writable arrays read-only.
"""

from __future__ import annotations

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from types import SimpleNamespace
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from anywarp.api.dtypes import stand_in

Array = NDArray[Any]

_ON_HOST: Final = (1, 3, 11, 13)  # the CPU's memory, and a GPU's pinned or managed memory
_FAMILIES: Final = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_WHOLE_NAMES: Final = {6: "bool", 10: "float8_e4m3fn", 12: "float8_e5m2"}
_READ_ONLY, _COPIED = 1, 2
# In NumPy's binary interface, an array's address directly follows the header of every object.
_DATA_FIELD: Final = object.__basicsize__
_word_at: Final = ctypes.c_size_t.from_address

_capsule_name: Final = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer: Final = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_uint64),
        ("device_type", c_int32),
        ("device", c_int32),
        ("dimensions", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset", c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("version", c_int32 * 2),
        ("owner", c_void_p * 2),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


def as_array(value: Any) -> Array | None:
    """None if it is no array. A `BufferError` says why one cannot be reached."""
    if isinstance(value, np.ndarray):
        return value
    if hasattr(value, "__dlpack__"):
        return _from_dlpack(value)
    if isinstance(value, np.generic):
        return None
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        return None


def address_of(array: Array) -> int:
    """What C's `PyArray_DATA` reads. `array.ctypes.data` would take a third of a small launch."""
    return _word_at(id(array) + _DATA_FIELD).value


def _from_dlpack(value: Any) -> Array:
    try:
        try:
            capsule = value.__dlpack__(max_version=(1, 0))
        except TypeError:
            capsule = value.__dlpack__()
    except (RuntimeError, TypeError, ValueError) as error:
        raise BufferError(error) from error
    # The capsule is not consumed, so it keeps the memory for as long as we keep the capsule.
    name = _capsule_name(capsule)
    address, flags = _capsule_pointer(capsule, name), 0
    if name == b"dltensor_versioned":
        versioned = _Versioned.from_address(address)
        tensor, flags = versioned.tensor, versioned.flags
    else:
        tensor = _Tensor.from_address(address)
    if tensor.device_type not in _ON_HOST:
        raise BufferError("it is not in the CPU's memory")
    element = _WHOLE_NAMES.get(tensor.code) or f"{_FAMILIES.get(tensor.code)}{tensor.bits}"
    try:
        dtype = stand_in(element if tensor.lanes == 1 else "?unknown")
    except TypeError:
        raise BufferError(f"its elements have DLPack's type code {tensor.code}") from None
    axes = range(tensor.dimensions)
    shape = tuple(tensor.shape[axis] for axis in axes)
    if 0 in shape:
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (tensor.data + tensor.offset, bool(flags & (_READ_ONLY | _COPIED))),
        "typestr": f"|V{dtype.itemsize}",
        "shape": shape,
        "strides": tuple(tensor.strides[a] * dtype.itemsize for a in axes)
        if tensor.strides
        else None,
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=capsule)).view(dtype)
