"""The parser of `asm` templates, and constant expressions."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anywarp.compiler.ptx import syntax
from anywarp.compiler.ptx.constants import evaluate
from anywarp.compiler.ptx.syntax import PtxSyntaxError, parse


def text_of(template, node):
    return template[slice(*node.span)]


@pytest.mark.parametrize("marker", "%$")
def test_instruction_has_its_parts_and_their_spans(marker):
    template = "/* up */ @!q shfl.sync.up.b32 %0|p, %1, 1 << 2, 0x1f, -1; // done"
    template = template.replace("%", marker)
    (inst,) = parse(template, marker)
    assert (inst.opcode, inst.modifiers) == ("shfl", ("sync", "up", "b32"))
    assert text_of(template, inst.guard) == "!q"
    spelled = [text_of(template, operand) for operand in inst.operands]
    assert spelled == [f"{marker}0|p", f"{marker}1", "1 << 2", "0x1f", "-1"]
    assert (inst.operands[0].first.key, inst.operands[0].second.text) == (0, "p")


@pytest.mark.parametrize(
    ("template", "marker"), [("%%tid.x", "%"), ("%tid.x", "%"), ("%tid.x", "$")]
)
def test_special_register_is_one_name_however_it_is_escaped(template, marker):
    source = parse(f"mov.u32 r, {template};", marker)[0].operands[1]
    assert (source.text, source.selector) == ("%tid", "x")


def test_scopes_declarations_and_labels():
    template = '{ .reg.b32 a, r<4>; .local .align 8 .b8 t[2][3]; .pragma "x"; L%=: @p bra L%=; }'
    opening, registers, local, pragma, label, branch, closing = parse(template)
    assert (type(opening), type(closing)) == (syntax.Open, syntax.Close)
    assert [(d.name, d.count) for d in registers.declarators] == [("a", None), ("r", 4)]
    assert (local.space, local.align, local.declarators[0].dimensions) == ("local", 8, (2, 3))
    assert pragma.name == "pragma"
    assert label.name == branch.operands[0].text


def test_vectors_and_addresses():
    (inst,) = parse("ld.shared::cta.L2::128B.v2.u32 {%0, _}, [%[from]+-8];")
    assert inst.modifiers == ("shared::cta", "L2::128B", "v2", "u32")
    assert inst.operands[0].elements[1].text == "_"
    base, offset = inst.operands[1].parts[0].operands
    assert (base.key, offset.value) == ("from", -8)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2 * 3", 7),
        ("010 + 0b11 + 0x10U", 27),
        ("((WARP_SZ - 8) << 8) | (WARP_SZ - 1)", 0x383F),
        ("-7 / 2", -3),
        ("-1 >> 60", -1),
        ("~0 >> 60", 15),
        ("(.u64)-1 > 0 ? 4 : 5", 4),
        ("7 %% 4", 3),
        ("-0f3FC00000", -1.5),
        ("1.5e1 / 2.", 7.5),
        ("1 / 0", None),
        ("1.0 << 2", None),
        ("%1 + 1", None),
    ],
)
def test_constant_expression(expression, value):
    assert evaluate(parse(f"mov.b64 r, {expression};")[0].operands[1], 64) == value


@pytest.mark.parametrize(
    ("template", "message", "culprit"),
    [
        ("add.u32 %0, %1 %2;", "expected `;`, found `%2`", "%2"),
        ("ld.u32 %0, [%1;", "expected `]`, found `;`", ";"),
        ("mov.u32 %0, 09;", "`09` is not a number", "09"),
        ("mov.u32 %0, #1;", "unexpected character '#'", "#"),
        ("mov.u32 %0,", "expected an operand, found the end", ""),
        ("mov.u32 %0, " + "(" * 5000, "this operand is too complicated", "("),
    ],
)
def test_error_points_at_its_cause(template, message, culprit):
    with pytest.raises(PtxSyntaxError) as caught:
        parse(template)
    assert (str(caught.value), text_of(template, caught.value)) == (message, culprit)


PIECES = "add .u32 .reg .align %0 $1 p WARP_SZ 1 0x 1.5 { } [ ] ( ) , ; : ? @ ! | - / << < > % é"


@settings(max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", "mov a,"])).map("".join), st.sampled_from("%$")
)
def test_any_text_parses_or_is_refused(template, marker):
    try:
        nodes = parse(template, marker)
    except PtxSyntaxError as error:
        nodes = [error]
    for node in nodes:
        assert 0 <= node.span.start <= node.span.end <= len(template)
        for operand in getattr(node, "operands", ()):
            assert isinstance(evaluate(operand, 32), int | float | None)


def test_parser_stands_alone():
    program = "import sys, anywarp.compiler.ptx.constants; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not [name for name in loaded if name.startswith("anywarp.compiler.ir")]
