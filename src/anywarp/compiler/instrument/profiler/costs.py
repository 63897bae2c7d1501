"""The machine instructions that an IR instruction would become on a GPU. These are estimates.

A cost is a chain of instructions, each named by its unit. Our math library computes in many steps
what a GPU has instructions for, so its calls are marked before they are inlined, and then cost
what a GPU's would.
"""

from __future__ import annotations

import re
from typing import Final

from anywarp.compiler.ir import operations as ops
from anywarp.compiler.ir.builder import Builder
from anywarp.compiler.ir.locations import is_in_headers, source_name
from anywarp.compiler.ir.opcodes import DIVISIONS
from anywarp.compiler.ir.types import F32, F64, I32, I64, FloatType, IntType, Type
from anywarp.compiler.ir.values import Constant, Function, Instruction, Int, Value
from anywarp.compiler.middle.subnormals import FLUSH
from anywarp.compiler.ptx.calls import source_of
from anywarp.targets.gpus.architectures import ExecutionUnit

Cost = tuple[ExecutionUnit, ...]

FREE: Final[Cost] = ()
ALU: Final[Cost] = (ExecutionUnit.ALU,)
_DOUBLE: Final[Cost] = (ExecutionUnit.DOUBLE,)
_SPECIAL: Final[Cost] = (ExecutionUnit.SPECIAL,)

#: Functions for `float`, as instructions on the special unit and on the ALU.
_FAMILIES: Final = {
    "approx": (1, 0),
    "__expf __exp10f __logf __log2f __log10f __sinf __cosf __fdividef __tanhf": (1, 1),
    "exp2 rsqrt": (1, 3),
    "__powf __tanf": (2, 2),
    "exp exp10 sqrt": (1, 7),
    "tanh cbrt rcbrt hypot expm1 sinh cosh": (2, 14),
    "log log2 log10 log1p sin cos sinpi cospi": (1, 22),
    "tan asin acos atan atan2 erf asinh acosh atanh fmod": (1, 30),
    "pow erfc erfinv erfcinv normcdf normcdfinv lgamma tgamma": (2, 60),
}
_NAMES: Final = {name: n for n, names in enumerate(_FAMILIES) for name in names.split()}
_APPROXIMATION: Final = re.compile(r"\s*(rsqrt|sqrt|rcp|ex2|lg2|sin|cos|tanh)\.approx[^;]*;\s*")

#: Each stands for its first argument, which a function of that family made from the last two.
_MARKS: Final[dict[tuple[Type, Type], ops.Operation]] = {
    (result, given): ops.Operation(
        f"anywarp.mark.cost.{result.suffix}.{given.suffix}",
        result,
        (result, I32, given, given),
        True,
    )
    for result in (F32, F64, I32, I64)
    for given in (F32, F64)
}
_UNCOUNTED: Final = frozenset(
    {"phi", "freeze", "bitcast", "addrspacecast", "ptrtoint", "inttoptr", "trunc", "zext", "sext"}
    | {"extractvalue", "insertvalue", "extractelement", "insertelement", "shufflevector"}
    | {"fneg", "alloca", "unreachable"}
)
_CONVERSIONS: Final = frozenset({"fptosi", "fptoui", "sitofp", "uitofp", "fpext", "fptrunc"})


def mark_cost(builder: Builder, inst: Instruction) -> Value | None:
    """Wrap an operation in a mark of its cost. Runs before inlining and `define_arithmetic`."""
    given = inst.arguments if inst.op == "call" else inst.operands
    family = _family(builder, inst)
    if family is None or all(isinstance(value, Constant) for value in given):
        return None
    mark = _MARKS.get((inst.type, given[0].type))
    if not mark or given[0].type != given[-1].type:
        return None
    return mark(builder, builder.emit(inst.copy()), Int(I32, family), given[0], given[-1])


def is_mark(inst: Instruction) -> bool:
    return inst.callee.startswith("anywarp.mark.cost.")


def is_costed_whole(function: str) -> bool:
    """Whether the steps inside this function of our headers are none of a GPU's."""
    return _named_family(function) is not None or function.startswith(("tex", "surf"))


def cost_of(inst: Instruction) -> Cost:
    """The instructions that a GPU issues for `inst`, which must not access memory."""
    if inst.op == "call":
        return _of_call(inst)
    if inst.op == "br":
        return ALU * len(inst.operands)
    if inst.op == "getelementptr":
        return ALU * sum(not isinstance(index, Int) for index in inst.operands[1:])
    if inst.op == "fence":
        return FREE if "singlethread" in inst.ordering else ALU
    if inst.op in _UNCOUNTED:
        return FREE
    if inst.op in _CONVERSIONS:
        return _SPECIAL
    type = (inst.operands[-1] if inst.operands else inst).type.scalar
    if isinstance(type, FloatType) and inst.op != "select":
        step = _DOUBLE if type == F64 else ALU
        return _SPECIAL + step * 8 if inst.op in ("fdiv", "frem") else step
    words = -(-type.bits // 32) if isinstance(type, IntType) else 1
    if inst.op in DIVISIONS:
        is_constant = isinstance(inst.operands[1], Int)
        return ALU * 3 * words if is_constant else _SPECIAL * 3 + ALU * 14 * words
    return ALU * words


def _named_family(function: str) -> int | None:
    name = function.partition("<")[0]
    return _NAMES.get(name, _NAMES.get(name.removesuffix("f")))


def _family(builder: Builder, inst: Instruction) -> int | None:
    if ptx := source_of(inst):
        return _NAMES["approx"] if _APPROXIMATION.fullmatch(ptx[0]) else None
    callee = inst.operands[0] if inst.callee else None
    if isinstance(callee, Function) and callee.blocks:
        family = _named_family(source_name(builder.module, callee))
        is_ours = family is not None and is_in_headers(builder.module, callee.debug)
        return family if is_ours and not is_in_headers(builder.module, inst.debug) else None
    return _NAMES["approx"] if inst.op in ("fptosi", "fptoui") else None


def _of_call(inst: Instruction) -> Cost:
    operation = ops.operation(inst)
    if is_mark(inst):
        result, family, given, _ = inst.arguments
        if isinstance(result, Constant):
            return FREE
        # The optimiser may have joined two marks into one that chooses its family.
        special, plain = list(_FAMILIES.values())[family.value if isinstance(family, Int) else -1]
        return _SPECIAL * special + (_DOUBLE * 2 if given.type == F64 else ALU) * plain
    if operation is ops.SHARED_WINDOW or inst.callee.startswith(("llvm.fabs.", FLUSH)):
        return FREE
    if operation and ops.WARP_COLLECTIVES.get(operation) is ops.PERMUTE:
        return (ExecutionUnit.SHARED,)
    step = _DOUBLE if inst.type == F64 else ALU
    return _SPECIAL + step * 7 if inst.callee.startswith("llvm.sqrt.") else step
