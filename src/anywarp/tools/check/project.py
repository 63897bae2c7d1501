"""Check many units, and repair them."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

from anywarp.frontend.includes import read_text
from anywarp.support import outputs, sources, terminal
from anywarp.support.diagnostics import AnywarpError
from anywarp.tools.check import symptoms
from anywarp.tools.check.inputs import CheckInputs
from anywarp.tools.check.rewriting import rewrite_file
from anywarp.tools.check.symptoms import Replacement, Sighting
from anywarp.tools.check.unit import CheckedUnit, Setting, UnitResult
from anywarp.tools.check.workers import check_units
from anywarp.tools.findings import Finding, Gap
from anywarp.tools.findings.model import shown_path

_MOST_ROUNDS: Final = 6


@dataclass(frozen=True, slots=True)
class Policy:
    reports: Callable[[Sequence[Finding]], list[Finding]]  # leaves out what is excluded or known
    may_edit: Callable[[str], bool]


class Project:
    def __init__(
        self, setting: Setting, policy: Policy, jobs: int, tick: Callable[[], object]
    ) -> None:
        self._setting, self._policy, self._jobs, self._tick = setting, policy, jobs, tick
        self._results: list[tuple[CheckedUnit, UnitResult]] = []
        self._originals: dict[str, str] = {}
        self.texts: dict[str, str] = {}  # of the files that fixes have changed
        self.refused: list[str] = []  # units whose fixes would not compile

    def check(self, inputs: CheckInputs) -> None:
        self._results = self._run(inputs.sources, {})
        included = {file for _, outcome in self._results for file in outcome.files}
        self._results += self._run([u for u in inputs.headers if u.path not in included], {})
        outputs.protect(included | self.checked)

    @property
    def checked(self) -> set[str]:
        return {unit.path for unit, _ in self._results}

    def gaps(self) -> list[Gap]:
        found = dict.fromkeys(gap for _, outcome in self._results for gap in outcome.gaps)
        return sorted(found, key=lambda gap: gap.file)

    def findings(self) -> dict[Finding, list[Sighting]]:
        groups = symptoms.group(s for _, outcome in self._results for s in outcome.sightings)
        found = {symptoms.finding(members): members for members in groups}
        return {finding: found[finding] for finding in self._policy.reports(list(found))}

    def repair(self, *, unsafe: bool) -> None:
        """Edit `texts` until no fix is left, since one fix can uncover or overlap another.

        A round is checked again before it counts, and an edit that brings an error is dropped.
        """
        rejected: set[tuple[Replacement, ...]] = set()
        careful = False
        rounds = 0
        while rounds < _MOST_ROUNDS and (
            fixes := [f for f in self._fixes(unsafe) if f not in rejected]
        ):
            batch = fixes[:1] if careful else fixes
            texts = self.texts | self._apply(batch)
            changed = {path for path in texts if texts[path] != self.texts.get(path)}
            stale = [(unit, old) for unit, old in self._results if old.files & changed]
            fresh = self._run([unit for unit, _ in stale], texts)
            broken = [
                u.path
                for (u, old), (_, new) in zip(stale, fresh, strict=True)
                if new.errors > old.errors
            ]
            if not broken:
                self._results = [r for r in self._results if not r[1].files & changed] + fresh
                self.texts = texts
                rounds, careful = rounds + (not careful), False
            elif len(batch) == 1:
                rejected.update(batch)
                self.refused += broken
            else:
                careful = True

    def write(self) -> None:
        """Write the fixed files. A failure is raised only after the others are written."""
        failures = []
        for path, text in self.texts.items():
            try:
                if read_text(path) != self._originals[path]:
                    raise AnywarpError(f"'{shown_path(path)}' changed while it was being checked")
                rewrite_file(path, Path(path).read_bytes(), _encoded(path, text))
            except AnywarpError as error:
                failures.append(error.diagnostic.message)
        if failures:
            written = len(self.texts) - len(failures)
            raise AnywarpError("; ".join(failures), help=f"the other {written} were fixed")

    def diff(self) -> Iterator[bytes]:
        """A unified diff of the fixes, in each file's own encoding so that it applies.

        A UTF-16 file is shown in UTF-8.
        """
        for path, text in sorted(self.texts.items()):
            before, after = Path(path).read_bytes(), _encoded(path, text)
            if b"\0" in before:
                before, after = map(sources.encode, (self._originals[path], text))
            old, new = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (before, after))
            name = shown_path(path).lstrip("/")
            labels = (terminal.quoted_name(f"{side}/{name}").encode() for side in "ab")
            for line in difflib.diff_bytes(
                difflib.unified_diff, old, new, next(labels), next(labels)
            ):
                yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"

    def _run(
        self, units: Sequence[CheckedUnit], texts: dict[str, str]
    ) -> list[tuple[CheckedUnit, UnitResult]]:
        outcomes = {}
        for unit, outcome in check_units(units, replace(self._setting, replaced=texts), self._jobs):
            outcomes[id(unit)] = outcome
            self._tick()
        return [(unit, outcomes[id(unit)]) for unit in units]

    def _fixes(self, unsafe: bool) -> Iterator[tuple[Replacement, ...]]:
        for members in self.findings().values():
            fixes = (s.fix for s in members if s.safe or unsafe)
            edits = tuple(dict.fromkeys(edit for fix in fixes for edit in fix))
            if edits and all(self._policy.may_edit(edit.file) for edit in edits):
                yield edits

    def _apply(self, fixes: Iterable[tuple[Replacement, ...]]) -> dict[str, str]:
        """Return the fixed texts by path. A fix that overlaps an earlier one is put off."""
        chosen: dict[str, list[Replacement]] = {}
        for fix in fixes:
            if not any(_clash(edit, other) for edit in fix for other in chosen.get(edit.file, ())):
                for edit in fix:
                    taken = chosen.setdefault(edit.file, [])
                    if edit not in taken and not any(_clash(edit, other) for other in taken):
                        taken.append(edit)
        texts = {}
        for path, edits in chosen.items():
            text = self.texts.get(path) or self._originals.setdefault(path, read_text(path))
            for edit in sorted(edits, reverse=True):
                start, end = (sources.characters_in(text, at) for at in (edit.start, edit.end))
                text = text[:start] + edit.text + text[end:]
            texts[path] = text
        return texts


def _encoded(path: str, text: str) -> bytes:
    try:
        return sources.encode_like(Path(path).read_bytes(), text)
    except UnicodeError as error:
        raise AnywarpError(f"'{shown_path(path)}' is not valid UTF-16") from error


def _clash(a: Replacement, b: Replacement) -> bool:
    return a != b and (a.start == b.start or (a.start < b.end and b.start < a.end))
