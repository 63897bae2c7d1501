"""Have host code tell the runtime which line calls the API, and when it reads the warp size."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import Final

from anywarp.compiler.ir.interface import plain_name
from anywarp.compiler.ir.locations import is_in_headers, locate
from anywarp.compiler.ir.text_module import CallSite, TextModule, global_in
from anywarp.compiler.ir.tokens import escape
from anywarp.compiler.ir.values import Module

_MAY_BE_API: Final = re.compile(r"(?:cuda|hip|cublas)[A-Z]")
_API: Final = re.compile(
    r"(?:__)?(cuda|hip|cu(?=blas))((?:blas)?[A-Z]\w*?)(?:_warp\d+|_per_thread)?"
)
#: The annotation that our headers put on each member that holds the warp size.
_WIDTH_NOTE: Final = 'c"anywarp.width\\00"'


def instrument_host(module: TextModule, is_hip: bool = False) -> None:
    _announce_api_calls(module, is_hip)
    _announce_width_reads(module)


def _announce_api_calls(module: TextModule, is_hip: bool) -> None:
    """Report each API call's line and name. `(void)` before the name marks an unused result."""
    debug = Module(metadata=module.metadata())
    candidates = filter(_MAY_BE_API.search, module)
    api = {name: found for name in candidates if (found := _API.fullmatch(plain_name(name)))}
    definitions: list[str] = []

    @cache
    def constant(text: str) -> str:
        name, data = f"@anywarp.text.{len(definitions)}", os.fsencode(text) + b"\0"
        definitions.append(f'{name} = private constant [{len(data)} x i8] c"{escape(data)}"')
        return name

    def announce(call: CallSite) -> str | None:
        function, at = api[call.callee], locate(debug, call.debug)
        if not at or is_in_headers(debug, call.debug):
            return None
        # Most of HIP's functions are bound to CUDA's symbols.
        name = ("hip" if is_hip else function[1]) + function[2]
        name = name if call.is_result_used else f"(void){name}"
        texts = f"ptr {constant(name)}, ptr {constant(os.path.abspath(at.file))}"
        return f"call void @__anywarp_calling({texts}, i32 {at.line}, i32 {at.column})"

    module.insert_before_calls(api, announce)
    module.add("declare void @__anywarp_calling(ptr, ptr, i32, i32) nounwind")
    module.add("\n".join(definitions))


def _announce_width_reads(module: TextModule) -> None:
    def announce(call: CallSite) -> str | None:
        note = global_in(call.arguments[1])
        is_width = note and module[note].initializer == _WIDTH_NOTE
        return "call void @__anywarp_reading_width()" if is_width else None

    annotations = [name for name in module if name.startswith("llvm.ptr.annotation")]
    module.insert_before_calls(annotations, announce)
    module.add("declare void @__anywarp_reading_width() nounwind")
