"""The `anywarp` command. Each subcommand is a module here with a `main(arguments)`.

A cached `anywarp run` should feel like starting the program itself, and its time is nearly all
imports. So only the chosen command is loaded, and the parser is the standard library's.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Final, NoReturn

from anywarp import __version__
from anywarp.cli.parser import Parser
from anywarp.support.diagnostics import AnywarpError, Diagnostic
from anywarp.support.terminal import guard_streams

_COMMANDS: Final = {
    "run": "build a CUDA program and run it on the CPU",
    "check": "find and repair hard-coded warp sizes without running anything",
    "diff": "run a program at several warp sizes, and name the line where they part",
    "sanitize": "run a program, and report what its kernels do that is undefined",
    "profile": "run a program, and count what its warps do on each line",
    "occupancy": "say how many warps a GPU's multiprocessor holds, and what limits them",
    "inspect": "list the images and kernels in a program, a library or an object",
    "devices": "list the devices and the warp sizes that each can show",
    "env": "print shell commands that point Makefiles and CMake at anywarp",
    "setup": "fetch and build ahead of time what the first run would",
}
_COULD_NOT_DO_THE_JOB: Final = 2


def main() -> NoReturn:
    run_command(_dispatch, _COULD_NOT_DO_THE_JOB)


def run_command(command: Callable[[list[str]], None], failure_status: int) -> NoReturn:
    """Give `command` the arguments, and end the process without a traceback however it fails."""
    guard_streams()
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    try:
        command(sys.argv[1:])
        sys.stdout.flush()
    except AnywarpError as error:
        _fail(str(error), failure_status)
    except KeyboardInterrupt:
        _die_of(signal.SIGINT)
    except BrokenPipeError:
        _die_of(signal.SIGPIPE)
    except OSError as error:  # a full disk, a working folder that has been deleted, and the like
        subject = f"{error.filename}: " if error.filename else ""
        _fail(str(Diagnostic(f"{subject}{error.strerror or error}")), failure_status)
    except Exception as error:
        if os.environ.get("ANYWARP_TRACEBACK"):
            raise
        advice = "please report it, with what ANYWARP_TRACEBACK=1 prints"
        _fail(str(Diagnostic(f"internal fault: {error!r}", help=advice)), failure_status)
    gc.freeze()  # or Python would collect them all as it exits
    sys.exit(0)


def restore_signals() -> None:
    """Before an `exec`: the user's program would inherit the signals that Python ignores."""
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)


def _dispatch(arguments: list[str]) -> None:
    if arguments == ["jit-server"]:  # only the runtime asks for it
        arguments = ["jit_server"]
    elif not arguments or arguments[0] not in _COMMANDS:
        parser = Parser("anywarp", "Run unmodified CUDA on the CPU, at any warp size.")
        parser.add_argument("--version", action="version", version=f"anywarp {__version__}")
        commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for name, summary in _COMMANDS.items():
            commands.add_parser(name, help=summary, description=summary)
        parser.parse_args(arguments[:1] or ["--help"])  # prints the help, the version or an error
    import_module(f"{__name__}.{arguments[0]}").main(arguments[1:])


def _fail(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def _die_of(cause: signal.Signals) -> NoReturn:
    """A shell stops a loop only if its child was killed by the signal, not if it exited."""
    signal.signal(cause, signal.SIG_DFL)
    os.kill(os.getpid(), cause)
    sys.exit(128 + cause)
