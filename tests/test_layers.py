"""Imports point down the table of packages in docs/architecture.md."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src/anywarp"


def test_imports_point_down_the_table():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (`.*?) \|", page.partition("\n## ")[0])
    levels = {name: n for n, row in enumerate(rows) for name in re.findall(r"\w+", row)}
    upward = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if own.startswith("__"):
            continue
        assert own in levels, f"the table lacks `{own}`"
        text = path.read_text(encoding="utf-8")
        used = re.findall(r"(?m)^ *(?:from|import) anywarp\.(\w+)", text)
        for names in re.findall(r"(?m)^ *from anywarp import (.*)", text):
            used += (name for name in names.split(", ") if name in levels)
        upward += (f"{path}: {name}" for name in used if levels[name] < levels[own])
    assert not upward
