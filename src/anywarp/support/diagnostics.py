"""Messages for users, in the form that compilers print and editors parse."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from anywarp.support.terminal import printable, printable_name


@dataclass(frozen=True, slots=True)
class Location:
    file: str
    line: int
    column: int = 0

    def __str__(self) -> str:
        return f"{printable_name(self.file)}:{self.line}" + (
            f":{self.column}" if self.column else ""
        )


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    location: Location | None = None
    help: str | None = None
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        lines = [f"{self.location or 'anywarp'}: {self.severity}: {self.message}"]
        if self.location:
            lines += _excerpt(self.location)
        if self.help:
            lines.append(f"help: {self.help}")
        return printable("\n".join(lines))


class AnywarpError(Exception):
    """A failure that the user can act on. Commands print it without a traceback."""

    def __init__(
        self, message: str, location: Location | None = None, help: str | None = None
    ) -> None:
        self.diagnostic = Diagnostic(message, location, help)
        super().__init__(str(self.diagnostic))

    def __reduce__(self) -> tuple[object, ...]:
        """Errors cross between processes, and each subclass's constructor has other parameters."""
        return Exception.__new__, (type(self), *self.args), self.__dict__


def _excerpt(location: Location) -> list[str]:
    """The source line with a caret under the column, or nothing if it cannot be read."""
    from anywarp.support import sources

    line = sources.line_of(location.file, location.line).rstrip()
    text = sources.legible(line)
    if not text:
        return []
    lines = [f"{location.line:5} | {text}"]
    if location.column:
        before = text[: sources.characters_in(line, location.column - 1)]
        indent = "".join(c if c == "\t" else " " for c in before)
        lines.append(f"{'':5} | {indent}^")
    return lines
