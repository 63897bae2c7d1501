"""The alias analysis, on the pointers of one kernel."""

import re

import pytest

from anywarp.compiler.analysis.alias import (
    Storage,
    are_distinct,
    is_private,
    is_shared,
    may_alias,
    parameter_behind,
    storages,
)
from anywarp.compiler.ir.parser import parse_module
from anywarp.compiler.ir.types import I32
from anywarp.compiler.ir.values import Instruction

BODY = """
  %local = alloca i32, align 4
  %other_local = alloca i32, align 4
  %first = load ptr, ptr %parameters, align 8
  %place = getelementptr i8, ptr %parameters, i64 8
  %second = load ptr, ptr %place, align 8
  %unknown = load ptr, ptr %first, align 8
  %i = load i64, ptr %second, align 8
  %j = load i64, ptr %unknown, align 8
  %c = icmp eq i64 %i, %j
  %x = getelementptr [2 x i32], ptr %first, i64 %i, i64 0
  %other_x = getelementptr [2 x i32], ptr %first, i64 %j, i64 0
  %y = getelementptr [2 x i32], ptr %first, i64 %j, i64 1
  %byte = getelementptr i8, ptr %first, i64 %j
  %tile = addrspacecast ptr addrspace(3) @tile to ptr
  %other_tile = addrspacecast ptr addrspace(3) @other_tile to ptr
  %dynamic = addrspacecast ptr addrspace(3) @dynamic to ptr
  %other_dynamic = addrspacecast ptr addrspace(3) @other_dynamic to ptr
  %counter = addrspacecast ptr addrspace(1) @counter to ptr
  %window = call ptr @anywarp.shared()
  %either = select i1 %c, ptr %tile, ptr %local
  %doubtful = select i1 %c, ptr %tile, ptr %unknown
  %forged = inttoptr i64 %i to ptr
"""
(KERNEL,) = parse_module(f"""
@tile = addrspace(3) global [8 x i32] undef
@other_tile = addrspace(3) global [8 x i32] undef
@dynamic = external addrspace(3) global [0 x i32]
@other_dynamic = external addrspace(3) global [0 x i32]
@counter = addrspace(1) global i32 0
declare ptr @anywarp.shared()
define ptx_kernel void @k(ptr %parameters) {{
entry:{BODY}  ret void
}}
""").definitions
VALUES = dict(zip(re.findall(r"%(\w+) =", BODY), KERNEL.instructions(), strict=False))


def aliases(one, other):
    loads = [Instruction("load", I32, [VALUES[name]]) for name in (one, other)]
    assert may_alias(*loads, KERNEL) == may_alias(*reversed(loads), KERNEL)
    return may_alias(*loads, KERNEL)


@pytest.mark.parametrize(
    "pair",
    ["x y", "first tile", "local other_local", "tile other_tile", "either first", "counter tile"],
)
def test_different_objects_and_fields_do_not_alias(pair):
    assert not aliases(*pair.split())


@pytest.mark.parametrize(
    "pair",
    [
        *("first second", "first counter", "x other_x", "x byte", "either tile", "local local"),
        *("dynamic other_dynamic", "window tile"),
    ],
)
def test_what_can_overlap_may_alias(pair):
    assert aliases(*pair.split())


@pytest.mark.parametrize("name", ["unknown", "forged", "doubtful"])
def test_an_unknown_pointer_may_point_anywhere(name):
    assert storages(VALUES[name], KERNEL) == set(Storage)
    assert all(aliases(name, other) for other in ("local", "tile", "first", "counter"))
    assert not is_shared(VALUES[name])
    assert not is_private(VALUES[name])


def test_a_choice_points_into_either_storage():
    assert storages(VALUES["either"], KERNEL) == {Storage.SHARED, Storage.PRIVATE}
    assert is_shared(VALUES["window"])
    assert is_private(VALUES["local"])


def test_restrict_separates_a_parameter_from_the_others_but_not_from_the_unknown():
    first, second, unknown = (VALUES[name] for name in ("first", "second", "unknown"))
    assert are_distinct(first, second, KERNEL, {8})
    assert not are_distinct(first, unknown, KERNEL, {0})


def test_a_pointer_is_traced_to_its_parameter():
    found = [parameter_behind(VALUES[name], KERNEL) for name in ("y", "second", "unknown", "tile")]
    assert found == [0, 8, None, None]
