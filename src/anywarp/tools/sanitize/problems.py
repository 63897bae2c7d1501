"""Something that went wrong in a run, before it is compared with other runs."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from anywarp.support.diagnostics import Location
from anywarp.tools.findings import Finding, Note
from anywarp.tools.sanitize.sites import Site
from anywarp.tools.sanitize.wording import place

#: Each rule with its summary. docs/sanitize.md describes them.
RULES: Final = {
    "out-of-bounds": "An access leaves the array or allocation that it started from.",
    "misaligned-access": "An address is not a multiple of what the access needs.",
    "use-after-free": "A kernel uses memory that has been freed.",
    "invalid-pointer": "A kernel uses a null, wild or pageable host pointer.",
    "invalid-free": "A kernel frees what device malloc did not give it.",
    "uninitialized-use": "A value that nothing wrote decides something.",
    "data-race": "Two warps access one place with nothing to order them, and one writes.",
    "lockstep-race": "Two lanes of one warp race, which only lockstep hides.",
    "divergent-barrier": "The threads of a block do not all reach the same barrier.",
    "stuck-barrier": "A barrier waits for more threads than will come.",
    "lane-outside-mask": "A lane calls a warp operation whose mask leaves it out.",
    "missing-lane": "A mask names a live lane that never arrives.",
    "mask-mismatch": "Lanes that meet in a warp operation bring different masks.",
    "absent-lane": "A value read from a lane that did not take part is used.",
    "shift-too-wide": "The result of a shift by the operand's width or more is used.",
    "kernel-trap": "A kernel traps or fails an assertion.",
    "kernel-fault": "A kernel is stopped by a fault.",
    "launch-refused": "A launch is refused.",
    "invalid-call": "A copy, fill or free is given a bad pointer or size.",
    "memory-leak": "An allocation is never freed.",
    "crash": "The program is killed by a signal.",
    "exit-status": "The program exits with a status other than 0.",
    "timeout": "The program does not end in time.",
    "different-data": "The data that reaches the host depends on the warp size.",
    "different-status": "The exit status depends on the warp size.",
}


@dataclass(frozen=True, slots=True)
class Problem:
    rule: str
    location: Location
    message: str
    context: str = ""  # kernel, block and thread
    notes: list[Note] = field(default_factory=list)
    help: str | None = None
    count: int = 1
    partner: Location | None = None  # the other side of a race between warps
    is_noticed: bool = False  # it is an error code, and the program looked at it
    causes: Sequence[Site] = ()  # what may make it depend on the warp size
    outcome: str = ""  # as in `Finding`

    @property
    def key(self) -> Hashable:
        """Equal for problems of one rule at the same places, whichever inlined copy they are in."""
        return self.rule, frozenset(filter(None, (self.location, self.partner)))

    @property
    def is_warning(self) -> bool:
        return self.rule in ("lockstep-race", "memory-leak")

    def finding(self, scope: str = "") -> Finding:
        remarks = [self.context, f"{self.count:,} times" if self.count > 1 else ""]
        details = "; ".join(filter(None, remarks))
        message = (
            self.message + (f", {scope}" if scope else "") + (f" ({details})" if details else "")
        )
        return Finding(
            rule=self.rule,
            severity="warning" if self.is_warning else "error",
            place=place(self.location),
            message=message,
            notes=tuple(dict.fromkeys(self.notes)),
            help=self.help or "",
            outcome=self.outcome,
        )


@dataclass(frozen=True, slots=True)
class Verdict:
    findings: list[Finding]
    remarks: list[str]  # how far it can be trusted


def fold(problems: Iterable[Problem]) -> dict[Hashable, Problem]:
    folded: dict[Hashable, Problem] = {}
    for problem in problems:
        first = folded.get(problem.key)
        folded[problem.key] = (
            replace(first, count=first.count + problem.count) if first else problem
        )
    return folded
