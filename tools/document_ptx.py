"""Print docs/ptx.md, from the tables of the translator."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from types import ModuleType

from anywarp.compiler.ptx.instructions import FAMILIES, FORMS
from anywarp.compiler.ptx.special import SPECIAL_REGISTERS
from anywarp.compiler.ptx.table import Form

INTRODUCTION = """\
# Inline PTX

<!-- Generated: python tools/document_ptx.py > docs/ptx.md -->

anywarp translates the PTX in `asm` statements to ordinary code, so it runs at any warp size and on
both executors. A statement may hold scopes, labels, guards, vectors, constant expressions, and
`.reg`, `.local` and `.shared` declarations. A register lasts until its scope closes, even in a
later statement.

Anything that this page does not list is a compile error at its line, if a kernel reaches it.
That includes textures, `call`, `wmma`, `wgmma`, sparse `mma`, tensor copies and clusters.
clang's `__nvvm_` builtins for special registers, barriers, fences, warp operations and
single-precision arithmetic work as the PTX that they stand for.

## Warps of 64

- An operand has the type of its C++ expression. `%lanemask_*`, ballots, matches and `activemask`
  fill a 64-bit operand, and lose their upper half in a 32-bit one or a `.b32` register.
- A literal mask is as wide as the warp: `0xffffffff` names half of it and `-1` all of it.
  A 32-bit operand names only the lower half, even `"r"(-1)`.
- Each field of a shuffle's `c` has a sixth bit, so the clamp for a whole warp is `WARP_SZ - 1`.
- Matrix instructions need 32 lanes. Use `--warp-size 32`.

## Special registers

{registers}

On a CPU, `%smid` numbers the workers and the clocks count nanoseconds.

## Reading the tables

`a/b` is a choice and `?` marks what may be left out. Modifiers may come in any order, but types
keep theirs.
"""


def page() -> str:
    registers = ", ".join(f"`{name}`" for name in (*SPECIAL_REGISTERS, "WARP_SZ"))
    sections = ("\n".join(_section(family)) + "\n" for family in FAMILIES)
    return "\n".join([INTRODUCTION.format(registers=registers), *sections])


def _section(family: ModuleType) -> Iterator[str]:
    forms = [form for form in FORMS if form.meaning.__module__ == family.__name__]
    meanings = dict.fromkeys(form.meaning for form in forms)
    yield "## " + (family.__doc__ or "").splitlines()[0].rstrip(".")
    yield "\n| Instruction | Modifiers | Operands |\n| --- | --- | --- |"
    notes = []
    for meaning in meanings:
        # Decorators apply from the bottom up.
        rows = [form for form in reversed(forms) if form.meaning is meaning]
        yield from map(_row, rows)
        if note := inspect.getdoc(meaning):
            opcodes = dict.fromkeys(opcode for row in rows for opcode in row.opcodes.split("|"))
            notes.append(f"- {', '.join(f'`{opcode}`' for opcode in opcodes)}: {note}")
    if notes:
        yield "\n" + "\n".join(notes)


def _row(form: Form) -> str:
    operands = ", ".join(form.operands.replace("|", r"\|").split())
    cells = (form.opcodes.replace("|", "/"), form.modifiers.replace("|", "/"), operands)
    return "| " + " | ".join(cell and f"`{cell}`" for cell in cells) + " |"


if __name__ == "__main__":
    print(page(), end="")
