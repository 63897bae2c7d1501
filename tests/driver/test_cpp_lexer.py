"""The C++ lexer, and the readers that stand on it, on text that misleads a plain search."""

import re

import pytest

from anywarp.api.conditionals import branches
from anywarp.api.declarations import declarations
from anywarp.frontend.dialect.syntax import function_around
from anywarp.frontend.hip import plain_constraints
from anywarp.frontend.host_warnings import drop_device_warnings
from anywarp.frontend.includes import read_with_includes
from anywarp.frontend.source_rewriting import Overlay, respell
from anywarp.objects.host_symbols import spells_width
from anywarp.support import cpp_lexer as lexer

TOKENS = {
    "x = 1'000'000 + 0xff'ffu;": ["x", "=", "1'000'000", "+", "0xff'ffu", ";"],
    "1.e+5f-.5-0x1p-3": ["1.e+5f", "-", ".5", "-", "0x1p-3"],
    "u8'a' case'b' x1'c'": ["u8", "'a'", "case", "'b'", "x1", "'c'"],
    r"""'"' '\'' "\"//\\" z""": ["'\"'", r"'\''", r'"\"//\\"', "z"],
    'R"(a")" u8R"-+(\n)")-+" z': ["R", '"(a")"', "u8R", '"-+(\n)")-+"', "z"],
    'ERROR"(" z ")"': ["ERROR", '"("', "z", '")"'],
    "a/*/ ' */b// \"\nc/d": ["a", "b", "c", "/", "d"],
    "a // b \\\r\n c\rd": ["a", "d"],
    'lo\\\nng \\ \n "a\\\nb"': ["long", '"a\\\nb"'],
    "don't\n\"open\né /* open": ["don", "'", "t", '"', "open", "é"],
}


@pytest.mark.parametrize("text", TOKENS)
def test_tokens(text):
    found = list(lexer.tokens(text))
    assert [token.text for token in found] == TOKENS[text]
    literals = [token for token in lexer.comments_and_literals(text) if token.kind == "literal"]
    assert literals == [token for token in found if token.kind == "literal"]


@pytest.mark.parametrize("text", TOKENS)
def test_blanking_moves_nothing(text):
    for blank in lexer.code_only, lexer.without_comments, lexer.directives_only:
        assert all(b in (a, " ") for a, b in zip(text, blank(text), strict=True))
        assert re.findall("[\r\n]", blank(text)) == re.findall("[\r\n]", text)


def test_what_is_blanked():
    text = '#if A\nf(1\'0, "a // b", R"x(")x", \';\'); // c'
    assert lexer.without_comments(text) == text.removesuffix("// c") + "    "
    assert lexer.code_only(text) == '#if A\nf(1\'0, "      ", R"     ", \' \');     '
    assert lexer.directives_only(text).rstrip(" ") == "#if A\n"


def test_directives():
    text = (
        '/* a */ # define A(x) /* b\n */ "//" \\\r\n  #x // c\r\n'
        'auto s = R"(\n#if B\n)" /*\n#if C\n*/ # not_one;\n'
        "#error don't\n#endif"
    )
    found = lexer.directives(text)
    assert [(each.name, " ".join(each.argument.split())) for each in found] == [
        ("define", 'A(x) "//" #x'),
        ("error", "don't"),
        ("endif", ""),
    ]
    assert text[found[0].start : found[0].end] == text[text.index("#") : text.index("\r\nauto")]


def test_includes():
    text = (
        '#include "a.h" // <x.h>\n/*\n#include "comment.h"\n*/\n#include MACRO // "y.h"\n'
        'auto s = R"(\n#include <string.h>\n)";\n#  include \\\n <sys//b.h>\n#/**/include<c.h>'
    )
    assert lexer.includes(text) == [("a.h", True), ("sys//b.h", False), ("c.h", False)]


def test_brackets_match_across_conditionals():
    text = "#if 0\n( {\n#elif A\nf(int a) {\n#else\nf() {\n#endif\n"
    text += "#if B\nb['}'];\n#else\nc;\n#endif\n})"
    found = lexer.with_depth(lexer.code_tokens(text))
    assert " ".join(f"{token.text}{depth}" for token, depth in found) == (
        "f0 (0 int1 a1 )0 {0 b1 [1 '}'2 ]1 ;1 c1 ;1 }0 )-1"
    )


def test_a_launch_is_closed_up_between_digit_separators():
    text = "int n = 1'000; k<< <n, f(\";\")>> >(2'000);"
    assert respell(text) == "int n = 1'000; k<<< n, f(\";\") >>>(2'000);"


def test_source_in_a_raw_string_is_not_edited(write, tmp_path):
    text = 'auto source = R"--(" k<< <1, 1>> >();\nasm("mov %0, %laneid;" : "=v"(x));)--";'
    assert not Overlay(tmp_path / "overlay").cover(str(write("a.cu", text)))
    assert plain_constraints(text + 'asm("" : "=v"(x));') == text + 'asm("" : "=r"(x));'


def test_a_brace_in_a_literal_or_a_continued_comment_ends_no_function():
    text = 'void f() { g(R"*(" })*"); // \\\n }\n here; }\n__global__ void k() {}'
    assert function_around(text, text.index("here")).close == text.index("}\n__global__")
    assert [(each.name, each.is_kernel) for each in declarations(text)] == [
        ("f", False),
        ("k", True),
    ]


def test_a_host_warning_stays_after_a_device_function_with_two_heads(write, tmp_path):
    text = "__device__ int\n#if A\nf(int a) {\n#else\nf() {\n#endif\nint b; }\nvoid g() { int c; }"
    path = write("a.cu", text)
    device, host = f"{path}:7:5: warning: unused b\n", f"{path}:8:16: warning: unused c\n"
    assert drop_device_warnings(device + host, Overlay(tmp_path / "overlay")) == host


def test_a_macro_between_digit_separators_is_in_doubt(write):
    path = write("a.cu", "#if 1'000 < TORCH_VERSION && 2'000\n#endif\n")
    assert {branch.macro for branch in branches([str(path)], bool)} == {"TORCH_VERSION"}


def test_code_in_a_comment_is_not_followed(write):
    write("b.h", "")
    path = str(write("a.cu", '/*\n#include "b.h"\nint lanes[__SCALE_WARP_SIZE__];\n*/'))
    assert len(read_with_includes([path], [])) == 1
    assert not spells_width([path], [])
    assert spells_width([path], ["-DLANES=__SCALE_WARP_SIZE__"])
