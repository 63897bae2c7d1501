"""Python's values reach a kernel as its signature says, or the error names the parameter."""

import array
import ctypes
import dataclasses

import numpy as np
import pytest

from anywarp import ArgumentError

f32, i32 = np.float32, np.int32
POINT = np.dtype([("x", f32), ("id", i32)])
SCALARS = [True, -128, 65535, 2**53, 0.1, 1.00390626, 1, f32(2.5)]


class Foreign:
    """An array that has only DLPack, perhaps in the form of before version 1."""

    def __init__(self, values, versioned=True, type_code=None):
        self.values, self.versioned, self.type_code = values, versioned, type_code

    def __dlpack__(self, **options):
        if options and not self.versioned:
            raise TypeError("unexpected keyword")
        capsule = self.values.__dlpack__(**options)
        if self.type_code:
            prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
            tensor = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
            ctypes.c_uint8.from_address(tensor + 20).value = self.type_code
        return capsule


def frozen(values):
    values.flags.writeable = False
    return values


def test_arrays_change_in_place(module):
    values = np.zeros((3, 50), f32)
    module["fill"][2, 64](values[1:], 2, np.int64(99))
    assert values.sum(axis=1).tolist() == [0, 100, 98]


@pytest.mark.parametrize("wrap", [Foreign, lambda a: Foreign(a, versioned=False), memoryview])
def test_other_libraries_arrays_are_not_copied(module, wrap):
    values = np.zeros(8, f32)
    module["copy"][1, 4](wrap(values[4:]), array.array("f", [1, 2, 3, 4]))
    assert values.tolist() == [0, 0, 0, 0, 1, 2, 3, 4]


def test_a_const_pointer_takes_a_read_only_array_or_none(module):
    out = np.zeros(2, f32)
    module["copy"][1, 2](out, frozen(np.ones(2, f32)))
    module["copy"][1, 1](out, None)
    assert out.tolist() == [-1, 1]


def test_scalars_are_converted(module):
    out = np.zeros(8)
    module["scalars"][1, 1](out, *SCALARS)
    assert out.tolist() == [1, -128, 65535, 2**53, float(np.float16(0.1)), 1.0078125, 1, 2.5]


def test_narrow_floats(module):
    out, bits = np.zeros(1, f32), np.array([0x4040], np.uint16)
    for three in (bits, Foreign(bits, versioned=False, type_code=4)):
        out[0] = 0
        module["narrow"][1, 1](out, np.float16([0.5]), three)
        assert out[0] == 3.5


def test_structs_by_value(module):
    out, values = np.zeros(1), f32([1, 2, 3])
    fields = {"tag": 1, "factor": 10, "offsets": [0, 2], "input": values}
    for form in (fields, (*fields.values(),), dataclasses.make_dataclass("S", fields)(**fields)):
        out[0] = 0
        module["scale"][1, 1](out, form, 0.5j)
        assert out[0] == 31.5


def test_structured_arrays(module):
    assert module["move"].dtypes == {"points": POINT, "by": POINT}
    points = np.array([(1, 2), (3, 4)], POINT)
    module["move"][1, 2](points, points[0])
    assert points["x"].tolist() == [3, 7]


def test_a_vector_type_takes_its_elements_and_void_anything(module):
    values = np.arange(8, dtype=f32)
    module["vectors"][1, 2](values)
    assert values.tolist() == [0, 1, 2, 0, 4, 5, 6, 4]
    module["anything"][1, 1](data := bytearray(1), None)
    assert data == b"\1"


def scalars(position, value):
    return [np.zeros(8), *SCALARS[:position], value, *SCALARS[position + 1 :]]


OUT = np.zeros(8, f32)
SCALE = {"tag": 1, "factor": 1, "offsets": [0, 0], "input": OUT}
REFUSALS = [
    ("fill", [OUT, 1], "takes 3 arguments and is given 2: nothing for `n`"),
    ("fill", [OUT, 1, 1, 1], r"fill\(float\* out, float value, int n\)` takes 3"),
    ("fill", [np.zeros(8), 1, 1], "`out` of `fill` is `float.`, so .* float32, not float64"),
    ("fill", [OUT.astype(">f4"), 1, 1], "`out`.* not >f4"),
    ("fill", [OUT[::2], 1, 1], "`out`.* not C-contiguous"),
    ("fill", [Foreign(OUT.reshape(2, 4).T), 1, 1], "`out`.* not C-contiguous"),
    ("fill", [frozen(OUT.copy()), 1, 1], "`out`.* read-only"),
    ("fill", [Foreign(frozen(OUT.copy())), 1, 1], "`out`.* read-?only"),
    ("fill", [[0.0], 1, 1], "`out`.* an array or None, not list"),
    ("fill", [4096, 1, 1], "`out`.* not int"),
    ("fill", [OUT, OUT, 1], "`value`.* a number"),
    ("fill", [OUT, "1", 1], "`value`.* not str"),
    ("fill", [OUT, 1e39, 1], "`value`.* cannot hold"),
    ("fill", [OUT, 1, 1.0], "`n`.* an integer, not float"),
    ("fill", [OUT, 1, 2**31], "`n`.* holds -2147483648 to 2147483647"),
    ("scalars", scalars(0, 2), "`b`.* holds 0 to 1"),
    ("scalars", scalars(3, -1), "`n` of `scalars` is `size_t`, which holds 0 to"),
    ("scalars", scalars(4, 1e5), "`h`.* cannot hold"),
    ("scalars", scalars(7, 1), "`bits`.* size 4"),
    ("narrow", [OUT, OUT.view(np.uint16), None], "`h`.* float16, not uint16"),
    ("narrow", [OUT, None, OUT.view(np.float16)], "`b`.* bfloat16, not float16"),
    ("scale", [None, SCALE | {"offsets": [1]}, 0j], r"`s\.offsets`.* 2 elements, not 1"),
    ("scale", [None, SCALE | {"input": np.zeros(1)}, 0j], r"`s\.input`.* not float64"),
    ("scale", [None, {"tag": 1}, 0j], "`s`.* needs tag, factor, offsets, input"),
    ("move", [np.zeros(1, [("id", f32), ("x", i32)]), (0, 0)], "`points`"),
    ("move", [OUT, (0, 0)], "`points`.* not float32"),
    ("vectors", [OUT[:6]], "`v`.* no whole number of 16"),
    ("vectors", [OUT[1:5]], "`v`.* not a multiple of 16"),
    ("anything", [np.array([None]), None], "`bytes`.* not object"),
    ("anything", [OUT, OUT], "`#2`"),
    ("twice", [np.zeros(1)], "(?s)no `twice` takes.*int32.*float32"),
    ("set", [OUT, 1], r'(?s)ambiguous.*"set\(float\*, int\)"'),
]


@pytest.mark.parametrize(("kernel", "arguments", "message"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_a_wrong_argument_is_named(module, kernel, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        module[kernel][1, 1](*arguments)


def test_the_brackets_take_three_dimensions_and_shared_memory(module):
    out = np.zeros(1, np.uint32)
    module["shape"][(1, 1, 3), [4, np.int64(2)], 100_000](out)
    assert out[0] == 324


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        (1, r"take \[grid, block\]"),
        ((1.0, 1), "grid must be given in integers"),
        ((1, (1, 1, 1, 1)), "block has 4 dimensions"),
        ((2**32, 1), "grid cannot be"),
        ((0, 1), r"grid is \(0,1,1\)"),
        ((1, 65), "65 threads in a block, and the limit is 64"),
        ((1, 1, 1 << 20), "bytes of shared memory"),
    ],
)
def test_an_impossible_shape_is_refused(module, shape, message):
    with pytest.raises(ArgumentError, match=message):
        module["bounded"][shape]()


def test_arguments_by_name(module):
    module["fill"][1, 4](out := np.zeros(4, f32), n=3, value=2)
    assert out.tolist() == [2, 2, 2, 0]
    module["set"][1, 1](value=1.5, x=out)  # only one overload takes these
    assert out[0] == -1.5


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ({"value": 1, "count": 1}, "has no parameter `count`"),
        ({"value": 1, "n": 1, "out": None}, "`out` both by position and by name"),
        ({"n": 1}, "is given nothing for `value`$"),
    ],
)
def test_a_wrong_name(module, named, message):
    with pytest.raises(ArgumentError, match=message):
        module["fill"][1, 1](None, **named)
