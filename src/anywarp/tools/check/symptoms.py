"""From the rules' symptoms to findings: one for each root cause, unless a comment waives it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from anywarp.support.sources import legible
from anywarp.tools.check.rules import RULES
from anywarp.tools.check.rules.registry import Symptom
from anywarp.tools.check.syntax.source import SourceSpan
from anywarp.tools.findings import Finding, Note, Place

_WAIVER: Final = re.compile(
    r"(?://|/\*)\s*anywarp:\s*ignore(?P<scope>-file)?(?:\[(?P<rules>[^]]*)\]|(?![\w\[-]))"
)


class Replacement(NamedTuple):
    file: str
    start: int  # in the bytes that clang is shown
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Sighting:
    """A symptom, free of the syntax tree, so that it can leave the process that found it."""

    rule: str
    width: int
    place: Place
    message: str
    help: str
    causes: tuple[Place, ...]
    notes: tuple[Note, ...]
    fix: tuple[Replacement, ...]
    safe: bool


def sighting(rule: str, symptom: Symptom) -> Sighting:
    edits = [edit for edit in symptom.fix if edit and edit[0].file.path]
    fix = (_replacement(*edit) for edit in edits) if len(edits) == len(symptom.fix) else ()
    return Sighting(
        rule,
        symptom.width,
        place_of(symptom.span),
        legible(f"at warp size {symptom.width}, {symptom.message}"),
        symptom.help,
        tuple(map(place_of, _causes(symptom))),
        tuple(Note(place_of(span), text) for span, text in symptom.notes if span.file.path),
        tuple(dict.fromkeys(fix)),
        symptom.safe,
    )


def place_of(span: SourceSpan) -> Place:
    where = span.location
    length = len(span.text.partition("\n")[0].rstrip())
    return Place(where.file, where.line, where.column, length, legible(span.file.line(where.line)))


def is_suppressed(rule: str, symptom: Symptom) -> bool:
    return any(_waives(rule, span) for span in (symptom.span, *_causes(symptom)))


def group(sightings: Iterable[Sighting]) -> list[list[Sighting]]:
    """Group the sightings that share a cause. The one to report comes first in each group."""
    ranks = {name: rank for rank, name in enumerate(RULES)}
    parents: dict[Place, Place] = {}

    def root(place: Place) -> Place:
        while (parent := parents.setdefault(place, place)) != place:
            parents[place] = parents[parent]
            place = parent
        return place

    ordered = sorted(
        {*sightings},
        key=lambda s: (
            s.rule != "host-device-mismatch",
            ranks[s.rule],
            s.place,
            s.message,
            s.causes,
            s.fix,
        ),
    )
    for one in ordered:
        for cause in one.causes:
            parents[root(cause)] = root(one.causes[0])
    groups: dict[Place, list[Sighting]] = {}
    for one in ordered:
        groups.setdefault(root(one.causes[0]), []).append(one)
    return sorted(groups.values(), key=lambda members: members[0].causes[0])


def finding(members: list[Sighting]) -> Finding:
    first = members[0]
    cause = first.causes[0]
    notes = [Note(first.place, "it takes effect here"), *first.notes]
    for other in members[1:]:
        same = other.message == first.message
        notes += (Note(other.place, "and here" if same else other.message), *other.notes)
    notes += (Note(place, "the constant is written here") for s in members for place in s.causes)
    lines: dict[tuple[str, int], Note] = {}
    for note in notes:
        lines.setdefault((note.place.file, note.place.line), note)
    lines.pop((cause.file, cause.line), None)
    fixable = [member for member in members if member.fix]
    safe = all(member.safe for member in fixable)
    found = Finding(first.rule, cause, first.message, first.help, tuple(lines.values()))
    return replace(found, fix="safe" if safe else "unsafe") if fixable else found


def _causes(symptom: Symptom) -> list[SourceSpan]:
    return [span for span in dict.fromkeys(symptom.causes) if span.file.path] or [symptom.span]


def _replacement(span: SourceSpan, text: str) -> Replacement:
    return Replacement(span.file.path, span.start, span.end, text)


def _waives(rule: str, span: SourceSpan) -> bool:
    """Whether an `anywarp: ignore` comment covers `span`: on its line, above it, or file-wide."""
    if b"anywarp:" not in span.file.data:
        return False
    file, number = span.file, span.location.line
    for comment in file.comments:
        for found in _WAIVER.finditer(comment.text):
            at = file.position(comment.start + found.start())
            above = at.line == number - 1 and not file.line(at.line)[: at.column - 1].strip()
            named = found["rules"] is None or rule in re.split(r"[,\s]+", found["rules"])
            if named and (found["scope"] or at.line == number or above):
                return True
    return False
