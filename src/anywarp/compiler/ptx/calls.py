"""Find the calls that stand for PTX. A unit that has none never loads the table."""

from __future__ import annotations

import re
from typing import Final

from anywarp.compiler.ir.locations import locate
from anywarp.compiler.ir.operations import Operation, operation
from anywarp.compiler.ir.origins import Origin, origin_in
from anywarp.compiler.ir.tokens import escape, unescape
from anywarp.compiler.ir.types import I32, PTR, VOID
from anywarp.compiler.ir.values import Function, Instruction, Int, Literal, Module
from anywarp.compiler.ptx import builtins
from anywarp.support.diagnostics import AnywarpError, Diagnostic

#: Stands for PTX that we could not translate, by the number of its error.
REFUSAL: Final = Operation("anywarp.ptx.refusal", VOID, (I32,))
_ASM: Final = re.compile(r'asm ([\w ]*)"([^"]*)" , "([^"]*)"')


def source_of(inst: Instruction) -> tuple[str, list[str], bool] | None:
    """The template and constraints of a call that stands for PTX, and whether it is volatile."""
    callee = inst.operands[0] if inst.op == "call" else None
    if isinstance(callee, Literal) and (match := _ASM.fullmatch(callee.text)):
        constraints = [text for text in match[3].split(",") if text and text[0] != "~"]
        if not match[2] and inst.type == VOID:
            return None  # it only restrains the optimiser, which has yet to run
        return unescape(match[2]).decode(errors="replace"), constraints, "sideeffect" in match[1]
    if inst.callee.startswith(builtins.PREFIX) and (text := builtins.template_for(inst.callee)):
        return text, ["=r"] * (inst.type != VOID) + ["r"] * len(inst.arguments), True
    return None


def pin_ptx(function: Function, origin: Origin) -> None:
    """Write the function's mode among the clobbers of its PTX, where inlining carries it along.

    A built-in becomes an `asm` too, which rids it of LLVM's belief that a warp has 32 lanes.
    """
    for inst in function.instructions():
        if source := source_of(inst):
            template, constraints, volatile = source
            listed = ",".join([*constraints, f"~{{{origin}}}"])
            text = f'asm {"sideeffect " * volatile}"{escape(template.encode())}" , "{listed}"'
            inst.operands[0] = Literal(PTR, text)


def pinned_origin(inst: Instruction) -> Origin | None:
    callee = inst.operands[0]
    return origin_in(callee.text.rpartition("~")[2]) if isinstance(callee, Literal) else None


def has_ptx(module: Module) -> bool:
    return any(
        source_of(inst) for function in module.definitions for inst in function.instructions()
    )


def check_refusals(module: Module, errors: list[Diagnostic]) -> None:
    for function in module.definitions if errors else ():
        for inst in function.instructions():
            if operation(inst) is REFUSAL and isinstance(number := inst.arguments[0], Int):
                error = errors[number.value]
                location = locate(module, inst.debug) or locate(module, function.debug)
                raise AnywarpError(error.message, location, error.help)
