"""Every row of the table gives valid IR, whatever it is given, and the manual lists them all."""

import random
import subprocess
import sys
from pathlib import Path

import pytest

from anywarp.compiler.ir.llvm import LlvmModule, Machine
from anywarp.compiler.ir.parser import parse_module
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ptx.instructions import FORMS
from anywarp.compiler.ptx.routines import Routines
from anywarp.compiler.ptx.translate import translate_ptx

ROOT = Path(__file__).parents[2]
GPU = Machine("nvptx64-nvidia-cuda", "sm_80")

KERNEL = """
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @k(ptr %p, i32 %n, float %f, i16 %h) {{
  %d = call i32 asm "{}", "=r,l,r,f,h"(ptr %p, i32 %n, float %f, i16 %h)
  store i32 %d, ptr %p
  ret void
}}
"""
DECLARATIONS = (
    ".reg .pred p; .reg .b128 q; .reg .v2 .b32 v; .shared .b32 s[4]; add.cc.u32 $0, 0, 0;"
)
PLAUSIBLE = {
    **dict.fromkeys(("p", "q"), "p"),
    **dict.fromkeys(("[a]", "[to]", "[from]", "[barrier]"), "[$1]"),
    **dict.fromkeys(("table", "size"), "16"),
    **dict.fromkeys(("d|p", "p|q"), "$0|p"),
    "label": "L",
}
ODD = (
    "$1 $3 $4 $9 p !p q v v.y v.w s s+4 L _ -$2 $2.b1 $2.h32 %laneid %tid %clock64 0 -1 1.5 1e300 "
    "1/0 0f7FC00000 [$2] [s+4] [8] [$1,$2] [-$1] {$2,$2} {$2,_,$0} {p,p,p,p} {{$2,$2},v} () $0|p"
)


def translate(template, warp_size=32):
    module = parse_module(KERNEL.format(template))
    errors = translate_ptx(module, warp_size)
    LlvmModule(print_module(module), GPU)
    return [error.message for error in errors]


def spell(form, chance, oddness):
    modifiers = [
        chance.choice(choices) for choices, needed in form.slots if needed or chance.random() < 0.4
    ]
    if chance.random() < oddness:
        chance.shuffle(modifiers)
    names = [
        name.rstrip("?")
        for name in form.operands.split()
        if name[-1] != "?" or chance.random() < 0.5
    ]
    operands = [
        chance.choice(ODD.split()) if chance.random() < oddness else PLAUSIBLE.get(name, "$2")
        for name in names
    ]
    mnemonic = ".".join([chance.choice(form.opcodes.split("|")), *modifiers])
    return f"{chance.choice(['', '@!p'])} {mnemonic} {', '.join(operands)};"


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.sweep) for n in range(1, 20))]
)
def test_any_spelling_is_translated_or_refused(monkeypatch, seed):
    monkeypatch.setattr(Routines, "define", lambda _: None)
    chance, outcomes = random.Random(seed), []
    for form in FORMS:
        for oddness in (0, 0.3, 0.6):
            text = spell(form, chance, oddness)
            errors = translate(f"{DECLARATIONS} {text} L:")
            assert all(error.startswith("in the PTX `") for error in errors), text
            outcomes.append(bool(errors))
    assert 0.1 < sum(outcomes) / len(outcomes) < 0.7


@pytest.mark.parametrize(
    ("template", "complaint"),
    [
        ("frob.u32 $0, $2;", "the instruction `frob` is not supported"),
        ("add.quick.u32 $0, $2, 1;", "the modifier `.quick` is not supported on `add`"),
        ("add.sat.u32 $0, $2, 1;", "no supported form of `add` has just these modifiers"),
        ("add.rn.rz.f32 $0, $3, $3;", "no supported form of `add` has just these modifiers"),
        ("add.u32 $0, $2;", "found 2 operands, expected d, a, b"),
        ("add.u32 $0 $2;", "expected `;`, found `%2`"),
        ("mov.u32 $0, %pm0;", "`%pm0` is not declared, nor a special register that is supported"),
        ("{ .reg .u32 x; } mov.u32 $0, x;", "`x` is not declared"),
        (".reg .u32 x<2>; mov.u32 $0, x2;", "`x2` is not declared"),
        ("mov.u32 %laneid, 1;", "`%laneid` cannot be written"),
        ("@$2 mov.u32 $0, 1;", "`%2` is not a predicate"),
        ("add.u32 $0, $2.b1, 1;", "`%2.b1` has a suffix that does not belong here"),
        ("ld.global.u32 $0, [$2];", "`%2` is too narrow for an address outside shared memory"),
        ("lop3.b32 $0, $2, $2, $2, $2;", "`%2` is not an integer constant"),
        ("{ L: } bra L;", "`L` is not a label of this `asm` statement"),
        ("L: L:", "the label `L` is defined twice"),
        ("addc.u32 $0, $2, 0;", "no instruction before it in this function sets the carry flag"),
        ("cvt.rn.s32.f32 $0, $3;", "no supported form of `cvt`"),
    ],
)
def test_mistake_is_named(template, complaint):
    (error,) = translate(template)
    assert complaint in error


def test_manual_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "tools/document_ptx.py"], text=True)
    assert (ROOT / "docs/ptx.md").read_text(encoding="utf-8") == generated
