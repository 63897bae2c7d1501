"""A record of the findings that a project has accepted for now.

A finding is known by its rule, its file and the text of its line, so edits elsewhere in the file
do not bring it back. One about how a program ends is also known by its outcome.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.outputs import check_output
from anywarp.tools.findings.files import replace_file
from anywarp.tools.findings.model import Finding

_VERSION: Final = 1
_Key = tuple[str, str, str]
#: An entry with no outcome accepts any, except under these rules, which say nothing else.
_NEED_OUTCOME: Final = ("exit-status",)


def write_baseline(path: str, findings: Sequence[Finding]) -> None:
    counts = Counter((_key(finding, _folder(path)), finding.outcome) for finding in findings)
    entries = [
        {"file": file, "rule": rule, "source": source, "count": count}
        | ({"outcome": outcome} if outcome else {})
        for ((file, rule, source), outcome), count in sorted(counts.items())
    ]
    document = json.dumps({"version": _VERSION, "findings": entries}, indent=2) + "\n"
    check_output(path)
    replace_file(path, document.encode())


class Baseline:
    def __init__(self, path: str) -> None:
        self._folder = _folder(path)
        self._counts: Counter[tuple[_Key, str]] = Counter()
        again = f"write it with `anywarp check --write-baseline {path} PATH...`"
        try:
            document = json.loads(Path(path).read_bytes())
            if (version := document["version"]) != _VERSION:
                message = f"the baseline '{path}' has version {version}, not {_VERSION}"
                raise AnywarpError(message, help=f"upgrade anywarp, or {again}")
            for entry in document["findings"]:
                key = _in_ascii((entry["file"], entry["rule"], entry["source"]))
                self._counts[key, entry.get("outcome", "")] += entry["count"]
        except OSError as error:
            message = f"cannot read the baseline '{path}': {error.strerror}"
            raise AnywarpError(message, help=again) from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise AnywarpError(f"'{path}' is not a baseline of anywarp's", help=again) from error

    def new(self, findings: Sequence[Finding]) -> list[Finding]:
        left, new = self._counts.copy(), []
        for finding in findings:
            key = _in_ascii(_key(finding, self._folder))
            outcome = finding.outcome
            if left[key, outcome] <= 0 and finding.rule not in _NEED_OUTCOME:
                outcome = ""
            left[key, outcome] -= 1
            if left[key, outcome] < 0:
                new.append(finding)
        return new


def fingerprints(findings: Sequence[Finding], root: str) -> list[str]:
    seen: Counter[_Key] = Counter()
    identities = []
    for key in (_key(finding, root) for finding in findings):
        seen[key] += 1
        identities.append(hashlib.sha256(json.dumps([key, seen[key]]).encode()).hexdigest()[:32])
    return identities


def _in_ascii(key: _Key) -> _Key:
    """Saving a file in another encoding does not bring its findings back."""
    file, rule, source = key
    return file, rule, " ".join(source.encode("ascii", errors="ignore").decode().split())


def _folder(path: str) -> str:
    return os.path.realpath(os.path.dirname(path))


def _key(finding: Finding, root: str) -> _Key:
    place = finding.place
    return os.path.relpath(place.file, root), finding.rule, " ".join(place.source.split())
