"""Adapt the constructor with which clang's host code registers a file's kernels and variables."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Final

from anywarp.compiler.ir.text_module import CallSite, TextModule
from anywarp.driver.host.assembly import CONTAINER_SYMBOL
from anywarp.objects.records import UNIT_SYMBOL
from anywarp.objects.relocatable import STATIC_SUFFIX

_WRAPPER: Final = "__cuda_fatbin_wrapper"  # the record that points to the device images
_CONSTRUCTORS: Final = "llvm.global_ctors"
_REGISTER_GLOBALS: Final = "__cuda_register_globals"
_REGISTER_UNIT: Final = "__anywarp_register_unit"
_FOR_UNITS: Final = {
    "__cudaRegisterFunction": "__anywarp_register_kernel",
    "__cudaRegisterVar": "__anywarp_register_variable",
}
_STATIC_NAME: Final = re.compile(rf'{STATIC_SUFFIX}(?=\\00")')


def is_present(module: TextModule) -> bool:
    """False for a file with no device code to register."""
    return _WRAPPER in module


def finish(module: TextModule) -> None:
    """Register our container in place of the placeholder, early, and only with our runtime."""
    if not is_present(module):
        return
    # The placeholder stays, unused, because unnamed globals must be numbered without a gap.
    module.replace_uses(_WRAPPER, module[_WRAPPER].references()[0], CONTAINER_SYMBOL)
    module.add(f"@{CONTAINER_SYMBOL} = external hidden constant i8")
    # The program's static constructors may launch kernels, so this one gets a higher priority.
    late, early = (f"i32 {priority}, ptr @__cuda_module_ctor," for priority in (65535, 101))
    module.set_initializer(_CONSTRUCTORS, module[_CONSTRUCTORS].initializer.replace(late, early))
    # NVIDIA's runtime has the same functions, and would fail only when the program runs.
    module.rename({"__cudaRegisterFatBinaryEnd": "needs_anywarps_libcudart_not_nvidias"})


def register_as_unit(module: TextModule) -> None:
    """For `-rdc=true`: register with `native/runtime/api/linked_units.cpp`."""
    if not is_present(module):
        return

    def as_unit(call: CallSite) -> CallSite:
        arguments = call.arguments[0], f"ptr @{UNIT_SYMBOL}"
        return replace(call, callee=_REGISTER_UNIT, arguments=arguments)

    module.rename(_FOR_UNITS)
    linked = [name for name in module if name.startswith("__cudaRegisterLinkedBinary")]
    module.replace_calls(linked, as_unit)
    for name in [*linked, *(name for name in module if name.startswith("__fatbinwrap"))]:
        module.remove(name)
    module.add(f"declare void @{_REGISTER_UNIT}(ptr, ptr)")
    module.add(f"@{UNIT_SYMBOL} = external hidden global i8")
    _restore_static_names(module)


def _restore_static_names(module: TextModule) -> None:
    """Take clang's suffix off the registered names. Padding with zeros keeps each array's type."""
    for name in module[_REGISTER_GLOBALS].references() if _REGISTER_GLOBALS in module else ():
        if _STATIC_NAME.search(module[name].header):
            plain = _STATIC_NAME.sub(lambda found: r"\00" * len(found[0]), module[name].initializer)
            module.set_initializer(name, plain)
