"""The induction analysis, on small loops."""

import pytest

from anywarp.compiler.analysis.induction import Induction
from anywarp.compiler.ir.loops import loop_nest
from anywarp.compiler.ir.parser import parse_module


def analyse(body, update="add nsw i32 %i, 1", test="slt i32 %next, %n"):
    """The analysis of a loop over `%i`, the last value of `body`, and the argument `%n`."""
    (function,) = parse_module(f"""
define void @f(ptr %p, i32 %n) {{
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  {body.replace("; ", chr(10) + "  ")}
  %next = {update}
  %again = icmp {test}
  br i1 %again, label %loop, label %done
done:
  ret void
}}
""").definitions
    (loop,) = loop_nest(function).loops()
    return Induction(loop), loop.header.body[-4], function.arguments[1]


ELEMENT = "%w = sext i32 %x to i64; %at = getelementptr float, ptr %p, i64 %w"


@pytest.mark.parametrize(
    ("index", "update", "bytes_each"),
    [
        ("add nsw i32 %i, %n", "add nsw i32 %i, 1", 4),
        ("sub nsw i32 %n, %i", "add nsw i32 %i, 3", -12),
        ("shl nsw i32 %i, 2", "sub nsw i32 %i, 1", -16),
        ("mul nsw i32 %i, -5", "add nsw i32 %i, 2", -40),
        ("sub nsw i32 %i, %i", "add nsw i32 %i, 1", 0),
        ("add i32 %n, 1", "add i32 %i, 1", None),
        ("add i32 %i, %n", "add nsw i32 %i, 1", None),
        ("add nuw i32 %i, %n", "add nsw i32 %i, 1", None),
        ("add nsw i32 %i, %n", "add i32 %i, 1", None),
    ],
)
def test_a_step_is_sure_only_if_no_extended_value_may_wrap(index, update, bytes_each):
    induction, address, _ = analyse(f"%x = {index}; {ELEMENT}", update)
    assert induction.step(address).constant == bytes_each


def test_a_step_that_may_wrap_is_still_a_guess():
    induction, address, _ = analyse(f"%x = add i32 %i, %n; {ELEMENT}")
    assert induction.step(address).terms == ((4, ()),)
    assert not induction.step(address).is_exact


def test_a_step_may_be_a_multiple_of_an_invariant():
    induction, address, n = analyse(f"%x = mul nsw i32 %n, %i; {ELEMENT}", "add nsw i32 %i, 2")
    assert induction.step(address).terms == ((8, (n,)),)
    assert induction.step(address).constant is None


@pytest.mark.parametrize(
    ("value", "update"),
    [
        ("mul i32 %i, %i", "add i32 %i, 1"),
        ("and i32 %i, 7", "add i32 %i, 1"),
        ("load i32, ptr %p, align 4", "add i32 %i, 1"),
        ("add i32 %i, 1", "shl i32 %i, 1"),
        ("add i32 %i, 1", "sub i32 %n, %i"),
        ("add i32 %i, 1", "add i32 %i, %i"),
        ("add i32 %i, 1", "add i32 %i, %x"),
    ],
)
def test_what_is_not_affine_is_unknown(value, update):
    induction, found, _ = analyse(f"%x = {value}", update)
    assert induction.step(found) is None


@pytest.mark.parametrize(
    ("update", "test", "predicate"),
    [
        ("add i32 %i, 1", "slt i32 %next, %n", "slt"),
        ("add i32 %i, 1", "ne i32 %next, %n", "ne"),
        ("add i32 %i, 2", "slt i32 %next, %n", None),
        ("add i32 %i, 1", "sle i32 %next, %n", None),
        ("add i32 %i, 1", "slt i32 %i, %n", None),
        ("add i32 %i, 1", "slt i32 %next, %x", None),
    ],
)
def test_a_trip_count_needs_a_unit_step_and_a_fixed_end(update, test, predicate):
    induction, _, n = analyse("%x = load i32, ptr %p, align 4", update, test)
    count = induction.trip_count
    assert (count and (count.predicate, count.end)) == (predicate and (predicate, n))
