"""Have host code ask the runtime where each managed variable lives, as on a GPU the driver decides.

`base.h` declares such a variable thread-local and in a section of its own. So clang never takes
its address for a constant, and gets it by a call for each use. This replaces those calls.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Final

from anywarp.compiler.ir.text_module import CallSite, TextModule, global_in

# Each variable has a slot, which points at the runtime's record of its address. The record is
# null while the variable has no address.
_LOOKUP: Final = """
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


def reach_through_runtime(module: TextModule) -> None:
    managed = (n for n, item in module.items() if item.attribute("section") == '"anywarp.managed"')
    slots = {name: f"@anywarp.managed.slot.{number}" for number, name in enumerate(managed)}
    if not slots:
        return

    def look_up(call: CallSite) -> CallSite | None:
        if not (slot := slots.get(global_in(call.arguments[0]) or "")):
            return None
        arguments = *call.arguments, f"ptr {slot}"
        return replace(call, callee="anywarp.managed.address", arguments=arguments)

    module.replace_calls(["llvm.threadlocal.address.p0"], look_up)
    module.add(_LOOKUP)
    for name, slot in slots.items():
        module.remove_attributes(name, "thread_local", "section")
        module.add(f"{slot} = private global ptr @anywarp.managed.unknown")
