"""Call one of anywarp's functions in a new interpreter.

The compiler sets LLVM's global options, raises the recursion limit and keeps much memory, and
libclang may crash. None of that belongs in a user's process, which may hold an LLVM of its own.
"""

from __future__ import annotations

from typing import Any

from anywarp.api.errors import CompileError
from anywarp.support.diagnostics import AnywarpError
from anywarp.support.processes import ChildFaultError, ChildPython


def call_apart(module: str, function: str, *arguments: object) -> Any:
    """Whatever goes wrong there is a `CompileError` here."""
    try:
        with ChildPython(module) as interpreter:
            return interpreter.call(function, *arguments)
    except (AnywarpError, OSError) as error:
        raise CompileError(str(error)) from None
    except ChildFaultError as error:
        raise CompileError(f"anywarp: error: internal fault, please report it\n{error}") from None
