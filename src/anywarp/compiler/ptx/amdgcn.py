"""AMD's inline assembly, for the simple instructions that ports use, each spelled as PTX."""

from __future__ import annotations

import re
from typing import Final

from anywarp.compiler.ptx.registers import PtxError

_OPCODE: Final = r"(?:v|s|ds|global|buffer|flat|scratch)_\w+"
_COMMENT: Final = re.compile(r"(?://|;).*")
_INTEGER: Final = re.compile(r"-?(?:0x[\da-fA-F]+|\d+)")
_DOT_OF_HALVES: Final = """
    {{ .reg .f16 a<2>, b<2>; .reg .f32 x, y, sum;
    mov.b32 {{a0, a1}}, {1}; mov.b32 {{b0, b1}}, {2};
    cvt.f32.f16 x, a0; cvt.f32.f16 y, b0; fma.rn.f32 sum, x, y, {3};
    cvt.f32.f16 x, a1; cvt.f32.f16 y, b1; fma.rn.f32 {0}, x, y, sum; }}"""

#: From opcodes to their PTX, in which `{0}` is the first operand.
INSTRUCTIONS: Final = {
    "v_mov_b32": "mov.b32 {0}, {1};",
    "v_add_u32 v_add_nc_u32": "add.u32 {0}, {1}, {2};",
    "v_sub_u32 v_sub_nc_u32": "sub.u32 {0}, {1}, {2};",
    "v_mul_lo_u32": "mul.lo.u32 {0}, {1}, {2};",
    "v_mul_hi_u32": "mul.hi.u32 {0}, {1}, {2};",
    "v_mad_u32_u24": "mad24.lo.u32 {0}, {1}, {2}, {3};",
    "v_mad_i32_i24": "mad24.lo.s32 {0}, {1}, {2}, {3};",
    "v_and_b32": "and.b32 {0}, {1}, {2};",
    "v_or_b32": "or.b32 {0}, {1}, {2};",
    "v_xor_b32": "xor.b32 {0}, {1}, {2};",
    "v_alignbit_b32": "shf.r.wrap.b32 {0}, {2}, {1}, {3};",
    "v_add_f32": "add.rn.f32 {0}, {1}, {2};",
    "v_sub_f32": "sub.rn.f32 {0}, {1}, {2};",
    "v_mul_f32": "mul.rn.f32 {0}, {1}, {2};",
    "v_min_f32": "min.f32 {0}, {1}, {2};",
    "v_max_f32": "max.f32 {0}, {1}, {2};",
    "v_fma_f32": "fma.rn.f32 {0}, {1}, {2}, {3};",
    "v_fmac_f32": "fma.rn.f32 {0}, {1}, {2}, {0};",
    "v_exp_f32": "ex2.approx.f32 {0}, {1};",
    "v_log_f32": "lg2.approx.f32 {0}, {1};",
    "v_rcp_f32": "rcp.approx.f32 {0}, {1};",
    "v_cvt_f32_f16": "{{ .reg .f16 h<2>; mov.b32 {{h0, h1}}, {1}; cvt.f32.f16 {0}, h0; }}",
    "v_pk_add_f16": "add.rn.f16x2 {0}, {1}, {2};",
    "v_pk_mul_f16": "mul.rn.f16x2 {0}, {1}, {2};",
    "v_pk_fma_f16": "fma.rn.f16x2 {0}, {1}, {2}, {3};",
    "v_dot2_f32_f16": _DOT_OF_HALVES,
    "v_dot2c_f32_f16 v_dot2acc_f32_f16": _DOT_OF_HALVES.replace("{3}", "{0}"),
    "v_dot4_i32_i8": "dp4a.s32.s32 {0}, {1}, {2}, {3};",
    "v_dot4_u32_u8": "dp4a.u32.u32 {0}, {1}, {2}, {3};",
    "s_barrier": "bar.sync 0;",
}
#: These only time or order what one thread does.
IGNORED: Final = re.compile(r"s_(?:nop|sleep|setprio|waitcnt\w*|wait_\w+)|v_nop")

_BY_OPCODE: Final = {name: ptx for names, ptx in INSTRUCTIONS.items() for name in names.split()}


def is_amds(template: str) -> bool:
    """No instruction of PTX starts as one of these does."""
    return bool(re.match(rf"\s*{_OPCODE}\b(?!\s*:)", template))


def as_ptx(template: str) -> str:
    lines = (line.strip() for line in _COMMENT.sub("", template).splitlines())
    return "".join(map(_instruction, filter(None, lines)))


def _instruction(line: str) -> str:
    opcode, *rest = line.split(maxsplit=1)
    if IGNORED.fullmatch(opcode):
        return ""
    advice = "write it with HIP's functions or the __builtin_amdgcn ones"
    if not (ptx := _BY_OPCODE.get(re.sub(r"_e(?:32|64)$", "", opcode))):
        raise PtxError(f"the instruction `{opcode}` is not supported", help=advice)
    operands = [operand.strip() for operand in rest[0].split(",")] if rest else []
    takes_integers = not re.search(r"_f\d", opcode)
    for operand in operands:
        if not (
            re.fullmatch(r"\$\d+", operand) or (takes_integers and _INTEGER.fullmatch(operand))
        ):
            raise PtxError(f"the operand `{operand}` of `{opcode}` is not supported", help=advice)
    if len(operands) != (wanted := len(set(re.findall(r"\{\d\}", ptx)))):
        raise PtxError(f"`{opcode}` takes {wanted} operands, and has {len(operands)}", help="")
    return ptx.format(*operands)
