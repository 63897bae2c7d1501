"""Make one module of several units, in which every function keeps its own mode."""

from __future__ import annotations

import os
import zlib
from collections.abc import Sequence

from anywarp.compiler.ir import llvm
from anywarp.compiler.ir.libllvm import LlvmError
from anywarp.compiler.ir.origins import Origin
from anywarp.compiler.ir.text_module import TextModule
from anywarp.compiler.ir.tokens import escape
from anywarp.objects.contents import RelocatableUnit
from anywarp.support.diagnostics import AnywarpError


def join(
    units: Sequence[RelocatableUnit], names: Sequence[dict[str, str]], device: str, headers: str
) -> str:
    """The IR for `device`. Needs units that agree, and `headers` is where ours are now."""
    texts = [_text(unit, new, device, headers) for unit, new in zip(units, names, strict=True)]
    try:
        return llvm.link(texts)
    except LlvmError as error:
        labels = ", ".join(unit.label for unit in units)
        raise AnywarpError(f"cannot link the device code of {labels}: {error}") from None


def _text(unit: RelocatableUnit, names: dict[str, str], device: str, headers: str) -> str:
    code = unit.targets[device]
    try:
        module = TextModule(llvm.from_bitcode(code.bitcode()))
    except (zlib.error, LlvmError) as error:
        raise AnywarpError(
            f"in '{unit.label}', the relocatable device code is damaged",
            help="compile the file again",
        ) from error
    origin = Origin(code.width, unit.manifest.fuse_multiply_add)
    module.rename({**names, "warpSize": origin.width_variable})
    module.add_to_attribute_groups(origin.attribute)
    then, now = (f'filename: "{escape(os.fsencode(p))}/' for p in (unit.manifest.headers, headers))
    if then != now:
        module.edit_metadata(lambda node: node.replace(then, now))
    return str(module)
