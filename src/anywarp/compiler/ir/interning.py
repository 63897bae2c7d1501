"""Make equal types, simple constants and the like one object.

Passes compare and hash them all the time. By identity that takes no call into Python code.
"""

from __future__ import annotations

from functools import cache
from typing import Any, Final

_instances: Final[dict[tuple[object, ...], object]] = {}


class _Interning(type):
    @cache  # noqa: B019
    def __call__(cls, *fields: object, **named: object) -> Any:
        made = super().__call__(*fields, **named)
        return _instances.setdefault(made.__reduce__(), made)


class Interned(metaclass=_Interning):
    """The base of a dataclass that is `frozen`, and has `eq` off. Instances are never freed."""

    __slots__ = ()
    __match_args__: tuple[str, ...]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)
