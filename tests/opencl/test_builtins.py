"""Expressions and what they give. Their constants pass through memory, so none is folded."""

import re
from math import inf, nan, pi

import numpy as np
import pytest

import anywarp

CASES = {
    # The language, where it differs from CUDA or has vectors.
    "`1` << `33`": 2,
    "`-8L` >> `65`": -4,
    "(int)((uchar2)(`1`) << (uchar2)(`9`)).x": 2,
    "((int2)(`1`, `2`) == 2)": [0, -1],
    "(int4)(`1`, `2`, `3`, `4`).wzyx.lo * 2": [8, 6],
    "(float4)(`1`, `2`, `3`, `4`)[`2`]": 3,
    "(int2)(`-1`, `1`) ? (float2)(5) : (float2)(6)": [5, 6],
    "as_uchar4(`0x04030201`)": [1, 2, 3, 4],
    "as_int((short2)(`1`, `1`))": 65537,
    "as_ushort4((float2)(`1`, `2`))": [0, 0x3F80, 0, 0x4000],
    "doubled((Pair){`1`, (float3)(`1`, `2`, `3`)}).v": [2, 4, 6],
    "table[`1`].odd": [6, 8],
    # Conversions.
    "convert_uchar4_sat((int4)(`-1`, `7`, `255`, `256`))": [0, 7, 255, 255],
    "convert_char(`200`)": -56,
    "convert_int_sat(`0xffffffffffUL`)": 2**31 - 1,
    "convert_short2_sat_rte((float2)(`2.5f`, `-1e9f`))": [2, -32768],
    "convert_long_sat(`NAN`)": 0,
    "convert_int2_rtn((float2)(`-0.5f`, `1.9f`))": [-1, 1],
    "convert_float_rtp(`16777217`)": 16777218,
    "convert_float_rtz(`1e300`)": float(np.finfo(np.float32).max),
    "(float)convert_half_rtp(`2049`)": 2050,
    "through_half((float3)(`1.5f`, `2049`, `1e9f`))": [1.5, 2048, 65504],
    "vload3(`1`, (constant int*)table)": [4, 5, 6],
    # Integers.
    "abs((char2)(`-128`, `5`))": [128, 5],
    "abs_diff(`INT_MIN`, `INT_MAX`)": 2**32 - 1,
    "add_sat((uchar)`200`, (uchar)`100`)": 255,
    "sub_sat((short)`-32000`, (short)`1000`)": -32768,
    "rhadd(`UINT_MAX`, `2u`)": 2**31 + 1,
    "clz((short2)(`0`, `1`))": [16, 15],
    "rotate((uchar)`0x81`, (uchar)`9`)": 3,
    "mul_hi(`-2L`, `LONG_MAX`)": -1,
    "mad_sat((int2)(`65536`, `-3`), `65536`, `1`)": [2**31 - 1, -196607],
    "upsample((char)`-1`, (uchar)`1`)": -255,
    "clamp((int2)(`-5`, `5`), 0, 3)": [0, 3],
    "bitfield_extract_signed(`0xf0`, 4, 4)": -1,
    "dot((uchar4)(`200`), (char4)(`-1`))": -800,
    "dot_acc_sat_4x8packed_ss_int(`0x7f02u`, `0x01ffu`, `INT_MAX - 130`)": 2**31 - 6,
    # Relations.
    "isless(`1.0f`, `2.0f`)": 1,
    "isnan((double2)(`NAN`, `1`))": [-1, 0],
    "select(`1`, `2`, `1`)": 2,
    "select((int2)(1), (int2)(2), (int2)(`1`, `-1`))": [1, 2],
    "any((int2)(`1`, `2`)) + 2 * all((char2)(`-1`, `-2`))": 2,
    "shuffle2((int2)(`1`, `2`), (int2)(`3`, `4`), (uint4)(`3`, `0`, `6`, `1`))": [4, 1, 3, 2],
    # Math and geometry.
    "exp2((float2)(`1`, `-2`))": [2, 0.25],
    "atan2pi(`1.0f`, `-1.0f`)": 0.75,
    "pown(`-2.0f`, `3`)": -8,
    "rootn(`-27.0`, `3`)": -3,
    "powr(`-2.0f`, `2.0f`)": nan,
    "ilogb(`NAN`) == FP_ILOGBNAN": 1,
    "fmax((float2)(`NAN`, `3`), `2.0f`)": [2, 3],
    "fraction_and_whole((float2)(`-1.25f`, `INFINITY`))": [0.75, 0, -2, inf],
    "(float)sqrt((half)`9`)": 3,
    "(float)nextafter((half)`1`, (half)`2`)": 1 + 2**-10,
    "radians(`180.0`)": pi,
    "smoothstep(`0.0f`, `2.0f`, (float2)(`1`, `3`))": [0.5, 1],
    "dot((float3)(`1`, `2`, `3`), (float3)(`4`, `5`, `6`))": 32,
    "cross((float4)(`1`, `0`, `0`, `9`), (float4)(`0`, `1`, `0`, `9`))": [0, 0, 1, 0],
    "length((float2)(`0x3p100f`, `0x4p100f`))": 5 * 2.0**100,
    "normalize((float2)(`-INFINITY`, `4`))": [-1, 0],
}
PRELUDE = """
typedef struct { char tag; float3 v; } Pair;
constant int4 table[] = {(int4)(1, 2, 3, 4), (int4)(5, 6, 7, 8)};
inline Pair doubled(Pair p) { p.v *= 2; return p; }
float3 through_half(float3 x) {
    ushort bits[8];
    vstorea_half3_rtz(x, 1, (half*)bits);
    return vload_half3(0, (half*)bits + 4);
}
float4 fraction_and_whole(float2 x) {
    float2 whole, fraction = fract(x, &whole);
    return (float4)(fraction, whole);
}
"""


def statement(row, expression, expected):
    value = re.sub("`(.*?)`", r"(yes ? \1 : 0)", expression)
    if not isinstance(expected, list):
        return f"out[{4 * row}] = {value};"
    return f"vstore{len(expected)}(convert_double{len(expected)}({value}), 0, out + {4 * row});"


@pytest.fixture(scope="module")
def results():
    body = "\n".join(statement(row, *case) for row, case in enumerate(CASES.items()))
    source = f"{PRELUDE}kernel void all_cases(global double* out, int yes) {{\n{body}\n}}"
    out = np.zeros((len(CASES), 4))
    anywarp.Module(source, language="opencl", flags=["-w"])["all_cases"][1, 1](out, 1)
    return dict(zip(CASES, out, strict=True))


@pytest.mark.parametrize("expression", CASES)
def test_expression(results, expression):
    expected = np.atleast_1d(CASES[expression])
    np.testing.assert_array_equal(results[expression][: expected.size], expected)
