"""Have a file launch its own kernels, though other files define kernels of the same names.

The host knows a kernel by the address of its stub, and linkers keep one stub of each name. Each
file's instance of a template has that file's static variables and flags, though, and two shared
libraries may each have a `kernel`. So a file uses its stubs under local names. The public name
stays, as an alias, for files that only declare the kernel.
"""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Final

from anywarp.compiler.ir.outline import rename

_STUB: Final = re.compile(
    r"(?m)^define (?P<weak>(?:linkonce|weak)_odr )?(?:dso_local )?(?P<seen>hidden |protected )?"
    r"(?P<rest>void @(?P<name>[\w.$]*__device_stub__[\w.$]*)\(.*)"
)


def localize(ir: Path, *, templates: bool, others: bool) -> None:
    aliases: dict[str, str] = {}

    def make_local(stub: re.Match[str]) -> str:
        if not (templates if stub["weak"] else others):
            return stub[0]
        name, words = stub["name"], "weak " * bool(stub["weak"]) + (stub["seen"] or "")
        aliases[name] = f"@{name} = {words}alias void (), ptr @{name}.local\n"
        return "define internal " + re.sub(r" comdat(?:\(\S+\))?", "", stub["rest"])

    text = _STUB.sub(make_local, os.fsdecode(ir.read_bytes()))
    if aliases:
        text = rename(text, {name: f"{name}.local" for name in aliases})
        ir.write_bytes(os.fsencode(text + "".join(aliases.values())))
