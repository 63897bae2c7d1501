"""What the Python API raises. Each is an `AnywarpError`, and its text is complete in itself."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.terminal import printable


class _Error(AnywarpError):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.args = (printable(text.rstrip()),)

    def __str__(self) -> str:
        return str(self.args[0])


class CompileError(_Error):
    """The source does not compile. The text is the compiler's."""


class ArgumentError(_Error, TypeError, ValueError):
    """An argument, an option or a launch's shape is wrong. Nothing has run."""


class NotFoundError(_Error, KeyError):
    """A module has no kernel or variable of that name."""


class KernelError(_Error, RuntimeError):
    """A kernel faulted, trapped, failed an assertion or deadlocked."""


class FindingsError(_Error, AssertionError):
    """pytest was told to sanitize every launch, and this one has findings. It has not run."""


class CompileWarning(UserWarning):
    """The compiler's warnings about a module's source."""


@contextmanager
def checking_options() -> Iterator[None]:
    """What a command would say of an option becomes an `ArgumentError`."""
    try:
        yield
    except AnywarpError as error:
        raise ArgumentError(str(error).removeprefix("anywarp: error: ")) from None
