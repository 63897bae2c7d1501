"""What CUDA's own functions do to terms. A new warp function is a new row of `_COLLECTIVES`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Final

from anywarp.tools.check.flow import opencl, terms
from anywarp.tools.check.flow.events import (
    AXES,
    Access,
    Collective,
    MaskUse,
    Operand,
    OperatorEvent,
    Use,
)
from anywarp.tools.check.flow.recorder import Recorder
from anywarp.tools.check.flow.terms import Buffer, Term
from anywarp.tools.check.syntax.model import INT, LANE_MASK, CallExpression

_SHUFFLES: Final = {
    "shfl": OperatorEvent.INDEX,
    "shfl_up": OperatorEvent.UP,
    "shfl_down": OperatorEvent.DOWN,
    "shfl_xor": OperatorEvent.XOR,
}
_VOTES: Final = {
    "any": OperatorEvent.VOTE,
    "all": OperatorEvent.VOTE,
    "ballot": OperatorEvent.BALLOT,
}

# The operation, and the field of `Collective` that each argument goes to.
_COLLECTIVES: Final[Mapping[str, tuple[OperatorEvent, str]]] = {
    **{f"__{name}_sync": (kind, "members value lane width") for name, kind in _SHUFFLES.items()},
    **{f"__{name}": (kind, "value lane width") for name, kind in _SHUFFLES.items()},
    **{f"__{name}_sync": (kind, "members value") for name, kind in _VOTES.items()},
    **{f"__{name}": (kind, "value") for name, kind in _VOTES.items()},
    **{
        f"__reduce_{name}_sync": (OperatorEvent.REDUCE, "members value")
        for name in ("add", "min", "max", "and", "or", "xor")
    },
    "__uni_sync": (OperatorEvent.VOTE, "members value"),
    "__match_any_sync": (OperatorEvent.BALLOT, "members value"),
    "__match_all_sync": (OperatorEvent.BALLOT, "members value"),
    "__activemask": (OperatorEvent.LANES, ""),
    "__syncwarp": (OperatorEvent.SYNC, "members"),
    # HIP's own, and AMD's built-ins.
    **dict.fromkeys(
        ("__ballot64", "__match_any", "__match_all", "__builtin_amdgcn_ballot_w64"),
        (OperatorEvent.BALLOT, "value"),
    ),
    **{f"__lanemask_{name}": (OperatorEvent.LANES, "") for name in ("lt", "gt", "eq")},
    "__builtin_amdgcn_read_exec": (OperatorEvent.LANES, ""),
    "__builtin_amdgcn_readlane": (OperatorEvent.INDEX, "value lane"),
    "__builtin_amdgcn_wave_barrier": (OperatorEvent.SYNC, ""),
}
_BIT_FUNCTION: Final = re.compile(r"__(?:builtin_)?(popc|popcount|ffs|clz|ctz|brev|fns)(ll?)?")
_ARITHMETIC: Final = {"min": "min", "max": "max", "umin": "min", "umax": "max"} | dict.fromkeys(
    ("__mul24", "__umul24", "mul24"), "*"
)
_BARRIER: Final = re.compile(
    r"__syncthreads\w*|__anywarp_syncthreads|__barrier_sync\w*|sync|barrier|work_group_\w+"
    r"|__builtin_amdgcn_s_barrier"
)
_TILE: Final = re.compile(r"thread_block_tile<(\d+)")


def call(recorder: Recorder, syntax: CallExpression, arguments: Sequence[Term]) -> Term:
    name = syntax.name
    operands = [
        Operand(t, given.span) for t, given in zip(arguments, syntax.arguments, strict=True)
    ]
    if syntax.receiver:
        return _method(recorder, syntax, syntax.receiver.type.name, operands)
    if place := opencl.work_item(recorder, syntax, arguments):
        return place
    if row := _COLLECTIVES.get(name) or opencl.collective_of(name, len(operands)):
        operation, roles = row
        given = dict(zip(roles.split(), operands, strict=False))
        event = Collective(syntax.span, recorder.context, name, operation, written=syntax)
        return collective(recorder, replace(event, **given))  # type: ignore[arg-type]
    if _BARRIER.fullmatch(name):
        recorder.barriers += 1
    elif (found := _BIT_FUNCTION.fullmatch(name)) and arguments and arguments[0].mask:
        use = recorder.record(
            MaskUse(syntax.span, recorder.context, name, arguments[0], None, syntax)
        )
        result = terms.unknown(arguments, INT).with_marks(use)
        if found[1] == "ffs" and found[2]:
            lane = replace(result, operator="some lane")
            return terms.apply("+", (lane, terms.number(1)), INT)
        return replace(result, detail=use if found[1].startswith("pop") else None)
    elif name in _ARITHMETIC and len(arguments) == 2:
        left, right = arguments
        return recorder.binary(_ARITHMETIC[name], left, right, syntax.span, syntax)
    elif name == "__lane_id":
        return recorder.binary("%", recorder.linear_thread(), terms.WIDTH, syntax.span)
    elif name == "__builtin_amdgcn_wavefrontsize":
        return terms.WIDTH
    elif name == "dim3":
        return dim3(arguments)
    elif name.startswith(("atomic", "atom_")) and arguments:
        return _atomic(recorder, syntax, arguments)
    elif len(arguments) == 1 and (syntax.constructs or name in {"move", "forward"}):
        return arguments[0]
    elif not recorder.function.device and not re.search("[Aa]lloc|[Mm]emset|print", name):
        for argument in arguments:
            recorder.record(Use(syntax.span, recorder.context, argument))
    return terms.unknown(arguments, syntax.type)


def collective(recorder: Recorder, event: Collective) -> Term:
    recorder.record(event)
    inherited = event.value.term.marked(Collective) if event.value else []
    result = terms.UNKNOWN.with_marks(event, *inherited)
    if event.operation in {OperatorEvent.BALLOT, OperatorEvent.LANES} and not event.width:
        return replace(result, type=LANE_MASK, mask=event)
    return replace(result, mask=event.value.term.mask if event.value and event.lane else None)


def dim3(extents: Sequence[Term]) -> Term:
    if len(extents) == 1 and extents[0].type.kind != "integer" and not extents[0].constant:
        return extents[0]
    one = terms.number(1)
    return terms.record(dict(zip(AXES, [*extents, one, one, one], strict=False)))


def _atomic(recorder: Recorder, syntax: CallExpression, arguments: Sequence[Term]) -> Term:
    address, *values = arguments
    buffer = address.detail if isinstance(address.detail, Buffer) else None
    offset = address.operands[0] if buffer else address
    recorder.record(Access(syntax.span, recorder.context, buffer, offset, terms.unknown(values)))
    return terms.unknown((), syntax.type)


def _method(
    recorder: Recorder, syntax: CallExpression, owner: str, operands: Sequence[Operand]
) -> Term:
    """Evaluate a method of cooperative groups. A tile's collectives have its size as width."""
    name, span = syntax.name, syntax.span
    if name == "sync":
        recorder.barriers += 1
    if name == "thread_rank" and owner.endswith("thread_block"):
        return recorder.linear_thread()
    if tile := _TILE.search(owner):
        size = terms.number(int(tile[1]))
        if name in {"size", "num_threads"}:
            return size
        if name in {"thread_rank", "meta_group_rank"}:
            operator = "%" if name == "thread_rank" else "/"
            return recorder.binary(operator, recorder.linear_thread(), size, span)
        if operands and (operation := (_SHUFFLES | _VOTES).get(name)):
            value, lane = [*operands, None][:2]
            width = Operand(size, span)
            event = Collective(span, recorder.context, name, operation, None, value, lane, width)
            return collective(recorder, event)
    return terms.unknown((operand.term for operand in operands), syntax.type)
