"""Edits to a module's text change what they name and nothing else, and leave valid IR."""

from dataclasses import replace

import pytest

from anywarp.compiler.ir.llvm import LlvmModule, host_machine
from anywarp.compiler.ir.outline import outline
from anywarp.compiler.ir.text_module import TextModule, global_in

IR = r"""; ModuleID = 'sample'
%"pair<a, b>" = type { i32, ptr }

$inline = comdat any
$"a$b" = comdat any

@text = private constant [24 x i8] c"call @work(i32), comdat\00", section "a, b", align 1
@mixed = internal constant { [2 x i8], ptr, [1 x i8] } { [2 x i8] c"a@", ptr @work, [1 x i8] c"b" }
@pair = dso_local global %"pair<a, b>" { i32 1, ptr @inline }, align 8
@far = internal addrspace(1) global ptr addrspace(3) null, align 8
@local = hidden thread_local(initialexec) global <2 x i32> <i32 1, i32 2>, section "s", align 8
@outside = external global [4 x i32], align 4

declare i32 @work(i32, ptr)
declare i32 @personality(...)

define linkonce_odr hidden void @inline() #0 comdat personality ptr @personality {
  %1 = call i32 @work(i32 1, ptr getelementptr (i8, ptr @outside, i64 4)), !note !0
  %10 = invoke i32 @work(i32 2, ptr @work)
          to label %done unwind label %failed
done:
  call void asm sideeffect "call @work(x)", "r"(i32 %10)
  ret void
failed:
  %pad = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %pad
}

define linkonce_odr void @"a$b"() comdat {
  call void @inline()
  ret void
}

attributes #0 = { noinline }

!0 = !{!"@work"}
"""


@pytest.fixture
def module():
    module = TextModule(IR)
    yield module
    LlvmModule(str(module), host_machine())
    assert dict(module) == outline(str(module))


def test_function_attributes_go_beside_the_group(module):
    item = module["inline"]
    assert module.attribute_groups()[item.header[item.attribute_group]] == "noinline"
    module.add_function_attributes("inline", "optnone")
    assert "#0 optnone comdat" in module["inline"].header


def changed_lines(module):
    return [line for line in str(module).splitlines() if line not in IR.splitlines()]


def test_what_is_not_edited_prints_as_it_was_read(module):
    module.replace_calls(["work", "inline"], lambda call: None)
    module.edit_metadata(str)
    assert str(module) == IR
    assert str(TextModule("@first = global i32 0")) == "@first = global i32 0"
    assert list(TextModule("@first = global i32 0")) == ["first"]


def test_the_parts_of_a_header_are_read(module):
    assert {name: item.initializer for name, item in module.items() if not item.is_function} == {
        "text": r'c"call @work(i32), comdat\00"',
        "mixed": '{ [2 x i8] c"a@", ptr @work, [1 x i8] c"b" }',
        "pair": "{ i32 1, ptr @inline }",
        "far": "null",
        "local": "<i32 1, i32 2>",
        "outside": "",
    }
    assert module["text"].attribute("section") == '"a, b"'
    assert (module["text"].attribute("comdat"), module["inline"].attribute("comdat")) == (None, "")
    assert module.structs() == {'%"pair<a, b>"': "{ i32, ptr }"}
    assert module.metadata() == {"!0": '!{!"@work"}'}


def test_a_string_neither_makes_a_reference_nor_hides_one(module):
    assert module["text"].references() == []
    assert module["mixed"].references() == ["work"]
    assert global_in(module["mixed"].initializer) == "work"


@pytest.mark.parametrize("unused", [0, 20])
def test_renaming_covers_uses_and_groups_but_not_strings(module, unused):
    others = {f"absent{n}": "nothing" for n in range(unused)}
    module.rename({"work": "two words", "inline": "in", "a$b": "c", **others})
    assert str(module).count("@work") == 3
    assert module["in"].references() == ["personality", "two words", "outside"]
    assert {"$in = comdat any", "$c = comdat any"} <= set(changed_lines(module))
    assert module["c"].references() == ["in"]


def test_headers_are_edited(module):
    module.set_linkage("inline", "internal")
    module.set_linkage("far", "")
    module.set_externally_initialized("far", True)
    module.remove_attributes("local", "thread_local", "section")
    module.set_initializer("pair", "zeroinitializer")
    assert changed_lines(module) == [
        '@pair = dso_local global %"pair<a, b>" zeroinitializer, align 8',
        "@far = addrspace(1) externally_initialized global ptr addrspace(3) null, align 8",
        "@local = hidden global <2 x i32> <i32 1, i32 2>, align 8",
        "define internal void @inline() #0 comdat personality ptr @personality {",
    ]
    with pytest.raises(ValueError, match="no initializer"):
        module.set_initializer("outside", "zeroinitializer")


def test_calls_are_replaced_and_preceded(module):
    seen = []

    def note(call):
        seen.append((call.caller.name, call.arguments, call.is_result_used))
        return "call void @before()"

    module.add("declare void @before()\ndeclare i32 @other(i32)")
    module.insert_before_calls(["work"], note)
    module.replace_calls(["work"], lambda c: replace(c, callee="other", arguments=c.arguments[:1]))
    assert seen == [
        ("inline", ("i32 1", "ptr getelementptr (i8, ptr @outside, i64 4)"), False),
        ("inline", ("i32 2", "ptr @work"), True),
    ]
    assert module["inline"].text.splitlines()[1:6] == [
        "  call void @before()",
        "  %1 = call i32 @other(i32 1), !note !0",
        "  call void @before()",
        "  %10 = invoke i32 @other(i32 2)",
        "          to label %done unwind label %failed",
    ]


def test_globals_and_groups_are_removed(module):
    module.remove("a$b")
    module.remove("mixed")
    module.remove_comdats()
    assert not {"a$b", "mixed"} & module.keys()
    assert [line for line in str(module).splitlines() if "comdat" in line] == [module["text"].text]


def test_the_whole_module_is_edited(module):
    module.remove_address_spaces()
    module.add_to_attribute_groups('"origin"')
    module.edit_metadata(lambda node: node.replace("work", "play"))
    assert changed_lines(module) == [
        "@far = internal global ptr null, align 8",
        'attributes #0 = { "origin" noinline }',
        '!0 = !{!"@play"}',
    ]
