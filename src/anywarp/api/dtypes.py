"""Which of NumPy's types stand for a type of the source."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final

import numpy as np

from anywarp.api.catalogue import SourceType

DType = np.dtype[Any]

# NumPy lacks these. `ml_dtypes` and DLPack have them, and their bits will do as well.
_BITS_OF: Final = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}
_ALSO: Final = {"char": ("int8", "uint8", "bytes8")} | {k: (v,) for k, v in _BITS_OF.items()}


def stand_in(name: str) -> DType:
    """For elements that DLPack calls `name`."""
    return np.dtype([(name, _BITS_OF[name])] if name in _BITS_OF else name)


def dtype_name(dtype: DType) -> str:
    if dtype.names and len(dtype.names) == 1 and dtype.names[0] in _BITS_OF:
        return dtype.names[0]
    return dtype.name if dtype.isnative and not dtype.names else str(dtype)


def dtype_of(type: SourceType) -> DType:
    """A pointer is its address, and what has no fields to tell is so many bytes."""
    if type.kind == "scalar":
        return np.dtype(_ALSO.get(type.scalar, (type.scalar,))[0])
    if type.kind == "pointer":
        return np.dtype(np.uintp)
    if type.element:
        element = dtype_of(type.element)
        count = type.size // max(element.itemsize, 1)
        return np.dtype((element.base, (count, *element.shape)))
    if type.kind != "struct":
        return np.dtype(f"V{type.size}")
    return np.dtype(
        {
            "names": [field.name for field in type.fields],
            "formats": [dtype_of(field.type) for field in type.fields],
            "offsets": [field.offset for field in type.fields],
            "itemsize": type.size,
        }
    )


def is_same(type: SourceType, dtype: DType) -> bool:
    """Whether one element of `dtype` has the layout of `type`. Fields may have other names."""
    if dtype.hasobject or dtype.itemsize != type.size:
        return False
    if type.kind == "scalar":
        return dtype_name(dtype) in (type.scalar, *_ALSO.get(type.scalar, ()))
    if type.kind == "pointer":
        return dtype.kind in "iu" and dtype.isnative
    if type.kind != "struct":
        return type.kind == "opaque" or is_run_of(type, dtype.base)
    if dtype.names is None or dtype.fields is None:
        return _is_made_of(type, dtype.base)
    given = sorted(dtype.fields.items(), key=lambda item: item[1][1])
    names = {field.name for field in type.fields}
    return len(given) == len(type.fields) and all(
        offset == field.offset
        and is_same(field.type, part)
        and (name == field.name or name not in names)
        for field, (name, (part, offset, *_)) in zip(type.fields, given, strict=True)
    )


def is_run_of(type: SourceType, dtype: DType) -> bool:
    """Whether some elements of `dtype` make up `type`, as four floats do a `float4`."""
    while type.kind == "array" and type.element:
        type = type.element
    return is_same(type, dtype) or (type.kind == "struct" and _is_made_of(type, dtype))


def _is_made_of(type: SourceType, dtype: DType) -> bool:
    if dtype.kind == "c" and dtype.isnative:
        dtype = np.dtype(f"f{dtype.itemsize // 2}")
    leaves = list(_leaves(type, 1))
    is_dense = sum(leaf.size * count for leaf, count in leaves) == type.size
    return is_dense and all(is_same(leaf, dtype) for leaf, _ in leaves)


def _leaves(type: SourceType, count: int) -> Iterator[tuple[SourceType, int]]:
    if type.kind == "array" and type.element:
        yield from _leaves(type.element, count * type.count)
    elif type.kind == "struct":
        for field in type.fields:
            yield from _leaves(field.type, count)
    else:
        yield type, count
