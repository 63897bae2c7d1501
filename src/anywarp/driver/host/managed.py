"""Have host code ask the runtime where each managed variable lives, as on a GPU the driver decides.

`base.h` declares such a variable thread-local and in a section of its own. So clang never takes
its address for a constant, and gets it by a call for each use. This replaces those calls.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Final

_VARIABLE: Final = re.compile(
    rb'(?m)^(@\S+)( = .*?)thread_local(?:\(\w+\))? (.*), section "anywarp\.managed"'
)
_USE: Final = re.compile(rb"@llvm\.threadlocal\.address\.p0\((ptr[^@)]*(@[^)]+))\)")

# A slot points at the runtime's record of the address, which is null while there is none.
_SLOT: Final = b"@anywarp.managed.slot.%d"
_LOOKUP: Final = b"""
@anywarp.managed.unknown = private constant ptr null
declare ptr @__anywarp_find_managed(ptr) nounwind

define internal ptr @anywarp.managed.address(ptr %host_copy, ptr %slot) alwaysinline nounwind {
start:
  %record = load atomic ptr, ptr %slot acquire, align 8
  %known = load ptr, ptr %record
  %missing = icmp eq ptr %known, null
  br i1 %missing, label %ask, label %done
ask:
  %answer = call ptr @__anywarp_find_managed(ptr %host_copy) cold
  store atomic ptr %answer, ptr %slot release, align 8
  %found = load ptr, ptr %answer
  ret ptr %found
done:
  ret ptr %known
}
"""


def reach_through_runtime(ir: Path) -> None:
    text = ir.read_bytes()
    slots = {found[1]: _SLOT % n for n, found in enumerate(_VARIABLE.finditer(text))}
    if not slots:
        return

    def use(call: re.Match[bytes]) -> bytes:
        slot = slots.get(call[2])
        return b"@anywarp.managed.address(%s, ptr %s)" % (call[1], slot) if slot else call[0]

    text = _USE.sub(use, _VARIABLE.sub(rb"\1\2\3", text))
    empty = (b"%s = private global ptr @anywarp.managed.unknown\n" % s for s in slots.values())
    ir.write_bytes(text + _LOOKUP + b"".join(empty))
