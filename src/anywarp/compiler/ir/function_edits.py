"""Edit a few functions of a finished module, and leave all else in its text as it is.

Parsing and printing the whole module would drop linkages, and hints to the code generator.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from anywarp.compiler.ir.parser import parse_module
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ir.values import Function, Module

_DEFINITION: Final = re.compile(r"^(define .*\n)((?:.*\n)*?)\}$", re.MULTILINE)
#: An instruction's first line, with the metadata that is attached to it.
_STATEMENT: Final = re.compile(r"^  [%a-z].*?(?:, (![a-z].*))?$", re.MULTILINE)


def edit_functions(text: str, change: Callable[[Module, Function], bool]) -> str:
    """`change` says whether it did anything. It may not add globals, or rename arguments.

    The arguments must have the names that our printer gives them.
    """
    module = parse_module(text)
    functions = iter(module.definitions)

    def edit(definition: re.Match[str]) -> str:
        function, attached = next(functions), _STATEMENT.findall(definition[2])
        for inst, metadata in zip(function.instructions(), attached, strict=True):
            inst.metadata = metadata
        if not change(module, function):
            return definition[0]
        ((_, body),) = _DEFINITION.findall(
            print_module(Module(functions={function.name: function}))
        )
        return f"{definition[1]}{body}}}"

    return _DEFINITION.sub(edit, text)
