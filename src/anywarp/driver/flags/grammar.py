"""Read a compiler's command line by a table of flags.

No option library reads this grammar: `-std c++17`, `-std=c++17`, `--std=c++17`, `-Idir` and
`-I dir` are all in use, and `-lineinfo` is not `-l ineinfo`.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from anywarp.support.diagnostics import AnywarpError

T = TypeVar("T")
Options = TypeVar("Options", contravariant=True)  # noqa: PLC0105


class BadValueError(Exception):
    """Holds what a flag expects."""


@dataclass(frozen=True, slots=True)
class Flag(Generic[Options]):
    names: str
    action: Callable[[Options, str], None]
    takes_value: bool = True


def switch(names: str, action: Callable[[T, str], None]) -> Flag[T]:
    return Flag(names, action, takes_value=False)


class Grammar(Generic[T]):
    """Flags by name, then `families` by pattern, in order.

    A family's flags start with a dash. Its value is its pattern's group, or without one the whole
    argument.
    """

    def __init__(
        self, flags: Iterable[Flag[T]], families: Iterable[tuple[str, Callable[[T, str], None]]]
    ) -> None:
        self._by_name = {name: flag for flag in flags for name in flag.names.split()}
        self._families = tuple(families)

    def parse(self, arguments: Iterable[str], options: T) -> Iterator[str]:
        """Apply each flag to `options`, and yield each other argument when it is reached."""
        rest = iter(arguments)
        for argument in rest:
            if not (found := self._match(argument, rest)):
                yield argument
                continue
            name, action, value = found
            try:
                action(options, value)
            except BadValueError as expected:
                raise AnywarpError(f"{name} takes {expected}, not '{value}'") from None

    def awaits_value(self, argument: str) -> bool:
        """Whether `argument` is a flag whose value is the next argument."""
        return argument in self._by_name and self._by_name[argument].takes_value

    def _match(
        self, argument: str, rest: Iterator[str]
    ) -> tuple[str, Callable[[T, str], None], str] | None:
        """The flag's name, its action and its value, which may have to come from `rest`."""
        name, equals, value = argument.partition("=")
        flag = self._by_name.get(name)
        if flag and flag.takes_value:
            if equals:
                return name, flag.action, value
            if (following := next(rest, None)) is None:
                raise AnywarpError(f"{name} needs a value")
            return name, flag.action, following
        if flag and not equals:
            return name, flag.action, name
        for pattern, action in self._families if argument.startswith("-") else ():
            if found := re.fullmatch(pattern, argument, re.DOTALL):
                return argument[:2], action, found[found.lastindex or 0]
        return None


def choose(value: str, choices: Mapping[str, T]) -> T:
    if value not in choices:
        *first, last = choices
        raise BadValueError(f"{', '.join(first)} or {last}" if first else f"only {last}")
    return choices[value]


def split_list(value: str) -> list[str]:
    """nvcc's lists are split at commas and spaces, but not at an escaped comma or in quotes.

    nvcc leaves quotes to a shell, so `"-O2 -Wall"` in its quotes is two flags all the same.
    """
    splitter = shlex.shlex(value, posix=True)
    splitter.whitespace, splitter.whitespace_split, splitter.commenters = ", \t\n", True, ""
    try:
        return [word for item in splitter for word in re.split(r" +(?=-)", item) if word]
    except ValueError:
        raise BadValueError("a list with its quotes closed") from None


def ignore(options: object, value: str) -> None:
    """For a flag that has no effect."""


def only(*choices: str) -> Callable[[object, str], None]:
    """For a flag that has no effect with these values, and takes no others."""
    return lambda options, value: choose(value, dict.fromkeys(choices))


def both(names: str) -> str:
    """Most of nvcc's flags have a name with one dash and the same with two."""
    return " ".join(f"-{name} --{name}" for name in names.split())
