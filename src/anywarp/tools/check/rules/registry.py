"""What a rule is, and what it gives."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from anywarp.tools.check.flow.events import Trace
from anywarp.tools.check.syntax.source import SourceSpan

Edit = tuple[SourceSpan, str]
Remark = tuple[SourceSpan, str]


@dataclass(frozen=True, slots=True)
class Symptom:
    """One thing that goes wrong. Symptoms that share a cause become one finding."""

    span: SourceSpan
    width: int  # at which it goes wrong
    message: str
    help: str
    causes: Sequence[SourceSpan] = ()  # where the assumption is written, if not at `span`
    notes: Sequence[Remark] = ()
    fix: Sequence[Edit | None] = ()  # void if any edit could not be made
    safe: bool = False


Check = Callable[[Trace], Iterator[Symptom]]


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    check: Check

    @property
    def manual(self) -> str:
        return inspect.getdoc(self.check) or ""


RULES: Final[dict[str, Rule]] = {}


def rule(name: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        RULES[name] = Rule(name, check)
        return check

    return register
