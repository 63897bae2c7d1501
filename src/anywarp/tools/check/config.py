"""A project's settings: `[check]` in anywarp.toml, or `[tool.anywarp.check]` in pyproject.toml."""

from __future__ import annotations

import difflib
import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Final

from anywarp.support import outputs, sources
from anywarp.support.diagnostics import AnywarpError
from anywarp.tools.check.rules import RULES

_VERSION: Final = 1
_KEYS: Final[dict[str, tuple[type, str]]] = {
    **dict.fromkeys(("select", "ignore", "exclude", "flags"), (list, "a list of strings")),
    "baseline": (str, "a file's name"),
    "allow-partial": (bool, "true or false"),
    "version": (int, "a number"),
}


@dataclass(slots=True)
class Config:
    folder: str  # its paths are relative to this
    select: list[str] = field(default_factory=lambda: list(RULES))
    ignore: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    baseline: str | None = None
    allow_partial: bool = False

    @property
    def rules(self) -> list[str]:
        require_rules([*self.select, *self.ignore])
        return [name for name in self.select if name not in self.ignore]

    def excludes(self, path: str) -> bool:
        """Whether a pattern matches the path within the project, one of its folders, or a name."""
        parts = os.path.relpath(path, self.folder).split(os.sep)
        names = [*parts, *("/".join(parts[: n + 1]) for n in range(len(parts)))]
        patterns = (pattern.removeprefix("./").rstrip("/") for pattern in self.exclude)
        return any(fnmatchcase(name, pattern) for pattern in patterns for name in names)


def load_config(name: str | None) -> Config:
    """The file `name`, or else the nearest in the working folder or above."""
    if name:
        return _parse(Path(name), _table(Path(name)) or {})
    for folder in (Path.cwd(), *Path.cwd().parents):
        for path in filter(os.path.isfile, (folder / "anywarp.toml", folder / "pyproject.toml")):
            if (table := _table(path)) is not None:
                return _parse(path, table)
    return Config(os.getcwd())


def require_rules(names: Iterable[str]) -> None:
    for name in names:
        if name not in RULES:
            close = difflib.get_close_matches(name, RULES, n=1)
            advice = f"did you mean '{close[0]}'?" if close else f"the rules are {', '.join(RULES)}"
            raise AnywarpError(f"there is no rule '{name}'", help=advice)


def _table(path: Path) -> Any:
    shared = path.name == "pyproject.toml"
    outputs.protect([str(path)])
    try:
        text = sources.decode(path.read_bytes())
        document = {} if shared and "anywarp" not in text else tomllib.loads(text)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise AnywarpError(f"cannot read '{path}': {reason}") from error
    if shared:
        for name in ("tool", "anywarp"):
            if not isinstance(document := document.get(name, {}), dict):
                raise AnywarpError(f"{path}: '{name}' must be a table")
        return document.get("check")
    if stray := [key for key in document if key in _KEYS]:
        raise AnywarpError(f"{path}: '{stray[0]}' belongs under [check]")
    return document.get("check", {})


def _parse(path: Path, table: Any) -> Config:
    if not isinstance(table, dict):
        raise AnywarpError(f"{path}: 'check' must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            raise AnywarpError(f"{path}: unknown key '{key}'", help=f"use {', '.join(_KEYS)}")
        kind, description = _KEYS[key]
        items = value if isinstance(value, list) else []
        if type(value) is not kind or not all(isinstance(item, str) for item in items):
            raise AnywarpError(f"{path}: '{key}' must be {description}")
    if (version := table.pop("version", _VERSION)) != _VERSION:
        raise AnywarpError(f"{path} has version {version}, and this anywarp reads {_VERSION}")
    settings = {key.replace("-", "_"): value for key, value in table.items()}
    config = Config(os.path.realpath(path.parent), **settings)
    config.baseline = config.baseline and os.path.join(config.folder, config.baseline)
    return config
