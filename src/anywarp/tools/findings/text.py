"""Findings in the form that compilers print and editors parse."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from anywarp.support.terminal import printable, printable_name
from anywarp.tools.findings.model import Finding, Gap, Place, shown_path

_MOST_NOTES: Final = 6
_LONGEST_EXCERPT: Final = 400
_STYLES: Final = {"error": "1;31", "warning": "1;35", "note": "1;36", "help": "1;32", "^": "32"}


def render(finding: Finding, *, tag: str = "", colour: bool = False) -> str:
    """`tag` goes before the rule's name, as the `-W` of a compiler's warning does."""
    headline = f"{finding.message} [{tag}{finding.rule}]"
    lines = [*_entry(finding.place, finding.severity, headline, colour)]
    for note in finding.notes[:_MOST_NOTES]:
        lines += _entry(note.place, "note", note.message, colour)
    for note in finding.notes[_MOST_NOTES:]:
        lines += f"{note.place}: {_paint('note', colour)}: {printable(note.message)}".split("\n")
    if finding.help:
        lines.append(f"{_paint('help', colour)}: {printable(finding.help)}")
    return "".join(f"{line}\n" for line in lines)


def render_gap(gap: Gap) -> str:
    extent = "not analysed" if gap.whole else "not fully analysed"
    where = f"{gap.place}: " if gap.place else ""
    return (
        printable(f"{printable_name(shown_path(gap.file))}: {extent}: {where}{gap.message}") + "\n"
    )


def _entry(place: Place, label: str, message: str, colour: bool) -> Iterator[str]:
    """Any further lines of the message are a picture, which goes under the source."""
    headline, *picture = printable(message).split("\n")
    yield f"{place}: {_paint(label, colour)}: {headline}"
    source = place.source.rstrip()
    if 0 < len(source) <= _LONGEST_EXCERPT:
        indent = "".join(c if c == "\t" else " " for c in source[: place.column - 1])
        yield f"{place.line:5} | {printable(source)}"
        yield f"{'':5} | {indent}{_paint('^', colour, '~' * (place.length - 1))}"
    yield from picture


def _paint(label: str, colour: bool, rest: str = "") -> str:
    return f"\x1b[{_STYLES[label]}m{label}{rest}\x1b[0m" if colour else label + rest
