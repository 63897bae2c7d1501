"""Lead clang to take what nvcc takes, by editing the construct at each error in a copy of its file.

No flag makes clang laxer as a whole, since that would change the meaning of other code. A new
repair is a function from an error to edits, and a new row of `_REPAIRS` or `_GUESSES`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Final

from anywarp.frontend.dialect import long_double, shared_objects, spaces, statements, templates
from anywarp.frontend.dialect.reports import ClangError, Edit, RepairContext, read_reports
from anywarp.support import sources

Repair = Callable[[ClangError, RepairContext], Iterable[Edit]]

#: The error is sure to be about the construct.
_REPAIRS: Final[Sequence[Repair]] = (
    statements.type_launch_braces,
    statements.gather_launch_shape,
    statements.drop_unroll_hint,
    spaces.merge_redeclaration,
    spaces.merge_destructor,
    spaces.inherit_from_template,
    templates.supply_template_keyword,
    templates.supply_typename,
    templates.qualify_base_member,
    long_double.treat_as_double,
    shared_objects.leave_unconstructed,
)
#: The error may well be the program's, which then fails again. Each waits for those before it.
_GUESSES: Final[Sequence[Repair]] = (
    statements.guess_braces_are_a_shape,
    spaces.allow_call_on_other_side,
    spaces.emit_only_if_used,
    templates.guess_base_member,
    templates.defer_member_access,
    templates.drop_unused_body,
)
#: These take code out of sight or apart, which will not do for a tool that reads it.
_FOR_COMPILING: Final = (templates.drop_unused_body, shared_objects.leave_unconstructed)


class Repairer:
    """The repairs for one pass over one source. Lines keep their numbers."""

    def __init__(self, context: RepairContext, *, for_reading: bool = False) -> None:
        self._context = context
        self._left_out = _FOR_COMPILING if for_reading else ()
        self._edits: list[Edit] = []  # in the order in which they were made
        self._before: list[str] = []  # the text of each one's file
        self._made: set[tuple[str, int, str]] = set()  # so that none is made twice
        self._first_guess: int | None = None

    @property
    def warnings(self) -> str:
        return "".join(dict.fromkeys(edit.warning for edit in sorted(self._edits)))

    def repair(self, messages: str) -> bool:
        """Make the edits that surely cure errors, and say whether clang should try again."""
        reports = read_reports(messages)
        if self._context.merges_spaces and spaces.were_overloads(reports, self._context):
            self._undo(0)
            self._made.clear()
            self._context.merges_spaces = False
            return True
        return self._apply(_REPAIRS, reports)

    def guess(self, messages: str) -> bool:
        """Like `repair`, for edits that may be wrong. If clang still fails, call `retract`."""
        reports, count = read_reports(messages), len(self._edits)
        if not any(self._apply([repair], reports) for repair in _GUESSES):
            return False
        self._first_guess = count if self._first_guess is None else self._first_guess
        return True

    def retract(self) -> bool:
        """Take back all edits since the first guess, and say whether there were any."""
        if (kept := self._first_guess) is not None:
            self._undo(kept)
        return kept is not None

    def origins(self) -> Mapping[str, Callable[[int], int]]:
        """For each edited file, a function from a byte offset to that offset before the edits."""
        steps = defaultdict(list)
        for edit, text in zip(self._edits, self._before, strict=True):
            parts = text[: edit.start], text[edit.start : edit.end], edit.text
            steps[edit.file].append(tuple(len(sources.encode(part)) for part in parts))
        return {file: partial(_origin, own) for file, own in steps.items()}

    def _apply(self, repairs: Iterable[Repair], reports: Sequence[ClangError]) -> bool:
        usable = [repair for repair in repairs if repair not in self._left_out]
        edits = {
            e for report in reports for repair in usable for e in repair(report, self._context)
        }
        files = self._context.files
        count, limits = len(self._edits), dict[str, int]()
        for edit in sorted(edits, reverse=True):
            earlier = [e for e in self._edits if e.file == edit.file]
            place = _origin([(e.start, e.end - e.start, len(e.text)) for e in earlier], edit.start)
            identity = edit.file, place, edit.text
            if identity in self._made or edit.end > limits.get(edit.file, edit.end):
                continue
            self._made.add(identity)
            self._edits.append(edit)
            self._before.append(text := files.read(edit.file))
            files.replace(edit.file, text[: edit.start] + edit.text + text[edit.end :])
            limits[edit.file] = edit.start
        return len(self._edits) > count

    def _undo(self, kept: int) -> None:
        while len(self._edits) > kept:
            self._context.files.replace(self._edits.pop().file, self._before.pop())
        self._first_guess = None


def _origin(steps: Sequence[tuple[int, ...]], offset: int) -> int:
    """Map an offset back through edits, each given as (start, length removed, length inserted)."""
    for start, removed, inserted in reversed(steps):
        if offset >= start + inserted:
            offset += removed - inserted
        elif offset > start:
            offset = min(offset, start + removed)
    return offset
