"""Call one of anywarp's functions in a new interpreter.

The compiler sets LLVM's global options, raises the recursion limit and keeps much memory, and
libclang may crash. None of that belongs in a user's process, which may hold an LLVM of its own.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import traceback
from importlib import import_module
from typing import Any

from anywarp.api.errors import CompileError
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.terminal import guard_streams
from anywarp.support.toolchain.environment import tool_environment


def call_apart(module: str, function: str, *arguments: object) -> Any:
    """It goes by name, so that the caller need not import it."""
    search_path = os.pathsep.join(path for path in sys.path if path)
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=tool_environment() | {"PYTHONPATH": search_path},
        process_group=0,
    ) as process:
        try:
            answer, _ = process.communicate(pickle.dumps((module, function, arguments)))
        except BaseException:
            os.killpg(process.pid, signal.SIGINT)  # so that it removes its scratch files
            raise
    if process.returncode:
        raise CompileError(f"anywarp: error: the compiler stopped with status {process.returncode}")
    result, failure = pickle.loads(answer)
    if failure is not None:
        raise CompileError(failure)
    return result


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # nothing else may write among them
    guard_streams()
    module, function, arguments = pickle.load(sys.stdin.buffer)
    result = failure = None
    try:
        result = getattr(import_module(module), function)(*arguments)
    except AnywarpError as error:
        failure = str(error)
    except KeyboardInterrupt:
        return
    except Exception:
        failure = f"anywarp: error: internal fault, please report it\n{traceback.format_exc()}"
    with answers:
        pickle.dump((result, failure), answers)


if __name__ == "__main__":
    _serve()
