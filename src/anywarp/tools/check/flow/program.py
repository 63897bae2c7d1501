"""Trace every function of a translation unit to which warps can matter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from anywarp.tools.check.flow.events import LaunchEvent, Trace
from anywarp.tools.check.flow.interpreter import Interpreter, Progress
from anywarp.tools.check.flow.terms import Buffer
from anywarp.tools.check.syntax.model import FunctionDecl


class TracedProgram:
    def __init__(self, functions: Sequence[FunctionDecl]) -> None:
        self._functions = functions
        self.progress = Progress(_relevant(functions))
        self._launched: set[object] = set()

    def traces(self) -> Iterator[Trace]:
        """Trace callers before callees. A function is traced alone only if no caller reached it."""
        called = {callee.span for function in self._functions for callee in function.callees}
        relevant = (function for function in self._functions if function in self.progress.relevant)
        for function in sorted(relevant, key=lambda f: (f.span in called, not f.kernel)):
            if function.span not in self.progress.entered:
                yield from self._follow(Trace(function))

    def _follow(self, trace: Trace) -> Iterator[Trace]:
        Interpreter(trace, self.progress).run()
        if not trace.function.has_own_width:
            yield trace
        for launch in trace.all(LaunchEvent):
            if (identity := _identity(launch)) not in self._launched:
                self._launched.add(identity)
                yield from self._follow(Trace(launch.kernel, launch, trace))


def _identity(launch: LaunchEvent) -> object:
    inputs = (*launch.block, *launch.arguments)
    known = (None if isinstance(term.detail, Buffer) else term.constant for term in inputs)
    return launch.span, launch.kernel, launch.context.widths, *known


def _relevant(functions: Sequence[FunctionDecl]) -> set[FunctionDecl]:
    relevant = {function for function in functions if function.uses_threads}
    callers: dict[FunctionDecl, list[FunctionDecl]] = {}
    for function in functions:
        for callee in function.callees:
            callers.setdefault(callee, []).append(function)
    pending = list(relevant)
    while pending:
        found = [caller for caller in callers.get(pending.pop(), ()) if caller not in relevant]
        relevant.update(found)
        pending += found
    return relevant
