"""Run clang on one side of a source, and again after each edit that may cure its errors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Final

from anywarp.frontend import hip
from anywarp.frontend.dialect import Repairer
from anywarp.frontend.dialect.reports import REDECLARATION_WARNING
from anywarp.frontend.host_warnings import drop_device_warnings, has_errors
from anywarp.frontend.messages import files_with_errors, split_messages
from anywarp.frontend.source_rewriting import Editor, Overlay
from anywarp.support.toolchain import cccl
from anywarp.support.toolchain.process import Outcome

_MOST_ERRORS: Final = 20  # as with clang
_NO_LIMIT: Final = "-ferror-limit=0"


@dataclass(slots=True)
class Attempts:
    run_clang: Callable[[Sequence[str]], Outcome]  # which takes the flags to add
    overlay: Overlay
    repairer: Repairer | None  # for a file with two sides
    editor: Editor | None
    is_hip: bool
    for_device: bool
    is_quiet: bool
    #: Flags for a precompiled header. A failure may be its fault, so one attempt goes without.
    shortcut: Sequence[str]
    _more: Sequence[str] = ()

    def run(self) -> Outcome:
        while self._mend(outcome := self._attempt()):
            self._more = [*self._more, _NO_LIMIT]
        if not outcome.ok and _lacks_cccl(outcome.output):
            cccl.install()
            return self.run()
        if not outcome.ok and self._start_afresh():
            return self.run()
        if not outcome.ok and (guessed := self._guess(outcome)):
            outcome = guessed
        editor = self.editor
        if (
            not outcome.ok
            and editor
            and editor.mend(outcome.output, self.overlay, last_resort=True)
        ):
            return self.run()
        return replace(outcome, output=self._for_user(outcome.output))

    def _mend(self, outcome: Outcome) -> bool:
        """Make the edits that clang's messages surely call for, and say if there were any.

        A run that succeeded may need some too.
        """
        messages, overlay = outcome.output, self.overlay
        faulty = files_with_errors(messages)
        if [file for file in faulty if overlay.cover(file)]:
            return True
        if self.repairer and self.repairer.repair(messages):
            return True
        if outcome.ok or _lacks_cccl(messages):
            return False
        if self.is_hip and self.for_device and hip.respell_constraints(faulty, overlay):
            return True
        return bool(self.editor and self.editor.mend(messages, overlay, last_resort=False))

    def _start_afresh(self) -> bool:
        """Leave out the precompiled header, and let HIP's `warpSize` be a constant."""
        may_help = bool(self.shortcut) or (self.is_hip and hip.CONSTANT_WARP_SIZE not in self._more)
        self.shortcut = ()
        self._more = [*self._more, hip.CONSTANT_WARP_SIZE] if self.is_hip else self._more
        return may_help

    def _guess(self, outcome: Outcome) -> Outcome | None:
        """Try the repairs that are guesses. If clang still fails, undo them and return None."""
        if not (repairer := self.repairer):
            return None
        while not outcome.ok and repairer.guess(outcome.output):
            self._more = [*self._more, _NO_LIMIT]
            while repairer.repair((outcome := self._attempt()).output):
                pass
        if not outcome.ok:
            repairer.retract()
        return outcome if outcome.ok else None

    def _attempt(self) -> Outcome:
        def run(*flags: str) -> Outcome:
            return self.run_clang([*self.shortcut, *self._more, *self.overlay.flags(), *flags])

        outcome = run()
        if self.for_device or not self.repairer:
            return outcome
        if "[-Werror" in outcome.output and "[-ferror-limit=]" in outcome.output:
            outcome = run(_NO_LIMIT)
        messages = drop_device_warnings(outcome.output, self.overlay)
        if "[-Werror" in outcome.output and not has_errors(messages):
            outcome = run("-w")
            messages += outcome.output
        return replace(outcome, output=messages)

    def _for_user(self, output: str) -> str:
        kept, errors = [], 0
        for message in split_messages(output):
            errors += has_errors(message)
            is_ours = f"-W{REDECLARATION_WARNING}]" in message
            if not is_ours and (errors <= _MOST_ERRORS or _NO_LIMIT not in self._more):
                kept.append(message)
        repairs = self.repairer.warnings if self.repairer and not self.is_quiet else ""
        return repairs + "".join(kept)


def _lacks_cccl(messages: str) -> bool:
    return not cccl.is_installed() and cccl.is_missed(messages)
