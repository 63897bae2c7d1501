"""The analyses and plans behind wide accesses, against concrete numbers."""

import itertools
import operator
import random

import pytest

from anywarp.compiler.analysis.linear_addresses import WideIndex, linear_address
from anywarp.compiler.analysis.ranges import upper_bound
from anywarp.compiler.cpu.simd.shuffles import plan_network
from anywarp.compiler.cpu.target import Costs
from anywarp.compiler.ir.types import I8, I32, I64, PTR
from anywarp.compiler.ir.values import Argument, Instruction, Int

OPERATIONS = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "shl": operator.lshift,
    "lshr": operator.rshift,
    "udiv": operator.floordiv,
    "urem": operator.mod,
}


@pytest.mark.parametrize("op", OPERATIONS)
def test_no_value_exceeds_its_upper_bound(op):
    for mask, other in itertools.product((1, 6, 15, 100, 255), (1, 3, 5, 7)):
        left = Instruction("and", I8, [Argument(I8), Int(I8, mask)])
        varying = Instruction("and", I8, [Argument(I8), Int(I8, other)])
        for right, rights in ((Int(I8, other), [other]), (varying, range(1, other + 1))):
            results = (OPERATIONS[op](a & mask, b) % 256 for a in range(256) for b in rights)
            assert max(results) <= upper_bound(Instruction(op, I8, [left, right]))


@pytest.mark.parametrize(
    ("extension", "flag", "splits"),
    [("sext", "nsw", True), ("sext", "nuw", False), ("zext", "nuw", True), ("zext", "nsw", False)],
)
def test_a_constant_leaves_an_index_only_if_the_sum_cannot_wrap(extension, flag, splits):
    number = Argument(I32)
    total = Instruction("add", I32, [number, Int(I32, 3)], flags=(flag,))
    operands = [Argument(PTR), Instruction(extension, I64, [total])]
    address = linear_address(Instruction("getelementptr", PTR, operands, subject=I32))
    assert address.constant == 12 * splits
    assert address.scales == {WideIndex(number if splits else total, extension): 4}


def run(network, sources):
    registers = list(sources)
    for first, second, order in network.steps:
        both = [*registers[first], *registers[second]]
        registers.append([None if place is None else both[place] for place in order])
    return [registers[number] for number in network.results]


def in_registers(names, width):
    return [names[first : first + width] for first in range(0, len(names), width)]


@pytest.mark.parametrize("fields", [2, 3, 4, 6, 7, 12, 15, 16, 23])
@pytest.mark.parametrize("width", [8, 16])
def test_a_network_transposes_in_few_steps(fields, width):
    memory = list(range(fields * width))
    rows, columns = in_registers(memory, width), [memory[n::fields] for n in range(fields)]
    for sources, results in ((rows, columns), (columns, rows)):
        network = plan_network(sources, results, width, Costs(vector=1, shuffle=1))
        assert run(network, sources) == results
        assert len(network.steps) <= 2 * fields * (fields - 1).bit_length()


def test_a_network_makes_any_selection():
    rng = random.Random(0)
    for count in range(1, 10):
        sources = in_registers(list(range(8 * count)), 8)
        results = [rng.choices(range(8 * count), k=8) for _ in range(10 - count)]
        assert run(plan_network(sources, results, 8, Costs()), sources) == results
