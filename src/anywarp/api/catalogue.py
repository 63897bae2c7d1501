"""What an image holds, in the source's own terms."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeVar


@dataclass(frozen=True, slots=True, eq=False)
class SourceType:
    """A union, or a struct with bit-fields, is `opaque`. An incomplete type is `void`.

    An OpenCL kernel's pointer to `local` memory is a kind of its own, since the host gives a size.
    """

    kind: Literal["void", "scalar", "pointer", "local", "array", "struct", "opaque"]
    name: str  # as the source spells it
    size: int = 0
    alignment: int = 1
    is_const: bool = False
    scalar: str = ""  # NumPy's name for it, or "char"
    element: SourceType | None = None  # of a pointer or an array
    count: int = 0  # of an array
    fields: tuple[Field, ...] = ()

    @property
    def holds_pointers(self) -> bool:
        parts = [self.element] if self.element else [field.type for field in self.fields]
        return self.kind == "pointer" or any(part.holds_pointers for part in parts)


@dataclass(frozen=True, slots=True)
class Field:
    """A struct's member, or a kernel's parameter."""

    name: str
    offset: int
    type: SourceType


@dataclass(frozen=True, slots=True)
class Signature:
    symbol: str
    name: str  # with its namespaces and template arguments
    parameters: tuple[Field, ...]
    block: tuple[int, ...] = ()  # the only one that it may be launched with, if there is one
    has_local_pointers: bool = False

    def __str__(self) -> str:
        return f"{self.name}({', '.join(field.type.name for field in self.parameters)})"


@dataclass(frozen=True, slots=True)
class DeviceVariable:
    symbol: str
    name: str
    type: SourceType
    is_writable: bool

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Build:
    code: bytes  # a CPU image
    kernels: tuple[Signature, ...]
    variables: tuple[DeviceVariable, ...]
    warnings: str
    left_out: Mapping[str, str] = field(default_factory=dict)  # why, by a kernel's bare name


class _Named(Protocol):
    @property
    def name(self) -> str: ...


_N = TypeVar("_N", bound=_Named)


def bare_name(name: str) -> str:
    """Without namespaces, template arguments and parameters."""
    return _stem(name).rpartition("::")[2]


def find_by_name(candidates: Iterable[_N], name: str) -> list[_N]:
    """Those that `name` fits best. It may leave out namespaces, and all that follows a name."""
    wanted = _squeeze(name).removeprefix("::")
    spellings = [
        (candidate, [_squeeze(text) for text in (str(candidate), candidate.name)])
        for candidate in candidates
    ]
    for _, texts in spellings:
        texts.append(_stem(texts[1]))
    exact = [candidate for candidate, texts in spellings if wanted in texts]
    return exact or [
        candidate
        for candidate, texts in spellings
        if bare_name(candidate.name) == bare_name(wanted)
        and any(text.endswith(f"::{wanted}") for text in texts)
    ]


def _stem(name: str) -> str:
    return re.split(r"[<(]", name, maxsplit=1)[0].strip()


def _squeeze(text: str) -> str:
    return re.sub(r"\s*([^\w\s])\s*", r"\1", " ".join(text.split()))
