"""Findings as JSON and as SARIF 2.1."""

from __future__ import annotations

import json
import os
from pathlib import Path
from urllib.parse import quote

from anywarp import __version__
from anywarp.tools.findings.baseline import fingerprints
from anywarp.tools.findings.model import Finding, Gap, Place, Report, shown_path

_Object = dict[str, object]


def to_json(report: Report) -> str:
    findings = [
        {
            "rule": finding.rule,
            "severity": finding.severity,
            **_position(finding.place),
            "message": finding.message,
            "help": finding.help,
            "fix": finding.fix,
            "notes": [{**_position(note.place), "message": note.message} for note in finding.notes],
        }
        for finding in report.findings
    ]
    gaps = [
        {
            "file": shown_path(gap.file),
            "whole": gap.whole,
            "message": gap.message,
            "at": _position(gap.place) if gap.place else None,
        }
        for gap in report.gaps
    ]
    return json.dumps({"findings": findings, "not_analysed": gaps}, indent=2) + "\n"


def to_sarif(report: Report) -> str:
    names = list(dict.fromkeys([*report.rules, *(finding.rule for finding in report.findings)]))
    identities = fingerprints(report.findings, os.getcwd())
    run = {
        "tool": {
            "driver": {
                "name": "anywarp",
                "version": __version__,
                "rules": [_rule(name, report.rules.get(name, name)) for name in names],
            }
        },
        "invocations": [
            {
                "executionSuccessful": not any(gap.whole for gap in report.gaps),
                "toolExecutionNotifications": list(map(_notification, report.gaps)),
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, names.index(finding.rule), identity)
            for finding, identity in zip(report.findings, identities, strict=True)
        ],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _position(place: Place) -> _Object:
    return {"file": shown_path(place.file), "line": place.line, "column": place.column}


def _rule(name: str, manual: str) -> _Object:
    return {
        "id": name,
        "shortDescription": {"text": " ".join(manual.partition("\n\n")[0].split())},
        "help": {"text": manual, "markdown": manual},
    }


def _result(finding: Finding, rule_index: int, identity: str) -> _Object:
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": "\n".join(filter(None, (finding.message, finding.help)))},
        "locations": [_location(finding.place.file, finding.place)],
        "relatedLocations": [
            {"id": n, **_location(note.place.file, note.place), "message": {"text": note.message}}
            for n, note in enumerate(finding.notes)
        ],
        "partialFingerprints": {"anywarp/v1": identity},
    }


def _notification(gap: Gap) -> _Object:
    return {
        "level": "error" if gap.whole else "warning",
        "message": {"text": f"not {'' if gap.whole else 'fully '}analysed: {gap.message}"},
        "locations": [_location(gap.place.file if gap.place else gap.file, gap.place)],
    }


def _location(file: str, place: Place | None) -> _Object:
    path = shown_path(file)
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    physical: _Object = {"artifactLocation": {"uri": uri}}
    if place:
        end = place.column + max(place.length, 1)
        physical["region"] = {
            "startLine": place.line,
            "startColumn": place.column,
            "endColumn": end,
        }
    return {"physicalLocation": physical}
