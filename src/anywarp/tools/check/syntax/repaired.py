"""Parse a source with the compiler's repairs for nvcc's dialect, and keep the user's places."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from anywarp.frontend.dialect import Repairer
from anywarp.support import sources
from anywarp.tools.check.syntax.libclang import Library


@dataclass(frozen=True, slots=True)
class Original:
    """A file before it was repaired."""

    data: bytes
    offset: Callable[[int], int]  # in it, of an offset in the file as clang saw it


class Copies:
    """In-memory copies of the user's files, for repairs to edit. Other files read as empty."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.before, self.texts = texts, dict(texts)

    def read(self, name: str) -> str:
        return self.texts.get(os.path.realpath(name), "")

    def replace(self, name: str, text: str) -> None:
        self.texts[os.path.realpath(name)] = text


@contextmanager
def parse_repaired(
    clang: Library, command: Sequence[str], copies: Copies, repairer: Repairer
) -> Iterator[tuple[int, dict[str, Original]]]:
    """The translation unit, and by path the files that had to be repaired."""
    may_guess, most_errors = True, 0
    while True:
        contents = {path: sources.encode(text) for path, text in copies.texts.items()}
        with clang.parse(command, contents) as unit:
            messages = clang.messages(unit)
            may_guess &= "' file not found" not in messages  # which explains any unknown name
            errors = len(list(clang.errors(unit)))
            if repairer.repair(messages):
                continue
            if may_guess and repairer.guess(messages):
                most_errors = most_errors or errors
                continue
            if errors >= most_errors and repairer.retract():
                may_guess = False
                continue
            origins = {os.path.realpath(file): to for file, to in repairer.origins().items()}
            yield (
                unit,
                {
                    path: Original(sources.encode(copies.before[path]), offset)
                    for path, offset in origins.items()
                },
            )
            return
