"""Ask LLVM to inline every call that it can: lockstep needs a kernel in one piece."""

from __future__ import annotations

from collections import Counter

from anywarp.compiler.ir.cfg import cycles, reverse_postorder
from anywarp.compiler.ir.operations import BARRIER, WARP_COLLECTIVES, WARP_SYNC, operation
from anywarp.compiler.ir.values import Function, Module

#: A function stays apart if its copies would add more instructions than this.
GROWTH_LIMIT = 30_000
#: One that meets other threads may add this many times as much: apart, it rules out lockstep.
_FOR_MEETINGS = 4
_MEETINGS = frozenset({BARRIER, WARP_SYNC, *WARP_COLLECTIVES})


def mark_for_inlining(module: Module) -> None:
    calls = {function: _callees(function) for function in module.definitions}
    recursive = {function for cycle in cycles(list(calls), calls.__getitem__) for function in cycle}
    sites = Counter(callee for callees in calls.values() for callee in callees)

    def successors(caller: Function | None) -> list[Function]:
        return list(calls) if caller is None else calls[caller]

    callers_first = list(filter(None, reverse_postorder(None, successors)))
    paths: Counter[Function] = Counter()  # how many copies there are if all callers are inlined
    for function in callers_first:
        for callee in calls[function]:
            paths[callee] += paths[function] or 1

    inlined_size: dict[Function, int] = {}
    meeting: set[Function] = set()
    for function in reversed(callers_first):
        meets = any(operation(inst) in _MEETINGS for inst in function.instructions())
        if meets or not meeting.isdisjoint(calls[function]):
            meeting.add(function)
        limit = GROWTH_LIMIT * (_FOR_MEETINGS if function in meeting else 1)
        size = sum(len(block.body) for block in function.blocks)
        size += sum(inlined_size.get(callee, 0) for callee in calls[function])
        primitive = "alwaysinline" in function.attributes and size < GROWTH_LIMIT // 100
        # A cold function stays apart so that its callers need not.
        copies = paths[function] if "cold" in function.attributes else sites[function]
        affordable = primitive or size * (copies - 1) <= limit
        function.attributes = {"convergent", "nounwind"}
        if function.is_kernel or function in recursive or not affordable:
            function.attributes.add("noinline")
        else:
            function.attributes.add("alwaysinline")
            inlined_size[function] = size


def _callees(function: Function) -> list[Function]:
    targets = (inst.operands[0] for inst in function.instructions() if inst.callee)
    return [target for target in targets if isinstance(target, Function) and target.blocks]
