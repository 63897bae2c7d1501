"""The options of NVIDIA's assembler, which `-Xptxas` passes on.

Some decide what a load sees or whether a launch fits. The rest only tune it or its messages.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import prod
from typing import Any, Final

from anywarp.driver.flags.grammar import BadValueError, Flag, Grammar, choose, split_list, switch
from anywarp.driver.options import BuildOptions
from anywarp.support.diagnostics import AnywarpError

_Action = Callable[[BuildOptions, str], None]

#: The assembler raises or lowers a limit to what the GPU allows.
_NAMED_LIMITS: Final = {"archmin": 1, "archmax": 255}


def _sets(field: str, read: Callable[[str], Any]) -> _Action:
    def action(options: BuildOptions, value: str) -> None:
        options.compile.ptxas = replace(options.compile.ptxas, **{field: read(value)})

    return action


def _one_of(*choices: str) -> Callable[[str], str]:
    return lambda value: choose(value, {choice: choice for choice in choices})


def _count(value: str) -> int:
    if not value.isdecimal() or int(value) >= 2**31:
        raise BadValueError("a number")
    return int(value)


def _volume(value: str) -> int:
    return prod(map(_count, value.split(",")))


def _refuse(options: BuildOptions, value: str) -> None:
    raise AnywarpError(
        "the assembler's --entry and --options-file are not supported",
        help="leave out the first, and pass each option of the file with -Xptxas",
    )


limit_registers: Final = _sets("max_registers", lambda n: _NAMED_LIMITS.get(n) or _count(n))
_optimize: Final = _sets("optimization", lambda n: int(_one_of(*"01234")(n)))

_GRAMMAR: Final = Grammar[BuildOptions](
    (
        Flag(
            "-dlcm --def-load-cache -flcm --force-load-cache",
            _sets("load_cache", _one_of("ca", "cg", "cs", "lu", "cv")),
        ),
        Flag(
            "-dscm --def-store-cache -fscm --force-store-cache",
            _sets("store_cache", _one_of("wb", "cg", "cs", "wt")),
        ),
        Flag("-maxrregcount --maxrregcount", limit_registers),
        Flag("-maxntid --maxntid", _sets("max_threads", _volume)),
        Flag("-minnctapersm --minnctapersm", _sets("min_blocks", _count)),
        switch("-override-directive-values --override-directive-values", _sets("overrides", bool)),
        Flag("-O --opt-level", _optimize),
        Flag("-e --entry -optf --options-file", _refuse),
    ),
    ((r"-O(\d)", _optimize),),
)


def ptxas_options(options: BuildOptions, value: str) -> None:
    """An option's value may come in the next `-Xptxas`, and then the option waits for it."""
    options.ptxas_words += split_list(value)
    if not _GRAMMAR.awaits_value(options.ptxas_words[-1] if options.ptxas_words else ""):
        words, options.ptxas_words = options.ptxas_words, []
        list(_GRAMMAR.parse(words, options))
