"""Have a file launch its own kernels, though other files define kernels of the same names.

The host knows a kernel by the address of its stub, and linkers keep one stub of each name. Each
file's instance of a template has that file's static variables and flags, though, and two shared
libraries may each have a `kernel`. So a file uses its stubs under local names. The public name
stays, as an alias, for files that only declare the kernel.
"""

from __future__ import annotations

from anywarp.compiler.ir.text_module import TextModule
from anywarp.compiler.ir.tokens import quote


def localize(module: TextModule, *, templates: bool, others: bool) -> None:
    """Make stubs local: those of template instances if `templates`, and the rest if `others`."""
    aliases: dict[str, str] = {}
    for name, stub in module.items():
        if not ("__device_stub__" in name and stub.has_body and stub.words.endswith(" void ")):
            continue
        is_instance = "_odr " in stub.words
        if templates if is_instance else others and not stub.linkage:
            visibility = [word for word in stub.words.split() if word in ("hidden", "protected")]
            aliases[name] = " ".join([*["weak"] * is_instance, *visibility, "alias"])
            module.set_linkage(name, "internal")
            module.remove_attributes(name, "comdat")
    module.rename({name: f"{name}.local" for name in aliases})
    for name, words in aliases.items():
        module.add(f"@{quote(name)} = {words} void (), ptr @{quote(f'{name}.local')}")
