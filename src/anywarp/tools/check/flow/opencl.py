"""What OpenCL's built-ins do to terms. A sub-group is a warp, and a work-group a block."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

from anywarp.tools.check.flow import terms
from anywarp.tools.check.flow.events import AXES, OperatorEvent
from anywarp.tools.check.flow.recorder import Recorder
from anywarp.tools.check.flow.terms import WIDTH, Term
from anywarp.tools.check.syntax.model import CallExpression, ExprType, Member

# By a pattern for the rest of the name: the operation, and where each argument goes.
_COLLECTIVES: Final[Mapping[str, tuple[OperatorEvent, str]]] = {
    r"sub_group_(shuffle|(non_uniform_)?broadcast)": (OperatorEvent.INDEX, "value lane"),
    r"sub_group_shuffle_up": (OperatorEvent.UP, "value lane"),
    r"sub_group_shuffle_down": (OperatorEvent.DOWN, "value lane"),
    r"sub_group_shuffle_xor": (OperatorEvent.XOR, "value lane"),
    r"sub_group_(non_uniform_)?(all|any|all_equal)": (OperatorEvent.VOTE, "value"),
    r"sub_group_ballot": (OperatorEvent.BALLOT, "value"),
    r"sub_group_(non_uniform_)?(reduce|scan)_\w+": (OperatorEvent.REDUCE, "value"),
    r"sub_group_clustered_reduce_\w+": (OperatorEvent.REDUCE, "value width"),
    r"get_sub_group_\w\w_mask": (OperatorEvent.LANES, ""),
    r"sub_group_barrier": (OperatorEvent.SYNC, ""),
}
_PER_AXIS: Final = {
    "get_local_id": "threadIdx",
    "get_group_id": "blockIdx",
    "get_local_size": "blockDim",
    "get_enqueued_local_size": "blockDim",
    "get_num_groups": "gridDim",
}
_WORDS: Final = {"x": 0, "s0": 0, "y": 1, "s1": 1}
_BITS_64: Final = ExprType("integer", 64)


def collective_of(name: str, count: int) -> tuple[OperatorEvent, str] | None:
    """The warp operation that a built-in performs, and the roles of its `count` arguments.

    Intel's shuffles up and down take a second value before the distance.
    """
    plain = name.removeprefix("intel_")
    for pattern, (operation, roles) in _COLLECTIVES.items():
        if re.fullmatch(pattern, plain):
            return operation, "value value lane" if count == 3 else roles
    return None


def work_item(recorder: Recorder, syntax: CallExpression, arguments: Sequence[Term]) -> Term | None:
    """Evaluate `get_local_id` and its kin in terms of CUDA's `threadIdx` and its kin."""

    def binary(operator: str, left: Term, right: Term) -> Term:
        return recorder.binary(operator, left, right, syntax.span)

    def along(name: str) -> Term:
        given = arguments[0].constant if arguments else (0, 0)
        return recorder.builtin(name, [*AXES][given[0] % 3]) if given else terms.UNKNOWN

    match syntax.name:
        case name if name in _PER_AXIS:
            return along(_PER_AXIS[name])
        case "get_global_id" | "get_global_linear_id":
            first = terms.apply("*", (along("blockIdx"), along("blockDim")), syntax.type)
            return terms.apply("+", (first, along("threadIdx")), syntax.type)
        case "get_global_size":
            return terms.apply("*", (along("gridDim"), along("blockDim")), syntax.type)
        case "get_local_linear_id":
            return recorder.linear_thread()
        case "get_max_sub_group_size" | "get_sub_group_size":
            return WIDTH
        case "get_sub_group_local_id":
            return binary("%", recorder.linear_thread(), WIDTH)
        case "get_sub_group_id":
            return binary("/", recorder.linear_thread(), WIDTH)
        case "get_num_sub_groups" | "get_enqueued_num_sub_groups":
            return binary("/", along("blockDim"), WIDTH)
        case "sub_group_elect":
            return binary("==", binary("%", recorder.linear_thread(), WIDTH), terms.number(0))
    return None


def component(recorder: Recorder, vector: Term, syntax: Member) -> Term:
    """Evaluate `.x` and so on. On a ballot, which is a `uint4`, that takes 32 bits of the mask."""
    if not vector.mask or syntax.name not in _WORDS:
        return terms.unknown([vector], syntax.type)
    if _WORDS[syntax.name]:
        upper = recorder.binary(">>", replace(vector, type=_BITS_64), terms.number(32), syntax.span)
        return terms.unknown([upper], syntax.type)
    return recorder.convert(vector, syntax.type, syntax.span)
