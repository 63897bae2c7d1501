"""Each shape rule, against concrete lanes at 8 bits."""

import pytest

from anywarp.compiler.analysis.shapes import Shape, constant_shape, own_shape, trailing_zeros
from anywarp.compiler.ir.types import I1, I8, IntType
from anywarp.compiler.ir.values import Argument, Instruction, Int, to_signed

LANES = 4
I16 = IntType(16)
STRIDES = (0, 1, -1, 2, 3, 4, -4, 8, 32, 64)
CONSTANTS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 15, 16, 31, 40, 63, 127, 128, 240, 248, 252, 254, 255)


def signed(value):
    return to_signed(value, 8)


def truncating(a, b):
    return int(signed(a) / signed(b))


BINARY = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "shl": lambda a, b: a << b,
    "lshr": lambda a, b: a >> b,
    "ashr": lambda a, b: signed(a) >> b,
    "udiv": lambda a, b: a // b,
    "urem": lambda a, b: a % b,
    "sdiv": truncating,
    "srem": lambda a, b: signed(a) - truncating(a, b) * signed(b),
}
COMPARISONS = {
    "eq": lambda a, b: a == b,
    "ult": lambda a, b: a < b,
    "ugt": lambda a, b: a > b,
    "ule": lambda a, b: a <= b,
    "slt": lambda a, b: signed(a) < signed(b),
    "sgt": lambda a, b: signed(a) > signed(b),
    "sge": lambda a, b: signed(a) >= signed(b),
}


def patterns():
    """Each shape, with all the vectors that have it."""
    for stride in STRIDES:
        for zeros in (0, 1, 2, 3, 5):
            bases = range(0, 256, 1 << zeros)
            yield (
                Shape(stride, zeros),
                [[(b + stride * n) % 256 for n in range(LANES)] for b in bases],
            )


def check(inst, shapes, vectors, function, *, monotonic=lambda _: True):
    """Returns how many vectors the rule made a claim about."""
    shape, modulus = own_shape(inst, shapes, LANES), 1 << inst.type.bits
    if shape.varying:
        return 0
    for vector in vectors:
        lanes = [function(value) % modulus for value in vector]
        claimed = [(lanes[0] + shape.stride * n) % modulus for n in range(LANES)]
        # A speculative shape is used only if it is right about the last lane.
        if not shape.speculative or (lanes[-1] == claimed[-1] and monotonic(vector)):
            assert lanes == claimed, (inst.op, shapes, inst.operands, vector)
            assert trailing_zeros(lanes[0]) >= min(shape.zeros, inst.type.bits)
    return len(vectors)


@pytest.mark.parametrize("op", BINARY)
def test_arithmetic_with_a_constant(op):
    divides = op.endswith(("div", "rem"))
    order = signed if op[0] == "s" else int
    claims = 0
    for constant in CONSTANTS:
        if (divides and signed(constant) <= 0) or (op.endswith(("shl", "shr")) and constant > 7):
            continue
        inst = Instruction(op, I8, [Argument(I8), Int(I8, constant)])
        for shape, vectors in patterns():

            def monotonic(vector, shape=shape):
                return not divides or (order(vector[0]) < order(vector[-1])) == (shape.stride > 0)

            shapes = [shape, constant_shape(inst.operands[1])]
            claims += check(
                inst, shapes, vectors, lambda a, b=constant: BINARY[op](a, b), monotonic=monotonic
            )
    assert claims > 1000


@pytest.mark.parametrize("predicate", COMPARISONS)
@pytest.mark.parametrize("flipped", [False, True])
def test_comparison_with_a_constant(predicate, flipped):
    claims, step = 0, -1 if flipped else 1
    for constant in CONSTANTS:
        bound = Int(I8, constant)
        inst = Instruction("icmp", I1, [Argument(I8), bound][::step], predicate=predicate)

        def compare(value, constant=constant):
            return COMPARISONS[predicate](*(value, constant)[::step])

        for shape, vectors in patterns():
            claims += check(inst, [shape, constant_shape(bound)][::step], vectors, compare)
    assert claims > 1000


@pytest.mark.parametrize(
    ("op", "type", "function"),
    [("zext", I16, int), ("sext", I16, signed), ("trunc", IntType(4), int), ("trunc", I1, int)],
)
def test_cast(op, type, function):
    inst = Instruction(op, type, [Argument(I8)])
    assert sum(check(inst, [shape], vectors, function) for shape, vectors in patterns()) > 400
