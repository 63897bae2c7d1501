"""Have host code tell the runtime which line calls the API, and when it reads the warp size.

The host's IR is edited as text: it is far larger than the device's, and we change little.
"""

from __future__ import annotations

import os
import re
from functools import cache
from typing import Final

from anywarp.compiler.ir.interface import plain_name
from anywarp.compiler.ir.locations import is_in_headers, locate
from anywarp.compiler.ir.tokens import escape
from anywarp.compiler.ir.values import Module

_CALL: Final = re.compile(
    r"^  (?:%[\w.]+ = )?(?:call|invoke) [^@\n]*@(\w*(?:cuda|hip|cublas)[A-Z]\w*)\(.*"
    r"(?:\n +to label .*)?!dbg (!\d+).*$",
    re.MULTILINE,
)
_API: Final = re.compile(
    r"(?:__)?(cuda|hip|cu(?=blas))((?:blas)?[A-Z]\w*?)(?:_warp\d+|_per_thread)?"
)
_METADATA: Final = re.compile(r"^(!\d+) = (.*)$", re.MULTILINE)
_WIDTH_NOTE: Final = re.compile(r'^(@[\w.]+) = .* c"anywarp\.width\\00"', re.MULTILINE)
_DECLARATIONS: Final = """
declare void @__anywarp_calling(ptr, ptr, i32, i32) nounwind
declare void @__anywarp_reading_width() nounwind
"""


def instrument_host(ir: str, is_hip: bool = False) -> str:
    """A call is announced by its function's name, after `(void)` if its result is dropped."""
    module = Module(metadata=dict(_METADATA.findall(ir)))
    definitions: list[str] = []

    @cache
    def constant(text: str) -> str:
        name, data = f"@anywarp.text.{len(definitions)}", os.fsencode(text) + b"\0"
        definitions.append(f'{name} = private constant [{len(data)} x i8] c"{escape(data)}"\n')
        return name

    def announce(call: re.Match[str]) -> str:
        function, at = _API.fullmatch(plain_name(call[1])), locate(module, call[2])
        if not function or not at or is_in_headers(module, call[2]):
            return call[0]
        # Most of HIP's functions are bound to CUDA's symbols.
        name = ("hip" if is_hip else function[1]) + function[2]
        name = name if _is_result_used(call) else f"(void){name}"
        texts = f"ptr {constant(name)}, ptr {constant(os.path.abspath(at.file))}"
        return f"  call void @__anywarp_calling({texts}, i32 {at.line}, i32 {at.column})\n{call[0]}"

    ir = _CALL.sub(announce, ir)
    if note := _WIDTH_NOTE.search(ir):
        reads = rf"(?m)^  .*@llvm\.ptr\.annotation.*, ptr {re.escape(note[1])},"
        ir = re.sub(reads, r"  call void @__anywarp_reading_width()\n\g<0>", ir)
    return ir + _DECLARATIONS + "".join(definitions)


def _is_result_used(call: re.Match[str]) -> bool:
    result = call[0].split()[0]
    end_of_function = call.string.find("\n}\n", call.end())
    uses = re.compile(rf"{re.escape(result)}(?![\w.])")
    return result[0] == "%" and bool(uses.search(call.string, call.end(), end_of_function))
