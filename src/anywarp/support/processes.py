"""Run anywarp's own functions in other processes. None of those outlives its parent.

`ChildPython` starts a new Python, and is safe from any thread and inside a user's process.
`fork_map` shares what is already in memory, and so needs a process with one thread.
"""

from __future__ import annotations

import ctypes
import gc
import os
import pickle
import select
import signal
import subprocess
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import Any, BinaryIO, Final, Generic, NoReturn, Self, TypeVar

from anywarp.support.diagnostics import AnywarpError
from anywarp.support.job_slots import JobSlots
from anywarp.support.terminal import guard_streams
from anywarp.support.toolchain.environment import tool_environment

Item = TypeVar("Item")
Result = TypeVar("Result")

_PR_SET_PDEATHSIG: Final = 1
_SLOT_POLL_SECONDS: Final = 0.1


class ChildDiedError(AnywarpError):
    """A process ended without an answer. `status` is negative for a signal."""

    def __init__(self, status: int) -> None:
        how = f"was stopped by signal {-status}" if status < 0 else f"ended with status {status}"
        advice = "it may have run out of memory" if status == -signal.SIGKILL else None
        super().__init__(f"the compiler {how}", help=advice)
        self.status, self.how = status, how


class ChildFaultError(Exception):
    """A bug in anywarp, which was met in another process. The text is its traceback."""

    def __repr__(self) -> str:
        return str(self).splitlines()[-1]


class ChildPython:
    """A new Python that imports `module` at once, and calls its functions on request.

    Use it as a context manager, in one thread: it dies with the thread that started it.
    """

    def __init__(self, module: str) -> None:
        start = f"from {__name__} import _serve_module; _serve_module({module!r}, {os.getpid()})"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=tool_environment() | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """An interrupt, unlike a kill, lets it remove its scratch files."""
        self._process.send_signal(signal.SIGINT if kind is KeyboardInterrupt else signal.SIGKILL)
        with suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)

    def call(self, function: str, *arguments: object, timeout: float | None = None) -> Any:
        """What the function returns or raises. It goes by name, so we need not import it."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        try:
            pickle.dump((function, arguments), requests)
            requests.flush()
            if timeout and not select.select([answers], [], [], timeout)[0]:
                self._process.kill()
            answer = pickle.load(answers)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise ChildDiedError(self._process.wait()) from None
        if isinstance(answer, Exception):
            raise answer
        return answer


def fork_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    slots: JobSlots,
    *,
    reuse: bool = True,
) -> Iterator[tuple[Item, Result | Exception]]:
    """Yield each item with what `function` returned or raised, in the order in which they finish.

    There is one worker, and one more for each slot that is free. Without `reuse`, each item gets a
    process of its own.
    """
    waiting = deque(range(len(items)))
    busy: dict[_Worker[Result], int] = {}
    idle: list[_Worker[Result]] = []
    with ExitStack() as cleanup:
        cleanup.callback(slots.keep, 0)
        while waiting or busy:
            while waiting and (len(busy) <= slots.held or slots.acquire()):
                if not idle:
                    idle.append(_Worker(lambda number: function(items[number])))
                    cleanup.callback(idle[0].stop)
                busy[idle[-1]] = waiting[0]
                idle.pop().send(waiting.popleft())
            slots.keep(len(busy) - 1)
            patience = _SLOT_POLL_SECONDS if waiting else None
            for worker in select.select(list(busy), [], [], patience)[0]:
                answer = worker.receive()
                if reuse and not isinstance(answer, ChildDiedError):
                    idle.append(worker)
                else:
                    worker.stop()
                yield items[busy.pop(worker)], answer


class _Worker(Generic[Result]):
    def __init__(self, function: Callable[[int], Result]) -> None:
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        parent, self._status = os.getpid(), 0
        self._pid = os.fork()
        if not self._pid:
            _die_with(parent)
            gc.freeze()  # or each collection would walk, and so copy, the parent's objects
            _serve(function, os.fdopen(their_input, "rb"), os.fdopen(their_output, "wb"))
        os.close(their_input)
        os.close(their_output)
        self._requests, self._answers = os.fdopen(our_output, "wb", 0), os.fdopen(our_input, "rb")

    def fileno(self) -> int:
        return self._answers.fileno()

    def send(self, number: int) -> None:
        with suppress(BrokenPipeError):  # `receive` will say so
            pickle.dump(number, self._requests)

    def receive(self) -> Result | Exception:
        try:
            answer: Result | Exception = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            return ChildDiedError(self.stop())
        return answer

    def stop(self) -> int:
        """Returns its exit status."""
        if self._pid:
            os.kill(self._pid, signal.SIGKILL)
            self._pid, self._status = 0, os.waitpid(self._pid, 0)[1]
            self._requests.close()
            self._answers.close()
        return os.waitstatus_to_exitcode(self._status)


def _serve_module(name: str, parent: int) -> NoReturn:
    _die_with(parent)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # nothing else may write among them
    guard_streams()
    with suppress(KeyboardInterrupt):
        gc.disable()  # imports make many objects and no garbage
        module = import_module(name)
        gc.freeze()
        gc.enable()
        _serve(lambda call: getattr(module, call[0])(*call[1]), sys.stdin.buffer, answers)
    os._exit(1)


def _serve(function: Callable[[Any], object], requests: BinaryIO, answers: BinaryIO) -> NoReturn:
    try:
        while True:
            request = pickle.load(requests)
            try:
                answer = function(request)
            except (AnywarpError, ChildFaultError, OSError) as error:
                answer = error
            except Exception:
                answer = ChildFaultError(traceback.format_exc())
            pickle.dump(answer, answers)
            answers.flush()
    finally:
        os._exit(1)


def _die_with(parent: int) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)
