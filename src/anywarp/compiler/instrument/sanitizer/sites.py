"""The table of checked places in an image, and the calls of the checker's hooks.

The checker knows a site by its number. Everything that only a report needs is in a description,
in JSON, which it passes on unread. `tools/sanitize/sites.py` reads it.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from anywarp.compiler.instrument.sanitizer import abi
from anywarp.compiler.ir.builder import Builder, c_string
from anywarp.compiler.ir.locations import call_chain
from anywarp.compiler.ir.tokens import escape
from anywarp.compiler.ir.types import I8, I32, I64, PTR, VOID, ArrayType, Type
from anywarp.compiler.ir.values import (
    Aggregate,
    Argument,
    Block,
    Function,
    Instruction,
    Int,
    Literal,
    Module,
    Value,
    Variable,
)


@dataclass(eq=False, slots=True)
class CheckSite:
    number: int
    facts: dict[str, Any]
    size: int = 0  # of an access, in bytes
    extent: int = 0  # of the variable that it is within, if that is known
    align: int = 1
    flags: abi.SiteFlag = abi.SiteFlag.NONE
    fed_by: list[CheckSite] = field(default_factory=list)


class CheckSites:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._sites: list[CheckSite] = []
        self._places: dict[tuple[str, int, int, str], int] = {}
        self._chain = cache(self._number_chain)
        self._table = Variable("anywarp.sites", ArrayType(I8, 0), set_by_host=True, align=8)
        self.checks = Variable(abi.SYMBOL, abi.CHECKS, linkage="", set_by_host=True)

    def __len__(self) -> int:
        return len(self._sites)

    def since(self, count: int) -> list[CheckSite]:
        return self._sites[count:]

    def add(self, kind: str, debug: str, **facts: object) -> CheckSite:
        chain, function = self._chain(debug)
        facts = {"kind": kind, "chain": chain, "function": function, **facts}
        self._sites.append(CheckSite(len(self._sites), {k: v for k, v in facts.items() if v}))
        return self._sites[-1]

    def call(
        self, builder: Builder, hook: abi.CheckHook, site: CheckSite, *arguments: Value
    ) -> Value:
        """Back ends pass the running thread to every call through a pointer."""
        offset = abi.CHECKS.offsets[abi.CHECKS_HOOKS] + hook * PTR.size
        callee = builder.load_invariant(PTR, builder.offset(self.checks, offset))
        place = builder.offset(self._table, site.number * abi.SITE.size)
        return builder.call(callee, [place, *arguments], abi.ANSWER)

    def window(self, builder: Builder, site: CheckSite) -> Value:
        """How far from its base the site may read without calling its hook."""
        place = builder.offset(self._table, site.number * abi.SITE.size + abi.SITE_WINDOW)
        return builder.resize(builder.load(I32, place), I64)

    def finish(self) -> None:
        """Until a checker fills in its hooks, the image runs as if it had no checks."""
        module, rows = self._module, b"".join(map(_row, self._sites))
        self._table.content = ArrayType(I8, len(rows))
        self._table.initializer = Literal(self._table.content, f'c"{escape(rows)}"')
        description = {
            "places": list(self._places),
            "sites": [
                site.facts | ({"fed_by": [s.number for s in site.fed_by]} if site.fed_by else {})
                for site in self._sites
            ],
        }
        text = c_string(module, json.dumps(description, separators=(",", ":")))
        hooks = Aggregate(abi.CHECKS.members[-1], (_idle_hook(module),) * len(abi.CheckHook))
        fields = (
            Int(I32, len(self._sites)),
            self._table,
            text,
            hooks,
        )
        self.checks.initializer = Aggregate(abi.CHECKS, fields)
        module.variables |= {variable.name: variable for variable in (self._table, self.checks)}

    def _number_chain(self, debug: str) -> tuple[list[int], str]:
        frames, function = call_chain(self._module, debug)
        keys = [(os.path.abspath(at.file), at.line, at.column, name) for at, name in frames]
        return [self._places.setdefault(key, len(self._places)) for key in keys], function


def _row(site: CheckSite) -> bytes:
    place = site.facts.get("chain", [0])[0]
    return abi.SITE.pack(site.extent, site.size, site.align - 1, site.flags, place)


def _idle_hook(module: Module) -> Function:
    """Answers with the address that it is given and no label. Other arguments go unread."""
    types: list[Type] = [PTR, PTR]
    function = Function("anywarp.unchecked", abi.ANSWER, [Argument(type) for type in types])
    function.linkage = "internal"
    builder = Builder(module, function, Block())
    builder.start(builder.block)
    answer = builder.aggregate(abi.ANSWER, [function.arguments[1], Int(I32, 0)])
    builder.emit(Instruction("ret", VOID, [answer]))
    module.functions[function.name] = function
    return function
