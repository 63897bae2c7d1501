"""Adapt the kernels' stubs: the host functions that hand their arguments to the runtime."""

from __future__ import annotations

from typing import Final

from anywarp.compiler.ir.outline import Item
from anywarp.compiler.ir.text_module import TextModule
from anywarp.compiler.ir.tokens import quote

#: LLVM allows none of these beside `optnone`, or the function has it already.
_OPTIMIZATION_LEVELS: Final = frozenset(
    {"alwaysinline", "minsize", "optdebug", "optnone", "optsize"}
)


def leave_unoptimized(module: TextModule) -> None:
    """A stub only copies its arguments, and a table of instances has hundreds of stubs."""
    groups = module.attribute_groups()
    for name, stub in _stubs(module).items():
        attributes = groups.get(stub.header[stub.attribute_group])
        if attributes and _OPTIMIZATION_LEVELS.isdisjoint(attributes.split()):
            module.add_function_attributes(name, "noinline optnone")


def localize(module: TextModule, *, templates: bool, others: bool) -> None:
    """Make stubs local: those of template instances if `templates`, and the rest if `others`.

    The host knows a kernel by the address of its stub, and linkers keep one stub of each name. Each
    file's instance of a template has that file's static variables and flags, though, and two shared
    libraries may each have a `kernel`. So a file uses its stubs under local names. The public name
    stays, as an alias, for files that only declare the kernel.
    """
    aliases: dict[str, str] = {}
    for name, stub in _stubs(module).items():
        is_instance = "_odr " in stub.words
        if templates if is_instance else others and not stub.linkage:
            visibility = [word for word in stub.words.split() if word in ("hidden", "protected")]
            aliases[name] = " ".join([*["weak"] * is_instance, *visibility, "alias"])
            module.set_linkage(name, "internal")
            module.remove_attributes(name, "comdat")
    module.rename({name: f"{name}.local" for name in aliases})
    for name, words in aliases.items():
        module.add(f"@{quote(name)} = {words} void (), ptr @{quote(f'{name}.local')}")


def _stubs(module: TextModule) -> dict[str, Item]:
    named = (item for name, item in module.items() if "__device_stub__" in name)
    return {item.name: item for item in named if item.has_body and item.words.endswith(" void ")}
