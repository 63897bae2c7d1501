"""Which functions stay out of line when there is not room for every copy."""

import pytest

from anywarp.compiler.ir.parser import parse_module
from anywarp.compiler.middle import inlining

NESTED = """
define void @large(ptr %p) #0 {{
{stores}
  ret void
}}
define void @small(ptr %p) {{
  call void @large(ptr %p)
  ret void
}}
define ptx_kernel void @k(ptr %p) {{
{calls}
  ret void
}}
attributes #0 = {{ {attribute} }}
"""


@pytest.mark.parametrize(
    ("attribute", "calls", "apart"),
    [("nounwind", 9, {"small"}), ("cold", 9, {"large"}), ("cold", 2, set())],
)
def test_a_cold_function_makes_room_for_its_callers(monkeypatch, attribute, calls, apart):
    monkeypatch.setattr(inlining, "GROWTH_LIMIT", 100)
    stores, sites = "  store i32 0, ptr %p\n" * 50, "  call void @small(ptr %p)\n" * calls
    module = parse_module(NESTED.format(stores=stores, calls=sites, attribute=attribute))
    inlining.mark_for_inlining(module)
    assert {f.name for f in module.definitions if "noinline" in f.attributes} == {"k", *apart}


@pytest.mark.parametrize(("calls", "apart"), [(7, set()), (9, {"small"})])
def test_a_function_with_a_barrier_gets_more_room(monkeypatch, calls, apart):
    monkeypatch.setattr(inlining, "GROWTH_LIMIT", 100)
    body = (
        "  store i32 0, ptr %p\n" * 50
        + "  %b = call i32 @anywarp.barrier(i32 0, i32 0, i32 0, i32 1)"
    )
    text = NESTED.format(stores=body, calls="  call void @small(ptr %p)\n" * calls, attribute="")
    module = parse_module(text + "declare i32 @anywarp.barrier(i32, i32, i32, i32)")
    inlining.mark_for_inlining(module)
    assert {f.name for f in module.definitions if "noinline" in f.attributes} == {"k", *apart}
