"""The IR survives printing and parsing, and the verifier knows a broken function."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anywarp.compiler.ir.llvm import LlvmModule, Machine
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.normalize import close_loops, normalize
from anywarp.compiler.ir.parser import parse_module
from anywarp.compiler.ir.printer import print_module
from anywarp.compiler.ir.tokens import ParseError
from anywarp.compiler.ir.verifier import InvalidIRError, verify

GPU = Machine("nvptx64-nvidia-cuda", "sm_80")

SAMPLE = r"""
target triple = "nvptx64-nvidia-cuda"
%"struct.a b" = type <{ i8, [2 x float] }>
@table = addrspace(4) constant %"struct.a b" <{ i8 -1, [2 x float] [float 1.5, float 0.0] }>
@text = internal constant [4 x i8] c"a;\22\00"
@"\C3\A9" = global ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(4) @table to ptr), i64 1)

declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)

define [2 x [1 x i32]] @pair(i32 %n) {
  %both = insertvalue [2 x [1 x i32]] zeroinitializer, i32 %n, 1, 0
  ret [2 x [1 x i32]] %both
}

define ptx_kernel void @k(ptr %p, i32 %n) {
entry:
  %slot = alloca [4 x i16], align 2
  switch i32 %n, label %loop [
    i32 -3, label %done
  ]
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %i, i32 1)
  %next = extractvalue { i32, i1 } %sum, 0
  %at = getelementptr inbounds %"struct.a b", ptr %p, i32 %i, i32 1, i64 1
  %x = load volatile float, ptr %at, align 1
  %y = fmul contract float %x, 0x7FF0000000000000
  %old = atomicrmw fadd ptr %at, float %y monotonic, align 4
  %swap = cmpxchg weak ptr %p, i32 %i, i32 %n acq_rel monotonic, align 4
  store atomic i32 %next, ptr %p release, align 4
  store <2 x i16> splat (i16 7), ptr %slot, align 2
  fence seq_cst
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""


def without_local_names(text):
    return str(LlvmModule(text, GPU).run(["strip-nondebug"])).partition("define")[2]


def test_llvm_reads_the_same_function_after_a_round_trip():
    assert without_local_names(print_module(parse_module(SAMPLE))) == without_local_names(SAMPLE)


def test_printing_is_a_fixed_point():
    printed = print_module(parse_module(SAMPLE))
    assert print_module(parse_module(printed)) == printed
    assert r'c"a;\22\00"' in printed
    assert "é" in parse_module(printed).variables


def test_layout_of_a_packed_struct():
    (struct,) = parse_module(SAMPLE).structs
    assert (struct.offsets[1], struct.size, struct.alignment) == (1, 9, 1)


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.data())
def test_damaged_text_gives_a_module_or_a_parse_error(data):
    start = data.draw(st.integers(0, len(SAMPLE)))
    end = start + data.draw(st.integers(0, 12))
    patch = data.draw(st.sampled_from(["", " ", ",", "%x", "i0", "[", "}", '"', "7", "\n", "void"]))
    try:
        module = parse_module(SAMPLE[:start] + patch + SAMPLE[end:])
    except ParseError as error:
        message = str(error)
        assert message
    else:
        assert len(module.functions) <= 3


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("%a = getelementptr i32", "has no address"),
        ("%a = extractvalue { i32 } poison, 1", "has no field 1"),
        ("store <2 x void> splat (i16 7), ptr null", "has no element of i16"),
    ],
)
def test_parser_names_the_fault(line, complaint):
    with pytest.raises(ParseError, match=complaint):
        parse_module(f"define void @f() {{\n{line}\nret void\n}}\n")


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("%a = add i32 %b, 1\n%b = add i32 %n, 1\nret void", "comes after its use"),
        ("%a = add i32 %n, 1", "terminator"),
        ("br label %x\nx:\n%a = phi i32 [ 1, %x ]\nret void", "phi does not match"),
        ("ret void\nx:\nret void", "unreachable"),
        ("call void @f(i64 1)\nret void", "signature"),
    ],
)
def test_verifier_names_the_fault(body, complaint):
    module = parse_module(f"define void @f(i32 %n) {{\nentry:\n{body}\n}}\n")
    with pytest.raises(InvalidIRError, match=complaint):
        verify(module.functions["f"])


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 7), st.integers(1, 7)), min_size=6, max_size=6))
def test_any_graph_normalises_to_closed_reducible_loops(targets):
    lines = ["define void @f(ptr %p) {", "b0:", "%v = alloca i32", "br label %b1"]
    for n, (yes, no) in enumerate(targets, 1):
        lines += [f"b{n}:", f"%a{n} = load i32, ptr %v", f"%r{n} = load volatile i32, ptr %p"]
        lines += [f"%s{n} = add i32 %a{n}, %r{n}", f"store i32 %s{n}, ptr %v"]
        lines += [f"%c{n} = icmp eq i32 %s{n}, 0", f"br i1 %c{n}, label %b{yes}, label %b{no}"]
    lines += ["b7:", "%last = load i32, ptr %v", "store i32 %last, ptr %p", "ret void", "}"]
    function = parse_module(str(LlvmModule("\n".join(lines), GPU).run(["sroa"]))).functions["f"]

    normalize(function)
    close_loops(function)

    verify(function)
    for loop in loop_nest(function).loops():
        inside = {inst for block in loop.blocks for inst in block}
        outside = [block for block in function.blocks if block not in loop]
        assert [s for block in outside for s in block.successors if s in loop] == [loop.header]
        assert len(loop.latches) == 1
        assert inside.isdisjoint(v for block in outside for i in block.body for v in i.operands)
